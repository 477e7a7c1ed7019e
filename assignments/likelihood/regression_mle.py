"""The most likely weights and noise of a linear model."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Task
from reference.synthetic import noisy_plane

from .options import ATOL, PAIR_ORDER, RTOL, SPREAD, as_pair

Data = tuple[Array, Array]
Pair = tuple[Any, Any]


def regression_mle(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """Return the most likely weights and spread of the noise, as your handout pairs them."""
    return as_pair(*reference.regression_mle(X, y), spread, pair_order)


task = Task(regression_mle, points=2, options=[SPREAD, PAIR_ORDER], rtol=RTOL, atol=ATOL)


@task.example
def three_rows() -> Data:
    return np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 6.0])


def _data(rng: Generator, n: int, d: int, deviation: float) -> Data:
    """Return data whose residuals have about this standard deviation."""
    X, y = noisy_plane(rng, n, d)
    project, noise = X @ np.linalg.pinv(X), rng.normal(size=n)
    residuals = noise - project @ noise
    residuals *= deviation * rng.uniform(1, 1.5) / np.sqrt(np.mean(residuals**2))
    return X, np.round(project @ y + residuals, 2)


@task.case
def much_noise(rng: Generator) -> Data:
    """a few rows with a variance far above 1"""
    return _data(rng, 5, 2, deviation=3)


@task.case
def little_noise(rng: Generator) -> Data:
    """a few rows with a variance far below 1"""
    return _data(rng, 7, 3, deviation=0.3)


@task.case(draws=1)
def one_row_to_spare(rng: Generator) -> Data:
    """only one more row than features"""
    return _data(rng, 4, 3, deviation=2)


@task.case(draws=1)
def one_feature(rng: Generator) -> Data:
    """a single feature"""
    return _data(rng, 4, 1, deviation=2)


def _fit(X: Array, y: Array) -> Data:
    """Return the weights and the residuals."""
    w = reference.least_squares(X, y)
    return w, y - X @ w


@task.mistake
def divided_by_degrees_of_freedom(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """You divide the squared residuals by n - d. That gives the unbiased estimate, which is not
    the most likely one: set the derivative of the log likelihood to zero."""
    w, r = _fit(X, y)
    return as_pair(w, r @ r / (len(y) - len(w)), spread, pair_order)


@task.mistake
def divided_by_one_less(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """You divide the squared residuals by n - 1. The most likely variance makes no such
    correction."""
    w, r = _fit(X, y)
    return as_pair(w, r @ r / (len(y) - 1), spread, pair_order)


@task.mistake
def divided_by_features(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """You divide the squared residuals by the number of features. There is one for each row."""
    w, r = _fit(X, y)
    return as_pair(w, r @ r / len(w), spread, pair_order)


@task.mistake
def squares_not_divided(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """You add the squared residuals and never divide. The variance is their mean."""
    w, r = _fit(X, y)
    return as_pair(w, r @ r, spread, pair_order)


@task.mistake
def variance_halved(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """Your variance is half of the most likely one. Both terms of the log likelihood have a
    factor of one half, so it cancels."""
    w, r = _fit(X, y)
    return as_pair(w, np.mean(r**2) / 2, spread, pair_order)


@task.mistake
def residuals_centred(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """You measure the residuals around their own mean, as np.var does. The model says that the
    noise has mean 0, and without an intercept the residuals need not."""
    w, r = _fit(X, y)
    return as_pair(w, r.var(), spread, pair_order)


@task.mistake
def variance_of_targets(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """This is the spread of y itself. The noise is what is left once the predictions are
    subtracted."""
    return as_pair(_fit(X, y)[0], y.var(), spread, pair_order)


@task.mistake(when={"spread": "variance"})
def deviation_for_variance(X: Array, y: Array, *, pair_order: str) -> Pair:
    """You return the standard deviation of the noise, and its variance is asked for."""
    return regression_mle(X, y, spread="deviation", pair_order=pair_order)


@task.mistake(when={"spread": "variance"})
def residuals_not_squared(X: Array, y: Array, *, pair_order: str) -> Pair:
    """Your variance is the mean residual, in which errors cancel. Square them first."""
    w, r = _fit(X, y)
    return as_pair(w, r.mean(), "variance", pair_order)


@task.mistake
def order_swapped(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    """The weights and the spread are both right, but in the wrong order."""
    return regression_mle(X, y, spread=spread, pair_order=pair_order)[::-1]


@task.mistake
def weights_only(X: Array, y: Array) -> Array:
    """The weights are right, but the noise has a most likely spread too. Return both."""
    return _fit(X, y)[0]


@task.alternative
def by_inverse(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    w = np.linalg.inv(X.T @ X) @ X.T @ y
    return as_pair(w[:, None], (y @ y - y @ X @ w) / len(y), spread, pair_order)


@task.alternative
def by_one_factorisation(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
    _, R = np.linalg.qr(np.column_stack([X, y]))
    w = np.linalg.solve(R[:-1, :-1], R[:-1, -1])
    return as_pair(w, R[-1, -1] ** 2 / len(y), spread, pair_order)
