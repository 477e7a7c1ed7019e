"""A sample submission: fit_slope waits for a gradient that never shrinks."""

import numpy as np


def fit_slope(x, y):
    m = 0.0
    gradient = -2 * x @ (y - m * x)
    while abs(gradient) > 1e-9:
        m -= 0.001 * gradient
    return m


def fit_line(x, y):
    slope = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return slope, y.mean() - slope * x.mean()


def least_squares(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def cross_validate(X, y, lam, n_folds):
    errors = []
    for held in np.array_split(np.arange(len(y)), n_folds):
        w = ridge(np.delete(X, held, axis=0), np.delete(y, held), lam)
        errors.append(np.mean((y[held] - X[held] @ w) ** 2))
    return np.mean(errors)
