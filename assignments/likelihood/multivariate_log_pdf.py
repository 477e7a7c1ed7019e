"""The logarithm of a Gaussian's density in several dimensions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Task
from reference.synthetic import short_numbers

from ..tables import Table, add_mistakes
from .options import ATOL, BASE, DIGITS, READY_MADE_DENSITIES, RTOL, in_base

Sample = tuple[Array, Array, Array]
LOG_TWO_PI = np.log(2 * np.pi)


def multivariate_log_pdf(X: Array, mu: Array, cov: Array, *, base: str) -> Array:
    """Return the log density of N(mu, cov) at each row of X, of shape (n,)."""
    return in_base(reference.multivariate_log_pdf(X, mu, cov), base)


task = Task(
    multivariate_log_pdf,
    points=4,
    options=[BASE],
    rtol=RTOL,
    atol=ATOL,
    forbid=READY_MADE_DENSITIES,
    seconds=5,  # for an elimination in plain Python on the accuracy check's matrix
)


@task.example
def two_rows() -> Sample:
    cov = np.array([[2.0, 1.0], [1.0, 2.0]])
    return np.array([[1.0, 2.0], [2.0, 0.0]]), np.array([1.0, 2.0]), cov


def _sample(rng: Generator, n: int, d: int, scale: float) -> Sample:
    """Return rows near the mean of a Gaussian whose features are all correlated."""
    signs, sizes = rng.choice([-1, 1], d), rng.uniform(1, 1.5, d) * scale
    correlation = np.eye(d) + (1 - np.eye(d)) * rng.uniform(0.4, 0.7)
    cov = np.round(correlation * np.outer(signs * sizes, signs * sizes), 3)
    mu = short_numbers(rng, d)
    return np.round(mu + short_numbers(rng, n, d) / 2 @ np.linalg.cholesky(cov).T, 2), mu, cov


@task.case
def broad(rng: Generator) -> Sample:
    """two correlated features with variances far above 1"""
    return _sample(rng, 4, 2, scale=3)


@task.case(draws=1)
def narrow(rng: Generator) -> Sample:
    """variances far below 1, and fewer rows than features"""
    return _sample(rng, 2, 3, scale=0.3)


@task.case(draws=1)
def square(rng: Generator) -> Sample:
    """as many rows as features"""
    return _sample(rng, 3, 3, scale=1.5)


@task.case(draws=1)
def one_row(rng: Generator) -> Sample:
    """a single row"""
    return _sample(rng, 1, 2, scale=1.5)


@task.case(draws=1)
def one_feature(rng: Generator) -> Sample:
    """a single feature"""
    return _sample(rng, 3, 1, scale=1.5)


@task.accuracy(
    digits=DIGITS,
    share=0.25,
    draws=1,
    hint="""The determinant is a product of a hundred small numbers, and becomes 0 before its
    logarithm is taken. Get the logarithm as a sum, from a factorisation of cov or from
    np.linalg.slogdet.""",
)
def tiny_determinant(rng: Generator, *, base: str) -> tuple[Sample, Array]:
    """100 features with small variances, so that the determinant of cov underflows to 0"""
    axes, _ = np.linalg.qr(rng.normal(size=(100, 100)))
    variances, mu, Z = rng.uniform(2e-5, 8e-5, 100), rng.normal(size=100), rng.normal(size=(3, 100))
    cov = (axes * variances) @ axes.T
    truth = -0.5 * np.sum(LOG_TWO_PI + np.log(variances) + Z**2, axis=1)
    return (mu + (Z * np.sqrt(variances)) @ axes.T, mu, (cov + cov.T) / 2), in_base(truth, base)


@dataclass(frozen=True)
class Terms:
    """The three terms whose sum is -2 times the log density, and what they were made from."""

    R: Array  # the rows less the mean
    cov: Array
    constant: float
    log_det: float
    distance: Any  # Mahalanobis's, squared

    def but(self, **changes: Any) -> Array:
        terms = replace(self, **changes)
        return -0.5 * (terms.constant + terms.log_det + terms.distance)

    def weighted(self, A: Array) -> Array:
        """Return `r^T A r` for each row."""
        return np.sum((self.R @ A) * self.R, axis=1)


def method(steps: Callable[[Terms], Any]) -> Callable[..., Any]:
    """Give a function from the `Terms` to natural logarithms the solution's signature."""

    def call(X: Array, mu: Array, cov: Array, *, base: str) -> Any:
        R = X - mu
        distance = np.sum((R @ np.linalg.inv(cov)) * R, axis=1)
        terms = Terms(R, cov, len(mu) * LOG_TWO_PI, np.linalg.slogdet(cov)[1], distance)
        return in_base(steps(terms), base)

    call.__name__, call.__doc__ = steps.__name__, steps.__doc__
    return call


WRONG_TERMS: Table = {
    "constant_without_dimension": (
        lambda t: t.but(constant=LOG_TWO_PI),
        "You count log(2 pi) once. There is one for each feature.",
    ),
    "rows_for_dimension": (
        lambda t: t.but(constant=len(t.R) * LOG_TWO_PI),
        "You count log(2 pi) once for each row of X. There is one for each feature.",
    ),
    "constant_forgotten": (
        lambda t: t.but(constant=0),
        "The term with 2 pi is missing. Here the value itself is asked for, constants included.",
    ),
    "determinant_forgotten": (
        lambda t: t.but(log_det=0),
        "The determinant of cov is missing. A wider Gaussian is lower, to keep its volume 1.",
    ),
    "no_normaliser": (
        lambda t: t.but(constant=0, log_det=0),
        "This is the exponent alone. The factor in front has a logarithm too.",
    ),
    "determinant_not_logged": (
        lambda t: t.but(log_det=np.exp(t.log_det)),
        "You add the determinant itself, where its logarithm belongs.",
    ),
    "determinant_without_root": (
        lambda t: t.but(log_det=2 * t.log_det),
        "The log determinant counts twice too much. The determinant stands under a square root.",
    ),
    "determinant_rooted_twice": (
        lambda t: t.but(log_det=t.log_det / 2),
        """The log determinant counts half as much as it should. The determinant of a Cholesky
        factor is already the square root of that of cov.""",
    ),
    "determinant_sign": (
        lambda t: t.but(log_det=-t.log_det),
        "The log determinant has the wrong sign, as if it were that of the inverse of cov.",
    ),
    "covariance_not_inverted": (
        lambda t: t.but(distance=t.weighted(t.cov)),
        """Your quadratic form multiplies by cov. It needs the inverse: a direction of large
        variance should count for less.""",
    ),
    "entrywise_inverse": (
        lambda t: t.but(distance=t.weighted(1 / t.cov)),
        "You take the reciprocal of each entry of cov. That is not the inverse of a matrix.",
    ),
    "covariance_left_out": (
        lambda t: t.but(distance=np.sum(t.R**2, axis=1)),
        """Your exponent uses the plain squared distance from mu. It must be weighted by the
        inverse of cov.""",
    ),
    "wrong_triangle": (
        lambda t: t.but(
            distance=np.sum((t.R @ np.linalg.inv(np.linalg.cholesky(t.cov))) ** 2, axis=1)
        ),
        """You solve with the transpose of the Cholesky factor. With cov = L L^T, work out which of
        the two the quadratic form needs.""",
    ),
    "exponent_not_halved": (
        lambda t: t.but(distance=2 * t.distance),
        "Your quadratic form counts twice too much: the exponent has a factor of one half.",
    ),
    "distance_not_squared": (
        lambda t: t.but(distance=np.sqrt(t.distance)),
        "You take the square root of the quadratic form. The exponent has the squared distance.",
    ),
    "all_pairs_of_rows": (
        lambda t: t.but(distance=t.R @ np.linalg.solve(t.cov, t.R.T)),
        """Your quadratic form pairs every row with every other, and gives an n by n matrix. Only
        each row with itself is wanted.""",
    ),
    "pairs_of_rows_summed": (
        lambda t: t.but(distance=t.R @ np.linalg.solve(t.cov, t.R.sum(axis=0))),
        """You pair each row with every row, and add those up. Only each row with itself is wanted:
        the diagonal of that n by n matrix.""",
    ),
    "summed": (
        lambda t: t.but().sum(),
        "You add the log densities up. Return one for each row.",
    ),
    "negated": (
        lambda t: -t.but(),
        "This is the negative of the log density, as a loss would be.",
    ),
}
add_mistakes(task, method, WRONG_TERMS)


@task.mistake
def correlations_ignored(X: Array, mu: Array, cov: Array, *, base: str) -> Array:
    """You use only the diagonal of cov, as if the features were independent."""
    return multivariate_log_pdf(X, mu, np.diag(np.diag(cov)), base=base)


@task.mistake
def mean_ignored(X: Array, mu: Array, cov: Array, *, base: str) -> Array:
    """This is the log density for a mean of 0. Subtract mu from each row."""
    return multivariate_log_pdf(X, 0 * mu, cov, base=base)


@task.mistake
def logarithm_forgotten(X: Array, mu: Array, cov: Array) -> Array:
    """This is the density itself. Return its logarithm."""
    return np.exp(reference.multivariate_log_pdf(X, mu, cov))


@task.alternative
@method
def by_inverse_and_slogdet(t: Terms) -> Array:
    return t.but()


@task.alternative
def by_eigenvectors(X: Array, mu: Array, cov: Array, *, base: str) -> Array:
    variances, axes = np.linalg.eigh(cov)
    along_axes = np.log(2 * np.pi * variances) + ((X - mu) @ axes) ** 2 / variances
    return in_base(-0.5 * along_axes.sum(axis=1), base)


@task.unstable
@method
def logarithm_of_the_determinant(t: Terms) -> Array:
    return t.but(log_det=np.log(np.linalg.det(t.cov)))


@task.unstable
@method
def two_pi_inside_the_determinant(t: Terms) -> Array:
    return t.but(constant=0, log_det=np.log(np.linalg.det(2 * np.pi * t.cov)))
