"""What the four k-nearest-neighbour tasks share: their judge, and most of their mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import reference
from grader.tasks import Between, EachIn, Task, Variant

from . import wrong_stages
from .options import NORM, POWER, Array, distances
from .stages import Method, Neighbours, median
from .ties import accepting, add_mistake, greatest, least, telling

Function = Callable[..., Any]
Combine = Callable[[Neighbours], Array]


def neighbours(X: Array, Q: Array, k: int, distance: str) -> tuple[Array, Array]:
    """Return the indices of each query's `k` nearest rows, and their distances."""
    return reference.k_smallest(distances(Q, X, distance), k)


def last_of_equals(X: Array, q: Array, k: int, distance: str) -> tuple[Array, Array]:
    """Return the same for one query, nearest first, preferring later rows: for alternatives."""
    D = np.linalg.norm(X - q, NORM[distance], axis=1)
    rows = len(X) - 1 - np.argsort(D[::-1], kind="stable")[:k]
    return rows, D[rows]


def has_match(X: Array, y: Array, Q: Array, k: int) -> bool:
    """Return whether some query equals a training row."""
    return bool((Q[:, None] == X).all(axis=2).any())


class Knn:
    """Gives `task` its judge and mistakes. `combine` makes an answer of the chosen neighbours.

    `mistakes` lists the mistakes that show on ordinary queries, as the stage that each replaces.
    """

    def __init__(self, task: Task, combine: Combine, wrong_combines: Sequence[Combine]) -> None:
        self.task, self.combine = task, combine
        self.weighted = self.method(task.own()).power > 0
        weighing = wrong_stages.WEIGHING if self.weighted else [wrong_stages.weighted_by_closeness]
        self.mistakes = [
            *(self.add_wrong_stage("measure", mistake) for mistake in wrong_stages.MEASURING),
            *(self.add_wrong_stage("choose", mistake) for mistake in wrong_stages.CHOOSING),
            *(self.add_wrong_stage("weigh", mistake) for mistake in weighing),
            *(self.add_wrong_stage("combine", mistake) for mistake in wrong_combines),
        ]
        self.mistakes_among_equals = [
            self.add_wrong_stage("choose", s) for s in wrong_stages.CHOOSING_AMONG_EQUALS
        ]
        task.judge(self.in_variant(self._accepted))
        task.mistake(like=self.in_variant(self._anything_at_matches))(
            self.in_variant(self.exact_match_mishandled)
        )
        task.mistake(like=self.in_variant(self._first_only))(self.in_variant(self.first_query_only))
        task.mistake(self.in_variant(self.partition_past_the_end))
        if self.weighted:
            task.mistake(self.in_variant(self.division_by_zero))

    def method(self, variant: Variant, **stages: Any) -> Method:
        """Return the right method of `variant`, or with `stages` replaced a wrong one."""
        weight = variant.get("vote_weight") or variant.get("value_weight")
        # A median ignores weights, so code that weighs its neighbours takes their mean.
        is_median = variant.get("average") == "median" and "weigh" not in stages
        combine = median if is_median else self.combine
        right = Method(variant["distance"], POWER[weight] if weight else 0, combine)
        return replace(right, **stages)

    def telling(
        self,
        variant: Variant,
        draw: Callable[[], tuple[Any, ...]],
        wrong: Sequence[dict[str, Function]],
        others: Sequence[Method] = (),
    ) -> tuple[Any, ...]:
        """Return a draw whose queries expose these mistakes, and the `others` too."""

        # One neighbour more or fewer can only turn a clear vote into a tie, so whether that shows
        # depends on the student's tie-break. This one is `Counter.most_common`'s.
        def nearest_first(table: Array, X: Array, y: Array, Q: Array, k: int) -> Array:
            met = y[np.argsort(distances(Q, X, variant["distance"]), axis=1, kind="stable")]
            tied = np.any([met == column[:, None] for column in table.T], axis=0)
            return np.where(tied.any(axis=1), met[range(len(Q)), tied.argmax(axis=1)], least(table))

        return telling(
            draw,
            self.method(variant),
            [self.method(variant, **mistake) for mistake in wrong],
            others,
            (least, greatest) if self.weighted else (least, greatest, nearest_first),
        )

    def in_variant(self, function: Function, like: Function | None = None) -> Function:
        """Return `function(variant, ...)` as one that takes options, named as it is or `like`."""

        def with_options(
            *inputs: Any,
            distance: str = "euclidean",
            average: str = "mean",
            vote_weight: str = "inverse",
            value_weight: str = "inverse",
        ) -> Any:
            weights = {"vote_weight": vote_weight, "value_weight": value_weight}
            variant = self.task.own({"distance": distance, "average": average, **weights})
            return function(variant, *inputs)

        model = like or function
        with_options.__name__, with_options.__doc__ = model.__name__, model.__doc__
        return with_options

    def add_wrong_stage(self, stage: str, mistake: Function) -> dict[str, Function]:
        """Add the mistake of using `mistake` as this stage, and return that replacement."""

        def answers(variant: Variant, *inputs: Any) -> Array:
            return self.method(variant, **{stage: mistake})(*inputs)

        # What a mistake does at distance 0 depends on how the student guards the weights.
        add_mistake(
            self.task, self.in_variant(answers, mistake), has_match if self.weighted else None
        )
        return {stage: mistake}

    def _accepted(self, variant: Variant, *inputs: Any) -> EachIn:
        return accepting(self.task, self.method(variant)(*inputs))

    def _anything_at_matches(self, variant: Variant, *inputs: Any) -> EachIn | Between:
        if has_match(*inputs):
            return Between(np.full(len(inputs[2]), -np.inf), np.inf)  # any number, but not NaN
        return self._accepted(variant, *inputs)

    def _first_only(self, variant: Variant, X: Array, y: Array, Q: Array, k: int) -> EachIn:
        return self._accepted(variant, X, y, Q[:1], k)

    def exact_match_mishandled(self, variant: Variant, *inputs: Any) -> Array:
        """This goes wrong only when a query equals a training row. Follow a distance of 0 through
        your code: is it skipped, replaced, divided by, or given a guard above 1e-8? Or does
        rounding leave its square just below 0, so that the root is NaN?"""

        def without_zeros(Q: Array, X: Array, distance: str) -> Array:
            D = distances(Q, X, distance)
            return np.where(D > 0, D, 2 * D.max() + 1)

        return least(self.method(variant, measure=without_zeros)(*inputs))

    def first_query_only(self, variant: Variant, X: Array, y: Array, Q: Array, k: int) -> Array:
        """Only the first query is answered. Is the return inside the loop over queries?"""
        return self.task.solution(X, y, Q[:1], k, **variant)

    def partition_past_the_end(
        self, variant: Variant, X: Array, y: Array, Q: Array, k: int
    ) -> Array:
        """Partitioning at position k fails when k is the number of rows. Positions count from 0, so
        where does the k-th smallest distance stand?"""
        np.argpartition(distances(Q, X, variant["distance"]), k, axis=1)
        return self.task.solution(X, y, Q, k, **variant)

    def division_by_zero(self, variant: Variant, X: Array, y: Array, Q: Array, k: int) -> Array:
        """A query that equals a training row is at distance 0, and its weight divides by that. Such
        a query takes that row's answer: see to it before you divide."""
        near = neighbours(X, Q, k, variant["distance"])[1]
        _ = [1 / distance for distance in near.ravel().tolist()]
        return self.task.solution(X, y, Q, k, **variant)
