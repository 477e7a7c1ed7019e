"""The cases that the four k-nearest-neighbour tasks share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.tasks import Variant
from grader.tasks.options import variants_of

from .knn import Knn
from .options import Array
from .points import Rng, points, prone_to_rounding, queries, rows

Inputs = tuple[Any, ...]


def add_cases(knn: Knn, targets: Callable[[Rng, int], Array], candidates: int) -> None:
    """Add the cases, with `y` drawn by `targets`. Telling queries come from so many
    `candidates`."""
    task = knn.task

    def scattered(rng: Rng, n: int, d: int, m: int, k: int) -> Inputs:
        X = rows(rng, n, d)
        return X, targets(rng, n), queries(rng, X, m), k

    @task.case(draws=1)
    def three_neighbours(rng: Rng) -> Inputs:
        """three neighbours in the plane"""
        return scattered(rng, n=7, d=2, m=3, k=3)

    @task.case(draws=1)
    @knn.in_variant
    def close_calls(variant: Variant, rng: Rng) -> Inputs:
        """queries for which every one of five neighbours matters"""
        others = [knn.method(other) for other in variants_of(task.options) if other != variant]
        return knn.telling(
            variant, lambda: scattered(rng, 13, 3, candidates, 5), knn.mistakes, others
        )

    @task.case(draws=1)
    def one_neighbour(rng: Rng) -> Inputs:
        """k = 1"""
        return scattered(rng, n=5, d=4, m=4, k=1)

    @task.case(draws=1)
    def every_row_a_neighbour(rng: Rng) -> Inputs:
        """k equal to the number of rows"""
        return scattered(rng, n=6, d=2, m=3, k=6)

    @task.case(draws=1)
    def one_query(rng: Rng) -> Inputs:
        """a single query, with one feature"""
        return scattered(rng, n=6, d=1, m=1, k=2)

    @task.case(draws=1)
    @knn.in_variant
    def equal_distances(variant: Variant, rng: Rng) -> Inputs:
        """repeated rows, and rows that are equally far from a query"""

        def draw() -> Inputs:
            # Halves are exact, so these ties are too, and no query equals a row.
            X = rng.integers(-3, 4, (8, 2)).astype(float)
            X[7] = X[6]  # equal rows whose answers may differ
            Q = rng.integers(-6, 6, (candidates // 2, 2)) + np.array([0.5, 0])
            picked = rng.permutation([0, 0, 0, *range(8)])
            return X[picked], targets(rng, 8)[picked], Q, 3

        return knn.telling(variant, draw, knn.mistakes_among_equals)

    @task.case(draws=1)
    def repeated_answers(rng: Rng) -> Inputs:
        """a row that occurs three times, among other rows that share one answer"""
        # The three copies make a majority of five. Counted once, they lose under every weighting.
        Q, gap = points(rng, 1, 2), rng.uniform(1, 2)
        offsets = np.append([gap] * 3, -gap - 0.03 * np.arange(1, 5))
        X = (Q + np.outer(offsets, [1, 0])).round(2)
        y = np.repeat(rng.permutation(np.sort(targets(rng, 12))[[0, -1]]), [3, 4])
        order = rng.permutation(len(X))
        return X[order], y[order], Q, 5

    @task.case(draws=1)
    def exact_matches(rng: Rng) -> Inputs:
        """queries equal to training rows"""
        # Two rows close by outvote each match, unless it takes all the weight or k is 1.
        matches = np.array([prone_to_rounding(rng, corner) for corner in 8 * np.eye(3)])
        nudges = rng.uniform(0.15, 0.3, (2, 3, 3)) * np.array([-1, 1])[:, None, None]
        X = np.vstack([matches, *(matches + nudges).round(2), matches[0]])
        answers = rng.permutation(np.unique(targets(rng, 12)))[:3]
        y = answers[[0, 1, 2, 1, 2, 0, 1, 2, 0, 0]]
        order = rng.permutation(len(X))
        # The first match is two rows. The ordinary query lies near another, so that it has no tie.
        Q = np.vstack([matches, (matches[1] + rng.uniform(0.5, 1, 3)).round(2)])
        return X[order], y[order], Q, 3 if knn.weighted else 1
