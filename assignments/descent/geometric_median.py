"""The point with the least sum of distances, judged by that sum."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Between, Task
from reference import sum_of_distances
from reference.synthetic import short_numbers

from .options import ATOL, RTOL

SLACK = 1.001  # the task's own: within 0.1% of the least sum


def geometric_median(P: Array) -> Array:
    """Return a point, of shape (d,), whose sum of distances to P's rows is nearly the least."""
    return reference.geometric_median(P)


# Thousands of iterations in plain Python are a fair way to do this task.
task = Task(geometric_median, points=4, rtol=RTOL, atol=ATOL, seconds=8)


@task.measure
def cost(z: Any, P: Array) -> float:
    """the sum of distances from your point"""
    point = np.asarray(z, dtype=float).reshape(P.shape[1])
    return float(np.sqrt(((P - point) ** 2).sum(axis=1)).sum())


@task.judge
def nearly_least(P: Array) -> Between:
    return Between(-np.inf, SLACK * sum_of_distances(geometric_median(P), P))


@task.domain
def has_three_points(P: Array) -> bool:
    return len(np.unique(P, axis=0)) >= 3


@task.example
def four_points() -> Array:
    return np.array([[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [10.0, 10.0]])


def _clearly_wrong(P: Array, *guesses: Callable[[Array], Array]) -> bool:
    """Return whether each guess misses the least sum by three times the slack."""
    least = sum_of_distances(geometric_median(P), P)
    return all(sum_of_distances(guess(P), P) > SLACK**3 * least for guess in guesses)


def _is_a_row(z: Array, P: Array, within: float) -> bool:
    return bool(np.linalg.norm(P - z, axis=1).min() <= within)


def _with_outlier(rng: Generator, n: int, d: int) -> Array:
    while True:
        P = short_numbers(rng, n, d)
        P[rng.integers(n)] = np.round(5 * short_numbers(rng, d), 2)
        guesses = mean_returned, coordinate_median, best_row, one_step_only
        # Weiszfeld's iteration crawls when the answer is close to a row but not on it.
        if _clearly_wrong(P, *guesses) and not _is_a_row(geometric_median(P), P, within=0.5):
            return P


@task.case
def outlier(rng: Generator) -> Array:
    """points in the plane, one of them far out"""
    return _with_outlier(rng, 5, 2)


@task.case(draws=1)
def four_dimensions(rng: Generator) -> Array:
    """points with four coordinates"""
    return _with_outlier(rng, 6, 4)


@task.case
def mean_is_a_row(rng: Generator) -> Array:
    """points whose mean is one of them, but is not the answer"""
    while True:
        # Whole numbers, so that the mean is exactly that row. The cluster outpulls the far point
        # and the row itself, so an iteration that can leave the row does so quickly.
        cluster = rng.choice([-3, 3], size=2) + rng.integers(-2, 3, size=(5, 2))
        offsets = np.vstack([cluster, -cluster.sum(axis=0), [0, 0]])
        P = rng.permutation(offsets + rng.integers(-4, 5, size=2)).astype(float)
        if _clearly_wrong(P, mean_returned):
            return P


@task.case
def repeated_rows(rng: Generator) -> Array:
    """a point that repeats so often that it is the answer"""
    while True:
        P = rng.permutation(short_numbers(rng, 4, 2)[[0, 0, 0, 0, 1, 2, 3]])
        if _clearly_wrong(P, mean_returned, repeats_dropped, misses_a_data_point):
            return P


def _reweigh(z: Array, P: Array, guard: float = 0) -> Array:
    weights = 1 / (np.linalg.norm(P - z, axis=1) + guard)
    return weights @ P / weights.sum()


@task.mistake
def mean_returned(P: Array) -> Array:
    """This is the mean, which minimises the squared distances. Plain distances have no closed
    form: iterate, and check that your loop really moves the point."""
    return P.mean(axis=0)


@task.mistake
def coordinate_median(P: Array) -> Array:
    """This is the median of each coordinate, which minimises distances along the axes. Euclidean
    distance ties the coordinates together, so they cannot be solved one by one."""
    return np.median(P, axis=0)


@task.mistake
def best_row(P: Array) -> Array:
    """This is the best of the given points. The answer may lie between them."""
    return min(P, key=lambda row: sum_of_distances(row, P))


def _after_one_step(P: Array) -> Any:
    if _is_a_row(P.mean(axis=0), P, within=0):  # where the step lands depends on the guard
        return AnyOf([Between(0, np.inf), np.nan])
    return sum_of_distances(one_step_only(P), P)


@task.mistake(like=_after_one_step)
def one_step_only(P: Array) -> Array:
    """This is one reweighting away from the mean. The weights change as the point moves, so
    compute them afresh and repeat. Does your loop end, or return, after its first round?"""
    return _reweigh(P.mean(axis=0), P, guard=1e-12)


@task.mistake
def repeats_dropped(P: Array) -> Array:
    """You count a repeated row once. Each copy adds its own distance, and pulls as hard."""
    return geometric_median(np.unique(P, axis=0))


@task.mistake
def stops_on_a_data_point(P: Array) -> Array:
    """When the mean is one of the points, you stay there. A row under your point need not be the
    answer: the others may pull harder than it holds. A tiny guard on the distance makes the
    first steps tiny too, which a test for convergence takes for the end."""
    mean = P.mean(axis=0)
    return mean if _is_a_row(mean, P, within=0) else geometric_median(P)


def _nan_on_a_row(P: Array) -> Any:
    if _is_a_row(P.mean(axis=0), P, within=0):
        return np.nan
    may_land_on_a_row = _is_a_row(geometric_median(P), P, within=0.01)
    return AnyOf([nearly_least(P), np.nan]) if may_land_on_a_row else nearly_least(P)


@task.mistake(like=_nan_on_a_row)
def divides_by_zero(P: Array) -> Array:
    """You get NaN when your point lands exactly on a row of P, where the distance is 0. Decide
    what such a row should do before you divide by its distance."""
    z = P.mean(axis=0)
    for _ in range(100):
        z = _reweigh(z, P)
    return z


def _has_a_majority_row(P: Array) -> bool:
    return 2 * np.unique(P, axis=0, return_counts=True)[1].max() > len(P)


def _off_the_majority_row(P: Array) -> Any:
    if not _has_a_majority_row(P):
        return nearly_least(P)
    without_repeats = sum_of_distances(repeats_dropped(P), P)  # which has a name of its own
    return AnyOf([Between(0, without_repeats / SLACK), Between(without_repeats * SLACK, np.inf)])


@task.mistake(like=_off_the_majority_row)
def misses_a_data_point(P: Array) -> Array:
    """You are right except where the answer is itself a row of P. If you skip the rows at
    distance 0, the others throw you off that row again: it holds your point with a force of 1
    for each copy. Or do you stop before you get there?"""
    if not _has_a_majority_row(P):
        return geometric_median(P)
    return (geometric_median(P) + repeats_dropped(P)) / 2


@task.alternative
def by_guarded_weiszfeld(P: Array) -> Array:
    z = P.mean(axis=0)
    for _ in range(100):
        z = _reweigh(z, P, guard=1e-12)
    return z


@task.alternative
def by_shrinking_search(P: Array) -> Array:
    """Try random moves, keep the best, and halve their size when none helps."""
    rng, z, size = np.random.default_rng(0), P[0], 4.0
    while size > 1e-5:
        tries = z + size * np.vstack([0 * z, rng.normal(size=(200, len(z)))])
        best = np.linalg.norm(tries[:, None] - P, axis=2).sum(axis=1).argmin()
        z, size = tries[best], size if best else size / 2
    return z
