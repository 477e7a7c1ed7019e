"""The reference's algorithms, set to follow a variant."""

import math
from typing import Any, TypeVar

import numpy as np

import reference
from reference.trees import Array, Forest, Split, Tree

from .options import LEAF_DEPTH

Model = TypeVar("Model", Tree, Forest)


def in_unit(bits: float, unit: str) -> float:
    return bits if unit == "bits" else bits * math.log(2)


def entropy(y: Array, *, unit: str = "bits") -> float:
    return in_unit(reference.entropy(y), unit)


def scaled(gain: float, y: Array, scale: str) -> float:
    return gain * len(y) if scale == "total" else gain


def information_gain(y: Array, left: Array, *, unit: str = "bits", scale: str = "per_row") -> float:
    return scaled(in_unit(reference.information_gain(y, left), unit), y, scale)


def ordered(split: tuple[Any, Any] | None, order: str) -> tuple[Any, Any] | None:
    return split if split is None or order == "feature_first" else (split[1], split[0])


def best_split(
    X: Array, y: Array, *, criterion: str = "entropy", order: str = "feature_first"
) -> tuple[Any, Any] | None:
    search = reference.best_gini_split if criterion == "gini" else reference.best_split
    return ordered(search(X, y), order)


def classification_tree(
    max_depth: int, *, criterion: str = "entropy", threshold: str = "midway", depth: str = "splits"
) -> Tree:
    tree: Tree = reference.ClassificationTree(max_depth - LEAF_DEPTH[depth])
    if criterion == "gini":
        tree.split = reference.best_gini_split
    return placing(tree, threshold)


def regression_tree(max_depth: int, *, threshold: str = "midway", depth: str = "splits") -> Tree:
    return placing(reference.RegressionTree(max_depth - LEAF_DEPTH[depth]), threshold)


def classification_forest(
    n_trees: int,
    max_depth: int,
    n_features: int,
    *,
    threshold: str = "midway",
    depth: str = "splits",
) -> Forest:
    splits = max_depth - LEAF_DEPTH[depth]
    return placing(reference.ClassificationForest(n_trees, splits, n_features), threshold)


def regression_forest(
    n_trees: int,
    max_depth: int,
    n_features: int,
    *,
    threshold: str = "midway",
    depth: str = "splits",
) -> Forest:
    splits = max_depth - LEAF_DEPTH[depth]
    return placing(reference.RegressionForest(n_trees, splits, n_features), threshold)


def placing(model: Model, threshold: str) -> Model:
    """Return `model`, set to put its thresholds where the option says."""
    midway = model.split

    def lower(X: Array, y: Array) -> Split | None:
        if (split := midway(X, y)) is None:
            return None
        column = X[:, split[0]]
        return split[0], float(np.max(column[column <= split[1]]))

    if threshold == "lower":
        model.split = lower
    return model
