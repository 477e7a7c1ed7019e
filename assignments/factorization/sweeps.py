"""Wrong ways to alternate, shared by `als` and `joint_als`.

A fit has the arguments `(objective, M, V0, lam, n_sweeps)`. Its docstring is a student's hint.
"""

from collections.abc import Callable

import numpy as np

from .options import Array, Objective
from .steps import Step, Undefined, missing_as_zeros, no_penalty, row_by_row

Factors = tuple[Array, Array]
Fit = Callable[[Objective, Array, Array, float, int], Factors]


def alternating(for_users: Step, for_items: Step | None = None) -> Fit:
    """Return the fit that takes these steps. Without `for_items`, both halves take the same."""

    def fit(objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int) -> Factors:
        for _ in range(n_sweeps):
            U = for_users(objective, M, V, lam)
            V = (for_items or for_users)(objective, M.T, U, lam)
        return U, V

    return fit


def one_row_at_a_time(solve: Callable[[Array, Array, float], Array]) -> Fit:
    """Return the right fit that calls `solve` for each user and each item."""
    return alternating(lambda objective, M, V, lam: row_by_row(objective, M, V, lam, solve))


def one_sweep_only(objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int) -> Factors:
    """This is the result of one sweep, however many are asked for. Is the return inside the loop,
    or does every sweep begin again from the starting vectors?"""
    return objective.fit(M, V, lam, 1)


def sweep_too_many(objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int) -> Factors:
    """This does one sweep too many. Check the range of your loop, and what runs before it."""
    return objective.fit(M, V, lam, n_sweeps + 1)


def sweep_too_few(objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int) -> Factors:
    """This does one sweep too few. Check the range of your loop."""
    if n_sweeps == 1:
        raise Undefined("without a sweep there is no U")
    return objective.fit(M, V, lam, n_sweeps - 1)


def half_sweeps(objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int) -> Factors:
    """Each solve is counted as a sweep. One sweep solves for the users and then for the items."""
    U = objective.fit(M, V, lam, (n_sweeps + 1) // 2)[0]
    return U, objective.fit(M, V, lam, n_sweeps // 2)[1] if n_sweeps > 1 else V


def users_solved_last(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> Factors:
    """U is solved for once more after the last update of the items. A sweep ends with the items,
    and the U to return is the one that they were fitted to."""
    V = objective.fit(M, V, lam, n_sweeps)[1]
    return objective.solve(M, V, lam), V


def items_never_updated(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> Factors:
    """The items' vectors come back as they started. Each sweep must solve for them too, and keep
    the result."""
    return objective.solve(M, V, lam), V


def unrated_item_keeps_start(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> Factors:
    """An item with no ratings keeps its starting vector. It should get a vector of zeros."""
    U, fitted = objective.fit(M, V, lam, n_sweeps)
    return U, np.where(np.isnan(M).all(axis=0)[:, None], V, fitted)


def items_fitted_to_zeros(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> Factors:
    """The users' step leaves out the missing ratings, but the items' step fits them as ratings of
    0. It is the same problem with the roles exchanged, mask and all."""
    return alternating(Objective.solve, missing_as_zeros)(objective, M, V, lam, n_sweeps)


def items_not_penalised(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> Factors:
    """The items' step has no penalty. lam applies to their vectors just as to the users'."""
    return alternating(Objective.solve, no_penalty)(objective, M, V, lam, n_sweeps)


def stopped_early(objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int) -> Factors:
    """This stops before all the sweeps are done. The factors can still move when the loss hardly
    does, so do exactly n_sweeps, with no test for convergence."""
    return objective.fit(M, V, lam, min(n_sweeps, 6))


def early_stops(
    objective: Objective, M: Array, V: Array, lam: float, n_sweeps: int
) -> list[Factors]:
    """Return the factors after each sweep at which a test for convergence might stop."""
    fits = [objective.fit(M, V, lam, min(n_sweeps, 2))]
    for _ in range(n_sweeps - 2):
        fits.append(objective.fit(M, fits[-1][1], lam, 1))
    return fits


WRONG_FITS: tuple[Fit, ...] = (
    one_sweep_only,
    sweep_too_many,
    sweep_too_few,
    half_sweeps,
    users_solved_last,
    items_never_updated,
    unrated_item_keeps_start,
    items_fitted_to_zeros,
    items_not_penalised,
)
