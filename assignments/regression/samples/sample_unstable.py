"""A sample submission: right on paper, but it loses digits."""

import numpy as np


def fit_slope(x, y):
    return x @ y / (x @ x)


def fit_line(x, y):
    n = len(x)
    slope = (n * (x @ y) - x.sum() * y.sum()) / (n * (x @ x) - x.sum() ** 2)
    return slope, y.mean() - slope * x.mean()


def least_squares(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def cross_validate(X, y, lam, n_folds):
    errors = []
    for held in np.array_split(np.arange(len(y)), n_folds):
        w = ridge(np.delete(X, held, axis=0), np.delete(y, held), lam)
        errors.append(np.mean((y[held] - X[held] @ w) ** 2))
    return np.mean(errors)
