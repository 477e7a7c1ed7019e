"""Filling in a matrix of ratings as a product of two thin ones, `M ~ U V^T`.

`M` is users by items, with NaN for a missing rating; 0 is a rating. `U` is `(users, k)`, `V` is
`(items, k)`, and `lam > 0`. A user or an item with no ratings gets a vector of zeros.
"""

from collections.abc import Sequence

import numpy as np


def rating_errors(M: np.ndarray, U: np.ndarray, V: np.ndarray) -> np.ndarray:
    """Return the vector of `M[i, j] - U[i] @ V[j]` over the known ratings."""
    return (M - U @ V.T)[~np.isnan(M)]


def factorization_loss(M: np.ndarray, U: np.ndarray, V: np.ndarray, lam: float) -> float:
    """Return the squared error summed over known ratings, plus `lam * (sum(U^2) + sum(V^2))`."""
    return float(np.sum(rating_errors(M, U, V) ** 2) + lam * (np.sum(U**2) + np.sum(V**2)))


def solve_users(M: np.ndarray, V: np.ndarray, lam: float | np.ndarray) -> np.ndarray:
    """Return the `U` of least loss for this `V`. `lam` may also hold one number for each user.

    Each row is a ridge regression of one user's ratings `m` on the rows `W` of `V` that they
    rated: `(W^T W + lam I) u = W^T m`.
    """
    items, k = V.shape
    known = ~np.isnan(M)
    # W^T W is the sum of v v^T over the rated items, so one product gives it for every user.
    outer_products = (V[:, :, None] * V[:, None, :]).reshape(items, k * k)
    grams = (known @ outer_products).reshape(len(M), k, k)
    targets = np.where(known, M, 0) @ V
    penalties = np.multiply.outer(lam, np.eye(k))
    return np.linalg.solve(grams + penalties, targets[:, :, None])[:, :, 0]


def solve_items(M: np.ndarray, U: np.ndarray, lam: float | np.ndarray) -> np.ndarray:
    """Return the `V` of least loss for this `U`: the same problem, with the roles exchanged."""
    return solve_users(M.T, U, lam)


def als(M: np.ndarray, V0: np.ndarray, lam: float, n_sweeps: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `(U, V)` after `n_sweeps >= 1` sweeps from `V0`. A sweep solves for `U`, then `V`.

    No half of a sweep can raise the loss, but the loss is not convex, so the start matters.
    """
    if n_sweeps < 1:
        raise ValueError(f"there is no U before the first sweep, and n_sweeps is {n_sweeps}")
    V = V0
    for _ in range(n_sweeps):
        U = solve_users(M, V, lam)
        V = solve_items(M, U, lam)
    return U, V


def best_unrated(ratings: np.ndarray, scores: np.ndarray, n: int) -> np.ndarray:
    """Return the indices of at most `n` missing `ratings`, those of highest score first."""
    unrated = np.flatnonzero(np.isnan(ratings))
    return unrated[np.argsort(-scores[unrated], kind="stable")[:n]]


def recommend(M: np.ndarray, U: np.ndarray, V: np.ndarray, user: int, n: int) -> np.ndarray:
    """Return the `n` unrated items of highest `U[user] @ V[j]`, best first, or all there are."""
    return best_unrated(M[user], V @ U[user], n)


def choose_rank(
    M: np.ndarray, M_valid: np.ndarray, starts: Sequence[np.ndarray], lam: float, n_sweeps: int
) -> int:
    """Return the rank of the start whose fit to `M` has the least squared error on `M_valid`."""
    errors = [np.sum(rating_errors(M_valid, *als(M, V0, lam, n_sweeps)) ** 2) for V0 in starts]
    return starts[int(np.argmin(errors))].shape[1]


def joint_als(
    M1: np.ndarray, M2: np.ndarray, V1: np.ndarray, V2: np.ndarray, lam: float, n_sweeps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `(U, V1, V2)` for films `M1` and books `M2` that share their users.

    The loss is both squared errors plus `lam * (sum(U^2) + sum(V1^2) + sum(V2^2))`. That is the
    loss of one matrix with the books beside the films, so `als` minimises it as it stands.
    """
    U, V = als(np.hstack([M1, M2]), np.vstack([V1, V2]), lam, n_sweeps)
    return U, V[: len(V1)], V[len(V1) :]
