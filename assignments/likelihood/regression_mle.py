"""The most likely weights and noise of a linear model."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Task
from reference.synthetic import noisy_plane

from ..tables import Function, Table, add_mistakes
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


def _with_variance(variance: Function) -> Function:
    """Return a fit that reports `variance(residuals, y, d)`."""

    def answer(X: Array, y: Array, *, spread: str, pair_order: str) -> Pair:
        w, r = _fit(X, y)
        return as_pair(w, variance(r, y, len(w)), spread, pair_order)

    return answer


WRONG_VARIANCES: Table = {
    "divided_by_degrees_of_freedom": (
        lambda r, y, d: r @ r / (len(y) - d),
        """You divide the squared residuals by n - d. That gives the unbiased estimate, which is
        not the most likely one: set the derivative of the log likelihood to zero.""",
    ),
    "divided_by_one_less": (
        lambda r, y, d: r @ r / (len(y) - 1),
        """You divide the squared residuals by n - 1. The most likely variance makes no such
        correction.""",
    ),
    "divided_by_features": (
        lambda r, y, d: r @ r / d,
        "You divide the squared residuals by the number of features. There is one for each row.",
    ),
    "squares_not_divided": (
        lambda r, y, d: r @ r,
        "You add the squared residuals and never divide. The variance is their mean.",
    ),
    "variance_halved": (
        lambda r, y, d: np.mean(r**2) / 2,
        """Your variance is half of the most likely one. Both terms of the log likelihood have a
        factor of one half, so it cancels.""",
    ),
    "residuals_centred": (
        lambda r, y, d: r.var(),
        """You measure the residuals around their own mean, as np.var does. The model says that the
        noise has mean 0, and without an intercept the residuals need not.""",
    ),
    "variance_of_targets": (
        lambda r, y, d: y.var(),
        """This is the spread of y itself. The noise is what is left once the predictions are
        subtracted.""",
    ),
}
add_mistakes(task, _with_variance, WRONG_VARIANCES)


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
