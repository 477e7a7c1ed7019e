"""The task `solve_users`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.tasks import Between, Task

from . import steps
from .options import ATOL, ERROR, PENALTY, RTOL, Array, Objective
from .ratings import EXAMPLE, Rng, ratings, strong, vectors, weak, with_unrated, with_zeros
from .steps import Step, add_mistake, named_after, row_by_row

Inputs = tuple[Array, Array, float]


def solve_users(
    M: Array, V: Array, lam: float, *, error: str = "sum", penalty: str = "plain"
) -> Array:
    """Return the U, of shape (users, k), that minimises the loss for this V."""
    return Objective(error, penalty).solve(M, V, lam)


task = Task(solve_users, points=5, options=[ERROR, PENALTY], rtol=RTOL, atol=ATOL)


@task.domain
def positive_lam(M: Array, V: Array, lam: float) -> bool:
    return lam > 0


@task.example
def example() -> Inputs:
    return EXAMPLE, np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]]), 0.5


@task.case
def missing_ratings(rng: Rng) -> Inputs:
    """missing ratings"""
    return ratings(rng, 3, 5, missing=3), vectors(rng, 5, 2), weak(rng)


@task.case(draws=1)
def complete(rng: Rng) -> Inputs:
    """a square matrix with no rating missing"""
    return ratings(rng, 4, 4, missing=0), vectors(rng, 4, 3), strong(rng)


@task.case(draws=1)
def zero_ratings(rng: Rng) -> Inputs:
    """ratings of 0"""
    M = with_zeros(rng, ratings(rng, 3, 4, missing=2))
    return M, vectors(rng, 4, 2), strong(rng)


@task.case(draws=1)
def strangers(rng: Rng) -> Inputs:
    """a user and an item with no ratings"""
    return with_unrated(rng, ratings(rng, 2, 3, missing=0)), vectors(rng, 4, 2), weak(rng)


@task.case(draws=1)
def few_ratings(rng: Rng) -> Inputs:
    """users with fewer than k ratings"""
    return ratings(rng, 4, 3, missing=7, least=1), vectors(rng, 3, 3), strong(rng)


@task.case(draws=1)
def rank_one(rng: Rng) -> Inputs:
    """k = 1"""
    return ratings(rng, 4, 3, missing=2), vectors(rng, 3, 1), weak(rng)


@task.accuracy(
    digits=9,
    hint="""The regularised normal equations are accurate enough here, but only in float64. Look
    for float32, for rounding, or for an iteration that stops early.""",
)
def similar_items(rng: Rng, *, error: str, penalty: str) -> tuple[Inputs, Array]:
    """item vectors that nearly point the same way. Solving the regularised normal equations in
    float64 is accurate enough, and float32 is not"""
    inputs = ratings(rng, 4, 12, missing=8), 10 + rng.normal(size=(12, 3)), weak(rng)
    return inputs, row_by_row(Objective(error, penalty), *inputs, steps.by_svd)


@task.alternative
def inverse(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Array:
    return row_by_row(Objective(error, penalty), M, V, lam, steps.by_inverse)


@task.alternative
def stacked_least_squares(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Array:
    return row_by_row(Objective(error, penalty), M, V, lam, steps.by_stacking)


@task.alternative
def all_at_once(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Array:
    grams = np.einsum("ij,ja,jb->iab", ~np.isnan(M), V, V)
    grams += Objective(error, penalty).ridges(M, lam)[:, None, None] * np.eye(V.shape[1])
    return np.einsum("iab,ib->ia", np.linalg.pinv(grams), np.nan_to_num(M) @ V)


@task.unstable
def single_precision(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Array:
    def solve(W: Array, m: Array, ridge: float) -> Array:
        W, m = W.astype(np.float32), m.astype(np.float32)
        return np.linalg.solve(W.T @ W + np.diag(np.full(len(W.T), ridge, np.float32)), W.T @ m)

    return row_by_row(Objective(error, penalty), M, V, lam, solve)


@task.timing(
    limit=6,
    rival=inverse,
    hint="""A Python loop over ratings pays for the interpreter at every one, even if it only looks
    for those that are known. Pick a user's rated rows with a mask, and let one matrix product do
    the adding up. A diagonal matrix of weights is slow too: it has items^2 entries.""",
)
def many_ratings(rng: Rng) -> Inputs:
    """16 users and 2,000 items, half of them rated. One solve for each user, on the rows that a
    mask picks, is fast enough. A Python loop that adds up the ratings' terms is not, and even one
    that just finds the ratings may be too slow"""
    M = np.where(rng.random((16, 2000)) < 0.5, rng.integers(0, 6, (16, 2000)), np.nan)
    return M, rng.normal(size=(2000, 3)), weak(rng)


@task.slow
def rating_by_rating(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Array:
    def solve(W: Array, m: Array, ridge: float) -> Array:
        gram, target = ridge * np.eye(V.shape[1]), np.zeros(V.shape[1])
        for v, rating in zip(W, m, strict=True):
            gram += v[:, None] * v
            target += rating * v
        return np.linalg.solve(gram, target)

    return row_by_row(Objective(error, penalty), M, V, lam, solve)


@task.slow
def searching_for_ratings(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Array:
    U = []
    for m, ridge in zip(M, Objective(error, penalty).ridges(M, lam), strict=True):
        rated = [j for j in range(len(m)) if not np.isnan(m[j])]
        U.append(steps.by_inverse(V[rated], m[rated], ridge))
    return np.array(U)


def _taking(step: Step) -> Callable[..., Array]:
    def solve(
        M: Array, V: Array, lam: float, *, error: str = "sum", penalty: str = "plain"
    ) -> Array:
        return step(Objective(error, penalty), M, V, lam)

    return solve


def nan_left_in(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """The NaNs of the missing ratings reach the solution. Leave those entries out. Multiplying NaN
    by 0 still gives NaN, and comparing with `np.nan` never finds one."""
    if np.isnan(M).all(axis=1).any():
        raise steps.Undefined("a user with no ratings may have been dealt with apart")
    return objective.solve(M, V, lam) + 0 * M.sum(axis=1, keepdims=True)


def first_user_only(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """Only the first user is solved for, and the others stay zero. Is the return inside the
    loop?"""
    if np.isnan(M[0]).all():
        raise steps.Undefined("the loop may skip a user with no ratings")
    return objective.solve(M, V, lam) * (np.arange(len(M)) == 0)[:, None]


def first_rows_of_items(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """A user's ratings are paired with the first rows of V, not with the rows of the items that
    were rated. Pick both with the same mask."""
    packed = np.take_along_axis(M, np.argsort(np.isnan(M), axis=1, kind="stable"), axis=1)
    return objective.solve(packed, V, lam)


def few_ratings_skipped(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """A user with fewer than k ratings gets zeros. Only one with no ratings does: with the penalty,
    a single rating is enough to solve for."""
    return objective.solve(M, V, lam) * (np.sum(~np.isnan(M), axis=1) >= V.shape[1])[:, None]


def transposed(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """U is transposed. It should have a row for each user, and k columns."""
    return objective.solve(M, V, lam).T


steps.add_wrong_steps(task, _taking)
for _step in (nan_left_in, first_user_only, first_rows_of_items, few_ratings_skipped, transposed):
    add_mistake(task, named_after(_step, _taking(_step)))


def _any_vector_without_ratings(M: Array, V: Array, lam: float, *, error: str, penalty: str) -> Any:
    U, unrated = solve_users(M, V, lam, error=error, penalty=penalty), np.isnan(M).all(axis=1)
    room = np.where(unrated[:, None], np.inf, ATOL + RTOL * np.abs(U).max())
    return Between(U - room, U + room)


@task.mistake(like=_any_vector_without_ratings)
def unrated_user_not_zero(
    M: Array, V: Array, lam: float, *, error: str = "sum", penalty: str = "plain"
) -> Array:
    """Only a user with no ratings is wrong: their vector should be all zeros. If your loop skips
    them, what was U filled with at first?"""
    return solve_users(M, V, lam, error=error, penalty=penalty) + np.isnan(M).all(axis=1)[:, None]
