"""Other ways to solve for one factor, right and wrong, shared by the three tasks that do so.

A step has the arguments `(objective, M, V, lam)`. A wrong one's docstring is a student's hint.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

import reference
from grader.tasks import Anything, Task

from .options import Array, Objective

Step = Callable[[Objective, Array, Array, float], Array]


class Undefined(ValueError):
    """A mistake has no output of its own here: what happens depends on how it is written."""


def named_after(model: Callable[..., Any], function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function`, with the name and the docstring of `model`."""
    function.__name__, function.__doc__ = model.__name__, model.__doc__
    return function


def add_mistake(task: Task, wrong: Callable[..., Any]) -> None:
    """Add a mistake that may raise `Undefined`."""

    @wraps(wrong)
    def output_if_any(*inputs: Any, **options: str) -> Any:
        try:
            return wrong(*inputs, **options)
        except Undefined:
            return Anything()

    task.mistake(like=output_if_any)(wrong)


def add_wrong_steps(task: Task, taking: Callable[[Step], Callable[..., Any]]) -> None:
    """Add every wrong step as a mistake. `taking` makes of a step an answer to `task`."""
    for step in WRONG_STEPS:
        add_mistake(task, named_after(step, taking(step)))
    singular = named_after(singular_without_ratings, taking(singular_without_ratings))
    task.mistake(when={"penalty": "counted"})(singular)


def row_by_row(
    objective: Objective,
    M: Array,
    V: Array,
    lam: float,
    solve: Callable[[Array, Array, float], Any],
) -> Array:
    """Return `solve(rated rows of V, their ratings, ridge)` for each row of `M`."""
    rows = zip(M, ~np.isnan(M), objective.ridges(M, lam), strict=True)
    return np.array([solve(V[rated], m[rated], ridge) for m, rated, ridge in rows])


def by_inverse(W: Array, m: Array, ridge: float) -> Array:
    return np.linalg.inv(W.T @ W + ridge * np.eye(W.shape[1])) @ W.T @ m


def by_stacking(W: Array, m: Array, ridge: float) -> Array:
    k = W.shape[1]
    stacked = np.vstack([W, np.sqrt(ridge) * np.eye(k)])
    return np.linalg.lstsq(stacked, np.append(m, np.zeros(k)), rcond=None)[0]


def by_svd(W: Array, m: Array, ridge: float) -> Array:
    if not len(m):
        return np.zeros(W.shape[1])
    left, s, right = np.linalg.svd(W, full_matrices=False)
    return (m @ left * s / (s**2 + ridge)) @ right


def _regular_solve(A: Array, b: Array) -> Array:
    if not np.isfinite(A).all() or np.linalg.cond(A) > 1e8:
        raise Undefined("the system is singular")
    return np.linalg.solve(A, b)


def _adding(added: Callable[[float, int], Any], *step: Any) -> Array:
    """Return the step that adds `added(ridge, k)` to each Gram matrix."""
    objective, M, V, lam = step

    def solve(W: Array, m: Array, ridge: float) -> Array:
        return _regular_solve(W.T @ W + added(ridge, V.shape[1]), W.T @ m)

    return row_by_row(objective, M, V, lam, solve)


def missing_as_zeros(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """Missing ratings are fitted as ratings of 0. Each regression should use only the rated rows,
    in the Gram matrix as well as on the right-hand side."""
    return reference.solve_users(np.nan_to_num(M), V, objective.ridges(M, lam))


def missing_as_mean(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """Missing ratings are filled in with the mean rating, and then fitted. They should play no part
    at all."""
    filled = np.where(np.isnan(M), np.nanmean(M), M)
    return reference.solve_users(filled, V, objective.ridges(M, lam))


def zero_rating_dropped(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """Ratings of 0 are treated as missing. Only NaN marks a missing rating."""
    return objective.solve(np.where(M == 0, np.nan, M), V, lam)


def ones_for_identity(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """You added a matrix of ones where the identity belongs. `A + lam` does that too, as it adds
    lam to every entry. The penalty touches only the diagonal."""
    return _adding(lambda ridge, k: ridge, objective, M, V, lam)


def no_penalty(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """This is plain least squares: lam has no effect. The penalty belongs on the diagonal of each
    Gram matrix."""
    return _adding(lambda ridge, k: 0, objective, M, V, lam)


def penalty_subtracted(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """The penalty is subtracted from the Gram matrix, which rewards large vectors. Check the signs
    in your gradient."""
    return _adding(lambda ridge, k: -ridge * np.eye(k), objective, M, V, lam)


def lam_ignored(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """This is the answer for lam = 1, whatever lam is. Is the identity multiplied by it?"""
    return objective.solve(M, V, 1.0)


def lam_squared(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """The penalty acts as lam^2. If you stack extra rows under the rated ones, remember that least
    squares squares them."""
    return objective.solve(M, V, lam**2)


def lam_halved(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """The penalty is only lam / 2. Differentiate the error term and the penalty again, and see
    which factors of 2 cancel."""
    return objective.solve(M, V, lam * objective.scale / 2)


def lam_times_columns(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """lam is multiplied by the length of a whole row or column of ratings, rated or not. That
    number has no place in the objective."""
    return reference.solve_users(M, V, lam / objective.scale * M.shape[1])


def lam_over_count(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """lam is divided by the number of ratings, which makes the penalty too weak. Derive the
    equations from your objective again."""
    counts = np.maximum(np.sum(~np.isnan(M), axis=1), 1)
    return reference.solve_users(M, V, lam / objective.scale / counts)


WRONG_STEPS: tuple[Step, ...] = (
    missing_as_zeros,
    missing_as_mean,
    zero_rating_dropped,
    ones_for_identity,
    no_penalty,
    penalty_subtracted,
    lam_ignored,
    lam_squared,
    lam_halved,
    lam_times_columns,
    lam_over_count,
)


def singular_without_ratings(objective: Objective, M: Array, V: Array, lam: float) -> Array:
    """A user or item with no ratings has no penalty either, so its system is all zeros. Its vector
    is defined to be zeros: see to it before you solve."""
    return reference.solve_users(M, V, lam / objective.scale * objective.counts(M))
