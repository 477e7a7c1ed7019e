"""Drawing small matrices of ratings, and vectors, that are easy to read."""

import numpy as np

from .options import Array, Objective

Rng = np.random.Generator

# Three users by four items, for the worked examples.
EXAMPLE = np.array([[5, 3, np.nan, 0], [4, np.nan, np.nan, 1], [np.nan, 1, 5, 4]])


def ratings(rng: Rng, users: int, items: int, missing: int, least: int = 2) -> Array:
    """Return ratings from 1 to 5 with `missing` NaNs, but `least` known in every row and column."""
    while True:
        M = rng.integers(1, 6, (users, items)).astype(float)
        M.flat[rng.choice(M.size, missing, replace=False)] = np.nan
        known = ~np.isnan(M)
        if min(known.sum(axis=0).min(), known.sum(axis=1).min()) >= least:
            return M


def with_zeros(rng: Rng, M: Array) -> Array:
    """Return `M` with one known rating of each user changed to 0."""
    M = M.copy()
    for row in M:
        row[rng.choice(np.flatnonzero(~np.isnan(row)))] = 0
    return M


def with_unrated(rng: Rng, M: Array) -> Array:
    """Return `M` with one more user and one more item, who have no ratings."""
    M = np.insert(M, rng.integers(len(M)), np.nan, axis=0)
    return np.insert(M, rng.integers(M.shape[1]), np.nan, axis=1)


def vectors(rng: Rng, n: int, k: int) -> Array:
    """Return `n` vectors with two decimals, most of whose entries are positive and none near 0."""
    signs = rng.choice([-1, 1], (n, k), p=[0.25, 0.75])
    signs[:, 0] = 1  # so that positive ratings do not cancel, and no fit collapses to zero
    return signs * rng.uniform(0.3, 1.8, (n, k)).round(2)


def drifting(rng: Rng, objective: Objective) -> tuple[Array, Array, float]:
    """Return `M`, `V0` and `lam` for which the loss settles long before the factors do.

    After a few sweeps, each one lowers the loss by under 1e-6, yet moves 1e-4 of U's size to V.
    """
    M = rng.integers(1, 3, (3, 3)).astype(float)
    lam = 7e-5 / objective.ridges(M, 1)[0]
    return M, rng.uniform(0.4, 0.6, (3, 1)).round(2), round(float(lam), 6)


def weak(rng: Rng) -> float:
    """Return a `lam` well below 1."""
    return round(rng.uniform(0.1, 0.4), 2)


def strong(rng: Rng) -> float:
    """Return a `lam` between 1 and 2, which are the values that hide a wrong power or factor."""
    return round(rng.uniform(1.2, 1.6), 2)
