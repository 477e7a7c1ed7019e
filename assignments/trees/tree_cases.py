"""The cases of both trees. Each is drawn again until it exposes the mistakes that it is there for.

A regression tree has no option `criterion`, so for it that parameter keeps its default.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from reference.trees import Array

from . import cuts
from . import tree_mistakes as mistakes
from .options import LEAF_DEPTH
from .rules import predictions, rules_for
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
from .tree_mistakes import RuleChange

Inputs = tuple[Any, ...]  # max_depth, X, y, Q
Case = Callable[..., Inputs]

CASES: list[tuple[Case, int]] = []  # each with its number of draws


class Sampler:
    """Draws the inputs of one kind of tree in one variant."""

    def __init__(self, rng: Rng, criterion: str, threshold: str, depth: str) -> None:
        self.rng, self.criterion, self.depth = rng, criterion, depth
        self.rules = rules_for(criterion, threshold, depth)
        self.regression = criterion == "squared"

    def targets(self, *counts: int) -> Array:
        """Return labels with these counts, or as many distinct numbers."""
        if self.regression:
            return self.rng.choice(np.arange(-99, 100), sum(counts), replace=False) / 10
        return labels(self.rng, counts)

    def inputs(self, splits: int, X: Array, y: Array, Q: Array | None = None) -> Inputs:
        """Return a case's inputs. Unless given, the queries lie on no threshold."""
        if Q is None:
            Q = self.rng.choice(GRID, (12, X.shape[1])) + self.rng.choice([-0.1, 0.1], (12, 1))
        return splits + LEAF_DEPTH[self.depth], X, y, Q

    def exposing(
        self, draw: Callable[[], Inputs], *wrong: RuleChange, unlike: Sequence[RuleChange] = ()
    ) -> Inputs:
        """Return inputs on which each mistake gives a wrong answer, however either breaks ties.

        The mistakes in `unlike`, which often agree, must differ from each other too.
        """
        right, *others = self.rules, *(mistake(self.rules) for mistake in wrong)
        pairs = [
            *combinations([mistake(right) for mistake in unlike], 2),
            *((right, o) for o in others),
        ]

        def is_telling(inputs: Inputs) -> bool:
            of = functools.cache(lambda rules: predictions(rules, *inputs))
            return all(_parted(of(a), of(b)) for a, b in pairs)

        return first_that(is_telling, draw)


def _parted(right: list[list[float]], wrong: list[list[float]]) -> bool:
    gaps = (np.abs(np.subtract.outer(a, b)).min() for a, b in zip(right, wrong, strict=True))
    return any(gap > 0.01 for gap in gaps)


def case(draws: int = 1) -> Callable[[Callable[[Sampler], Inputs]], None]:
    def add(draw: Callable[[Sampler], Inputs]) -> None:
        def drawn(rng: Rng, *, criterion: str = "squared", threshold: str, depth: str) -> Inputs:
            return draw(Sampler(rng, criterion, threshold, depth))

        drawn.__name__, drawn.__doc__ = draw.__name__, draw.__doc__
        CASES.append((drawn, draws))

    return add


@case()
def single_leaf(s: Sampler) -> Inputs:
    """a `max_depth` that allows no split"""
    own = (
        [
            mistakes.leaf_takes_its_median,
            mistakes.leaf_takes_its_sum,
            mistakes.predictions_cut_to_integers,
        ]
        if s.regression
        else [*mistakes.OF_CLASSIFIERS]
    )
    return s.exposing(
        lambda: s.inputs(0, X := distinct_columns(s.rng, 8, 1), s.targets(4, 2, 1, 1), X[:4]),
        mistakes.one_level_too_deep,
        mistakes.max_depth_ignored,
        mistakes.leaf_takes_its_first_row,
        mistakes.leaf_takes_its_smallest,
        *own,
    )


@case()
def one_split(s: Sampler) -> Inputs:
    """a `max_depth` that allows one split"""
    return s.exposing(
        lambda: s.inputs(1, distinct_columns(s.rng, 10, 2), s.targets(4, 3, 3)),
        mistakes.sides_not_weighted,
        mistakes.one_level_too_shallow,
        mistakes.one_level_too_deep,
        mistakes.worst_split,
        mistakes.branches_swapped,
        mistakes.only_the_mean_tried,
        unlike=[mistakes.sides_not_weighted, mistakes.worst_split],
    )


@case(draws=2)
def choice_of_split(s: Sampler) -> Inputs:
    """data on which different measures of a split prefer different ones"""
    other = cuts.gini if s.criterion == "entropy" else cuts.entropy
    wrong: list[RuleChange] = [lambda rules: mistakes.searching(rules, impurity=other)]
    if s.regression:
        wrong += [mistakes.absolute_error, mistakes.deviation_for_variance]
    return s.exposing(
        lambda: s.inputs(1, distinct_columns(s.rng, 12, 2), s.targets(5, 3, 2, 2)), *wrong
    )


@case()
def one_feature(s: Sampler) -> Inputs:
    """one split of a single feature"""
    return s.exposing(
        lambda: s.inputs(1, X := distinct_columns(s.rng, 10, 1), s.targets(4, 3, 3), X + 0.1),
        *([mistakes.sides_weighted_twice] if s.regression else []),
        unlike=[mistakes.absolute_error, mistakes.deviation_for_variance] if s.regression else [],
    )


@case(draws=2)
def several_levels(s: Sampler) -> Inputs:
    """a tree that is cut off after several levels"""
    splits = int(s.rng.integers(2, 4))
    return s.exposing(
        lambda: s.inputs(splits, distinct_columns(s.rng, 16, 2), s.targets(6, 5, 5)),
        mistakes.one_level_too_deep,
        mistakes.one_level_too_shallow,
        mistakes.depth_never_advances,
        mistakes.features_used_once,
    )


@case()
def fully_grown(s: Sampler) -> Inputs:
    """a `max_depth` far above what the data needs"""
    return s.exposing(
        lambda: s.inputs(50, X := distinct_columns(s.rng, 10, 1), s.targets(4, 3, 3), X + 0.1),
        lambda rules: replace(rules, leaf_depth=rules.leaf_depth + 47),
    )


@case()
def repeated_values(s: Sampler) -> Inputs:
    """a constant feature, and others whose values repeat"""

    def draw() -> Inputs:
        X = np.insert(repeating_columns(s.rng, 12, 2), 0, s.rng.choice(GRID), axis=1)
        return s.inputs(2, X, np.sort(s.targets(5, 4, 3)), X + 0.1)

    return s.exposing(draw, mistakes.one_level_too_shallow)


@case()
def between_values(s: Sampler) -> Inputs:
    """queries that lie between the values of a node's rows"""

    def draw() -> Inputs:
        X = distinct_columns(s.rng, 8, 2)
        return s.inputs(2, X, s.targets(3, 3, 2))

    return s.exposing(
        draw,
        lambda rules: replace(rules, place=lambda a, b: a + (b - a) / 2 - (rules.place(a, b) - a)),
        mistakes.threshold_at_the_upper_value,
    )


@case()
def gap_in_a_node(s: Sampler) -> Inputs:
    """a node whose neighbouring values have another node's value between them"""
    near, far = s.targets(1, 1, 1)[:2], 30
    low, inner, high = np.sort(s.rng.choice(GRID[::2], 3, replace=False))
    # Four rows are parted first, by feature 0. The other two differ only in feature 1.
    X = np.array([[1, low], [1, high], *[[2, inner]] * 4])
    between = np.array([low, (low + inner) / 2, inner, (inner + high) / 2]) + 0.1
    Q = np.column_stack([np.ones(6), [*between, *((low + high) / 2 + np.array([-0.1, 0.1]))]])
    rows = s.rng.permutation(6)
    return s.inputs(2, X[rows], np.array([*near, *[far] * 4])[rows], Q)


@case()
def on_a_threshold(s: Sampler) -> Inputs:
    """queries that lie exactly on a threshold"""
    X = distinct_columns(s.rng, 3, 1)
    x = np.sort(X, axis=0)
    return s.inputs(2, X, s.targets(1, 1, 1), np.vstack([x, (x[:-1] + x[1:]) / 2]))


@case()
def no_gain_at_first(s: Sampler) -> Inputs:
    """a first split that gains nothing, and second ones that gain all"""
    X, colour = chequerboard(s.rng)
    y = s.rng.choice(GRID, 2, replace=False) if s.regression else label_names(s.rng, 2)
    return s.inputs(2, X, y[colour], X - 0.1)


@case()
def identical_rows(s: Sampler) -> Inputs:
    """identical rows whose `y` differ"""

    def draw() -> Inputs:
        X = distinct_columns(s.rng, 2, 2)
        y = np.concatenate([s.targets(1, 1, 1)[[0, 1, 1, 2]], s.targets(2, 2, 1)])
        return s.inputs(50, X.repeat([4, 5], axis=0), y, X - 0.1)

    alike = (
        [mistakes.leaf_takes_its_commonest, mistakes.leaf_takes_its_smallest]
        if s.regression
        else []
    )
    return s.exposing(draw, mistakes.first_of_identical_rows, unlike=alike)


@case()
def tiny_gaps(s: Sampler) -> Inputs:
    """values of a feature that are only billionths apart"""
    X = s.rng.permutation(tiny_values(s.rng, 3))[:, None]
    return s.inputs(2, X, s.targets(1, 1, 1), X.copy())


@case()
def close_targets(s: Sampler) -> Inputs:
    """rows whose `y` are close together but not equal"""
    X = distinct_columns(s.rng, 3, 1)
    steps = s.rng.permutation(3)
    return s.inputs(2, X, steps / 50 if s.regression else steps, X - 0.1)


def small_targets(rng: Rng, *, threshold: str, depth: str) -> Inputs:
    """one split of `y` so small that every squared error is below 1"""
    s = Sampler(rng, "squared", threshold, depth)
    return s.exposing(
        lambda: s.inputs(1, X := distinct_columns(rng, 10, 2), s.targets(10) / 40, X + 0.1),
        mistakes.sides_not_weighted,
    )


@case()
def one_row(s: Sampler) -> Inputs:
    """a single training row and a single query"""
    return s.inputs(2, distinct_columns(s.rng, 1, 2), s.targets(1), distinct_columns(s.rng, 1, 2))


@case()
def two_rows(s: Sampler) -> Inputs:
    """just two training rows"""
    X = distinct_columns(s.rng, 2, 1)
    return s.inputs(2, X, s.targets(1, 1), X - 0.1)


@case()
def two_trees(s: Sampler) -> Inputs:
    """a tree that predicts twice, after another was fitted to `other_y`"""
    X, y = distinct_columns(s.rng, 3, 1), s.targets(1, 1, 1)
    return (*s.inputs(2, X, y, X - 0.1), np.roll(y, 1))
