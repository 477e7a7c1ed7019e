"""The forest of which the wrong forests are made."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from reference.trees import Array, Forest, Node, Split, grow

# The mistakes are run one after another from the same seed, so they mostly search the same rows.
_searched: dict[tuple[Any, ...], Split | None] = {}
_MOST_SEARCHED = 5000


class ConfigurableForest:
    """A forest whose every step can be replaced. As it stands, it is a valid one."""

    def __init__(self, right: Forest, threshold: str) -> None:
        self.n_trees, self.splits, self.m = right.n_trees, right.max_depth, right.n_features
        self.search, self.kind, self.threshold = right.split, type(right), threshold
        self.leaf = self.combine = right.leaf
        self.rng = rng = np.random.default_rng()
        self.rows: Callable[[int], Array] = lambda n: rng.integers(n, size=n)
        self.targets: Callable[[Array, Array], Array] = lambda y, rows: y[rows]
        self.features: Callable[[int], Array] = lambda d: rng.permutation(d)[: self.m]
        self.column: Callable[[Array, int], int] = lambda drawn, position: drawn[position]
        self.new_tree: Callable[[], Any] = lambda: None

    def fit(self, X: Array, y: Array) -> None:
        self.trees = []
        for _ in range(self.n_trees):
            self.new_tree()
            rows = self.rows(len(y))
            self.trees.append(self.tree(X[rows], self.targets(y, rows)))

    def tree(self, X: Array, y: Array) -> Any:
        if X.shape[1] == 1 and self.splits >= len(y):
            return self.staircase(X[:, 0], y)
        return grow(X, y, self.splits, self.split, self.leaf)

    def staircase(self, x: Array, y: Array) -> Any:
        """Return a fully grown tree on one feature: it predicts alike whichever splits it takes."""
        groups = defaultdict(list)
        for value, target in zip(x.tolist(), y.tolist(), strict=True):
            groups[value].append(target)

        def part(values: list[float]) -> Any:
            if not (half := len(values) // 2):
                targets = groups[values[0]]
                return targets[0] if len(set(targets)) == 1 else self.leaf(np.array(targets))
            low, high = values[half - 1], values[half]
            threshold = (low + high) / 2 if self.threshold == "midway" else low
            return Node(0, threshold, part(values[:half]), part(values[half:]))

        return part(sorted(groups))

    def best(self, X: Array, y: Array) -> Split | None:
        key = self.kind, self.threshold, X.tobytes(), y.tobytes()
        if key not in _searched:
            if len(_searched) >= _MOST_SEARCHED:
                _searched.clear()
            _searched[key] = self.search(X, y)
        return _searched[key]

    def split(self, X: Array, y: Array) -> Split | None:
        drawn = self.features(X.shape[1])
        if (chosen := self.best(X[:, drawn], y)) is None:
            return None
        feature = self.column(drawn, chosen[0])
        parts = 0 < np.count_nonzero(X[:, feature] <= chosen[1]) < len(y)
        return (feature, chosen[1]) if parts else None

    def predict(self, Q: Array) -> list[Any]:
        combined = functools.cache(lambda *answers: self.combine(np.array(answers)))
        return [combined(*(_leaf(tree, query) for tree in self.trees)) for query in Q.tolist()]


def _leaf(node: Any, query: list[float]) -> Any:
    while isinstance(node, Node):
        node = node.left if query[node.feature] <= node.threshold else node.right
    return node
