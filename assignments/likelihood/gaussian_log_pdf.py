"""The logarithm of a Gaussian's density."""

import math
from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Task
from reference.synthetic import short_numbers

from ..tables import add_mistakes
from .formulas import MISCOPIED, Formula
from .options import ATOL, BASE, DIGITS, READY_MADE_DENSITIES, RTOL, in_base

Sample = tuple[Array, float, float]


def gaussian_log_pdf(x: Array, mu: float, var: float, *, base: str) -> Array:
    """Return the log density of N(mu, var) at each entry of the vector x."""
    return in_base(reference.gaussian_log_pdf(x, mu, var), base)


task = Task(
    gaussian_log_pdf, points=3, options=[BASE], rtol=RTOL, atol=ATOL, forbid=READY_MADE_DENSITIES
)


@task.example
def three_values() -> Sample:
    return np.array([1.0, 3.0, -3.0]), 1.0, 4.0


def _sample(rng: Generator, n: int, low: float, high: float) -> Sample:
    """Return values within three deviations of the mean, where nothing underflows."""
    mu, var = float(short_numbers(rng, 1)[0]), round(rng.uniform(low, high), 3)
    sides = (-1) ** np.arange(n)
    return np.round(mu + sides * np.abs(short_numbers(rng, n)) * np.sqrt(var), 2), mu, var


@task.case
def narrow(rng: Generator) -> Sample:
    """a variance far below 1"""
    return _sample(rng, 4, 0.02, 0.08)


@task.case
def broad(rng: Generator) -> Sample:
    """a variance far above 1"""
    return _sample(rng, 4, 20, 60)


@task.case(draws=1)
def at_the_mean(rng: Generator) -> Sample:
    """a value equal to the mean"""
    x, mu, var = _sample(rng, 2, 2, 5)
    return np.append(x, mu), mu, var


@task.case(draws=1)
def one_value(rng: Generator) -> Sample:
    """a vector with one entry"""
    return _sample(rng, 1, 2, 5)


@task.accuracy(
    digits=DIGITS,
    entrywise=True,
    share=0.25,
    hint="""Forty deviations out, the density is smaller than any float, so it becomes 0 before
    its logarithm is taken. Take the logarithm on paper, and never call exp.""",
)
def far_tails(rng: Generator, *, base: str) -> tuple[Sample, Array]:
    """values between 40 and 1000 standard deviations from the mean"""
    _, mu, var = _sample(rng, 1, 2, 5)
    z = np.array([40, -100, 300, -900]) * rng.uniform(1, 1.1, 4)
    truth = -0.5 * (z**2 + np.log(2 * np.pi * var))
    return (mu + z * np.sqrt(var), mu, var), in_base(truth, base)


def _at_each_value(formula: Formula) -> Callable[..., Array]:
    def mistake(x: Array, mu: float, var: float, *, base: str) -> Array:
        return in_base(formula(x - mu, var), base)

    return mistake


add_mistakes(task, _at_each_value, MISCOPIED)


@task.mistake
def logarithm_forgotten(x: Array, mu: float, var: float) -> Array:
    """This is the density itself. Return its logarithm."""
    return np.exp(reference.gaussian_log_pdf(x, mu, var))


@task.mistake
def base_ten(x: Array, mu: float, var: float) -> Array:
    """Your logarithm is to the base 10. Check which base your handout asks for."""
    return reference.gaussian_log_pdf(x, mu, var) / np.log(10)


@task.mistake(when={"base": "two"})
def only_normaliser_in_bits(x: Array, mu: float, var: float) -> Array:
    """Only your normaliser is in base 2. The logarithm of exp(a) to the base 2 is not a: the
    squared term needs converting too."""
    return -0.5 * np.log2(2 * np.pi * var) - (x - mu) ** 2 / (2 * var)


@task.mistake
def mean_ignored(x: Array, mu: float, var: float, *, base: str) -> Array:
    """This is the log density for a mean of 0. Subtract mu."""
    return gaussian_log_pdf(x, 0, var, base=base)


@task.mistake
def summed(x: Array, mu: float, var: float, *, base: str) -> float:
    """You add the log densities up. Return one for each entry of x."""
    return gaussian_log_pdf(x, mu, var, base=base).sum()


@task.alternative
def by_standardising(x: Array, mu: float, var: float, *, base: str) -> Array:
    sigma = np.sqrt(var + 1e-12)
    return in_base(-(((x - mu) / sigma) ** 2) / 2 - np.log(sigma * np.sqrt(2 * np.pi)), base)


@task.alternative
def one_at_a_time(x: Array, mu: float, var: float, *, base: str) -> list[float]:
    return [in_base(-math.log(math.tau * var) / 2 - (v - mu) ** 2 / var / 2, base) for v in x]


@task.unstable
def logarithm_of_the_density(x: Array, mu: float, var: float, *, base: str) -> Array:
    return in_base(np.log(logarithm_forgotten(x, mu, var)), base)


@task.unstable
def with_a_floor(x: Array, mu: float, var: float, *, base: str) -> Array:
    return in_base(np.log(logarithm_forgotten(x, mu, var) + 1e-12), base)
