"""The best line, with an intercept."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Anything, Task
from reference.synthetic import short_numbers

from ..tables import Function, Table, add_mistakes
from .options import LINE_ORDER, RTOL

Line = tuple[Any, Any]


def _ordered(slope: Any, intercept: Any, line_order: str) -> Line:
    return (slope, intercept) if line_order == "slope_first" else (intercept, slope)


def fit_line(x: Array, y: Array, *, line_order: str) -> Line:
    """Return the slope and the intercept of the least-squares line, in your handout's order."""
    return _ordered(*reference.fit_line(x, y), line_order)


# An intercept may be near 0, where float32's error of 1e-5 is not small beside it.
task = Task(fit_line, points=4, options=[LINE_ORDER], rtol=RTOL, atol=1e-4)


@task.example
def four_points() -> tuple[Array, Array]:
    return np.array([0.0, 1.0, 2.0, 3.0]), np.array([2.0, 2.0, 4.0, 7.0])


def _around_a_line(rng: Generator, x: Array, slope: float) -> tuple[Array, Array]:
    noise = short_numbers(rng, len(x)) / 3
    return x, np.round(slope * x + rng.uniform(4, 8) + noise, 2)


def _spread(rng: Generator, n: int) -> Array:
    """Return `n` shuffled numbers from -1 upwards, about 1.5 apart."""
    return rng.permutation(np.round(1.5 * np.arange(n) + rng.uniform(-1, -0.5, n), 2))


@task.case
def rising(rng: Generator) -> tuple[Array, Array]:
    """unsorted points around a rising line"""
    return _around_a_line(rng, _spread(rng, 4), rng.uniform(1.5, 3))


@task.case(draws=1)
def evenly_spaced(rng: Generator) -> tuple[Array, Array]:
    """evenly spaced x, of which one is their mean"""
    return _around_a_line(rng, np.arange(5.0) + rng.integers(3), rng.uniform(1.5, 3))


@task.case(draws=1)
def repeated_x(rng: Generator) -> tuple[Array, Array]:
    """a falling line, with several points at the same x"""
    return _around_a_line(rng, _spread(rng, 3)[[0, 1, 0, 2, 1, 0]], -rng.uniform(1.5, 3))


@task.case(draws=1)
def two_points(rng: Generator) -> tuple[Array, Array]:
    """just two points"""
    return _around_a_line(rng, np.array([1.0, 0.0]) + rng.integers(1, 3), rng.uniform(3, 5))


@task.accuracy(
    digits=7.5,
    draws=4,  # on any one draw, raw sums may keep two more digits by luck
    hint="""Sums such as sum(x^2) and sum(x)^2 / n agree in their first twelve digits here, so
    their difference is mostly rounding; X^T X has the same trouble. Subtract the means first.""",
)
def far_from_the_origin(rng: Generator, *, line_order: str) -> tuple[tuple[Array, Array], Line]:
    """the slope, for 40 points whose x are near a million and only about 1 apart"""
    offsets = rng.normal(size=40)
    x, y = 1e6 + offsets, rng.uniform(1, 3) * offsets + rng.normal(size=40) / 4
    exact_x, exact_y = (np.array([Fraction(value) for value in v]) for v in (x, y))
    return (x, y), _ordered(float(_slope_of_sums(exact_x, exact_y)), Anything(), line_order)


def _slope_of_sums(x: Array, y: Array) -> Any:
    return (len(x) * (x @ y) - x.sum() * y.sum()) / (len(x) * (x @ x) - x.sum() ** 2)


def _through_the_means(slope: float, x: Array, y: Array, line_order: str) -> Line:
    return _ordered(slope, y.mean() - slope * x.mean(), line_order)


def _slope(x: Array, y: Array) -> float:
    return reference.fit_line(x, y)[0]


@task.mistake
def order_swapped(x: Array, y: Array, *, line_order: str) -> Line:
    """The slope and the intercept are both right, but in the wrong order."""
    return fit_line(x, y, line_order=line_order)[::-1]


@task.mistake
def slope_not_centred(x: Array, y: Array, *, line_order: str) -> Line:
    """Your slope is that of the best line through the origin. With an intercept, the slope
    depends on how far x and y are from their means."""
    return _through_the_means(reference.fit_slope(x, y), x, y, line_order)


@task.mistake
def no_intercept(x: Array, y: Array, *, line_order: str) -> Line:
    """This is the best line through the origin. The intercept must be fitted too."""
    return _ordered(reference.fit_slope(x, y), 0.0, line_order)


def _with_intercept(intercept: Function) -> Function:
    def answer(x: Array, y: Array, *, line_order: str) -> Line:
        return _ordered(_slope(x, y), intercept(_slope(x, y), x, y), line_order)

    return answer


WRONG_INTERCEPTS: Table = {
    "intercept_sign": (
        lambda slope, x, y: y.mean() + slope * x.mean(),
        """The slope is right, but slope * mean(x) enters the intercept with the wrong sign. The
        line must pass through the point of means.""",
    ),
    "intercept_negated": (
        lambda slope, x, y: slope * x.mean() - y.mean(),
        """The slope is right, and the intercept has the wrong sign. Check the order of your
        subtraction.""",
    ),
    "intercept_is_mean": (
        lambda slope, x, y: y.mean(),
        """The slope is right, but your intercept is the line's height at mean(x). It should be the
        height at x = 0.""",
    ),
    "intercept_means_swapped": (
        lambda slope, x, y: x.mean() - slope * y.mean(),
        "The slope is right, but mean(x) and mean(y) have changed places in the intercept.",
    ),
    "intercept_from_sums": (
        lambda slope, x, y: y.sum() - slope * x.sum(),
        """The slope is right, and the intercept is n times too large. Are you using sums where
        means belong?""",
    ),
}
add_mistakes(task, _with_intercept, WRONG_INTERCEPTS)


@task.mistake
def mixed_divisors(x: Array, y: Array, *, line_order: str) -> Line:
    """Your slope is too steep by n / (n - 1). That comes of a covariance that divides by n - 1,
    as np.cov does, over a variance that divides by n, as np.var does."""
    return _through_the_means(np.cov(x, y)[0, 1] / np.var(x), x, y, line_order)


@task.mistake
def divided_by_variance_of_y(x: Array, y: Array, *, line_order: str) -> Line:
    """Your slope divides the covariance by the variance of y. The errors are in y, so it is the
    spread of x that belongs there."""
    return _through_the_means(_slope(y, x), x, y, line_order)


@task.mistake
def x_and_y_swapped(x: Array, y: Array, *, line_order: str) -> Line:
    """This line predicts x from y. It should predict y from x."""
    return fit_line(y, x, line_order=line_order)


@task.mistake
def correlation_for_slope(x: Array, y: Array, *, line_order: str) -> Line:
    """Your slope is the correlation of x and y, which has no units and never exceeds 1. Look at
    what you divide the covariance by."""
    return _through_the_means(np.corrcoef(x, y)[0, 1], x, y, line_order)


@task.alternative
def by_lstsq(x: Array, y: Array, *, line_order: str) -> Line:
    w = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y, rcond=None)[0]
    return _ordered(w[0], w[1], line_order)


@task.alternative
def by_polyfit(x: Array, y: Array, *, line_order: str) -> Array:
    return np.polyfit(x, y, 1)[:: 1 if line_order == "slope_first" else -1]


@task.alternative
def by_covariance(x: Array, y: Array, *, line_order: str) -> Line:
    return _through_the_means(np.cov(x, y)[0, 1] / np.var(x, ddof=1), x, y, line_order)


@task.unstable
def by_raw_sums(x: Array, y: Array, *, line_order: str) -> Line:
    return _through_the_means(_slope_of_sums(x, y), x, y, line_order)


@task.unstable
def by_normal_equations(x: Array, y: Array, *, line_order: str) -> Line:
    w = np.linalg.solve(*reference.normal_equations(np.column_stack([x, np.ones(len(x))]), y))
    return _ordered(w[0], w[1], line_order)
