"""A sample submission: one mistake in ridge, which also spoils cross_validate."""

import numpy as np


def fit_slope(x, y):
    return x @ y / (x @ x)


def fit_line(x, y):
    slope = fit_slope(x - x.mean(), y - y.mean())
    return slope, y.mean() - slope * x.mean()


def least_squares(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam, X.T @ y)


def cross_validate(X, y, lam, n_folds):
    errors = []
    for held in np.array_split(np.arange(len(y)), n_folds):
        w = ridge(np.delete(X, held, axis=0), np.delete(y, held), lam)
        errors.append(np.mean((y[held] - X[held] @ w) ** 2))
    return np.mean(errors)
