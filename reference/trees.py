"""Decision trees, and random forests of them.

A row goes left when `X[i, feature] <= threshold`. Depth counts splits: depth 0 is a single leaf.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray
Split = tuple[int, float]  # a feature and a threshold


def entropy(y: Array) -> float:
    """Return `-sum(p * log2(p))`, in bits, over the shares `p` of the labels in `y`."""
    return float(total_entropy(one_hot(y).sum(axis=0)) / len(y))


def gini(y: Array) -> float:
    """Return the Gini impurity `1 - sum(p^2)`, over the shares `p` of the labels in `y`."""
    return float(total_gini(one_hot(y).sum(axis=0)) / len(y))


def information_gain(y: Array, left: Array) -> float:
    """Return the bits by which the boolean mask `left` lowers the entropy of `y`."""
    return gain(y, left, entropy)


def gain(y: Array, left: Array, impurity: Callable[[Array], float]) -> float:
    """Return the impurity of `y` less that of its two sides, each weighted by its share of rows.

    An empty side has no weight, so such a split gains nothing.
    """
    y, left = np.asarray(y), np.asarray(left, dtype=bool)
    sides = [side for side in (y[left], y[~left]) if len(side)]
    return impurity(y) - sum(len(side) / len(y) * impurity(side) for side in sides)


def best_split(X: Array, y: Array) -> Split | None:
    """Return a split of greatest information gain, or None if the rows are identical."""
    return cheapest_split(X, one_hot(y), total_entropy)


def best_gini_split(X: Array, y: Array) -> Split | None:
    """Return a split that most lowers the Gini impurity, or None if the rows are identical."""
    return cheapest_split(X, one_hot(y), total_gini)


def best_regression_split(X: Array, y: Array) -> Split | None:
    """Return a split of least total squared error, or None if the rows are identical."""
    centred = y - np.mean(y)  # or a large mean would cancel the digits of the spread
    return cheapest_split(X, np.power.outer(centred, [0, 1, 2]), total_squared_error)


def cheapest_split(X: Array, tallies: Array, cost: Callable[[Array], Array]) -> Split | None:
    """Return the split whose two sides cost least, or None if the rows are identical.

    `tallies` has a row for each row of `X`, and a side's `cost` depends only on the sum of its
    tallies. So once a feature is sorted, one cumulative sum prices all of its thresholds. They
    lie midway between neighbouring distinct values.
    """
    best, least = None, np.inf
    for feature, column in enumerate(np.asarray(X).T):
        order = column.argsort()
        x, sums = column[order], tallies[order].cumsum(axis=0)
        (cuts,) = (x[:-1] < x[1:]).nonzero()  # equal values cannot be parted
        if cuts.size:
            costs = cost(sums[cuts]) + cost(sums[-1] - sums[cuts])
            if costs.min() < least:
                i = cuts[costs.argmin()]
                best, least = (feature, midway(x[i], x[i + 1])), costs.min()
    return best


def midway(low: float, high: float) -> float:
    """Return the midpoint of `low < high`, or `low` if no float lies between them."""
    middle = low / 2 + high / 2
    return float(middle if middle < high else low)


def one_hot(y: Array) -> Array:
    """Return the `(n, labels)` matrix that is true where row `i` has the `j`th label."""
    return np.equal.outer(y, np.unique(y))


def total_entropy(counts: Array) -> Array:
    """Return `n` times the entropy of `n` rows, whose label counts lie along the last axis."""
    n = counts.sum(axis=-1, keepdims=True)
    return (counts * np.log2(n / np.maximum(counts, 1))).sum(axis=-1)


def total_gini(counts: Array) -> Array:
    """Return `n` times the Gini impurity of `n` rows, given their counts likewise."""
    n = counts.sum(axis=-1)
    return n - (counts**2).sum(axis=-1) / n


def total_squared_error(sums: Array) -> Array:
    """Return `sum((y - mean)^2)` for each row of `sums`: those of `1`, `y` and `y^2`."""
    n, total, squares = sums.T
    return squares - total**2 / n


def commonest(y: Array) -> Any:
    """Return the commonest label in `y`, and of tied ones the smallest."""
    labels, counts = np.unique(y, return_counts=True)
    return labels[counts.argmax()]


@dataclass(frozen=True)
class Node:
    """A split and its two subtrees, each of which is a `Node` or a leaf's prediction."""

    feature: int
    threshold: float
    left: Any
    right: Any


def grow(
    X: Array,
    y: Array,
    max_depth: int,
    split: Callable[[Array, Array], Split | None],
    leaf: Callable[[Array], Any],
) -> Any:
    """Return a tree, each of whose nodes is parted by `split` or else predicts `leaf(y)`."""
    if (y == y[0]).all():
        return y[0]
    if max_depth <= 0 or (chosen := split(X, y)) is None:
        return leaf(y)
    feature, threshold = chosen
    left = X[:, feature] <= threshold
    subtrees = (grow(X[side], y[side], max_depth - 1, split, leaf) for side in (left, ~left))
    return Node(feature, threshold, *subtrees)


def descend(tree: Any, Q: Array) -> Array:
    """Return the prediction of the leaf that each row of `Q` reaches."""
    if not isinstance(tree, Node):
        return np.full(len(Q), tree)
    left = Q[:, tree.feature] <= tree.threshold
    on_left, on_right = descend(tree.left, Q[left]), descend(tree.right, Q[~left])
    predictions = np.empty(len(Q), np.result_type(on_left, on_right))
    predictions[left], predictions[~left] = on_left, on_right
    return predictions


class Tree:
    """What both kinds of tree share. A subclass says how to split, and what a leaf predicts.

    A node is split, even at zero gain, unless its `y` are all equal, it is at `max_depth`, or
    its rows are identical.
    """

    split: Callable[[Array, Array], Split | None]
    leaf: Callable[[Array], Any]

    def __init__(self, max_depth: int) -> None:
        self.max_depth = max_depth

    def fit(self, X: Array, y: Array) -> Tree:
        self.root = grow(np.asarray(X), np.asarray(y), self.max_depth, self.split, self.leaf)
        return self

    def predict(self, Q: Array) -> Array:
        return descend(self.root, np.asarray(Q))


class ClassificationTree(Tree):
    """Splits for the greatest information gain. A leaf predicts its commonest label."""

    split = staticmethod(best_split)
    leaf = staticmethod(commonest)


class RegressionTree(Tree):
    """Splits for the least total squared error. A leaf predicts its mean."""

    split = staticmethod(best_regression_split)
    leaf = staticmethod(np.mean)


class Forest:
    """Trees that each grow on `n` rows drawn with replacement.

    Each split is the best among `n_features` distinct features drawn at that node. If those are
    constant, the node is a leaf. The trees' predictions are combined as a leaf combines its rows.
    """

    split: Callable[[Array, Array], Split | None]
    leaf: Callable[[Array], Any]

    def __init__(self, n_trees: int, max_depth: int, n_features: int, *, rng: Any = None) -> None:
        self.n_trees, self.max_depth, self.n_features = n_trees, max_depth, n_features
        self.rng = np.random.default_rng(rng)

    def fit(self, X: Array, y: Array) -> Forest:
        X, y = np.asarray(X), np.asarray(y)
        self.trees = [
            grow(X[rows], y[rows], self.max_depth, self.random_split, self.leaf)
            for rows in self.rng.integers(len(y), size=(self.n_trees, len(y)))
        ]
        return self

    def random_split(self, X: Array, y: Array) -> Split | None:
        drawn = self.rng.permutation(X.shape[1])[: self.n_features]
        chosen = self.split(X[:, drawn], y)
        return None if chosen is None else (int(drawn[chosen[0]]), chosen[1])

    def predict(self, Q: Array) -> Array:
        answers = np.array([descend(tree, np.asarray(Q)) for tree in self.trees])
        return np.array([self.leaf(for_query) for for_query in answers.T])


class ClassificationForest(Forest):
    """Classification trees, with one vote each."""

    split = staticmethod(best_split)
    leaf = staticmethod(commonest)


class RegressionForest(Forest):
    """The mean of regression trees."""

    split = staticmethod(best_regression_split)
    leaf = staticmethod(np.mean)
