"""Fits that compete on validation ratings, and the wrong ways to pick the winner.

A rule has the arguments `(candidates, M_valid, validation)`. A wrong one's docstring is its hint.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .options import ERROR, PENALTY, Array, Objective
from .sweeps import Factors


def size_of(errors: Array, validation: str) -> Array:
    """Return the validation error of the `errors` along the last axis."""
    if validation == "worst":
        return np.abs(errors).max(axis=-1)
    return np.sum(np.abs(errors) if validation == "absolute" else errors**2, axis=-1)


@dataclass(frozen=True)
class Candidates:
    """The starts' fits to `M`. The methods take one validation matrix, or a stack of them."""

    M: Array
    starts: Sequence[Array]
    lam: float
    n_sweeps: int
    objective: Objective

    @cached_property
    def fits(self) -> list[Factors]:
        return [self.objective.fit(self.M, V0, self.lam, self.n_sweeps) for V0 in self.starts]

    @cached_property
    def ranks(self) -> Array:
        return np.array([V0.shape[1] for V0 in self.starts])

    @cached_property
    def under_other_objectives(self) -> list["Candidates"]:
        objectives = [Objective(e, p) for e in ERROR.values for p in PENALTY.values]
        return [replace(self, objective=other) for other in objectives if other != self.objective]

    def errors(self, M_valid: Array) -> Array:
        """Return each start's error at each entry, which is 0 where the rating is unknown."""
        predictions = np.array([(U @ V.T).ravel() for U, V in self.fits])
        errors = M_valid.reshape(*M_valid.shape[:-2], 1, -1) - predictions
        return np.where(np.isnan(errors), 0, errors)

    def costs(self, M_valid: Array, validation: str) -> Array:
        return size_of(self.errors(M_valid), validation)

    def cheapest(self, costs: Array) -> Array:
        return self.ranks[costs.argmin(axis=-1)]


Rule = Callable[[Candidates, Array, str], Any]


def right(candidates: Candidates, M_valid: Array, validation: str) -> Array:
    return candidates.cheapest(candidates.costs(M_valid, validation))


def position_for_rank(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is the best start's position in the list. Return its number of columns."""
    return candidates.costs(M_valid, validation).argmin(axis=-1)


def position_from_one(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is the best start's position in the list, counted from 1. The ranks need not be 1, 2, 3
    in order: return its number of columns."""
    return position_for_rank(candidates, M_valid, validation) + 1


def rows_for_rank(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is the number of items, which is a start's number of rows. The rank is its columns."""
    return candidates.M.shape[1]


def error_for_rank(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is the least validation error. Return the rank of the start that reaches it."""
    return candidates.costs(M_valid, validation).min(axis=-1)


def greatest_error(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This picks the start with the greatest validation error. The best has the least."""
    return candidates.cheapest(-candidates.costs(M_valid, validation))


def training_error(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This picks the rank that best fits the ratings it was trained on, which favours large ones.
    Fit to M, and measure on M_valid."""
    return right(candidates, candidates.M, validation)


def always_the_first(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is always the first start's rank. Are all your errors NaN, from the missing entries of
    M_valid? Or is the return inside the loop?"""
    return candidates.ranks[0]


def always_the_last(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is always the last start's rank. Does your loop remember the least error so far, and do
    you return the start that had it?"""
    return candidates.ranks[-1]


def missing_as_zeros(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """The missing entries of M_valid are counted as ratings of 0. Measure its known ratings
    only."""
    return right(candidates, np.nan_to_num(M_valid), validation)


def zero_rating_dropped(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """Ratings of 0 in M_valid are treated as missing. Only NaN marks a missing rating."""
    return right(candidates, np.where(M_valid == 0, np.nan, M_valid), validation)


def penalty_included(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """The penalty is added to the validation error. It belongs to training: compare the fits by
    their predictions alone."""
    objective = candidates.objective
    counts = [np.sum(~np.isnan(M_valid), axis=axis) for axis in (-1, -2)]
    users, items = counts if objective.penalty == "counted" else map(np.ones_like, counts)
    sizes = [
        users @ np.sum(U**2, axis=1) + items @ np.sum(V**2, axis=1) for U, V in candidates.fits
    ]
    costs = objective.scale * candidates.costs(M_valid, "squared")
    return candidates.cheapest(costs + candidates.lam * np.transpose(sizes))


def summed_before_squaring(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """The validation errors are added up with their signs, so they cancel. Each one must lose its
    sign first."""
    return candidates.cheapest(np.abs(candidates.errors(M_valid).sum(axis=-1)))


def one_sweep_only(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is the choice after one sweep, whatever n_sweeps is. Do all the sweeps run?"""
    return right(replace(candidates, n_sweeps=1), M_valid, validation)


def sweep_too_many(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """This is the choice after one sweep too many. Check the range of the loop over sweeps."""
    return right(replace(candidates, n_sweeps=candidates.n_sweeps + 1), M_valid, validation)


def one_start_for_each_rank(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """Of starts with the same rank, only the last counts. Is the rank used as a key, in a dict or
    the like? Every start competes."""
    overwritten = np.triu(candidates.ranks[:, None] == candidates.ranks, 1).any(axis=1)
    return candidates.cheapest(np.where(overwritten, np.inf, candidates.costs(M_valid, validation)))


def fitted_to_validation(candidates: Candidates, M_valid: Array, validation: str) -> Any:
    """The starts are fitted to M_valid, the very ratings that then judge them. Fit to M alone, and
    measure on M_valid."""
    return right(replace(candidates, M=M_valid), M_valid, validation)


# These take a stack of validation matrices, which `fitted_to_validation` cannot.
WRONG_RULES: tuple[Rule, ...] = (
    position_for_rank,
    position_from_one,
    rows_for_rank,
    error_for_rank,
    greatest_error,
    training_error,
    always_the_first,
    always_the_last,
    missing_as_zeros,
    zero_rating_dropped,
    penalty_included,
    summed_before_squaring,
    one_sweep_only,
    sweep_too_many,
    one_start_for_each_rank,
)
