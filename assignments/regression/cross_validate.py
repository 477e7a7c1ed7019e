"""Judging a value of lam on rows that the fit did not see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from grader.tasks import AnyOf, Task
from reference.synthetic import noisy_plane

from ..tables import Table, add_mistakes
from .options import DATA_TERM, FOLDS, PENALTY, RTOL, SCORE
from .ridge import by_inverse, ridge, with_penalty_rows
from .solvers import overlapping_features

Problem = tuple[Array, Array, float, int]


@dataclass(frozen=True)
class Validation:
    """One call's inputs and conventions, and the steps from which each method is put together."""

    X: Array
    y: Array
    lam: float
    n_folds: int
    data_term: str
    penalty: str
    folds: str
    score: str

    @property
    def rows(self) -> Array:
        return np.arange(len(self.y))

    def split(self) -> list[Array]:
        if self.folds == "dealt":
            return [self.rows[i :: self.n_folds] for i in range(self.n_folds)]
        return np.array_split(self.rows, self.n_folds)

    def others(self, fold: Array) -> Array:
        return np.delete(self.rows, fold)

    def losses(self, train: Array, test: Array, fit: Callable[..., Array] = ridge) -> Array:
        w = fit(
            self.X[train], self.y[train], self.lam, data_term=self.data_term, penalty=self.penalty
        )
        errors = self.y[test] - self.X[test] @ w
        return errors**2 if self.score == "squared" else np.abs(errors)

    def scores(self, folds: list[Array]) -> Array:
        return np.array([self.losses(self.others(fold), fold).mean() for fold in folds])


def cross_validate(
    X: Array,
    y: Array,
    lam: float,
    n_folds: int,
    *,
    data_term: str,
    penalty: str,
    folds: str,
    score: str,
) -> float:
    """Return the mean over the folds of ridge's score on the fold that it was not fitted to."""
    cv = Validation(X, y, lam, n_folds, data_term, penalty, folds, score)
    return cv.scores(cv.split()).mean()


task = Task(cross_validate, points=4, options=[DATA_TERM, PENALTY, FOLDS, SCORE], rtol=RTOL)


def method(steps: Callable[[Validation], Any]) -> Callable[..., Any]:
    """Give a function of a `Validation` the solution's signature."""

    def call(*inputs: Any, data_term: str, penalty: str, folds: str, score: str) -> Any:
        X, y, lam, n_folds = inputs
        return steps(Validation(X, y, lam, n_folds, data_term, penalty, folds, score))

    call.__name__, call.__doc__ = steps.__name__, steps.__doc__
    return call


@task.example
def five_rows() -> Problem:
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 3.0], [1.0, 4.0]])
    return X, np.array([1.0, 2.0, 6.0, 5.0, 9.0]), 2.0, 2


def _problem(rng: Generator, n: int, d: int, n_folds: int) -> Problem:
    return *noisy_plane(rng, n, d), round(2 * rng.uniform(1, 2), 2), n_folds


@task.case(draws=1)
def equal_folds(rng: Generator, *, data_term: str, penalty: str, folds: str) -> Problem:
    """two folds of equal size, correlated features, and a lam below 1"""
    lam, fold = round(rng.uniform(0.4, 0.8), 2), slice(0, 8, 2) if folds == "dealt" else slice(4)
    X, y = overlapping_features(
        rng, 8, lambda X: with_penalty_rows(X[fold], lam, data_term, penalty)
    )
    return X, y, lam, 2


@task.case(draws=1)
def one_row_over(rng: Generator) -> Problem:
    """folds of which one has a row more"""
    return _problem(rng, 7, 2, n_folds=3)


@task.case
def unequal_folds(rng: Generator) -> Problem:
    """folds of which several have a row more"""
    return _problem(rng, 8, 3, n_folds=3)


@task.case(draws=1)
def leave_one_out(rng: Generator) -> Problem:
    """as many folds as rows"""
    return _problem(rng, 4, 2, n_folds=4)


WRONG_SCORES: Table = {
    "fitted_on_all_rows": (
        lambda cv: np.mean([cv.losses(cv.rows, fold).mean() for fold in cv.split()]),
        """The weights that you score on a fold were fitted to all the rows, that fold's included.
        Leave the fold out of the fit.""",
    ),
    "scored_on_training_rows": (
        lambda cv: np.mean([cv.losses(rest, rest).mean() for rest in map(cv.others, cv.split())]),
        "You score each fit on the rows that it was fitted to. Score it on the fold left out.",
    ),
    "roles_swapped": (
        lambda cv: np.mean([cv.losses(fold, cv.others(fold)).mean() for fold in cv.split()]),
        "You fit to the one fold and score on all the others. It is the other way round.",
    ),
    "rows_pooled": (
        lambda cv: np.average(cv.scores(cv.split()), weights=list(map(len, cv.split()))),
        """You average over all the rows at once, so a larger fold counts for more. Score each fold
        first, then take the plain mean of the scores.""",
    ),
    "scores_summed": (
        lambda cv: cv.scores(cv.split()).sum(),
        "This is the sum of the folds' scores. Return their mean.",
    ),
    "errors_summed": (
        lambda cv: np.mean(cv.scores(cv.split()) * list(map(len, cv.split()))),
        "Within a fold you add the errors up. A fold's score is their mean.",
    ),
    "root_of_each_score": (
        lambda cv: np.sqrt(cv.scores(cv.split())).mean(),
        "You take the square root of each fold's mean squared error. No root is asked for.",
        {"score": "squared"},
    ),
    "scores_halved": (
        lambda cv: cv.scores(cv.split()).mean() / 2,
        "Your result is half of the right one. A fold's score has no factor of one half.",
    ),
    "scores_returned": (
        lambda cv: cv.scores(cv.split()),
        "These are the right scores, one for each fold. Return one number: their mean.",
    ),
}
add_mistakes(task, method, WRONG_SCORES)


@method
def _one_fold(cv: Validation) -> AnyOf:
    scores = cv.scores(cv.split())
    return AnyOf([scores[0], scores[-1], scores[0] / cv.n_folds, scores[-1] / cv.n_folds])


@task.mistake(like=_one_fold)
@method
def one_fold_only(cv: Validation) -> float:
    """Only the first or the last fold reaches your result. Look for a return inside the loop,
    or a score that each round overwrites."""
    return cv.scores(cv.split())[0]


def _even_blocks(cv: Validation) -> list[Array]:
    size = len(cv.y) // cv.n_folds
    return [cv.rows[i * size : (i + 1) * size] for i in range(cv.n_folds)]


@method
def _remainder_unscored(cv: Validation) -> AnyOf:
    blocks = _even_blocks(cv)
    kept = np.concatenate(blocks)
    shortened = replace(cv, X=cv.X[kept], y=cv.y[kept])
    return AnyOf([cv.scores(blocks).mean(), shortened.scores(blocks).mean()])


@task.mistake(like=_remainder_unscored, when={"folds": "blocks"})
@method
def remainder_dropped(cv: Validation) -> float:
    """All your folds have n // n_folds rows, so the last rows are never scored. Every row
    belongs to a fold: the first folds take one more each."""
    return cv.scores(_even_blocks(cv)).mean()


@task.mistake(when={"folds": "blocks"})
@method
def remainder_in_last_fold(cv: Validation) -> float:
    """Your last fold takes all the rows that are left over. They go to the first folds, one
    each, as in np.array_split."""
    *blocks, last = _even_blocks(cv)
    return cv.scores([*blocks, cv.rows[last[0] :]]).mean()


def _score_when_cut(cv: Validation, cuts: Array) -> float:
    """Return the score with folds cut at these rows. Cuts past the end make no fold."""
    return cv.scores([fold for fold in np.split(cv.rows, cuts.astype(int)) if len(fold)]).mean()


@method
def _cut_elsewhere(cv: Validation) -> AnyOf:
    counts, size = np.arange(1, cv.n_folds), len(cv.y) / cv.n_folds
    ways = counts * size, np.round(counts * size), counts * np.ceil(size)
    return AnyOf([_score_when_cut(cv, cuts) for cuts in ways])


@task.mistake(like=_cut_elsewhere, when={"folds": "blocks"})
@method
def other_folds_larger(cv: Validation) -> float:
    """When the rows do not divide evenly, you cut the folds in other places. The first folds
    take one extra row each, as in np.array_split."""
    return _score_when_cut(cv, np.arange(1, cv.n_folds) * (len(cv.y) / cv.n_folds))


@task.alternative
@method
def by_masks_and_inverses(cv: Validation) -> float:
    masks = [np.isin(cv.rows, fold) for fold in cv.split()]
    return sum(cv.losses(~mask, mask, by_inverse).mean() for mask in masks) / cv.n_folds


@task.alternative
@method
def by_joining_the_other_folds(cv: Validation) -> float:
    folds, total = cv.split(), 0.0
    for i, fold in enumerate(folds):
        total += sum(cv.losses(np.concatenate(folds[i + 1 :] + folds[:i]), fold)) / len(fold)
    return total / len(folds)
