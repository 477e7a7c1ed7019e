"""The task `squared_distances`."""

import numpy as np

import reference
from grader.tasks import Task

from .options import DISTANCE, NORM, READY_MADE_DISTANCES, Array, distances
from .points import Rng, points, prone_to_rounding

Inputs = tuple[Array, Array]
EUCLIDEAN = {"distance": "euclidean"}


def squared_distances(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    """Return the `(len(A), len(B))` matrix of squared distances between the rows of A and B."""
    if distance == "euclidean":
        return reference.squared_distances(A, B)
    return distances(A, B, distance) ** 2


task = Task(squared_distances, points=3, options=[DISTANCE], forbid=READY_MADE_DISTANCES)


@task.example
def example() -> Inputs:
    return np.array([[0.0, 0], [1, 2]]), np.array([[3.0, 4], [1, 2], [-1, 0]])


@task.case
def sets_of_different_sizes(rng: Rng) -> Inputs:
    """sets with different numbers of rows"""
    return points(rng, 2, 3), points(rng, 4, 3)


@task.case(draws=1)
def sets_of_one_size(rng: Rng) -> Inputs:
    """two different sets with the same number of rows"""
    return points(rng, 3, 2), points(rng, 3, 2)


@task.case(draws=1)
def shared_rows(rng: Rng) -> Inputs:
    """sets that share rows"""
    A = points(rng, 4, 5)
    return A, A[[2, 0, 2]]


@task.case
def same_rows(rng: Rng) -> Inputs:
    """a set and its own copy, where rounding can take a square just below 0"""
    # How the sums round depends on how they are written, so there are rows enough for any way.
    A = np.vstack([*(prone_to_rounding(rng, row) for row in points(rng, 4, 3)), points(rng, 16, 3)])
    return A, A.copy()


@task.case(draws=1)
def single_row(rng: Rng) -> Inputs:
    """a set with a single row"""
    return points(rng, 1, 4), points(rng, 3, 4)


@task.case(draws=1)
def one_feature(rng: Rng) -> Inputs:
    """rows with one feature"""
    return points(rng, 3, 1), points(rng, 2, 1)


@task.alternative
def row_by_row(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    return np.array([np.linalg.norm(B - a, NORM[distance], axis=1) ** 2 for a in A])


@task.alternative
def broadcasting(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    return np.linalg.norm(A[:, None] - B, NORM[distance], axis=2) ** 2


@task.alternative(when=EUCLIDEAN)
def expanding_the_square(A: Array, B: Array) -> Array:
    return np.sum(A**2, axis=1)[:, None] - 2 * A @ B.T + np.sum(B**2, axis=1)


@task.timing(
    limit=6,
    rival=row_by_row,
    hint="""A Python loop over pairs of rows pays for the interpreter at every pair. Let numpy
    handle a whole set at once, and loop over at most one of: A's rows, B's rows, the features.""",
)
def many_pairs(rng: Rng) -> Inputs:
    """16,000 pairs of rows with 16 features. A loop over one of the sets, or over the features, is
    fast enough, and a loop over pairs seldom is"""
    # More features would slow broadcasting down, and fewer would speed a pure Python loop up. At no
    # shape is `math.dist` on lists four times slower than broadcasting, so that loop may pass.
    return rng.normal(size=(80, 16)), rng.normal(size=(200, 16))


def squared_distance(a: list[float], b: list[float], distance: str) -> float:
    """Return one squared distance, in pure Python."""
    if distance == "euclidean":
        return sum([(p - q) * (p - q) for p, q in zip(a, b, strict=True)])
    gaps = [abs(p - q) for p, q in zip(a, b, strict=True)]
    return (sum(gaps) if distance == "manhattan" else max(gaps)) ** 2


@task.slow
def pairs_of_lists(A: Array, B: Array, *, distance: str = "euclidean") -> list[list[float]]:
    others = B.tolist()
    return [[squared_distance(a, b, distance) for b in others] for a in A.tolist()]


@task.slow
def pairs_of_arrays(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    if distance == "euclidean":
        return np.array([[gap.dot(gap) for gap in (a - b for b in B)] for a in A])
    return np.array([[np.linalg.norm(a - b, NORM[distance]) ** 2 for b in B] for a in A])


@task.mistake
def not_squared(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    """These are the distances themselves. The task asks for their squares."""
    return distances(A, B, distance)


@task.mistake
def squared_twice(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    """These are the fourth powers of the distances. Is something squared that already was?"""
    return distances(A, B, distance) ** 4


@task.mistake
def transposed(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    """The matrix is transposed. Its rows should follow A's rows, and its columns B's."""
    return distances(B, A, distance) ** 2


@task.mistake
def summed_before_squaring(A: Array, B: Array) -> Array:
    """The differences are added up with their signs, and only then squared, so a positive one
    cancels a negative one. Each difference must lose its sign before they are combined."""
    return np.sum(A[:, None] - B, axis=2) ** 2


@task.mistake
def differences_not_squared(A: Array, B: Array) -> Array:
    """The differences are added up as they are, signs and all. Nothing is squared."""
    return np.sum(A[:, None] - B, axis=2)


@task.mistake(when={"distance": ["euclidean", "chebyshev"]})
def absolute_differences(A: Array, B: Array) -> Array:
    """This is the sum of the absolute differences: the Manhattan distance, and not squared."""
    return distances(A, B, "manhattan")


@task.mistake(when=EUCLIDEAN)
def mean_over_features(A: Array, B: Array) -> Array:
    """The squared differences are averaged over the features. A distance adds them up."""
    return reference.squared_distances(A, B) / A.shape[1]


@task.mistake(when=EUCLIDEAN)
def cross_term_added(A: Array, B: Array) -> Array:
    """This is |a + b|^2, not |a - b|^2. Check the sign, in the difference or on the term a.b."""
    return reference.squared_distances(A, -B)


@task.mistake(when=EUCLIDEAN)
def cross_term_not_doubled(A: Array, B: Array) -> Array:
    """The term a.b is subtracted only once. Multiply out (a - b).(a - b), and count again."""
    return reference.squared_distances(A, B) + A @ B.T


@task.mistake(when=EUCLIDEAN)
def root_of_a_negative(A: Array, B: Array) -> Array:
    """Where two rows are equal, rounding can leave |a|^2 + |b|^2 - 2 a.b just below 0, and its
    root is NaN. This task needs no root; where you do need one, clip the square at 0 first."""
    return np.sqrt(np.sum(A**2, axis=1)[:, None] + np.sum(B**2, axis=1) - 2 * A @ B.T) ** 2


@task.mistake(when=EUCLIDEAN)
def squares_subtracted(A: Array, B: Array) -> Array:
    """This is a^2 - b^2, summed, which is not (a - b)^2. Subtract first, then square."""
    return np.sum(A[:, None] ** 2 - B**2, axis=2)


@task.mistake
def last_feature_only(A: Array, B: Array) -> Array:
    """Only the last feature counts. Does a loop overwrite its total where it should build it up?"""
    return reference.squared_distances(A[:, -1:], B[:, -1:])


@task.mistake
def last_feature_dropped(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    """The last feature is left out. Every column of A and B is a feature; none holds a label."""
    kept = np.arange(A.shape[1]) < A.shape[1] - 1
    return distances(A * kept, B * kept, distance) ** 2


@task.mistake
def whole_numbers(A: Array, B: Array, *, distance: str = "euclidean") -> Array:
    """The results are cut down to whole numbers. Are they stored in an array of integers?"""
    return row_by_row(A, B, distance=distance).astype(int)
