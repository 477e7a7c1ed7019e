"""The task `joint_als`."""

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
from .sweeps import WRONG_FITS, Fit, alternating, early_stops, one_row_at_a_time, stopped_early

Inputs = tuple[Array, Array, Array, Array, float, int]
Factors = tuple[Array, ...]
JointFit = Callable[[Objective, Array, Array, Array, Array, float, int], Factors]


def joint_als(
    M1: Array,
    M2: Array,
    V1: Array,
    V2: Array,
    lam: float,
    n_sweeps: int,
    *,
    error: str = "sum",
    penalty: str = "plain",
    order: str = "users_first",
) -> Factors:
    """Return the three factors after n_sweeps sweeps. A sweep solves for U, then for V1 and V2."""
    U, V = Objective(error, penalty).fit(np.hstack([M1, M2]), np.vstack([V1, V2]), lam, n_sweeps)
    return in_order(order, U, V[: len(V1)], V[len(V1) :])


task = Task(joint_als, points=3, options=[ERROR, PENALTY, ORDER], rtol=RTOL, atol=ATOL)


@task.example
def example() -> Inputs:
    books = np.array([[2, np.nan], [np.nan, np.nan], [1, 3]])
    return EXAMPLE, books, np.ones((4, 1)), np.array([[1.0], [2]]), 0.5, 1


def _inputs(rng: Rng, M1: Array, M2: Array, k: int, lam: float, n_sweeps: int) -> Inputs:
    return M1, M2, vectors(rng, M1.shape[1], k), vectors(rng, M2.shape[1], k), lam, n_sweeps


@task.case(draws=1)
def one_sweep(rng: Rng) -> Inputs:
    """a single sweep"""
    return _inputs(
        rng, ratings(rng, 4, 3, missing=1), ratings(rng, 4, 4, missing=1), 2, weak(rng), 1
    )


@task.case(draws=1)
def as_many_books_as_films(rng: Rng) -> Inputs:
    """two sweeps, with as many books as films"""
    return _inputs(
        rng, ratings(rng, 4, 3, missing=2), ratings(rng, 4, 3, missing=2), 2, weak(rng), 2
    )


@task.case(draws=1)
def one_kind_only(rng: Rng) -> Inputs:
    """a user who has rated only films, and one who has rated only books"""
    M1, M2 = ratings(rng, 4, 3, missing=0), ratings(rng, 4, 2, missing=0)
    reader, viewer = rng.choice(4, 2, replace=False)
    M1[reader] = M2[viewer] = np.nan
    return _inputs(rng, M1, M2, 3, weak(rng), 5)


@task.case(draws=1)
def zero_ratings(rng: Rng) -> Inputs:
    """ratings of 0"""
    M1, M2 = (with_zeros(rng, ratings(rng, 3, n, missing=0)) for n in (3, 2))
    return _inputs(rng, M1, M2, 2, weak(rng), 2)


@task.case(draws=1)
def strangers(rng: Rng) -> Inputs:
    """a user, a film and a book with no ratings"""
    M1 = with_unrated(rng, ratings(rng, 3, 3, missing=1))
    M2 = ratings(rng, 4, 3, missing=0)
    M2[np.isnan(M1).all(axis=1)] = M2[:, rng.integers(3)] = np.nan
    return _inputs(rng, M1, M2, 2, weak(rng), 2)


@task.case(draws=1)
def few_ratings(rng: Rng) -> Inputs:
    """users, films and books with a single rating"""
    M = ratings(rng, 4, 4, missing=9, least=1)
    return _inputs(rng, M[:, :2], M[:, 2:], 2, weak(rng), 2)


@task.case(draws=1)
def rank_one(rng: Rng) -> Inputs:
    """k = 1, a single book, and a lam above 1"""
    M1, M2 = ratings(rng, 3, 3, missing=1), ratings(rng, 3, 1, missing=0, least=1)
    return _inputs(rng, M1, M2, 1, strong(rng), 3)


@task.case(draws=1)
def many_sweeps(rng: Rng, *, error: str, penalty: str) -> Inputs:
    """twenty sweeps, long after the loss has all but settled"""
    M, V, lam = drifting(rng, Objective(error, penalty))
    return M[:, :2], M[:, 2:], V[:2], V[2:], lam, 20


def _using(fit: JointFit) -> Callable[..., Factors]:
    def answer(
        *inputs: Any, error: str = "sum", penalty: str = "plain", order: str = "users_first"
    ) -> Factors:
        return in_order(order, *fit(Objective(error, penalty), *inputs))

    return answer


def _side_by_side(fit: Fit) -> Callable[..., Factors]:
    """Return the answer that runs `fit` on one matrix, with the books beside the films."""

    def joint(objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, *rest: Any) -> Any:
        U, V = fit(objective, np.hstack([M1, M2]), np.vstack([V1, V2]), *rest)
        return U, *np.split(V, [len(V1)])

    return _using(joint)


def _with_users(users: Callable[..., Array]) -> Callable[..., Factors]:
    """Return the answer whose sweeps begin with `U = users(objective, M1, M2, V1, V2, lam)`."""

    def joint(
        objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float, n_sweeps: int
    ) -> Factors:
        for _ in range(n_sweeps):
            U = users(objective, M1, M2, V1, V2, lam)
            V1, V2 = objective.solve(M1.T, U, lam), objective.solve(M2.T, U, lam)
        return U, V1, V2

    return _using(joint)


def films_only(objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float) -> Any:
    """U is fitted to the films alone. A user's one vector must explain their books as well."""
    return objective.solve(M1, V1, lam)


def books_only(objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float) -> Any:
    """U is fitted to the books alone. Does a second solve overwrite the first? One regression
    should take in a user's films and books together."""
    return objective.solve(M2, V2, lam)


def two_fits_added(objective: Objective, *problem: Any) -> Array:
    """U is the sum of a fit to the films and a fit to the books. Add the two sides of their normal
    equations, not their solutions."""
    return films_only(objective, *problem) + books_only(objective, *problem)


def two_fits_averaged(objective: Objective, *problem: Any) -> Array:
    """U is the average of a fit to the films and a fit to the books, which is not the best fit to
    both. One regression should take in a user's films and books together."""
    return two_fits_added(objective, *problem) / 2


def users_penalised_twice(
    objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float
) -> Array:
    """U's penalty is twice too strong, as if it came once with the films and once with the books.
    There is one U, and it is penalised once."""
    return objective.solve(np.hstack([M1, M2]), np.vstack([V1, V2]), 2 * lam)


def user_needs_both_kinds(
    objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float
) -> Array:
    """A user who has rated only films, or only books, gets zeros. Only a user with no ratings at
    all does: for the others, sharing U is the whole point."""
    both = ~np.isnan(M1).all(axis=1) & ~np.isnan(M2).all(axis=1)
    return objective.solve(np.hstack([M1, M2]), np.vstack([V1, V2]), lam) * both[:, None]


def films_and_books_swapped(objective: Objective, *inputs: Any) -> Factors:
    """V1 and V2 have changed places. The films' vectors come before the books'."""
    U, V1, V2 = joint_als(*inputs, error=objective.error, penalty=objective.penalty)
    return U, V2, V1


def fitted_separately(
    objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float, n_sweeps: int
) -> Factors:
    """The films and the books are factorised apart, each with users of its own. They must share one
    U in every sweep."""
    return *objective.fit(M1, V1, lam, n_sweeps), objective.fit(M2, V2, lam, n_sweeps)[1]


def books_never_updated(
    objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float, n_sweeps: int
) -> Factors:
    """V2 comes back as it started. Each sweep must solve for the books too."""
    for _ in range(n_sweeps):
        U = objective.solve(np.hstack([M1, M2]), np.vstack([V1, V2]), lam)
        V1 = objective.solve(M1.T, U, lam)
    return U, V1, V2


def summed_normal_equations(
    objective: Objective, M1: Array, M2: Array, V1: Array, V2: Array, lam: float
) -> Array:
    U = []
    for m1, m2, ridge in zip(M1, M2, objective.ridges(np.hstack([M1, M2]), lam), strict=True):
        W1, W2 = V1[~np.isnan(m1)], V2[~np.isnan(m2)]
        gram = W1.T @ W1 + W2.T @ W2 + ridge * np.eye(V1.shape[1])
        U.append(np.linalg.solve(gram, np.nan_to_num(m1) @ V1 + np.nan_to_num(m2) @ V2))
    return np.array(U)


def _any_early_stop(*inputs: Any, error: str, penalty: str, order: str) -> AnyOf:
    M1, M2, V1, V2, *rest = inputs
    fits = early_stops(Objective(error, penalty), np.hstack([M1, M2]), np.vstack([V1, V2]), *rest)
    return AnyOf([in_order(order, U, *np.split(V, [len(V1)])) for U, V in fits])


task.mistake(like=_any_early_stop)(named_after(stopped_early, _side_by_side(stopped_early)))
task.alternative(named_after(summed_normal_equations, _with_users(summed_normal_equations)))
task.alternative(named_after(steps.by_svd, _side_by_side(one_row_at_a_time(steps.by_svd))))
steps.add_wrong_steps(task, lambda step: _side_by_side(alternating(step)))
for _fit in WRONG_FITS:
    add_mistake(task, named_after(_fit, _side_by_side(_fit)))
for _users in (
    films_only,
    books_only,
    two_fits_added,
    two_fits_averaged,
    users_penalised_twice,
    user_needs_both_kinds,
):
    task.mistake(named_after(_users, _with_users(_users)))
for _joint in (films_and_books_swapped, fitted_separately, books_never_updated):
    task.mistake(named_after(_joint, _using(_joint)))
