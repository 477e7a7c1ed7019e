"""The most probable weights under a Gaussian prior."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Anything, Task
from reference.synthetic import noisy_plane

from ..tables import Function, Table, add_mistakes
from .options import ATOL, PRIOR, RTOL

Problem = tuple[Array, Array, float, float]


def _prior_variances(X: Array, prior_var: float, prior: str) -> Array:
    variances = np.full(X.shape[1], prior_var, dtype=float)
    if prior == "flat_first":
        variances[0] = np.inf
    return variances


def regression_map(X: Array, y: Array, var: float, prior_var: float, *, prior: str) -> Array:
    """Return the most probable weights, of shape (d,), given the data and the prior."""
    return reference.regression_map(X, y, var, _prior_variances(X, prior_var, prior))


task = Task(regression_map, points=3, options=[PRIOR], rtol=RTOL, atol=ATOL)


@task.example
def three_rows() -> Problem:
    return np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 6.0]), 6.0, 2.0


def _problem(rng: Generator, n: int, d: int, var: float, prior_var: float) -> Problem:
    var, prior_var = (round(size * rng.uniform(1, 1.4), 2) for size in (var, prior_var))
    return *noisy_plane(rng, n, d), var, prior_var


@task.case
def tight_prior(rng: Generator) -> Problem:
    """a prior variance far below that of the noise"""
    return _problem(rng, 5, 2, var=3, prior_var=0.2)


@task.case(draws=1)
def loose_prior(rng: Generator) -> Problem:
    """a prior variance above that of the noise"""
    return _problem(rng, 6, 3, var=2, prior_var=6)


@task.case
def wide(rng: Generator) -> Problem:
    """more features than rows"""
    # One more and no further: then a matrix of ones still gives a regular system, and is named.
    return _problem(rng, 3, 4, var=0.5, prior_var=0.15)


@task.case(draws=1)
def square(rng: Generator) -> Problem:
    """as many rows as features"""
    return _problem(rng, 3, 3, var=9, prior_var=2)


def _with_penalty(lam: Function) -> Function:
    """Return a ridge whose penalty is `lam(var, prior_var, n)`. It should be var / prior_var."""

    def answer(X: Array, y: Array, var: float, prior_var: float, *, prior: str) -> Array:
        return regression_map(X, y, lam(var, prior_var, len(y)), 1, prior=prior)

    return answer


WRONG_PENALTIES: Table = {
    "ratio_upside_down": (
        lambda var, prior_var, n: prior_var / var,
        """The two variances have changed places. A looser prior should shrink the weights less,
        and noisier data should shrink them more.""",
    ),
    "noise_ignored": (
        lambda var, prior_var, n: 1 / prior_var,
        "These are the weights for var = 1. The noisier the data, the more the prior should count.",
    ),
    "prior_variance_ignored": (
        lambda var, prior_var, n: var,
        "These are the weights for prior_var = 1, whatever is given.",
    ),
    "prior_variance_as_lam": (
        lambda var, prior_var, n: prior_var,
        """You use prior_var itself as ridge's lam. A wider prior penalises less, and the noise
        matters too: compare the two terms of the log posterior.""",
    ),
    "variances_multiplied": (
        lambda var, prior_var, n: var * prior_var,
        "Your penalty is var times prior_var. A wider prior should penalise less.",
    ),
    "variances_squared": (
        lambda var, prior_var, n: (var / prior_var) ** 2,
        """Your penalty is the square of the right one. Both numbers are already variances; and
        rows stacked under X are squared by least squares.""",
    ),
    "deviations_for_variances": (
        lambda var, prior_var, n: (var / prior_var) ** 0.5,
        """Your penalty is the ratio of the standard deviations. The log densities divide by the
        variances.""",
    ),
    "penalty_halved": (
        lambda var, prior_var, n: var / prior_var / 2,
        """Your prior counts half as much as it should. Both log densities have a factor of one
        half, so it cancels.""",
    ),
    "penalty_doubled": (
        lambda var, prior_var, n: 2 * var / prior_var,
        """Your prior counts twice as much as it should. Both log densities have a factor of one
        half, so it cancels.""",
    ),
    "penalty_times_rows": (
        lambda var, prior_var, n: n * var / prior_var,
        """Your prior counts once for each row. It counts once in all, so that more data outweigh
        it.""",
    ),
}
add_mistakes(task, _with_penalty, WRONG_PENALTIES)


@task.mistake
def right_side_not_scaled(X: Array, y: Array, var: float, prior_var: float, *, prior: str) -> Array:
    """Your weights are var times the right ones. If X^T X is divided by var, so is X^T y."""
    return var * regression_map(X, y, var, prior_var, prior=prior)


@task.mistake
def ones_for_identity(X: Array, y: Array, var: float, prior_var: float, *, prior: str) -> Array:
    """You added a matrix of ones where the identity belongs. `A + lam` does that too, as it adds
    lam to every entry. Independent priors touch only the diagonal."""
    added = np.full((X.shape[1], X.shape[1]), var / prior_var)
    np.fill_diagonal(added, var / _prior_variances(X, prior_var, prior))
    return np.linalg.solve(X.T @ X + added, X.T @ y)


@task.mistake
def identity_sized_by_rows(
    X: Array, y: Array, var: float, prior_var: float, *, prior: str
) -> Array:
    """Your identity matrix has a row for each row of X. The prior is on the weights, so it needs
    a row for each feature."""
    added = np.diag(var / _prior_variances(X.T, prior_var, prior))
    return np.linalg.solve(X.T @ X + added, X.T @ y)


def _without_prior(X: Array, y: Array, var: float, prior_var: float) -> Any:
    # Without a prior a wide X has no unique fit, and each method gives its own.
    return Anything() if len(X) < X.shape[1] else prior_ignored(X, y, var, prior_var)


@task.mistake(like=_without_prior)
def prior_ignored(X: Array, y: Array, var: float, prior_var: float) -> Array:
    """These are the most likely weights, those of least squares: the prior has no effect."""
    return np.linalg.pinv(X) @ y


@task.alternative
def by_posterior_mean(X: Array, y: Array, var: float, prior_var: float, *, prior: str) -> Array:
    precision = X.T @ X / var + np.diag(1 / _prior_variances(X, prior_var, prior))
    return np.linalg.inv(precision) @ X.T @ y / var


@task.alternative
def by_conditioning(X: Array, y: Array, var: float, prior_var: float, *, prior: str) -> Array:
    """Condition the joint Gaussian of w and y. A very wide prior stands in for a flat one."""
    S = np.diag(np.minimum(_prior_variances(X, prior_var, prior), 1e7))
    return S @ X.T @ np.linalg.solve(X @ S @ X.T + var * np.eye(len(y)), y)
