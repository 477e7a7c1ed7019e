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


def _thrown_off(row: Array, P: Array) -> float:
    """Return by what factor the sum grows in a step from `row` that skips the rows lying there."""
    others = P[np.any(row != P, axis=1)]
    return sum_of_distances(_reweigh(row, others), P) / sum_of_distances(row, P)


@task.domain
def as_the_handout_promises(P: Array) -> bool:
    if len(np.unique(P, axis=0)) < 3:
        return False
    is_the_answer = _is_a_row(geometric_median(P), P, within=0.01)
    return not is_the_answer or _thrown_off(best_row(P), P) < SLACK


@task.example
def four_points() -> Array:
    return np.array([[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [10.0, 10.0]])


def _clearly_wrong(P: Array, *guesses: Callable[[Array], Array]) -> bool:
    """Return whether each guess misses the least sum by three times the slack."""
    least = sum_of_distances(geometric_median(P), P)
    return all(sum_of_distances(guess(P), P) > SLACK**3 * least for guess in guesses)


def _is_a_row(z: Array, P: Array, within: float) -> bool:
    return bool(np.linalg.norm(P - z, axis=1).min() <= within)


def _is_clear_of_rows(P: Array) -> bool:
    """Return whether the answer is far from the rows, near which Weiszfeld's iteration crawls."""
    return not _is_a_row(geometric_median(P), P, within=0.5)


def _mean_is_off_the_axes(P: Array) -> bool:
    """A simplex search's first steps are relative to its start, so one near an axis stays flat."""
    return bool(np.abs(P.mean(axis=0)).min() > 0.5)


def _is_easy(P: Array) -> bool:
    """Return whether an iteration soon leaves any row, and ends far from them all."""
    arrows = P[:, None] - P
    lengths = np.linalg.norm(arrows, axis=2, keepdims=True)
    pulls = np.linalg.norm(np.sum(arrows / np.where(lengths, lengths, 1), axis=1), axis=1)
    let_go = bool(np.all(pulls > 1.3 * np.sum(lengths == 0, axis=(1, 2))))
    return let_go and _mean_is_off_the_axes(P) and _is_clear_of_rows(P)


def _with_outlier(rng: Generator, n: int, d: int) -> Array:
    while True:
        P = short_numbers(rng, n, d)
        P[rng.integers(n)] = np.round(5 * short_numbers(rng, d), 2)
        guesses = mean_returned, coordinate_median, best_row, one_step_only
        if _is_easy(P) and _clearly_wrong(P, *guesses):
            return P


@task.case
def outlier(rng: Generator) -> Array:
    """points in the plane, one of them far out"""
    return _with_outlier(rng, 5, 2)


@task.case(draws=1)
def in_a_plane(rng: Generator) -> Array:
    """points in space whose last coordinate is 0"""
    return np.column_stack([_with_outlier(rng, 5, 2), np.zeros(5)])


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
        if not P.all():  # a simplex search that starts on an axis may stay flat
            continue
        if _is_easy(P) and _clearly_wrong(P, mean_returned):
            return P


@task.case(draws=1)
def repeated_rows(rng: Generator) -> Array:
    """points that repeat"""
    while True:
        P = rng.permutation(short_numbers(rng, 5, 2)[[0, 0, 1, 1, 2, 3, 4]])
        if _is_easy(P) and _clearly_wrong(P, mean_returned, repeats_dropped):
            return P


@task.case(draws=1)
def median_is_a_row(rng: Generator) -> Array:
    """points of which one is the median of each coordinate, but is not the answer"""
    while True:
        P = short_numbers(rng, 5, 2)
        on_a_row = _is_a_row(coordinate_median(P), P, within=0)
        if on_a_row and _is_easy(P) and _clearly_wrong(P, coordinate_median):
            return P


# An unguarded iteration misses the row on one draw in six, and must not get through by luck.
@task.case(draws=7)
def answer_is_a_row(rng: Generator) -> Array:
    """a repeated point that is the answer"""
    # An iteration that skips the rows at distance 0 lands on this row, is thrown off by the
    # others, and comes back, so where it ends is a matter of rounding. Here the others pull in
    # nearly opposite pairs, and the throw costs too little to change a verdict.
    while True:
        # Copies of powers of two outweigh rounding, so an iteration lands on the row exactly.
        row, arms = rng.choice([-4.0, -2, -1, 1, 2, 4], size=2), short_numbers(rng, 2, 2)
        others = np.round(row + np.vstack([arms, -rng.uniform(2, 4, (2, 1)) * arms]), 2)
        P = rng.permutation(np.vstack([row, row, row, row, others]))
        balanced = 1 < _thrown_off(row, P) < SLACK ** (1 / 3)
        if balanced and _mean_is_off_the_axes(P) and _clearly_wrong(P, mean_returned):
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
def first_row_returned(P: Array) -> Array:
    """This is the first row of P. If you start there, a tiny guard on the distance makes the first
    steps tiny too, which a test for convergence takes for the end."""
    return P[0]


def _stuck_at_the_start(P: Array) -> AnyOf:
    starts = [z for z in (mean_returned(P), coordinate_median(P)) if _is_a_row(z, P, within=0)]
    return AnyOf([nearly_least(P), *(sum_of_distances(z, P) for z in starts)])


@task.mistake(like=_stuck_at_the_start)
def stops_on_a_data_point(P: Array) -> Array:
    """When you start on one of the points, you stay there. A row under your point need not be the
    answer: the others may pull harder than it holds. A tiny guard on the distance makes the
    first steps tiny too, which a test for convergence takes for the end."""
    mean = P.mean(axis=0)
    return mean if _is_a_row(mean, P, within=0) else geometric_median(P)


def _nan_on_a_row(P: Array) -> Any:
    stops = mean_returned(P), coordinate_median(P), geometric_median(P)
    may_land_on_a_row = any(_is_a_row(z, P, within=0.01) for z in stops)
    return AnyOf([nearly_least(P), np.nan]) if may_land_on_a_row else nearly_least(P)


@task.mistake(like=_nan_on_a_row)
def divides_by_zero(P: Array) -> Array:
    """You get NaN when your point lands exactly on a row of P, where the distance is 0. Decide
    what such a row should do before you divide by its distance."""
    z = P.mean(axis=0)
    for _ in range(100):
        z = _reweigh(z, P)
    return z


def _off_the_row(P: Array) -> Any:
    return nearly_least(P) if _is_clear_of_rows(P) else Between(0, np.inf)


@task.mistake(like=_off_the_row)
def misses_a_data_point(P: Array) -> Array:
    """You are right except where the answer is itself a row of P. What does your code do as a
    distance nears 0? Or does it stop before it gets there?"""
    return geometric_median(P) if _is_clear_of_rows(P) else P.mean(axis=0)


@task.mistake
def weights_from_squared_distances(P: Array) -> Array:
    """You weigh each row by one over its squared distance, so that a near row captures your
    point. The distance needs its square root."""
    z = P.mean(axis=0)
    for _ in range(100):
        weights = 1 / (np.sum((P - z) ** 2, axis=1) + 1e-12)
        z = weights @ P / weights.sum()
    return z


@task.alternative
def by_skipping_rows_at_the_point(P: Array) -> Array:
    z = P.mean(axis=0)
    for _ in range(100):
        z = _reweigh(z, P[np.linalg.norm(P - z, axis=1) > 0])
    return z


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
