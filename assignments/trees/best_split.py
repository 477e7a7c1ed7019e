"""best_split(X, y): its judge, its cases and its timing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader.tasks import AnyOf, Between, Task
from reference.trees import Array, one_hot, total_entropy, total_gini

from . import cuts, solutions
from .cuts import IMPURITIES, TIED, Cut, Search
from .options import CRITERION, ORDER, READY_MADE
from .samples import (
    GRID,
    Rng,
    chequerboard,
    distinct_columns,
    first_that,
    label_names,
    labels,
    repeating_columns,
    tiny_values,
)

Inputs = tuple[Array, Array]

task = Task(
    solutions.best_split, points=4, options=[CRITERION, ORDER], forbid=READY_MADE, seconds=4
)


def any_of(chosen: Sequence[Cut], order: str) -> AnyOf:
    """Return the expectation of a threshold in one of the cuts, or of None if there is none."""

    def threshold(cut: Cut) -> Any:
        return Between(cut.low, np.nextafter(cut.high, -np.inf)) if cut.low < cut.high else cut.low

    pairs = [solutions.ordered((cut.feature, threshold(cut)), order) for cut in chosen]
    return AnyOf(pairs or [None])


def tied_cuts(X: Array, y: Array, criterion: str, between_equals: bool = False) -> list[Cut]:
    """Return what `Search.best` does, fast enough for the timing check's inputs."""
    cost = total_gini if criterion == "gini" else total_entropy
    order = X.argsort(axis=0, kind="stable")
    x, counts = np.take_along_axis(X, order, axis=0), one_hot(y)[order].cumsum(axis=0)
    i, j = np.nonzero((x[:-1] < x[1:]) | between_equals)
    costs = (cost(counts[i, j]) + cost(counts[-1, j] - counts[i, j])) / len(y)
    tied = np.flatnonzero(costs <= costs.min(initial=np.inf) + TIED)
    return [Cut(int(j[k]), x[i[k], j[k]], x[i[k] + 1, j[k]]) for k in tied]


@task.judge
def any_best_split(X: Array, y: Array, *, criterion: str, order: str) -> AnyOf:
    return any_of(tied_cuts(X, y, criterion), order)


@task.example
def one_clean_cut() -> Inputs:
    """two features, of which the second parts the labels"""
    return np.array([[1.0, 2.0], [2.0, 6.0], [3.0, 3.0], [4.0, 8.0]]), np.array([3, 7, 3, 7])


def _misleading(draw: Callable[[], Inputs], criterion: str, *wrong: Search) -> Inputs:
    """Return data on which no choice of any of the `wrong` searches is a best split."""

    def is_telling(inputs: Inputs) -> bool:
        right = tied_cuts(*inputs, criterion)
        return not any(_overlap(search.best(*inputs), right) for search in wrong)

    return first_that(is_telling, draw)


def _overlap(chosen: Sequence[Cut], right: Sequence[Cut]) -> bool:
    return any(c.feature == r.feature and r.low <= c.low < r.high for c in chosen for r in right)


@task.case
def unequal_sides(rng: Rng, *, criterion: str) -> Inputs:
    """a best split that is far from the middle of its feature"""
    right = Search(IMPURITIES[criterion])
    return _misleading(
        lambda: (distinct_columns(rng, 12, 3), labels(rng, [5, 4, 3])),
        criterion,
        replace(right, combine=cuts.unweighted),
        replace(right, candidates=cuts.at_the_mean),
        replace(right, candidates=cuts.at_the_median),
    )


@task.case(draws=1)
def three_runs(rng: Rng) -> Inputs:
    """three labels that follow each other along a feature"""
    X = distinct_columns(rng, 12, 1)
    return X, label_names(rng, 3).repeat(rng.permutation([3, 4, 5]))[X[:, 0].argsort().argsort()]


@task.case
def choice_of_impurity(rng: Rng, *, criterion: str) -> Inputs:
    """labels on which different impurities prefer different splits"""
    other = cuts.gini if criterion == "entropy" else cuts.entropy
    return _misleading(
        lambda: (distinct_columns(rng, 12, 2), labels(rng, [5, 3, 2, 2])), criterion, Search(other)
    )


@task.case(draws=1)
def most_rows_right(rng: Rng, *, criterion: str) -> Inputs:
    """a best split that is not the one that classifies most rows rightly"""
    return _misleading(
        lambda: (distinct_columns(rng, 12, 2), labels(rng, [5, 4, 3])),
        criterion,
        Search(cuts.error_rate),
    )


@task.case
def repeated_values(rng: Rng, *, criterion: str) -> Inputs:
    """features whose values repeat"""

    def is_telling(inputs: Inputs) -> bool:
        right = tied_cuts(*inputs, criterion)
        return not _overlap(tied_cuts(*inputs, criterion, between_equals=True), right)

    # Sorted labels fall in the same order within equal values, whether or not they break ties.
    return first_that(
        is_telling, lambda: (repeating_columns(rng, 12, 2), np.sort(labels(rng, [5, 4, 3])))
    )


@task.case(draws=1)
def first_of_equal_values(rng: Rng) -> Inputs:
    """negative values, and a label that changes after the first of three equal ones"""
    x = np.sort(rng.choice(GRID, 4, replace=False)).repeat([1, 1, 3, 1]) - 100
    return x[:, None], np.sort(label_names(rng, 2)).repeat(3)


def _one_row_apart(rng: Rng, feature: int, rank: int) -> Inputs:
    """Return data in which only `feature` parts the row of that `rank` from the others."""
    X = distinct_columns(rng, 7, 3)
    X = np.sort(X, axis=0)[rng.permutation(7)]
    X[:, feature] = np.roll(np.sort(X[:, feature]), 3 - rank)[X[:, feature].argsort().argsort()]
    return X, label_names(rng, 2)[(X[:, feature] == np.sort(X[:, feature])[rank]).astype(int)]


@task.case(draws=1)
def first_threshold(rng: Rng) -> Inputs:
    """a best split at the lowest threshold of the first feature"""
    return _one_row_apart(rng, 0, 0)


@task.case(draws=1)
def last_threshold(rng: Rng) -> Inputs:
    """a best split at the highest threshold of the last feature"""
    return _one_row_apart(rng, 2, 6)


@task.case(draws=1)
def close_values(rng: Rng) -> Inputs:
    """a best split between two values that are close together"""
    x = rng.choice(GRID) + rng.permutation(6) / 4096 + 0.123
    return x[:, None], label_names(rng, 2)[(x > np.sort(x)[rng.choice([1, 3])]).astype(int)]


@task.case(draws=1)
def tiny_gaps(rng: Rng) -> Inputs:
    """values that are only billionths apart, and one far from them"""
    x = rng.permutation([*tiny_values(rng, 5), rng.choice(GRID[GRID > 0])])
    return x[:, None], label_names(rng, 2)[(x > np.sort(x)[rng.choice([1, 3])]).astype(int)]


@task.case(draws=1)
def many_thresholds(rng: Rng) -> Inputs:
    """a best split that a few evenly spread thresholds would miss"""
    x = rng.permutation(50)
    return x[:, None] / 2, label_names(rng, 2)[(x > rng.choice([1, 47])).astype(int)]


@task.case(draws=1)
def no_gain(rng: Rng) -> Inputs:
    """a constant feature, and others on which every split gains nothing"""
    X, colour = chequerboard(rng)
    constant = np.full(4, rng.choice(GRID))
    return np.column_stack([constant, X, constant]), label_names(rng, 2)[colour]


@task.case(draws=1)
def one_label(rng: Rng) -> Inputs:
    """rows that differ but all have the same label"""
    return distinct_columns(rng, 2, 2), labels(rng, [2])


@task.case(draws=1)
def identical_rows(rng: Rng) -> Inputs:
    """identical rows with different labels"""
    return distinct_columns(rng, 1, 2).repeat(4, axis=0), labels(rng, [2, 2])


@task.case(draws=1)
def one_row(rng: Rng) -> Inputs:
    """a single row"""
    return distinct_columns(rng, 1, 2), labels(rng, [1])


# A valid loop may spend several numpy calls on each row, while numpy recounts a row in about a
# nanosecond. So it takes this many rows to part them, all with distinct values. With fewer labels,
# recounting them one by one would be as quick as that loop.
@task.timing(
    limit=240,
    share=0.25,
    hint="""Counting the labels on each side afresh for every threshold takes rows times
    thresholds steps. Sort a feature once, and keep running counts as the threshold moves.""",
)
def many_rows(rng: Rng) -> Inputs:
    """60,000 rows of one feature, with eight labels: sort once, and keep running counts (a Python
    loop will do)"""
    n = 60_000
    x = rng.permutation(n)
    bands = np.sort(rng.choice(np.arange(1, 20), 7, replace=False)) * n // 20
    y = np.where(rng.random(n) < 0.02, rng.integers(8, size=n), np.searchsorted(bands, x))
    return x[:, None] / 8, rng.permutation(9)[y]
