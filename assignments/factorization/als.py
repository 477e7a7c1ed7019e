"""The task `als`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.tasks import AnyOf, Task

from . import steps
from .options import ATOL, ERROR, ORDER, PENALTY, RTOL, Array, Objective, in_order
from .ratings import (
    EXAMPLE,
    Rng,
    drifting,
    ratings,
    strong,
    vectors,
    weak,
    with_unrated,
    with_zeros,
)
from .steps import add_mistake, named_after
from .sweeps import (
    WRONG_FITS,
    Factors,
    Fit,
    alternating,
    early_stops,
    one_row_at_a_time,
    stopped_early,
)

Inputs = tuple[Array, Array, float, int]


def als(
    M: Array,
    V0: Array,
    lam: float,
    n_sweeps: int,
    *,
    error: str = "sum",
    penalty: str = "plain",
    order: str = "users_first",
) -> tuple[Array, ...]:
    """Return both factors after n_sweeps sweeps from V0. A sweep solves for U, and then for V."""
    return in_order(order, *Objective(error, penalty).fit(M, V0, lam, n_sweeps))


task = Task(als, points=4, options=[ERROR, PENALTY, ORDER], rtol=RTOL, atol=ATOL)


@task.domain
def positive_lam(M: Array, V0: Array, lam: float, n_sweeps: int) -> bool:
    return lam > 0


@task.example
def example() -> Inputs:
    return EXAMPLE, np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]]), 0.5, 1


@task.case(draws=1)
def one_sweep(rng: Rng) -> Inputs:
    """a single sweep"""
    return ratings(rng, 4, 5, missing=3, least=3), vectors(rng, 5, 2), weak(rng), 1


@task.case(draws=1)
def two_sweeps(rng: Rng) -> Inputs:
    """two sweeps on a square matrix"""
    return ratings(rng, 4, 4, missing=3), vectors(rng, 4, 2), weak(rng), 2


@task.case(draws=1)
def five_sweeps(rng: Rng) -> Inputs:
    """five sweeps, with k = 3"""
    return ratings(rng, 5, 4, missing=6), vectors(rng, 4, 3), weak(rng), 5


@task.case(draws=1)
def zero_ratings(rng: Rng) -> Inputs:
    """ratings of 0"""
    return with_zeros(rng, ratings(rng, 4, 4, missing=2)), vectors(rng, 4, 2), weak(rng), 2


@task.case(draws=1)
def strangers(rng: Rng) -> Inputs:
    """a user and an item with no ratings"""
    return with_unrated(rng, ratings(rng, 3, 3, missing=1)), vectors(rng, 4, 2), weak(rng), 2


@task.case(draws=1)
def few_ratings(rng: Rng) -> Inputs:
    """users and items with a single rating"""
    return ratings(rng, 4, 4, missing=9, least=1), vectors(rng, 4, 2), weak(rng), 2


@task.case(draws=1)
def rank_one(rng: Rng) -> Inputs:
    """k = 1, and a lam above 1"""
    return ratings(rng, 4, 3, missing=2), vectors(rng, 3, 1), strong(rng), 3


@task.case(draws=1)
def many_sweeps(rng: Rng, *, error: str, penalty: str) -> Inputs:
    """twenty sweeps, long after the loss has all but settled"""
    return *drifting(rng, Objective(error, penalty)), 20


def _using(fit: Fit) -> Callable[..., tuple[Array, ...]]:
    def answer(
        M: Array,
        V0: Array,
        lam: float,
        n_sweeps: int,
        *,
        error: str = "sum",
        penalty: str = "plain",
        order: str = "users_first",
    ) -> tuple[Array, ...]:
        return in_order(order, *fit(Objective(error, penalty), M, V0, lam, n_sweeps))

    return answer


def items_transposed(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> Factors:
    """V is transposed. Like V0, it should have a row for each item, and k columns."""
    U, V = objective.fit(M, V, lam, n_sweeps)
    return U, V.T


def _any_early_stop(*inputs: Any, error: str, penalty: str, order: str) -> AnyOf:
    return AnyOf([in_order(order, *fit) for fit in early_stops(Objective(error, penalty), *inputs)])


task.mistake(like=_any_early_stop)(named_after(stopped_early, _using(stopped_early)))
for _solve in (steps.by_inverse, steps.by_stacking, steps.by_svd):
    task.alternative(named_after(_solve, _using(one_row_at_a_time(_solve))))
steps.add_wrong_steps(task, lambda step: _using(alternating(step)))
for _fit in (*WRONG_FITS, items_transposed):
    add_mistake(task, named_after(_fit, _using(_fit)))
