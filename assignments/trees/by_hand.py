"""Valid trees and forests written otherwise than the reference, with the opposite tie rules."""

import random
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from reference.trees import Array

from .cuts import IMPURITIES
from .options import LEAF_DEPTH

Row = tuple[list[float], float]  # the features, and y


class ListTree:
    """Lists and loops. Of tied splits it takes the last, and of tied labels the largest."""

    def __init__(self, max_depth: int, criterion: str, threshold: str, depth: str) -> None:
        self.splits = max_depth - LEAF_DEPTH[depth]
        self.criterion, self.threshold = criterion, threshold
        self.features: Callable[[list[Row]], Iterable[int]] = varying

    def fit(self, X: Array, y: Array) -> None:
        self.root = self.grow(list(zip(X.tolist(), y.tolist(), strict=True)), 0)

    def grow(self, rows: list[Row], depth: int) -> Any:
        targets = [y for _, y in rows]
        if depth >= self.splits or len(set(targets)) == 1:
            return self.summary(targets)
        best, least = None, float("inf")
        for feature in self.features(rows):
            values = sorted({x[feature] for x, _ in rows})
            for i, low in enumerate(values[:-1]):
                left = [row for row in rows if row[0][feature] <= low]
                right = [row for row in rows if row[0][feature] > low]
                if (cost := self.cost(left) + self.cost(right)) <= least + 1e-9:
                    middle = low + (values[i + 1] - low) / 2
                    threshold = middle if self.threshold == "midway" else low
                    best, least = (feature, threshold, left, right), cost
        if best is None:
            return self.summary(targets)
        return *best[:2], self.grow(best[2], depth + 1), self.grow(best[3], depth + 1)

    def cost(self, rows: list[Row]) -> float:
        return len(rows) * IMPURITIES[self.criterion]([y for _, y in rows])

    def summary(self, values: Sequence[float]) -> float:
        if self.criterion == "squared":
            return sum(values) / len(values)
        return max(statistics.multimode(values))

    def predict(self, Q: Array) -> list[float]:
        predictions = []
        for query in Q.tolist():
            node = self.root
            while isinstance(node, tuple):
                node = node[2] if query[node[0]] <= node[1] else node[3]
            predictions.append(node)
        return predictions


def varying(rows: list[Row]) -> list[int]:
    """Return the features that are not constant."""
    return [j for j, first in enumerate(rows[0][0]) if any(x[j] != first for x, _ in rows)]


class ListForest:
    """It draws with Python's `random`, and only among the features that are not constant."""

    def __init__(self, trees: list[ListTree], n_features: int, seed: int | None = None) -> None:
        self.trees, self.n_features, self.seed = trees, n_features, seed

    def fit(self, X: Array, y: Array) -> None:
        self.random = random.Random(self.seed)
        for tree in self.trees:
            rows = self.random.choices(range(len(y)), k=len(y))
            tree.features = self.draw
            tree.fit(X[rows], y[rows])

    def draw(self, rows: list[Row]) -> list[int]:
        features = varying(rows)
        return self.random.sample(features, min(self.n_features, len(features)))

    def predict(self, Q: Array) -> list[float]:
        answers = zip(*(tree.predict(Q) for tree in self.trees), strict=True)
        return [self.trees[0].summary(for_query) for for_query in answers]
