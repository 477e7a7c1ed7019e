"""Drawing small data sets that are easy to read."""

import numpy as np

from .options import DISTANCE, Array, distances

Rng = np.random.Generator


def points(rng: Rng, n: int, d: int) -> Array:
    """Return `n` rows with two decimals."""
    return rng.uniform(-2.5, 2.5, (n, d)).round(2)


def rows(rng: Rng, n: int, d: int) -> Array:
    """Return `n` training rows, no two of which share a value: that would tie their distances."""
    return np.column_stack([rng.choice(501, n, replace=False) - 250 for _ in range(d)]) / 100


def prone_to_rounding(rng: Rng, around: Array) -> Array:
    """Return a row whose distance from itself, as |a|^2 - 2 a.a + |a|^2, tends to be negative."""
    A = (around + points(rng, 30, 3) / 2).round(2)
    return A[np.argmin(np.sum(A**2, axis=1) - np.diag(A @ A.copy().T))]


def queries(rng: Rng, X: Array, m: int) -> Array:
    """Return `m` rows that by every distance are clear of `X`, and equally far from no two rows."""
    found: list[Array] = []
    while len(found) < m:
        Q = points(rng, 2 * m + 4, X.shape[1])
        D = np.sort([distances(Q, X, distance) for distance in DISTANCE.values], axis=2)
        clear = (D[:, :, 0] > 0.25) & (np.diff(D, axis=2) > 1e-4).all(axis=2)
        found.extend(Q[clear.all(axis=0)])
    return np.array(found[:m])


def labels(rng: Rng, n: int, classes: int) -> Array:
    """Return `n` labels from 0 to `classes - 1`, about as many of each, in random order."""
    return rng.permutation(np.resize(rng.permutation(classes), n))


def scattered_labels(rng: Rng, n: int, classes: int) -> Array:
    """Return labels of which none is its class's position, and one has two digits."""
    names = [*rng.choice(np.arange(classes, 10), classes - 1, replace=False), rng.integers(20, 60)]
    return np.array(names)[labels(rng, n, classes)]


def values(rng: Rng, n: int) -> Array:
    """Return `n` targets of both signs, with two decimals."""
    return rng.uniform(-4, 9, n).round(2)
