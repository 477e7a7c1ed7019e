"""The log likelihood of a linear model with Gaussian noise."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Task
from reference.synthetic import short_numbers

from ..tables import add_mistakes
from . import formulas
from .options import ATOL, BASE, DIGITS, READY_MADE_DENSITIES, RTOL, TOTAL, in_base

Model = tuple[Array, float, Array, Array]


def _reported(natural_total: Any, y: Array, base: str, total: str) -> Any:
    return in_base(natural_total if total == "sum" else natural_total / len(y), base)


def regression_log_likelihood(
    w: Array, var: float, X: Array, y: Array, *, base: str, total: str
) -> float:
    """Return the log likelihood of y[i] ~ N(X[i] w, var), as one number."""
    return _reported(reference.regression_log_likelihood(w, var, X, y), y, base, total)


task = Task(
    regression_log_likelihood,
    points=3,
    options=[BASE, TOTAL],
    rtol=RTOL,
    atol=ATOL,
    forbid=READY_MADE_DENSITIES,
)


@task.example
def three_rows() -> Model:
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    return np.array([1.0, 2.0]), 4.0, X, np.array([1.0, 1.0, 9.0])


def _model(rng: Generator, n: int, d: int, low: float, high: float) -> Model:
    """Return rows within two deviations of the model, so that a few of them cannot underflow."""
    w, var, X = short_numbers(rng, d), round(rng.uniform(low, high), 3), short_numbers(rng, n, d)
    return w, var, X, np.round(X @ w + short_numbers(rng, n) * np.sqrt(var) / 1.5, 2)


@task.case
def little_noise(rng: Generator) -> Model:
    """a variance far below 1"""
    return _model(rng, 5, 2, 0.02, 0.08)


@task.case
def much_noise(rng: Generator) -> Model:
    """a variance far above 1"""
    return _model(rng, 4, 1, 10, 30)


@task.case(draws=1)
def square(rng: Generator) -> Model:
    """as many rows as features"""
    return _model(rng, 3, 3, 2, 5)


@task.case(draws=1)
def wide(rng: Generator) -> Model:
    """more features than rows"""
    return _model(rng, 2, 4, 2, 5)


@task.accuracy(
    digits=DIGITS,
    share=0.25,
    draws=1,
    hint="""A product of a thousand densities is smaller than any float, so it becomes 0 before
    its logarithm is taken. Add logarithms instead.""",
)
def many_rows(rng: Generator, *, base: str, total: str) -> tuple[Model, float]:
    """a thousand rows, for which the product of the densities underflows to 0"""
    w, var, X, _ = _model(rng, 1000, 2, 2, 5)
    z = rng.normal(size=len(X))
    y, truth = X @ w + z * np.sqrt(var), -0.5 * math.fsum(z**2 + np.log(2 * np.pi * var))
    return (w, var, X, y), _reported(truth, y, base, total)


def of_residuals(formula: formulas.Formula) -> Callable[..., Any]:
    """Turn a function of the residuals and `var` into a method that adds up what it returns."""

    def call(w: Array, var: float, X: Array, y: Array, *, base: str, total: str) -> float:
        return _reported(np.sum(formula(y - X @ w, var)), y, base, total)

    call.__name__, call.__doc__ = formula.__name__, formula.__doc__
    return call


def _either_subtraction(mistake: Callable[..., float]) -> Callable[..., AnyOf]:
    """Return a judge of `mistake` that allows the residuals to be `X w - y` too."""

    def judge(w: Array, var: float, X: Array, y: Array, *, base: str, total: str) -> AnyOf:
        return AnyOf([mistake(s * w, var, X, s * y, base=base, total=total) for s in (1, -1)])

    return judge


add_mistakes(task, of_residuals, formulas.MISCOPIED, like=_either_subtraction)


@task.mistake
@of_residuals
def normaliser_counted_once(r: Array, var: float) -> float:
    """You count the normaliser once. Each of the n rows has a density, and so a normaliser, of
    its own."""
    return -0.5 * np.log(2 * np.pi * var) - r @ r / (2 * var)


@task.mistake
@of_residuals
def square_of_the_sum(r: Array, var: float) -> float:
    """You add the residuals and then square, so that opposite errors cancel. Square each one
    first."""
    return -len(r) / 2 * np.log(2 * np.pi * var) - r.sum() ** 2 / (2 * var)


@task.mistake
@of_residuals
def squares_averaged(r: Array, var: float) -> float:
    """Your squared term counts n times too little beside the normalisers. Is the mean squared
    residual standing where their sum belongs?"""
    return -len(r) / 2 * np.log(2 * np.pi * var) - np.mean(r**2) / (2 * var)


@task.mistake
def features_for_rows(w: Array, var: float, X: Array, y: Array, *, base: str, total: str) -> float:
    """You count a normaliser for each feature. There is one for each row."""
    natural = -len(w) / 2 * np.log(2 * np.pi * var) - np.sum((y - X @ w) ** 2) / (2 * var)
    return _reported(natural, y, base, total)


@task.mistake
def all_pairs(w: Array, var: float, X: Array, y: Array, *, base: str, total: str) -> float:
    """You compare every y with every prediction. A column of shape (n, 1) minus a vector of
    shape (n,) broadcasts to (n, n): print the shape of your residuals."""
    squares = np.sum((y[:, None] - X @ w) ** 2)
    return _reported(-len(y) / 2 * np.log(2 * np.pi * var) - squares / (2 * var), y, base, total)


@task.mistake(when={"total": "sum"})
def averaged(w: Array, var: float, X: Array, y: Array, *, base: str) -> float:
    """This is the mean of the rows' log densities. Return their total."""
    return regression_log_likelihood(w, var, X, y, base=base, total="mean")


@task.mistake
def not_summed(w: Array, var: float, X: Array, y: Array, *, base: str) -> Array:
    """These are the rows' separate log densities. Return one number for them all."""
    return in_base(reference.gaussian_log_pdf(y, X @ w, var), base)


@task.mistake
def logarithms_multiplied(w: Array, var: float, X: Array, y: Array, *, base: str) -> float:
    """You multiply the log densities. Densities multiply, so their logarithms add."""
    return np.prod(not_summed(w, var, X, y, base=base))


def _densities(w: Array, var: float, X: Array, y: Array) -> AnyOf:
    densities = np.exp(reference.gaussian_log_pdf(y, X @ w, var))
    return AnyOf([densities.prod(), densities.sum()])


@task.mistake(like=_densities)
def logarithm_forgotten(w: Array, var: float, X: Array, y: Array) -> float:
    """You combine the densities themselves, and never take a logarithm."""
    return np.exp(reference.regression_log_likelihood(w, var, X, y))


@task.alternative
@of_residuals
def by_sum_of_squares(r: Array, var: float) -> float:
    return -len(r) * np.log(np.sqrt(2 * np.pi * var)) - r @ r / (2 * var)


@task.alternative
@of_residuals
def by_logarithm_of_each_density(r: Array, var: float) -> list[float]:
    return [math.log(math.exp(-(e**2) / (2 * var)) / math.sqrt(math.tau * var)) for e in r]


@task.unstable
@of_residuals
def logarithm_of_the_product(r: Array, var: float) -> float:
    return np.log(np.prod(np.exp(reference.gaussian_log_pdf(r, 0, var))))
