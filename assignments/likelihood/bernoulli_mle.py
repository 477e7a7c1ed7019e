"""The most likely bias of a coin."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Anything, Task

from .options import ATOL, OUTCOME, RTOL


def _hits(x: Array, outcome: str) -> Array:
    """Return 1 wherever `x` shows the outcome that `p` is the probability of, and else 0."""
    return x if outcome == "one" else 1 - x


def bernoulli_mle(x: Array, *, outcome: str) -> float:
    """Return the most likely p for the zeros and ones x."""
    return reference.bernoulli_mle(_hits(x, outcome))


task = Task(bernoulli_mle, points=2, options=[OUTCOME], rtol=RTOL, atol=ATOL)


@task.example
def five_tosses() -> Array:
    return np.array([1, 0, 1, 1, 0])


def _tosses(rng: Generator, ones: int, zeros: int) -> Array:
    return rng.permutation([1] * ones + [0] * zeros)


@task.case
def mostly_ones(rng: Generator) -> Array:
    """more ones than zeros"""
    return _tosses(rng, ones=int(rng.integers(5, 12)), zeros=int(rng.integers(1, 5)))


@task.case
def mostly_zeros(rng: Generator) -> Array:
    """more zeros than ones"""
    return _tosses(rng, ones=int(rng.integers(1, 5)), zeros=int(rng.integers(5, 12)))


@task.case(draws=1)
def all_ones(rng: Generator) -> Array:
    """nothing but ones"""
    return _tosses(rng, ones=int(rng.integers(2, 7)), zeros=0)


@task.case(draws=1)
def all_zeros(rng: Generator) -> Array:
    """nothing but zeros"""
    return _tosses(rng, ones=0, zeros=int(rng.integers(2, 7)))


@task.mistake
def other_outcome(x: Array, *, outcome: str) -> float:
    """This is 1 - p, the probability of the other outcome."""
    return 1 - bernoulli_mle(x, outcome=outcome)


@task.mistake
def count_not_divided(x: Array, *, outcome: str) -> float:
    """This is a count. A probability is a share of all the tosses."""
    return _hits(x, outcome).sum()


def _odds(x: Array, *, outcome: str) -> Any:
    return Anything() if _hits(x, outcome).all() else odds(x, outcome=outcome)


@task.mistake(like=_odds)
def odds(x: Array, *, outcome: str) -> float:
    """These are the odds: one outcome's count over the other's. Divide by all the tosses."""
    return _hits(x, outcome).sum() / (1 - _hits(x, outcome)).sum()


@task.mistake
def smoothed(x: Array, *, outcome: str) -> float:
    """You add an imagined toss to each side. That is Laplace's rule, which uses a prior. The
    most likely p rests on the data alone, and may be 0 or 1."""
    return (_hits(x, outcome).sum() + 1) / (len(x) + 2)


@task.mistake
def divided_by_one_less(x: Array, *, outcome: str) -> float:
    """You divide by n - 1, so that p can even exceed 1. Every toss counts."""
    return _hits(x, outcome).sum() / (len(x) - 1)


@task.mistake
def integer_division(x: Array, *, outcome: str) -> float:
    """Your p is rounded down to a whole number. Look for `//` or `int`."""
    return _hits(x, outcome).sum() // len(x)


@task.mistake
def likelier_outcome(x: Array, *, outcome: str) -> float:
    """This is p rounded to 0 or 1, as a median or a majority vote gives. Return the probability
    itself."""
    return round(bernoulli_mle(x, outcome=outcome))


@task.mistake
def likelihood_returned(x: Array) -> float:
    """This is the likelihood at its peak. Return the p at which the peak lies."""
    return np.prod(np.where(x, x.mean(), 1 - x.mean()))


def _any_if_alike(x: Array, *, outcome: str) -> Any:
    return Anything() if np.ptp(x) == 0 else bernoulli_mle(x, outcome=outcome)


@task.mistake(like=_any_if_alike)
def all_alike_mishandled(x: Array, *, outcome: str) -> float:
    """You are right only when both outcomes appear. When the tosses are all alike, the most
    likely p is exactly 0 or 1."""
    return np.clip(bernoulli_mle(x, outcome=outcome), 0.01, 0.99)


@task.alternative
def by_counting(x: Array, *, outcome: str) -> float:
    return list(x).count(1 if outcome == "one" else 0) / len(x)


@task.alternative
def by_searching_the_likelihood(x: Array, *, outcome: str) -> float:
    grid, hits = np.linspace(0, 1, 20001), _hits(x, outcome).sum()
    return grid[np.argmax(grid**hits * (1 - grid) ** (len(x) - hits))]
