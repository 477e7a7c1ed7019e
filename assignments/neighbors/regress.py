"""The tasks `knn_regress` and `weighted_knn_regress`."""

import statistics

import numpy as np

import reference
from grader.tasks import Task

from .knn import Combine, Knn, last_of_equals, neighbours
from .knn_cases import Inputs, add_cases
from .options import AVERAGE, DISTANCE, POWER, TREES, VALUE_WEIGHT, Array, distances, middle
from .points import Rng, points, values
from .stages import Neighbours, mean


def knn_regress(
    X: Array, y: Array, Q: Array, k: int, *, distance: str = "euclidean", average: str = "mean"
) -> Array:
    """Return, for each row of Q, the average value of its k nearest rows."""
    nearest, _ = neighbours(X, Q, k, distance)
    return middle(y[nearest], average, axis=1)


def weighted_knn_regress(
    X: Array,
    y: Array,
    Q: Array,
    k: int,
    *,
    distance: str = "euclidean",
    value_weight: str = "inverse",
) -> Array:
    """Return, for each row of Q, the weighted mean value of its k nearest rows."""
    nearest, D = neighbours(X, Q, k, distance)
    return np.sum(reference.inverse_distance_weights(D ** POWER[value_weight]) * y[nearest], axis=1)


def not_divided(near: Neighbours) -> Array:
    """The neighbours' contributions are added up, and the sum is never divided. Try values that are
    all 5: the prediction should be 5."""
    return near.weights @ near.y


def divided_by_all_rows(near: Neighbours) -> Array:
    """The sum over the k neighbours is divided by the number of all training rows."""
    return near.weights @ near.y / len(near.y)


def divided_by_k(near: Neighbours) -> Array:
    """The weighted sum is divided by k. In a weighted mean the weights must add up to 1, so divide
    by their sum."""
    return near.weights @ near.y / near.counts.sum(axis=1)


def divided_by_distances(near: Neighbours) -> Array:
    """The weighted sum is divided by the sum of the distances, not by the sum of the weights."""
    return near.weights @ near.y / np.sum(near.counts * near.distances, axis=1)


def divided_twice(near: Neighbours) -> Array:
    """The weighted mean is divided by k as well. Weights that add up to 1 need only a sum."""
    return mean(near) / near.counts.sum(axis=1)


def indices_averaged(near: Neighbours) -> Array:
    """This averages the neighbours' row numbers. Use those to look up their values in y."""
    return near.weights @ np.arange(len(near.y)) / near.weights.sum(axis=1)


def distances_averaged(near: Neighbours) -> Array:
    """This averages the neighbours' distances. The distances only choose the rows: average those
    rows' values in y."""
    return np.sum(near.counts * near.distances, axis=1) / near.counts.sum(axis=1)


def whole_numbers(near: Neighbours) -> Array:
    """The predictions are cut down to whole numbers. Are they stored in an array of integers?"""
    return np.column_stack([np.trunc(mean(near) + nudge) for nudge in (-1e-9, 1e-9)])


def regressor(task: Task, *mistakes: Combine) -> None:
    """Give `task` what both regressors share, and `mistakes` of its own."""
    knn = Knn(task, mean, [not_divided, indices_averaged, whole_numbers, *mistakes])
    add_cases(knn, values, candidates=30)

    @task.example
    def example() -> Inputs:
        X = np.array([[1.0, 0], [0, 2], [4, 0], [9, 9]])
        return X, np.array([7.0, 14, 0, 20]), np.array([[0.0, 0], [9, 9]]), 3


plain = Task(knn_regress, points=3, options=[DISTANCE, AVERAGE], forbid=TREES)
regressor(plain, divided_by_all_rows, distances_averaged)

# A guard of 1e-8 on the distance moves an answer by up to 1e-5, and a distance of 0 that rounding
# has made 1e-7 by about 1e-4. Every mistake moves some answer by more than 0.05.
weighted = Task(
    weighted_knn_regress, points=3, options=[DISTANCE, VALUE_WEIGHT], atol=1e-3, forbid=TREES
)
regressor(weighted, divided_by_k, divided_by_distances, divided_twice)


@weighted.case(draws=1)
def match_among_close_rows(rng: Rng, *, value_weight: str) -> Inputs:
    """a query equal to a training row, with two more rows very close by"""
    # A guard g moves this answer by about 330 g on every draw: 1e-6 passes, and 1e-5 fails.
    gap = round(0.03 ** (1 / POWER[value_weight]), 2)
    Q, order = (points(rng, 1, 2) / 5).round(2), rng.permutation(4)
    X = (Q + np.outer([0, gap, -gap, 3], [1, 0])).round(2)
    y = (values(rng, 1) + rng.choice([-5, 5]) * np.array([0, 1, 1, 2])).round(2)
    return X[order], y[order], Q, 3


@plain.alternative
def sorted_pairs(X: Array, y: Array, Q: Array, k: int, *, distance: str, average: str) -> Array:
    summary = statistics.fmean if average == "mean" else statistics.median
    ranked = [sorted(zip(row, y, strict=True)) for row in distances(Q, X, distance)]
    return np.array([summary([value for _, value in pairs[:k]]) for pairs in ranked])


@plain.alternative
def opposite_ties(X: Array, y: Array, Q: Array, k: int, *, distance: str, average: str) -> Array:
    return np.array([[middle(y[last_of_equals(X, q, k, distance)[0]], average, 0)] for q in Q])


@weighted.alternative
def guarded(X: Array, y: Array, Q: Array, k: int, *, distance: str, value_weight: str) -> Array:
    found = [last_of_equals(X, q, k, distance) for q in Q]
    power = POWER[value_weight]
    return np.array([np.average(y[some], weights=1 / (D + 1e-8) ** power) for some, D in found])


@weighted.alternative
def match_first(X: Array, y: Array, Q: Array, k: int, *, distance: str, value_weight: str) -> Array:
    answers = []
    for row in distances(Q, X, distance):
        some = np.argsort(row, kind="stable")[:k]
        weights = row[some] ** -POWER[value_weight]
        answers.append(y[some[0]] if row[some[0]] == 0 else weights @ y[some] / weights.sum())
    return np.array(answers)


@weighted.alternative(when={"distance": "euclidean"})
def expanded_and_clipped(X: Array, y: Array, Q: Array, k: int, *, value_weight: str) -> Array:
    squares = np.sum(Q**2, axis=1)[:, None] + np.sum(X**2, axis=1) - 2 * Q @ X.T
    nearest, D = reference.k_smallest(np.sqrt(np.maximum(squares, 0)), k)
    return np.average(y[nearest], axis=1, weights=1 / (D ** POWER[value_weight] + 1e-8))


@weighted.mistake
def infinite_weight(
    X: Array,
    y: Array,
    Q: Array,
    k: int,
    *,
    distance: str = "euclidean",
    value_weight: str = "inverse",
) -> Array:
    """A query that equals a training row gets NaN: its weight is infinite, and infinity is then
    divided by infinity. Such a query takes that row's value."""
    nearest, D = neighbours(X, Q, k, distance)
    weights = 1 / D ** POWER[value_weight]
    return np.sum(weights * y[nearest], axis=1) / weights.sum(axis=1)
