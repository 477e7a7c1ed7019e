"""What the two matrix tasks share: their timing check, and the methods that it times."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf
from reference.synthetic import noisy_plane

TIMING_HINT = """A Python loop over the rows, or any n by n matrix (such as the U of a full SVD,
or X X^T), costs far more than the problem needs. Work on whole arrays no larger than X."""


def many_rows(rng: Generator) -> tuple[Array, Array]:
    """Return a problem so narrow that a row costs numpy far less than it costs a Python loop."""
    X = rng.normal(size=(6000, 3))
    return X, X @ rng.uniform(1, 3, size=3) + rng.normal(size=len(X))


def overlapping_features(
    rng: Generator, n: int, fitted: Callable[[Array], Array] = np.asarray
) -> tuple[Array, Array]:
    """Return two features of which the second lies more along the first than across it.

    A guard against dependent columns that is too eager refuses these. `fitted` gives the matrix
    that is factorised. The sign that LAPACK gives its last pivot is the same on every draw.
    """
    while True:
        X, y = noisy_plane(rng, n, 2)
        along, across = np.linalg.qr(fitted(X))[1][:, 1]
        if 0 < 1.05 * across < abs(along):
            return X, y


def qr_solve(X: Array, y: Array) -> Array:
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def svd_solve(X: Array, y: Array, full_matrices: bool = False) -> Array:
    U, s, Vt = np.linalg.svd(X, full_matrices=full_matrices)
    return Vt.T @ (U[:, : len(s)].T @ y / s)


def sum_over_rows(X: Array, y: Array) -> Array:
    """Return `X^T y` by about the cheapest loop that a student would write."""
    return sum(map(np.multiply, X, y), np.zeros(X.shape[1]))


def fits_with_intercept(X: Array, y: Array, penalties: Array) -> AnyOf:
    """Accept a fit with a column of ones added on either side, its weight penalised or not."""
    fits = []
    for at in (0, X.shape[1]):
        for own in (0, penalties.max()):
            A, b = reference.normal_equations(np.insert(X, at, 1, axis=1), y)
            fits.append(np.linalg.pinv(A + np.diag(np.insert(penalties, at, own))) @ b)
    return AnyOf(fits)
