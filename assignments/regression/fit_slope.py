"""The best line through the origin."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Task
from reference.synthetic import short_numbers

from .options import ERRORS, RTOL


def fit_slope(x: Array, y: Array, *, errors: str) -> float:
    """Return the slope m of the best line y = m x."""
    if errors == "horizontal":
        return 1 / reference.fit_slope(y, x)
    return reference.fit_slope(x, y)


task = Task(fit_slope, points=2, options=[ERRORS], rtol=RTOL)


@task.example
def three_points() -> tuple[Array, Array]:
    return np.array([1.0, 2.0, 3.0]), np.array([2.0, 3.0, 9.0])


def _scatter(rng: Generator, x: Array, sign: int, offset: float = 0) -> tuple[Array, Array]:
    """Return points that follow a trend clearly, so that `x @ y` is far from 0."""
    while True:
        y = np.round(sign * rng.uniform(1.5, 3) * x + offset + short_numbers(rng, len(x)), 2)
        if 0.5 < sign * (x @ y) / np.sqrt((x @ x) * (y @ y)) < 0.99:
            return x, y


@task.case
def rising(rng: Generator) -> tuple[Array, Array]:
    """points on both sides of the origin"""
    return _scatter(rng, np.abs(short_numbers(rng, 4)) * [-1, 1, -1, 1], sign=1)


@task.case
def falling(rng: Generator) -> tuple[Array, Array]:
    """a falling trend, with a point at x = 0"""
    return _scatter(rng, rng.permutation(np.append(short_numbers(rng, 4), 0)), sign=-1)


@task.case(draws=1)
def on_the_x_axis(rng: Generator) -> tuple[Array, Array]:
    """a point at y = 0"""
    x, y = rising(rng)
    return np.append(x, short_numbers(rng, 1)), np.append(y, 0)


@task.case(draws=1)
def off_the_origin(rng: Generator) -> tuple[Array, Array]:
    """points whose own trend misses the origin"""
    return _scatter(rng, np.abs(short_numbers(rng, 6)), sign=1, offset=4)


@task.mistake
def line_with_intercept(x: Array, y: Array, *, errors: str) -> float:
    """This is the slope of a line that is free to have an intercept. Here the line must pass
    through the origin, so the means of x and y play no part."""
    return fit_slope(x - x.mean(), y - y.mean(), errors=errors)


@task.mistake
def x_and_y_swapped(x: Array, y: Array) -> float:
    """This is the slope of x against y, the m of x = m y. Check which sum of squares you
    divide by, and which way up the fraction is."""
    return fit_slope(y, x, errors="vertical")


@task.mistake
def fraction_upside_down(x: Array, y: Array) -> float:
    """This is sum(x^2) / sum(x y), which shrinks as y grows. Set the derivative to zero again,
    and check which sum goes on top."""
    return (x @ x) / (x @ y)


@task.mistake
def ratio_of_sums(x: Array, y: Array) -> float:
    """This line passes through the mean of the points, which makes the errors sum to zero. It
    does not make their squares least: differentiate the sum of squares."""
    return y.sum() / x.sum()


def _mean_ratios(x: Array, y: Array) -> AnyOf:
    # A point at x = 0 gives an infinite ratio, or NaN, unless it is left out.
    at_zero = [] if x.all() else [np.mean(y[x != 0] / x[x != 0]), np.nan]
    return AnyOf([mean_of_ratios(x, y), *at_zero])


@task.mistake(like=_mean_ratios)
def mean_of_ratios(x: Array, y: Array) -> float:
    """This is the mean of y / x, in which points near x = 0 count far too much. Least squares
    gives one ratio of two sums, not a mean of ratios."""
    with np.errstate(all="ignore"):
        return np.mean(y / x)


@task.mistake(when={"errors": "vertical"})
def square_of_the_sum(x: Array, y: Array) -> float:
    """The denominator is the square of the sum of x. Square each x before you add."""
    return (x @ y) / x.sum() ** 2


@task.mistake(when={"errors": "vertical"})
def norm_not_squared(x: Array, y: Array) -> float:
    """You divide by the length of x, where the squared length belongs."""
    return (x @ y) / np.linalg.norm(x)


@task.mistake(when={"errors": "vertical"})
def denominator_not_squared(x: Array, y: Array) -> float:
    """You divide by the plain sum of x. The derivative of (y - m x)^2 has x twice in its term
    with m."""
    return (x @ y) / x.sum()


@task.alternative
def by_lstsq(x: Array, y: Array, *, errors: str) -> Array:
    if errors == "horizontal":
        return 1 / np.linalg.lstsq(y[:, None], x, rcond=None)[0]
    return np.linalg.lstsq(x[:, None], y, rcond=None)[0]


@task.alternative
def by_running_sums(x: Array, y: Array, *, errors: str) -> float:
    xx = xy = yy = 0.0
    for a, b in zip(x, y, strict=True):
        xx, xy, yy = xx + a * a, xy + a * b, yy + b * b
    return yy / xy if errors == "horizontal" else xy / (xx + 1e-8)
