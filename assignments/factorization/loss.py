"""The task `factorization_loss`."""

from collections.abc import Callable
from typing import Any

import numpy as np

import reference
from grader.tasks import Task

from ..tables import Function, Table, add_mistakes
from .options import ERROR, PENALTY, Array, Objective
from .ratings import EXAMPLE, Rng, ratings, strong, vectors, weak, with_unrated, with_zeros

Inputs = tuple[Array, Array, Array, float]


def factorization_loss(
    M: Array, U: Array, V: Array, lam: float, *, error: str = "sum", penalty: str = "plain"
) -> float:
    """Return the error term of U V^T on the known ratings of M, plus the penalty on U and V."""
    objective = Objective(error, penalty)
    squared_error = np.sum(reference.rating_errors(M, U, V) ** 2)
    sizes = objective.counts(M) @ np.sum(U**2, axis=1) + objective.counts(M.T) @ np.sum(
        V**2, axis=1
    )
    return float(objective.scale * squared_error + lam * sizes)


task = Task(factorization_loss, points=3, options=[ERROR, PENALTY])


@task.example
def example() -> Inputs:
    U, V = np.array([[2.0, 0], [1, 0], [0, 2]]), np.array([[2.0, 0], [1, 1], [0, 2], [0, 1]])
    return EXAMPLE, U, V, 0.5


def _inputs(rng: Rng, M: Array, k: int, lam: float) -> Inputs:
    return M, vectors(rng, len(M), k), vectors(rng, M.shape[1], k), lam


@task.case
def missing_ratings(rng: Rng) -> Inputs:
    """missing ratings"""
    return _inputs(rng, ratings(rng, 3, 4, missing=3), 2, weak(rng))


@task.case(draws=1)
def complete(rng: Rng) -> Inputs:
    """a square matrix with no rating missing"""
    return _inputs(rng, ratings(rng, 3, 3, missing=0), 3, strong(rng))


@task.case(draws=1)
def zero_ratings(rng: Rng) -> Inputs:
    """ratings of 0"""
    return _inputs(rng, with_zeros(rng, ratings(rng, 4, 3, missing=2)), 2, strong(rng))


@task.case(draws=1)
def strangers(rng: Rng) -> Inputs:
    """a user and an item with no ratings"""
    return _inputs(rng, with_unrated(rng, ratings(rng, 2, 3, missing=0)), 2, weak(rng))


@task.case(draws=1)
def rank_one(rng: Rng) -> Inputs:
    """k = 1"""
    return _inputs(rng, ratings(rng, 4, 2, missing=2, least=1), 1, weak(rng))


@task.alternative
def rating_by_rating(
    M: Array, U: Array, V: Array, lam: float, *, error: str, penalty: str
) -> float:
    total = 0.0 if penalty == "counted" else lam * (np.vdot(U, U) + np.vdot(V, V))
    for i, j in np.argwhere(M == M):
        total += (M[i, j] - U[i] @ V[j]) ** 2 / (2 if error == "half" else 1)
        if penalty == "counted":
            total += lam * (U[i] @ U[i] + V[j] @ V[j])
    return total


@task.alternative
def by_norms(M: Array, U: Array, V: Array, lam: float, *, error: str, penalty: str) -> Any:
    objective = Objective(error, penalty)
    counts = np.concatenate([objective.counts(M), objective.counts(M.T)])
    size = np.linalg.norm(np.sqrt(counts) * np.vstack([U, V]).T)
    return objective.scale * np.nansum((U @ V.T - M) ** 2) + lam * size**2


class Terms:
    """The pieces of the loss, from which each mistake builds a wrong one."""

    def __init__(self, M: Array, U: Array, V: Array, lam: float, objective: Objective) -> None:
        self.M, self.U, self.V, self.lam, self.objective = M, U, V, lam, objective
        self.errors = reference.rating_errors(M, U, V)
        self.error = self.error_of(self.errors)
        self.users = float(objective.counts(M) @ np.sum(U**2, axis=1))
        self.items = float(objective.counts(M.T) @ np.sum(V**2, axis=1))
        self.penalty = lam * (self.users + self.items)

    def error_of(self, errors: Array) -> float:
        return self.objective.scale * float(np.sum(errors**2))


def _from_terms(wrong: Callable[[Terms], float]) -> Function:
    def loss(
        M: Array, U: Array, V: Array, lam: float, *, error: str = "sum", penalty: str = "plain"
    ) -> float:
        return wrong(Terms(M, U, V, lam, Objective(error, penalty)))

    return loss


def _without_zero_ratings(t: Terms) -> float:
    rest = Terms(np.where(t.M == 0, np.nan, t.M), t.U, t.V, t.lam, t.objective)
    return rest.error + rest.penalty


WRONG_LOSSES: Table = {
    "missing_as_zeros": (
        lambda t: t.error_of(np.nan_to_num(t.M) - t.U @ t.V.T) + t.penalty,
        """The missing ratings are counted as ratings of 0. An unknown rating has no error at all:
        mask the differences, not M.""",
    ),
    "nan_left_in": (
        lambda t: t.error_of(t.M - t.U @ t.V.T) + t.penalty,
        """The NaNs of the missing ratings reach the sum. Leave those entries out. Multiplying NaN
        by 0 still gives NaN, and comparing with `np.nan` never finds one.""",
    ),
    "zero_rating_dropped": (
        _without_zero_ratings,
        "Ratings of 0 are treated as missing. Only NaN marks a missing rating.",
    ),
    "error_averaged": (
        lambda t: t.error / len(t.errors) + t.penalty,
        "The squared errors are averaged over the known ratings. Your error term adds them up.",
    ),
    "root_of_error": (
        lambda t: t.objective.scale * float(np.linalg.norm(t.errors)) + t.penalty,
        """The error term is the root of the sum of squares. A norm has that root built in: square
        it.""",
    ),
    "absolute_errors": (
        lambda t: t.objective.scale * float(np.abs(t.errors).sum()) + t.penalty,
        "The errors are made positive, but they are not squared.",
    ),
    "summed_before_squaring": (
        lambda t: t.error_of(t.errors.sum()) + t.penalty,
        "The errors are added up first and squared afterwards, so they cancel. Square each one.",
    ),
    "no_penalty": (
        lambda t: t.error,
        "This is the error term alone. The penalty is missing.",
    ),
    "only_users_penalised": (
        lambda t: t.error + t.lam * t.users,
        "Only U is penalised. The penalty covers V as well.",
    ),
    "only_items_penalised": (
        lambda t: t.error + t.lam * t.items,
        "Only V is penalised. The penalty covers U as well.",
    ),
    "lam_misses_items": (
        lambda t: t.error + t.lam * t.users + t.items,
        "lam multiplies U's part of the penalty, but not V's. Check your brackets.",
    ),
    "penalty_halved": (
        lambda t: t.error + t.penalty / 2,
        "The penalty is half of what it should be. In your objective it has no factor of one half.",
    ),
    "lam_squared": (
        lambda t: t.error + t.lam * t.penalty,
        "The penalty is multiplied by lam twice.",
    ),
    "norms_not_squared": (
        lambda t: t.error + t.lam * (t.users**0.5 + t.items**0.5),
        "The penalty uses the norms of U and V. It should use their squares: the sums of squares.",
        {"penalty": "plain"},
    ),
    "spectral_norms": (
        lambda t: (
            t.error + t.lam * float(np.linalg.norm(t.U, 2) ** 2 + np.linalg.norm(t.V, 2) ** 2)
        ),
        """The penalty uses the largest singular values of U and V, which is what `norm(U, 2)`
        means for a matrix. It should add up the squares of all the entries.""",
        {"penalty": "plain"},
    ),
    "entries_summed_before_squaring": (
        lambda t: t.error + t.lam * float(t.U.sum() ** 2 + t.V.sum() ** 2),
        "In the penalty, a matrix's entries are added up and the sum is squared. Square each one.",
        {"penalty": "plain"},
    ),
    "absolute_penalty": (
        lambda t: t.error + t.lam * float(np.abs(t.U).sum() + np.abs(t.V).sum()),
        "The penalty adds up the absolute values of the entries. It should add up their squares.",
        {"penalty": "plain"},
    ),
    "everything_halved": (
        lambda t: (t.error + t.penalty) / 2,
        "The whole loss is halved. Your objective has no factor of one half.",
        {"error": "sum"},
    ),
}
add_mistakes(task, _from_terms, WRONG_LOSSES)
