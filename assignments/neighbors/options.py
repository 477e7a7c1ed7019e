"""The conventions that differ between variants, and what each one computes."""

import numpy as np

import reference
from grader.tasks import Option

Array = np.ndarray

DISTANCE = Option(
    "distance",
    euclidean="The distance between two rows is Euclidean: `sqrt(sum((a - b)^2))`.",
    manhattan="The distance between two rows is Manhattan: `sum(abs(a - b))`.",
    chebyshev="The distance between two rows is Chebyshev: `max(abs(a - b))`.",
)
CENTRE = Option(
    "centre",
    mean="A class's centre is the mean of its rows, feature by feature.",
    median="A class's centre is the median of its rows, feature by feature, as `np.median` has it.",
)
AVERAGE = Option(
    "average",
    mean="The prediction is the mean of the neighbours' values.",
    median="The prediction is the median of the neighbours' values, as `np.median` has it.",
)
VOTE_WEIGHT = Option(
    "vote_weight",
    inverse="A neighbour's vote weighs `1 / distance`.",
    inverse_square="A neighbour's vote weighs `1 / distance^2`.",
    inverse_cube="A neighbour's vote weighs `1 / distance^3`.",
)
VALUE_WEIGHT = Option(
    "value_weight",
    inverse="A neighbour's value weighs `1 / distance`.",
    inverse_square="A neighbour's value weighs `1 / distance^2`.",
    inverse_cube="A neighbour's value weighs `1 / distance^3`.",
)

NORM = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}
POWER = {"inverse": 1, "inverse_square": 2, "inverse_cube": 3}

# A tree would find the neighbours for the student. A ready-made distance does only the first task.
TREES = ("scipy.spatial.KDTree", "scipy.spatial.cKDTree")
READY_MADE_DISTANCES = (
    "scipy.spatial.distance",
    "scipy.spatial.distance_matrix",
    "scipy.spatial.minkowski_distance",
    "scipy.spatial.minkowski_distance_p",
    *TREES,
)


def distances(A: Array, B: Array, distance: str) -> Array:
    """Return the `(len(A), len(B))` matrix of distances."""
    if distance == "euclidean":
        return np.sqrt(reference.squared_distances(A, B))
    gaps = np.abs(A.T[:, :, None] - B.T[:, None, :])
    return gaps.sum(axis=0) if distance == "manhattan" else gaps.max(axis=0)


def middle(values: Array, kind: str, axis: int) -> Array:
    """Return the mean or the median along `axis`."""
    return np.mean(values, axis) if kind == "mean" else np.median(values, axis)
