"""Linear regression: a slope, a line, least squares, ridge, and the validation of ridge.

`X` is `(n, d)` and `y` is `(n,)`. Nothing here adds an intercept column to `X`.
"""

import numpy as np


def fit_slope(x: np.ndarray, y: np.ndarray) -> float:
    """Return the `m` that minimises `sum((y - m x)^2)`: the best line through the origin."""
    if not np.any(x):
        raise ValueError("every x is 0, so every slope fits equally well")
    return float(np.dot(x, y) / np.dot(x, x))


def fit_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the `(slope, intercept)` that minimise `sum((y - slope x - intercept)^2)`."""
    if np.ptp(x) == 0:
        raise ValueError("every x is the same, so every slope fits equally well")
    # The best line passes through the means. Moving the origin there also keeps the digits that
    # `mean(x^2) - mean(x)^2` would cancel.
    x_mean, y_mean = np.mean(x), np.mean(y)
    slope = fit_slope(x - x_mean, y - y_mean)
    return slope, float(y_mean - slope * x_mean)


def normal_equations(X: np.ndarray, y: np.ndarray, lam: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return `(A, b)` such that the ridge weights, or at `lam = 0` least squares, solve `A w = b`.

    They are the way to work by hand. A computer does better without them, since the condition
    number of `X^T X` is the square of that of `X`.
    """
    return X.T @ X + lam * np.eye(X.shape[1]), X.T @ y


def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the `w`, of shape `(d,)`, that minimises `sum((y - X w)^2)`.

    The columns of `X` must be independent. With `X = Q R`, where `Q` has orthonormal columns and
    `R` is triangular, the normal equations reduce to `R w = Q^T y`.
    """
    Q, R = np.linalg.qr(X)
    if np.linalg.matrix_rank(_unit_columns(R), tol=max(X.shape) * np.finfo(float).eps) < X.shape[1]:
        raise ValueError("the columns of X are dependent, so many weights fit equally well")
    w = np.linalg.solve(R, Q.T @ y)
    # Below this condition number there is hardly a digit to win back.
    return w if np.linalg.cond(R) < 10 else _refine(X, y, Q, R, w)


def _unit_columns(R: np.ndarray) -> np.ndarray:
    """Return `R` with each column's largest entry 1, so that a feature's unit does not matter."""
    size = np.abs(R).max(axis=0)
    return R / np.where(size > 0, size, 1)


def _refine(
    X: np.ndarray, y: np.ndarray, Q: np.ndarray, R: np.ndarray, w: np.ndarray
) -> np.ndarray:
    """Return `w` with the digits that rounding cost it won back.

    The weights and the residual `r` solve `r + X w = y` and `X^T r = 0`. Measure, in extended
    precision, by how much they miss, and solve for a correction to both.
    """
    r = y - X @ w
    for _ in range(2):
        fit_miss = _precise_product(np.column_stack([y, r, X]), np.append([1, -1], -w))
        change = Q.T @ fit_miss + np.linalg.solve(R.T, _precise_product(X.T, r))
        w, r = w + np.linalg.solve(R, change), r + (fit_miss - Q @ change)
    return w


def _precise_product(A: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return `A @ v` as if worked to about 23 digits. Plain float64 has 16."""

    def coarse(a: np.ndarray, giant: np.ndarray) -> np.ndarray:
        return (a + giant) - giant  # only the digits of `a` that `giant` has room for

    # Numbers of half length multiply exactly, and numbers on one coarse grid add exactly.
    # What is left over is so small that its rounding does not matter.
    A_top, v_top = coarse(A, A * 2.0**28), coarse(v, v * 2.0**28)
    terms = A_top * v_top
    on_grid = coarse(terms, 4 * np.abs(terms).sum(axis=1, keepdims=True))
    left_over = (terms - on_grid).sum(axis=1) + A_top @ (v - v_top) + (A - A_top) @ v
    return on_grid.sum(axis=1) + left_over


def ridge(X: np.ndarray, y: np.ndarray, lam: float | np.ndarray) -> np.ndarray:
    """Return the `w` that minimises `sum((y - X w)^2) + sum(lam * w^2)`.

    With `lam > 0`, `d` may exceed `n`. A vector `lam` gives each weight its own penalty.
    """
    if np.any(np.less(lam, 0)):
        raise ValueError("lam must not be negative")
    # The penalty is the squared error of d more rows, each asking for one weight to be 0.
    d = X.shape[1]
    return least_squares(np.vstack([X, np.sqrt(lam) * np.eye(d)]), np.append(y, np.zeros(d)))


def cross_validate(X: np.ndarray, y: np.ndarray, lam: float, n_folds: int) -> float:
    """Return the mean over folds of ridge's mean squared error on the fold that it did not see.

    The folds are `np.array_split` of the rows, in order. Each counts once, whatever its size.
    """
    if not 2 <= n_folds <= len(y):
        raise ValueError(f"n_folds must be between 2 and the number of rows, {len(y)}")
    errors = []
    for fold in np.array_split(np.arange(len(y)), n_folds):
        w = ridge(np.delete(X, fold, axis=0), np.delete(y, fold), lam)
        errors.append(np.mean((y[fold] - X[fold] @ w) ** 2))
    return float(np.mean(errors))
