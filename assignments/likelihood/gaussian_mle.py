"""The most likely mean and variance of a sample."""

import statistics
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Task
from reference.synthetic import short_numbers

from .options import ATOL, DIGITS, PAIR_ORDER, READY_MADE_DENSITIES, RTOL, SPREAD, as_pair

Pair = tuple[Any, Any]


def gaussian_mle(x: Array, *, spread: str, pair_order: str) -> Pair:
    """Return the most likely mean and spread of the sample x, as your handout pairs them."""
    return as_pair(*reference.gaussian_mle(x), spread, pair_order)


task = Task(
    gaussian_mle,
    points=3,
    options=[SPREAD, PAIR_ORDER],
    rtol=RTOL,
    atol=ATOL,
    forbid=READY_MADE_DENSITIES,
)


@task.example
def four_values() -> Array:
    return np.array([2.0, 4.0, 4.0, 10.0])


def _sample(rng: Generator, n: int, deviation: float) -> Array:
    x = rng.normal(size=n)
    x = (x - x.mean()) / x.std() * deviation * rng.uniform(1, 1.5)
    return np.round(x + short_numbers(rng, 1), 2)


@task.case
def broad(rng: Generator) -> Array:
    """a few values with a variance far above 1"""
    return _sample(rng, 5, deviation=4)


@task.case
def narrow(rng: Generator) -> Array:
    """a few values with a variance far below 1"""
    return _sample(rng, 4, deviation=0.2)


@task.case(draws=1)
def two_values(rng: Generator) -> Array:
    """just two values"""
    return _sample(rng, 2, deviation=2)


@task.case(draws=1)
def repeated_values(rng: Generator) -> Array:
    """values that repeat"""
    return _sample(rng, 3, deviation=2)[[0, 1, 0, 2, 0, 1]]


@task.accuracy(
    digits=DIGITS,
    share=0.25,
    draws=3,
    hint="""mean(x^2) and mean(x)^2 agree in their first 16 digits here, so their difference is
    only rounding. Find the mean first, and subtract it before you square.""",
)
def large_mean(rng: Generator, *, spread: str, pair_order: str) -> tuple[Array, Pair]:
    """a mean near 1e8, with a spread near 1"""
    x = rng.uniform(1e8, 2e8) + rng.normal(size=30)
    values = x.tolist()  # `statistics` works in exact fractions
    return x, as_pair(statistics.mean(values), statistics.pvariance(values), spread, pair_order)


@task.mistake
def divided_by_one_less(x: Array, *, spread: str, pair_order: str) -> Pair:
    """You divide the squared deviations by n - 1. That gives the unbiased estimate, which is not
    the most likely one: set the derivative of the log likelihood to zero."""
    return as_pair(x.mean(), x.var(ddof=1), spread, pair_order)


@task.mistake(when={"spread": "variance"})
def deviation_for_variance(x: Array, *, pair_order: str) -> Pair:
    """You return the standard deviation, and the variance is asked for."""
    return gaussian_mle(x, spread="deviation", pair_order=pair_order)


@task.mistake(when={"spread": "variance"})
def unbiased_deviation(x: Array, *, pair_order: str) -> Pair:
    """You return the sample standard deviation, which divides by n - 1. The most likely variance
    has neither that divisor nor a square root."""
    return divided_by_one_less(x, spread="deviation", pair_order=pair_order)


@task.mistake
def order_swapped(x: Array, *, spread: str, pair_order: str) -> Pair:
    """The mean and the spread are both right, but in the wrong order."""
    return gaussian_mle(x, spread=spread, pair_order=pair_order)[::-1]


@task.mistake
def squares_not_divided(x: Array, *, spread: str, pair_order: str) -> Pair:
    """You add the squared deviations and never divide. The variance is their mean."""
    return as_pair(x.mean(), len(x) * x.var(), spread, pair_order)


@task.mistake
def mean_not_subtracted(x: Array, *, spread: str, pair_order: str) -> Pair:
    """Your spread is measured around 0. Measure it around the mean."""
    return as_pair(x.mean(), np.mean(x**2), spread, pair_order)


@task.mistake(when={"spread": "variance"})
def deviations_cancel(x: Array, *, pair_order: str) -> Pair:
    """Your variance is 0, as deviations from the mean always add up to 0. Square each one before
    you add."""
    return as_pair(x.mean(), np.mean(x - x.mean()), "variance", pair_order)


@task.mistake(when={"spread": "variance"})
def mean_not_squared(x: Array, *, pair_order: str) -> Pair:
    """Your variance is mean(x^2) - mean(x), in which the mean is not squared. Better still,
    subtract the mean before you square."""
    return as_pair(x.mean(), np.mean(x**2) - x.mean(), "variance", pair_order)


@task.mistake
def absolute_deviations(x: Array, *, pair_order: str) -> Pair:
    """Your spread is the mean size of the deviations. A Gaussian's likelihood squares them."""
    return as_pair(x.mean(), np.mean(np.abs(x - x.mean())), "variance", pair_order)


@task.alternative
def by_welford(x: Array, *, spread: str, pair_order: str) -> Pair:
    mean = squares = 0.0
    for count, value in enumerate(x, 1):
        change = value - mean
        mean += change / count
        squares += change * (value - mean)
    return as_pair(mean, squares / len(x), spread, pair_order)


@task.alternative
def by_all_pairs(x: Array, *, spread: str, pair_order: str) -> Array:
    return np.array(as_pair(x.mean(), np.mean((x[:, None] - x) ** 2) / 2, spread, pair_order))


@task.unstable
def by_raw_sums(x: Array, *, spread: str, pair_order: str) -> Pair:
    return as_pair(x.mean(), np.mean(x**2) - x.mean() ** 2, spread, pair_order)
