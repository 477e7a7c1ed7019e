"""Other answers to best_split: valid ones, slow ones and wrong ones."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from grader.tasks import AnyOf, Anything
from reference.trees import Array

from . import cuts, solutions
from .best_split import any_of, task, tied_cuts
from .cuts import IMPURITIES, Cut, Search, every_gap

Choose = Callable[[Array, Array, str], list[Cut]]


def _total(counts: Array, criterion: str) -> float:
    """Return a side's size times its impurity, at the price of several small numpy calls."""
    p = counts[counts > 0] / np.sum(counts)
    return np.sum(counts) * (1 - np.sum(p**2) if criterion == "gini" else -np.sum(p * np.log2(p)))


def _cheapest(priced: Iterable[tuple[float, int, float]], order: str) -> Any:
    best = min(priced, default=None)
    return solutions.ordered(best and best[1:], order)


@task.alternative
def running_counts_in_numpy(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    """The slowest kind that must pass: numpy's scalars and small arrays in a Python loop, with a
    gain at every row."""
    priced = []
    for feature in range(X.shape[1]):
        rows = np.argsort(X[:, feature])
        left, right = np.zeros(y.max() + 1), np.bincount(y).astype(float)
        x, labels = X[rows, feature], y[rows]
        for i in range(len(y) - 1):
            left[labels[i]] += 1
            right[labels[i]] -= 1
            cost = _total(left, criterion) + _total(right, criterion)
            if x[i] != x[i + 1]:
                priced.append((cost, feature, (x[i] + x[i + 1]) / 2))
    return _cheapest(priced, order)


@task.alternative
def last_tie_on_a_value(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    def total(counts: Counter[int]) -> float:
        n = sum(counts.values())
        if criterion == "gini":
            return n - sum(c * c for c in counts.values()) / n
        return sum(c * math.log(n / c) for c in counts.values() if c)

    best, least = None, math.inf
    for feature, column in enumerate(X.T.tolist()):
        pairs = sorted(zip(column, y.tolist(), strict=True))
        left, right = Counter[int](), Counter(y.tolist())
        for i, (x, label) in enumerate(pairs[:-1]):
            left[label] += 1
            right[label] -= 1
            if x < pairs[i + 1][0] and (cost := total(left) + total(right)) <= least + 1e-12:
                best, least = (feature, x), cost
    return solutions.ordered(best, order)


@task.slow
def recounting_sorted_slices(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    """The fastest kind that must fail: it sorts, and yet counts each side afresh."""
    priced = []
    for feature, column in enumerate(X.T):
        x, labels = np.sort(column), y[column.argsort()]
        for i in np.flatnonzero(x[:-1] < x[1:]):
            sides = (np.unique(side, return_counts=True)[1] for side in np.split(labels, [i + 1]))
            priced.append((sum(_total(side, criterion) for side in sides), feature, x[i]))
    return _cheapest(priced, order)


def wrong_choice(
    choose: Choose, sees_one_feature: bool = False, twin: Choose | None = None
) -> Choose:
    """Add a mistake that returns a threshold in any one of the cuts that `choose` gives.

    One that sees a single feature may instead return None, where a feature is constant. A `twin`
    is another form of the same mistake.
    """

    def judge(X: Array, y: Array, *, criterion: str, order: str) -> AnyOf:
        chosen = AnyOf([any_of(form(X, y, criterion), order) for form in (choose, twin) if form])
        return AnyOf([chosen, None]) if sees_one_feature and not np.ptp(X, axis=0).all() else chosen

    def answer(X: Array, y: Array, *, criterion: str, order: str) -> Any:
        splits = [(cut.feature, (cut.low + cut.high) / 2) for cut in choose(X, y, criterion)]
        return solutions.ordered(splits[0] if splits else None, order)

    answer.__name__, answer.__doc__ = choose.__name__, choose.__doc__
    task.mistake(like=judge)(answer)
    return choose


def wrong_feature(choose: Choose) -> Choose:
    return wrong_choice(choose, sees_one_feature=True)


def _best(X: Array, y: Array, criterion: str, **changes: Any) -> list[Cut]:
    return replace(Search(IMPURITIES[criterion]), **changes).best(X, y)


@wrong_choice
def sides_not_weighted(X: Array, y: Array, criterion: str) -> list[Cut]:
    """The two sides count equally, so a tiny pure side looks too good. Weight each side's
    impurity by its share of the rows."""
    return _best(X, y, criterion, combine=cuts.unweighted)


@wrong_choice
def weights_swapped(X: Array, y: Array, criterion: str) -> list[Cut]:
    """Each side's impurity is weighted by the other side's share of the rows."""
    return _best(X, y, criterion, combine=lambda share, a, b: cuts.by_size(share, b, a))


@wrong_choice
def least_gain(X: Array, y: Array, criterion: str) -> list[Cut]:
    """This is the split of least gain. Check the gain's sign, and which way you compare."""
    return _best(X, y, criterion, combine=cuts.reversed_cost)


@wrong_choice
def only_the_mean_tried(X: Array, y: Array, criterion: str) -> list[Cut]:
    """Each feature is tried only at its mean. Try every gap between neighbouring values."""
    return _best(X, y, criterion, candidates=cuts.at_the_mean)


@wrong_choice
def only_the_median_tried(X: Array, y: Array, criterion: str) -> list[Cut]:
    """Each feature is tried only at its median. Try every gap between neighbouring values."""
    return _best(X, y, criterion, candidates=cuts.at_the_median)


@wrong_feature
def only_the_first_feature(X: Array, y: Array, criterion: str) -> list[Cut]:
    """The split is the best of only the first feature. Does the search return before it
    has seen them all?"""
    gaps = every_gap(X)
    return _best(X, y, criterion, candidates=lambda _: [c for c in gaps if c[0] == gaps[0][0]])


@wrong_feature
def only_the_last_feature(X: Array, y: Array, criterion: str) -> list[Cut]:
    """The split is the best of only the last feature. Is the best gain so far forgotten
    at each new feature?"""
    gaps = every_gap(X)
    return _best(X, y, criterion, candidates=lambda _: [c for c in gaps if c[0] == gaps[-1][0]])


def _skipping_a_row(end: int) -> Callable[[Choose], Choose]:
    """A loop over sorted rows loses the gap at that end only if a single row lies beyond it."""

    def twin(X: Array, y: Array, criterion: str) -> list[Cut]:
        ends = np.sort(X, axis=0)[:2] if end == 0 else np.sort(X, axis=0)[-2:]
        gaps = [cut for cut in every_gap(X) if list(cut[1:]) != ends[:, cut.feature].tolist()]
        return _best(X, y, criterion, candidates=lambda _: gaps)

    return lambda choose: wrong_choice(choose, twin=twin)


@_skipping_a_row(0)
def lowest_threshold_skipped(X: Array, y: Array, criterion: str) -> list[Cut]:
    """The gap above a feature's smallest value is never tried. Check where the loop begins."""
    gaps = [cut for cut in every_gap(X) if cut.low > X[:, cut.feature].min()]
    return _best(X, y, criterion, candidates=lambda _: gaps)


@_skipping_a_row(-1)
def highest_threshold_skipped(X: Array, y: Array, criterion: str) -> list[Cut]:
    """The gap below a feature's largest value is never tried. Check where the loop ends."""
    gaps = [cut for cut in every_gap(X) if cut.high < X[:, cut.feature].max()]
    return _best(X, y, criterion, candidates=lambda _: gaps)


@wrong_choice
def none_at_zero_gain(X: Array, y: Array, criterion: str) -> list[Cut]:
    """None is returned when no split gains anything. A gain of 0 still counts: None is only for
    rows that cannot be parted. What does the best gain so far start at?"""
    return _best(X, y, criterion, needs_gain=True)


@wrong_choice
def threshold_on_the_right_side(X: Array, y: Array, criterion: str) -> list[Cut]:
    """The threshold is the smallest value of the right side, as if the test were `<`. Rows go
    left when they are `<=` the threshold, so that value would go left."""
    return [cut._replace(low=cut.high) for cut in _best(X, y, criterion)]


@wrong_choice
def labels_not_sorted(X: Array, y: Array, criterion: str) -> list[Cut]:
    """A feature's values are sorted, but the labels stay in their old order. Put both in the same
    order."""
    return tied_cuts(np.sort(X, axis=0), y, criterion)


def _anything_if_close(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    if any(cut.high - cut.low < 1e-3 for cut in every_gap(X)):
        return Anything()
    return any_of(tied_cuts(X, y, criterion), order)


@task.mistake(like=_anything_if_close)
def close_values_merged(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    """Values that are very close are not parted. Compare them exactly, and take thresholds from
    the values themselves, with no rounding, tolerance, fixed offset or grid."""
    return solutions.best_split(X.round(6), y, criterion=criterion, order=order)


def _with_an_empty_side(X: Array, y: Array, *, criterion: str, order: str) -> AnyOf:
    gains = _best(X, y, criterion, needs_gain=True)
    return any_of(gains or [*_largest_values(X), *every_gap(X)], order)


def _largest_values(X: Array) -> list[Cut]:
    return [Cut(feature, top, top) for feature, top in enumerate(X.max(axis=0))]


@task.mistake(like=_with_an_empty_side)
def empty_side_allowed(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    """The threshold may be a feature's largest value, which sends every row left. Both sides
    must hold a row, and if no split does that the answer is None."""
    cut = (_best(X, y, criterion, needs_gain=True) or _largest_values(X))[0]
    return solutions.ordered((cut.feature, cut.low), order)


def _on_a_repeated_value(X: Array, y: Array, *, criterion: str, order: str) -> AnyOf:
    """Which of the equal values it stops at depends on how the sort has ordered them."""
    right = tied_cuts(X, y, criterion)
    repeats = [
        Cut(feature, value, value)
        for feature, column in enumerate(X.T.tolist())
        for value, count in Counter(column).items()
        if count > 1
    ]
    return AnyOf([any_of(right, order), any_of(right + repeats, order)])


@task.mistake(like=_on_a_repeated_value)
def split_between_equal_values(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    """The gain is measured between two rows with the same value, which no threshold can part.
    Try a threshold only where the sorted values change."""
    chosen = tied_cuts(X, y, criterion, between_equals=True)
    return solutions.ordered((chosen[0].feature, chosen[0].low) if chosen else None, order)


@task.mistake
def pair_of_nones(X: Array, y: Array, *, criterion: str, order: str) -> Any:
    """Where there is no split you return `(None, None)`. Return a single None."""
    return solutions.best_split(X, y, criterion=criterion, order=order) or (None, None)
