"""Wrong ways to measure, choose and weigh neighbours. Each docstring is a student's hint."""

import numpy as np

from .options import Array, distances
from .stages import TIE, Ways, inverse_power, k_nearest


def summed_before_squaring(Q: Array, X: Array, distance: str) -> Array:
    """In the distance, the differences are added up with their signs, so a positive one cancels a
    negative one. Each must lose its sign before they are combined."""
    return np.abs(np.sum(Q[:, None] - X, axis=2))


def last_feature_dropped(Q: Array, X: Array, distance: str) -> Array:
    """The distance leaves out the last feature. Every column of X is a feature: the answers come
    separately, in y."""
    kept = np.arange(X.shape[1]) < X.shape[1] - 1
    return distances(Q * kept, X * kept, distance)


MEASURING = (summed_before_squaring, last_feature_dropped)


def only_the_nearest(D: Array, k: int) -> Ways:
    """Only the nearest row decides the answer, whatever k is. All k neighbours should count."""
    return k_nearest(D, 1)


def one_too_many(D: Array, k: int) -> Ways:
    """This uses k + 1 neighbours. Check where your slice or loop ends."""
    return k_nearest(D, min(k + 1, D.shape[1]))


def one_too_few(D: Array, k: int) -> Ways:
    """This uses k - 1 neighbours. A slice or a range already stops short of its end."""
    return k_nearest(D, k - 1)


def nearest_skipped(D: Array, k: int) -> Ways:
    """The nearest row is skipped, and the next k are used. A query is not one of the training rows,
    so there is no need to leave the first one out."""
    nearest = np.arange(D.shape[1]) == D.argmin(axis=1)[:, None]
    return k_nearest(np.where(nearest, np.inf, D), min(k, D.shape[1] - 1))


def farthest_rows(D: Array, k: int) -> Ways:
    """These are the k farthest rows. Check the direction of your sort, and which end you take."""
    return k_nearest(-D, k)


def every_row(D: Array, k: int) -> Ways:
    """Every training row counts, whatever k is. Only the k nearest should."""
    return k_nearest(D, D.shape[1])


def first_rows(D: Array, k: int) -> Ways:
    """This uses the first k rows of the training set, wherever the query is. Are the distances
    sorted without the rows that they belong to, or is the sorted order never used?"""
    return np.arange(len(D)), np.ones(D.shape) * (np.arange(D.shape[1]) < k)


CHOOSING = (
    only_the_nearest,
    one_too_many,
    one_too_few,
    nearest_skipped,
    farthest_rows,
    every_row,
    first_rows,
)


def _equal(D: Array) -> Array:
    """Return, for each query, which pairs of rows are equally far from it."""
    return np.abs(D[:, :, None] - D[:, None, :]) <= TIE


def all_tied_rows_used(D: Array, k: int) -> Ways:
    """When rows tie for the last place, all of them are used, which makes more than k. Take exactly
    k rows; any of the tied ones will do."""
    return np.arange(len(D)), 1.0 * (D - np.sort(D, axis=1)[:, [k - 1]] <= TIE)


def equal_distances_collapsed(D: Array, k: int) -> Ways:
    """Of rows that are equally far, only the last is kept. Is the distance used as a key, in a dict
    or the like? Two rows at one distance are two neighbours."""
    last = ~np.triu(_equal(D), 1).any(axis=2)
    place = np.argsort(np.argsort(np.where(last, D, np.inf), axis=1), axis=1)
    return np.arange(len(D)), 1.0 * (last & (place < k))


def first_equal_row_repeated(D: Array, k: int) -> Ways:
    """Of rows that are equally far, the first is counted again in place of the others. Searching
    for a distance always finds its first row: keep each distance together with its index."""
    found = np.take_along_axis(_equal(D).argmax(axis=2), np.argsort(D, axis=1)[:, :k], axis=1)
    return np.arange(len(D)), np.eye(D.shape[1])[found].sum(axis=1)


CHOOSING_AMONG_EQUALS = (all_tied_rows_used, equal_distances_collapsed, first_equal_row_repeated)


def weighted_by_closeness(D: Array, power: int) -> Array:
    """The neighbours are weighted by 1 / distance. In this task they all count the same."""
    return inverse_power(D, 1)


def not_weighted(D: Array, power: int) -> Array:
    """All k neighbours count the same here. In this task a nearer one should count for more."""
    return inverse_power(D, 0)


def weighted_by_distance(D: Array, power: int) -> Array:
    """The weights grow with the distance, so the farthest neighbour counts most. They should
    shrink."""
    return D**power


def root_not_taken(D: Array, power: int) -> Array:
    """The weights are made from the squared distances. Squares rank the rows in the same order, but
    a weight needs the distance itself."""
    return inverse_power(D, 2 * power)


def one_added(D: Array, power: int) -> Array:
    """1 is added in the denominator of each weight. That avoids dividing by zero, but it changes
    every weight: a guard may be at most 1e-8."""
    return 1 / (1 + D**power)


def weights_of_first_rows(D: Array, power: int) -> Array:
    """The right neighbours get the weights of the first k training rows. Pick their distances with
    the same indices that pick their answers."""
    places = np.argsort(np.argsort(D, axis=1, kind="stable"), axis=1)
    return np.take_along_axis(inverse_power(D, power), places, axis=1)


WEIGHING = (not_weighted, weighted_by_distance, root_not_taken, one_added, weights_of_first_rows)
