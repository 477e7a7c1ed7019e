"""Wrong forests, and the counts by which each is known.

A mistake's docstring is its hint. It changes a right forest, and its keywords say, by trial,
which counts differ from a valid forest's. `ANY` stands for a trial that it may pass or fail.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from grader.tasks import AnyOf, Anything, Between, EachIn
from reference.trees import Array

from .chances import distinct_rows, usual
from .configurable_forest import ConfigurableForest
from .forest_trials import EveryFeature, MeanOfStumps, OneSample, SomeFeatures

Differences = dict[str, Any]


@dataclass(frozen=True)
class WrongForest:
    """`kind` is the one kind of forest that can make it, and `deeper` the splits that it adds."""

    change: Callable[[ConfigurableForest], None]
    differences: Differences
    kind: str | None = None
    deeper: int = 0


MISTAKES: list[WrongForest] = []


def mistake(kind: str | None = None, deeper: int = 0, **differences: Any) -> Callable[[Any], None]:
    return lambda change: MISTAKES.append(WrongForest(change, differences, kind, deeper))


def _remembered(draw: Callable[[int], Array], memory: dict[int, Array]) -> Callable[[int], Array]:
    return lambda size: memory.setdefault(size, draw(size))


def _recalled(low: float, high: float) -> dict[str, Any]:
    return {"rows recalled": Between(low, high)}


def _found(low: float, high: float) -> dict[str, Any]:
    return {"fits that found the useful feature": Between(low, high)}


def _drew(both: Any, first: Any, second: Any) -> dict[str, Any]:
    return {
        "trees that drew both rows": both,
        "trees that drew only the first": first,
        "trees that drew only the second": second,
    }


def _pure_leaf_wins(low: int, high: int) -> dict[str, Any]:
    return {
        "queries won by the pure leaf": Between(low, high),
        "queries won by the mixed leaf": ANY,
    }


ANY = Anything()
_T = MeanOfStumps.n_trees
_FEWEST = usual(distinct_rows(OneSample.n))[0]
_ALL_OR_NONE = AnyOf([0, _T])
_ONE_FEATURE = {"features used": 1}
_NO_LABEL = {"predictions that are no row's y": Between(1, np.inf)}
_NO_BLEND = {"predictions that are no row's y": 0}
_SAME_SAMPLE: Differences = {
    "mean_on_three_rows": _NO_BLEND,
    "vote_on_two_rows": _recalled(1, 2),
    "many_samples": _recalled(2, 14),
    "mean_on_two_rows": _drew(_ALL_OR_NONE, _ALL_OR_NONE, _ALL_OR_NONE),
}
_SAME_FEATURES: Differences = {
    "vote_of_stumps": _pure_leaf_wins(1, 1),
    "mean_of_stumps": {
        "trees that split on each feature": AnyOf(list(_T * np.eye(MeanOfStumps.d)))
    },
}
_ANY_VOTE: Differences = dict.fromkeys(["vote_of_stumps", "mean_of_stumps"], ANY)
_ANY_SAMPLE: Differences = dict.fromkeys(
    [
        "vote_on_two_rows",
        "many_samples",
        "mean_on_two_rows",
        "mean_on_three_rows",
        "sample_in_digits",
    ],
    ANY,
)


@mistake(
    one_sample=_recalled(OneSample.n, OneSample.n),
    mean_on_three_rows=_NO_BLEND,
    mean_on_two_rows=_drew(_T, 0, 0),
)
def no_bootstrap(forest: ConfigurableForest) -> None:
    """Each tree sees every training row. Draw its `n` rows with replacement: without it, `n` of
    `n` is only a shuffle."""
    forest.rows = np.arange


@mistake(
    one_sample=_recalled(13, _FEWEST - 1),
    clean_split=ANY,
    every_feature=ANY,
    some_features=ANY,
    **_ANY_SAMPLE,
    **_ANY_VOTE,
)
def sample_too_small(forest: ConfigurableForest) -> None:
    """A tree recalls too few of the training rows. Its sample should have as many draws as `X`
    has rows, and it should grow until `max_depth` stops it."""
    forest.rows = lambda n: forest.rng.integers(n, size=max(2 * n // 5, 1))


@mistake(
    one_sample=_recalled(_FEWEST, OneSample.n - 1),
    vote_on_two_rows=_recalled(1, 1),
    mean_on_two_rows=_drew(0, Between(1, _T - 1), Between(1, _T - 1)),
    sample_in_digits=ANY,
)
def part_of_the_rows(forest: ConfigurableForest) -> None:
    """Each tree draws fewer rows than `X` has. A bootstrap sample has `n` draws from `n` rows,
    with replacement."""
    forest.rows = lambda n: forest.rng.permutation(n)[: 3 * n // 4]


@mistake(
    one_sample=_recalled(51, 79),  # a half that is drawn without replacement gives 50
    vote_on_two_rows=_recalled(1, 1),
    many_samples=_recalled(15, 15),
    mean_on_two_rows=_drew(0, _T, 0),
)
def last_row_never_drawn(forest: ConfigurableForest) -> None:
    """The last row is in no sample. Check whether your generator includes its upper limit."""
    forest.rows = lambda n: forest.rng.integers(n - 1, size=n)


@mistake(vote_of_stumps=_pure_leaf_wins(0, 0), **_SAME_SAMPLE)
def one_sample_for_all_trees(forest: ConfigurableForest) -> None:
    """All the trees grow on the same sample of rows. Draw a new one for each tree, from a
    generator that is not seeded again in between."""
    forest.rows = _remembered(forest.rows, {})


@mistake(**_SAME_SAMPLE, **_SAME_FEATURES)
def one_tree(forest: ConfigurableForest) -> None:
    """The forest predicts as a single tree does. Are all `n_trees` grown, kept and asked? Is each
    a new object, and does each get different random numbers?"""
    forest.n_trees = 1


@mistake(
    one_sample=_recalled(0, 12),
    every_feature=_found(0, EveryFeature.fits - 1),
    some_features=ANY,
    clean_split=ANY,
    single_leaf=ANY,
    two_levels=ANY,
    **_ANY_SAMPLE,
    **_ANY_VOTE,
)
def rows_and_targets_drawn_apart(forest: ConfigurableForest) -> None:
    """A tree's rows are paired with the `y` of other rows. Draw the indices once, and use them
    for both `X` and `y`."""
    forest.targets = lambda y, rows: y[forest.rows(len(y))]


@mistake(some_features=_found(SomeFeatures.fits, SomeFeatures.fits), each_node=ANY, **_ANY_VOTE)
def no_random_features(forest: ConfigurableForest) -> None:
    """Splits look at more than `n_features` features. Each node should draw that many, and search
    only among those."""
    forest.features = np.arange


@mistake(every_feature=_found(1, EveryFeature.fits - 1), some_features=_found(1, SomeFeatures.fits))
def too_few_features(forest: ConfigurableForest) -> None:
    """Even when `n_features` is all of them, a split may miss the best feature. Are features
    drawn with replacement, or fewer than `n_features` of them?"""
    forest.features = lambda d: forest.rng.integers(d, size=forest.m)


@mistake(each_node=_ONE_FEATURE)
def features_drawn_once_a_tree(forest: ConfigurableForest) -> None:
    """All the nodes of a tree choose among the same features. Draw them afresh, from all the
    features, at every node."""
    memory: dict[int, Array] = {}
    forest.features, forest.new_tree = _remembered(forest.features, memory), memory.clear


@mistake(each_node=ANY, some_features=_found(0, SomeFeatures.fits - 1), **_SAME_FEATURES)
def same_features_in_every_tree(forest: ConfigurableForest) -> None:
    """Every tree splits on the same features. Are they drawn at each node, from a generator that
    is not seeded again? Is a position among the drawn features turned back into a column?"""
    forest.features = _remembered(forest.features, {})


@mistake(
    every_feature=_found(0, EveryFeature.fits - 1),
    some_features=ANY,
    each_node=_ONE_FEATURE,
    **_SAME_FEATURES,
)
def position_for_feature(forest: ConfigurableForest) -> None:
    """A split keeps its feature's position among those drawn. Turn that back into a column of
    `X`."""
    forest.column = lambda drawn, position: position


@mistake(deeper=1)
def one_level_too_deep(forest: ConfigurableForest) -> None:
    """The trees make one more level of splits than `max_depth` allows."""


@mistake(deeper=-1)
def one_level_too_shallow(forest: ConfigurableForest) -> None:
    """The trees stop one level before `max_depth`."""


@mistake(deeper=100)
def max_depth_ignored(forest: ConfigurableForest) -> None:
    """The trees grow until their leaves are pure. Does `max_depth` reach them?"""


@mistake(
    "classification",
    tied_votes=_NO_LABEL,
    vote_on_two_rows=_recalled(0, 0),
    many_samples=ANY,
    vote_of_stumps=ANY,
)
def labels_averaged(forest: ConfigurableForest) -> None:
    """The trees' labels are averaged. Labels are names, not amounts: take the commonest."""
    forest.combine = np.mean


# A row at either end keeps its label only by a majority, which it lacks once in 2,500 times.
@mistake("classification", tied_votes=_NO_LABEL, many_samples=_recalled(14, 16))
def median_of_labels(forest: ConfigurableForest) -> None:
    """Where two trees disagree, the forest predicts something between their labels, as a median
    would. Take a commonest label."""
    forest.combine = np.median


@mistake("classification", vote_of_stumps=_pure_leaf_wins(2, 4))
def shares_for_votes(forest: ConfigurableForest) -> None:
    """A tree with a pure leaf outweighs several with mixed ones, as when the leaves' shares of
    each label are averaged. Each tree has one whole vote."""
    leaves: list[Array] = []

    def leaf(y: Array) -> int:
        leaves.append(y)
        return -len(leaves)  # a mixed leaf is known by a negative number

    def combine(answers: Array) -> int:
        reached = [leaves[-answer - 1] if answer < 0 else [answer] for answer in answers]
        weights = np.concatenate([np.full(len(y), 1 / len(y)) for y in reached])
        return int(np.bincount(np.concatenate(reached), weights).argmax())

    forest.leaf, forest.combine = leaf, combine


@mistake(
    "regression",
    mean_on_two_rows=ANY,
    constant_features=ANY,
    mean_of_stumps={
        "trees that split on each feature": Between(np.full(MeanOfStumps.d, 2 * _T), np.inf)
    },
)
def sum_for_mean(forest: ConfigurableForest) -> None:
    """The trees' predictions are added up, but not divided by their number."""
    forest.combine = np.sum


@mistake(
    "regression",
    mean_on_three_rows=_NO_BLEND,
    mean_on_two_rows=_drew(_T, 0, 0),
    mean_of_stumps={"trees that split on each feature": np.zeros(MeanOfStumps.d)},
)
def median_or_vote_for_mean(forest: ConfigurableForest) -> None:
    """The forest predicts what most of its trees do, as a median or a vote would. Take the mean."""
    forest.combine = np.median


@mistake("regression", sample_in_digits={"distinct rows drawn": 1})
def leaf_is_no_mean(forest: ConfigurableForest) -> None:
    """A leaf predicts the `y` of one of its rows, as a median would. It should predict the mean."""
    forest.leaf = np.median


_MEANS_OF_SUBSETS = [
    9 * sum(10**i for i in rows) / k for k in range(2, 10) for rows in combinations(range(9), k)
]


@mistake(
    "regression",
    sample_in_digits={
        **dict.fromkeys(["part of a row left over", "rows drawn", "distinct rows drawn"], ANY),
        "prediction": EachIn([_MEANS_OF_SUBSETS], rtol=1e-12),
    },
)
def repeats_dropped(forest: ConfigurableForest) -> None:
    """A row that is drawn twice counts only once. Keep the repeats: index with the draws
    themselves, not with a set or a mask of them."""
    draw = forest.rows
    forest.rows = lambda n: np.unique(draw(n))
