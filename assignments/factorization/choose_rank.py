"""The task `choose_rank`.

An answer is one small number, which a wrong rule often gets right by luck. So each case fits its
starts once, and then picks from many validation sets one that exposes a given mistake.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import reference
from grader.tasks import AnyOf, Task

from . import candidates as rules
from .candidates import WRONG_RULES, Candidates, Rule, right, size_of
from .options import ERROR, PENALTY, VALIDATION, Array, Objective
from .ratings import EXAMPLE, Rng, ratings, vectors, weak, with_unrated
from .steps import by_inverse, by_svd, named_after
from .sweeps import one_row_at_a_time

Inputs = tuple[Array, Array, list[Array], float, int]

_MARGIN = 1e-2  # by which the best start wins, so that an iterative solver picks it too


def choose_rank(
    M: Array,
    M_valid: Array,
    starts: list[Array],
    lam: float,
    n_sweeps: int,
    *,
    error: str = "sum",
    penalty: str = "plain",
    validation: str = "squared",
) -> int:
    """Return the number of columns of the start whose fit to M has the least error on M_valid."""
    fits = [Objective(error, penalty).fit(M, V0, lam, n_sweeps) for V0 in starts]
    errors = [size_of(reference.rating_errors(M_valid, U, V), validation) for U, V in fits]
    return starts[int(np.argmin(errors))].shape[1]


task = Task(choose_rank, points=3, options=[ERROR, PENALTY, VALIDATION])


@task.judge
def any_best_start(*inputs: Any, error: str, penalty: str, validation: str) -> AnyOf:
    M, M_valid, starts, lam, n_sweeps = inputs
    candidates = Candidates(M, starts, lam, n_sweeps, Objective(error, penalty))
    costs = candidates.costs(M_valid, validation)
    return AnyOf(np.unique(candidates.ranks[costs <= costs.min() + 1e-9]).tolist())


@task.example
def example() -> Inputs:
    M_valid = np.full(EXAMPLE.shape, np.nan)
    M_valid[0, 2], M_valid[1, 1], M_valid[2, 0] = 1, 2, 1
    return EXAMPLE, M_valid, [np.ones((4, 1)), np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]])], 0.2, 2


def _conventions(candidates: Candidates, sets: Array) -> dict[str, Array]:
    """Return, for each validation error, the choices under every objective, their own first."""
    errors = np.array([c.errors(sets) for c in (candidates, *candidates.under_other_objectives)])
    return {name: candidates.cheapest(size_of(errors, name)) for name in VALIDATION.values}


def _most_telling(
    candidates: Candidates, sets: Array, validation: str, first: Rule
) -> Array | None:
    """Return the set on which fewest other rules agree with `first`, and then with each other.

    If `first` is a mistake, no convention may agree with it, and there may be no such set.
    """
    answer = first(candidates, sets, validation)
    conventions = np.concatenate(list(_conventions(candidates, sets).values()))
    confused = (conventions == answer).any(axis=0) & (first in WRONG_RULES)
    if confused.all():
        return None
    mistakes_alike = sum(rule(candidates, sets, validation) == answer for rule in WRONG_RULES)
    conventions_alike = np.sum(conventions[:, None] == conventions, axis=(0, 1))
    keys = np.broadcast_arrays(conventions_alike, mistakes_alike * (first in WRONG_RULES), confused)
    return sets[np.lexsort(keys)[0]]


def add_case(
    name: str,
    about: str,
    *exposed: Rule,
    ranks: Sequence[int] = (1, 2, 4),
    n_sweeps: int = 3,
    lowest_rating: int = 1,
    strength: float = 1,
) -> None:
    """Add a case on which every rule in `exposed` is wrong."""

    def case(rng: Rng, *, error: str, penalty: str, validation: str) -> Inputs:
        while True:
            M, lam = ratings(rng, 4, 5, missing=6), strength * weak(rng)
            starts = [vectors(rng, 5, k) for k in rng.permutation(ranks)]
            candidates = Candidates(M, starts, lam, n_sweeps, Objective(error, penalty))
            held_out = np.isnan(M) & (rng.random((200, *M.shape)) < 0.8)
            sets = np.where(held_out, rng.integers(lowest_rating, 6, held_out.shape), np.nan)
            costs = np.sort(candidates.costs(sets, validation), axis=1)
            usable = costs[:, 1] > (1 + _MARGIN) * costs[:, 0]
            for rule in exposed:
                usable &= rule(candidates, sets, validation) != right(candidates, sets, validation)
            if not usable.any():
                continue
            if (
                M_valid := _most_telling(candidates, sets[usable], validation, exposed[0])
            ) is not None:
                return M, M_valid, starts, lam, n_sweeps

    case.__name__, case.__doc__ = name, about
    task.case(draws=1)(case)


def _smallest_rank(candidates: Candidates, sets: Array, validation: str) -> Any:
    return candidates.ranks.min()


def _largest_rank(candidates: Candidates, sets: Array, validation: str) -> Any:
    return candidates.ranks.max()


def _fixed_sweeps(candidates: Candidates, sets: Array, validation: str) -> Array:
    """Be wrong only where no usual fixed number of sweeps passes for another rule about sweeps."""
    best, one_more = (rule(candidates, sets, validation) for rule in (right, rules.sweep_too_many))
    fixed = np.array(
        [right(replace(candidates, n_sweeps=n), sets, validation) for n in (5, 10, 20)]
    )
    return np.where(((fixed == best) | (fixed == one_more)).any(axis=0), best, fixed[0])


def _three_sweeps(candidates: Candidates, sets: Array, validation: str) -> Array:
    return right(replace(candidates, n_sweeps=3), sets, validation)


def _weak_penalty(candidates: Candidates, sets: Array, validation: str) -> Array:
    """Be wrong only where every penalty as weak as the other cases' is."""
    best = right(candidates, sets, validation)
    weaker = (replace(candidates, lam=lam) for lam in np.linspace(0.1, 0.4, 7))
    choices = np.array([right(other, sets, validation) for other in weaker])
    return np.where((choices == best).any(axis=0), best, choices[0])


def _half_the_penalty(candidates: Candidates, sets: Array, validation: str) -> Array:
    return right(replace(candidates, lam=candidates.lam / 2), sets, validation)


def _cubed_errors(candidates: Candidates, sets: Array, validation: str) -> Array:
    return candidates.cheapest(np.sum(np.abs(candidates.errors(sets)) ** 3, axis=-1))


def _other_conventions(shift: int) -> Rule:
    """Return a rule that is wrong only where a whole group of other conventions is.

    The group has the validation error `shift` places after the variant's, under any objective.
    """

    def rule(candidates: Candidates, sets: Array, validation: str) -> Array:
        choices, names = _conventions(candidates, sets), list(VALIDATION.values)
        best = choices[validation][0]
        group = choices[names[(names.index(validation) + shift) % len(names)]][shift == 0 :]
        return np.where((group == best).any(axis=0), best, group[0])

    return rule


add_case(
    "middle_rank",
    "a best rank that is neither the smallest nor the largest",
    rules.training_error,
    _smallest_rank,
    _largest_rank,
)
add_case(
    "middle_position",
    "a best start that is neither the first nor the last",
    rules.always_the_first,
    rules.always_the_last,
    rules.position_for_rank,
    rules.position_from_one,
    ranks=(1, 3, 4),
)
add_case("sparse", "validation ratings of which most are missing", rules.missing_as_zeros)
add_case("zeros", "validation ratings of 0", rules.zero_rating_dropped, lowest_rating=0)
add_case("penalties", "fits whose penalties differ", rules.penalty_included)
add_case("signs", "errors of both signs", rules.summed_before_squaring)
add_case("sizes", "a few large errors against many small ones", _cubed_errors)
add_case("two_sweeps", "two sweeps", rules.one_sweep_only, n_sweeps=2)
add_case("one_sweep", "a single sweep", rules.sweep_too_many, n_sweeps=1)
add_case("few_sweeps", "fits that are far from settled", _fixed_sweeps, n_sweeps=1)
add_case("not_three_sweeps", "fewer sweeps than usual", _three_sweeps, n_sweeps=1)
add_case("strong_penalty", "a strong penalty", _weak_penalty, strength=8)
add_case("exact_penalty", "a winner that depends on the exact penalty", _half_the_penalty)
add_case("repeats", "two starts of one rank", rules.one_start_for_each_rank, ranks=(2, 2, 3))
add_case("objective", "a winner that depends on the exact loss", _other_conventions(0))
for _shift in range(1, len(VALIDATION.values)):
    _about = "a winner that depends on how the errors are measured"
    add_case(f"validation_{_shift}", _about, _other_conventions(_shift))


@task.case(draws=1)
def one_start(rng: Rng) -> Inputs:
    """a single start, and a user and an item with no ratings to fit"""
    M = with_unrated(rng, ratings(rng, 2, 3, missing=0))
    M_valid = np.where(np.isnan(M), ratings(rng, 3, 4, missing=0), np.nan)
    return M, M_valid, [vectors(rng, 4, int(rng.integers(2, 4)))], weak(rng), 1


def _solving(solve: Callable[[Array, Array, float], Array]) -> Callable[..., int]:
    def answer(*inputs: Any, error: str, penalty: str, validation: str) -> int:
        M, M_valid, starts, lam, n_sweeps = inputs

        def mean_error(V0: Array) -> float:
            U, V = one_row_at_a_time(solve)(Objective(error, penalty), M, V0, lam, n_sweeps)
            gaps = np.abs(M_valid - U @ V.T)
            if validation == "squared":
                return np.sqrt(np.nanmean(gaps**2))
            return np.nanmean(gaps) if validation == "absolute" else np.nanmax(gaps)

        return min(reversed(starts), key=mean_error).shape[1]

    return answer


def _following(rule: Rule) -> Callable[..., Any]:
    def answer(
        *inputs: Any, error: str = "sum", penalty: str = "plain", validation: str = "squared"
    ) -> Any:
        M, M_valid, starts, lam, n_sweeps = inputs
        candidates = Candidates(M, starts, lam, n_sweeps, Objective(error, penalty))
        return rule(candidates, M_valid, validation)

    return answer


for _solve in (by_inverse, by_svd):
    task.alternative(named_after(_solve, _solving(_solve)))
for _rule in (*WRONG_RULES, rules.fitted_to_validation):
    task.mistake(named_after(_rule, _following(_rule)))
