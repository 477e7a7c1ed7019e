"""Predicting from the training rows that lie nearest a query.

`X` is `(n, d)`, `y` is `(n,)`, and `Q` holds one query a row. Distances are Euclidean, and
`1 <= k <= n`. Where distances or votes tie, any of the tied answers is right.
"""

import numpy as np


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return the `(len(A), len(B))` matrix of squared distances between the rows of `A` and `B`."""
    # Expanding |a|^2 - 2 a.b + |b|^2 cancels: for equal rows it can even come out negative.
    # Differences do not, and one feature at a time they need no (len(A), len(B), d) array.
    total = np.zeros((len(A), len(B)))
    for a, b in zip(A.T, B.T, strict=True):
        total += np.subtract.outer(a, b) ** 2
    return total


def class_means(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct labels in increasing order, and the mean row of each."""
    labels = np.unique(y)
    return labels, np.array([X[y == label].mean(axis=0) for label in labels])


def nearest_mean(X: np.ndarray, y: np.ndarray, Q: np.ndarray) -> np.ndarray:
    """Return, for each query, the label whose class mean is nearest."""
    labels, means = class_means(X, y)
    return labels[squared_distances(Q, means).argmin(axis=1)]


def k_smallest(D: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns and the values of the `k` smallest entries of each row, in no order."""
    if not 1 <= k <= D.shape[1]:
        raise ValueError(f"k must be between 1 and {D.shape[1]}, not {k}")
    columns = np.argpartition(D, k - 1, axis=1)[:, :k]
    return columns, np.take_along_axis(D, columns, axis=1)


def nearest_neighbors(X: np.ndarray, Q: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of each query's `k` nearest rows and their distances, in no order."""
    rows, squared = k_smallest(squared_distances(Q, X), k)
    return rows, np.sqrt(squared)


def vote(labels: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Return the label of greatest total weight in each row of `labels`; of equals, the least."""
    candidates = np.unique(labels)
    totals = [np.sum(weights * (labels == label), axis=1) for label in candidates]
    return candidates[np.argmax(totals, axis=0)]


def inverse_distance_weights(distances: np.ndarray) -> np.ndarray:
    """Return weights proportional to `1 / distances`, which sum to 1 along each row.

    Where a row holds a distance of 0, that neighbour takes all the weight, as it does in the limit.
    """
    # Measuring each distance against the row's least keeps every weight between 0 and 1.
    least = distances.min(axis=1, keepdims=True)
    weights = np.divide(least, distances, out=np.ones(distances.shape), where=distances > 0)
    return weights / weights.sum(axis=1, keepdims=True)


def knn_classify(X: np.ndarray, y: np.ndarray, Q: np.ndarray, k: int) -> np.ndarray:
    """Return, for each query, the commonest label of its `k` nearest rows."""
    rows, _ = nearest_neighbors(X, Q, k)
    return vote(y[rows])


def knn_regress(X: np.ndarray, y: np.ndarray, Q: np.ndarray, k: int) -> np.ndarray:
    """Return, for each query, the mean value of its `k` nearest rows."""
    rows, _ = nearest_neighbors(X, Q, k)
    return y[rows].mean(axis=1)


def weighted_knn_classify(X: np.ndarray, y: np.ndarray, Q: np.ndarray, k: int) -> np.ndarray:
    """Return, for each query, the label that its `k` nearest rows vote for.

    A vote weighs `1 / distance`. A query equal to a training row takes that row's label.
    """
    rows, distances = nearest_neighbors(X, Q, k)
    return vote(y[rows], inverse_distance_weights(distances))


def weighted_knn_regress(X: np.ndarray, y: np.ndarray, Q: np.ndarray, k: int) -> np.ndarray:
    """Return, for each query, the weighted mean value of its `k` nearest rows.

    A value weighs `1 / distance`. A query equal to a training row takes that row's value.
    """
    rows, distances = nearest_neighbors(X, Q, k)
    return np.sum(inverse_distance_weights(distances) * y[rows], axis=1)
