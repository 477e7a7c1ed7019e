"""Prediction from neighbours as four stages, each of which keeps every tied possibility.

The judges run the right stages. A mistake is the same method with one stage replaced.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .options import Array, distances

TIE = 1e-9  # distances this close may be ordered either way by rounding

# The ways to choose neighbours: whose each way is, and how often it counts each training row.
# A query has one way, or several if rows tie for the last places.
Ways = tuple[Array, Array]


@dataclass(frozen=True)
class Neighbours:
    """One row for each way of choosing, and one column for each training row."""

    y: Array
    counts: Array
    distances: Array
    weights: Array  # 0 for a row that was not chosen


def k_nearest(D: Array, k: int) -> Ways:
    """Return every way to choose the `k` least entries in each row of `D`."""
    if k == 0:
        return np.arange(len(D)), np.zeros(D.shape)
    gaps = D - np.partition(D, k - 1, axis=1)[:, [k - 1]]
    within = gaps <= TIE
    settled = within.sum(axis=1) == k
    owners, counts = [np.flatnonzero(settled)], [within[settled]]
    for query in np.flatnonzero(~settled):
        sure = gaps[query] < -TIE
        last_places = list(combinations(np.flatnonzero(within[query] & ~sure), k - sure.sum()))
        ways = np.tile(sure, (len(last_places), 1))
        np.put_along_axis(ways, np.array(last_places), True, axis=1)
        owners.append(np.full(len(ways), query))
        counts.append(ways)
    return np.concatenate(owners), np.concatenate(counts).astype(float)


def inverse_power(D: Array, power: int) -> Array:
    """Return `1 / D^power`, except that rows at distance 0 take all the weight."""
    if power == 0:
        return np.ones(D.shape)
    equal = D == 0
    return np.where(equal.any(axis=1, keepdims=True), equal, np.where(equal, 1, D) ** -power)


@dataclass(frozen=True)
class Method:
    """A variant's conventions, and the stages that follow them. Power 0 weighs all alike."""

    distance: str
    power: int
    combine: Callable[[Neighbours], Array]
    measure: Callable[[Array, Array, str], Array] = distances
    choose: Callable[[Array, int], Ways] = k_nearest
    weigh: Callable[[Array, int], Array] = inverse_power

    def __call__(self, X: Array, y: Array, Q: Array, k: int) -> Array:
        """Return the table of each query's answers."""
        D = self.measure(Q, X, self.distance)
        owners, counts = self.choose(D, k)
        weights = counts * self.weigh(D, self.power)[owners]
        with np.errstate(invalid="ignore"):  # a wrong stage may leave no weight to divide by
            answers = self.combine(Neighbours(y, counts, D[owners], weights))
        return _by_query(owners, answers.reshape(len(owners), -1), len(Q))


def _by_query(owners: Array, answers: Array, queries: int) -> Array:
    order = np.argsort(owners, kind="stable")
    owners = owners[order]
    place = np.arange(len(owners)) - np.searchsorted(owners, owners)
    table = np.full((queries, place.max() + 1, answers.shape[1]), np.nan)
    table[owners, place] = answers[order]
    return table.reshape(queries, -1)


def totals(near: Neighbours) -> Array:
    """Return the total weight of each label, in increasing order of label."""
    return near.weights @ (near.y[:, None] == np.unique(near.y))


def leaders(scores: Array, names: Array) -> Array:
    """Return the `names` of the greatest positive scores in each row, and NaN for the others."""
    # A guard added to the distances moves a total by far less than this share of it.
    tied = scores >= (1 - 1e-4) * scores.max(axis=1, keepdims=True)
    return np.where(tied & (scores > 0), names, np.nan)


def winners(near: Neighbours) -> Array:
    """Return every label of greatest total weight."""
    return leaders(totals(near), np.unique(near.y))


def mean(near: Neighbours) -> Array:
    """Return the weighted mean of the neighbours' values."""
    return near.weights @ near.y / near.weights.sum(axis=1)


def median(near: Neighbours) -> Array:
    """Return the median of the neighbours' values."""
    order = np.argsort(near.y)
    below = near.counts[:, order].cumsum(axis=1)
    half = below[:, -1:] / 2
    lower, upper = np.argmax(below >= half, axis=1), np.argmax(below > half, axis=1)
    return np.where(half[:, 0] > 0, (near.y[order][lower] + near.y[order][upper]) / 2, np.nan)
