"""Ridge regression."""

from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import Anything, Task
from reference.synthetic import noisy_plane, short_numbers, with_singular_values

from ..tables import Function, Table, add_mistakes
from . import solvers
from .options import DATA_TERM, PENALTY, RTOL

Problem = tuple[Array, Array, float]


def penalties(X: Array, lam: float, data_term: str, penalty: str) -> Array:
    """Return each weight's penalty, once the objective is scaled to a sum of squared errors."""
    each = np.full(X.shape[1], lam * len(X) if data_term == "mean" else lam, dtype=float)
    if penalty == "free_first":
        each[0] = 0
    return each


def with_penalty_rows(X: Array, lam: float, data_term: str, penalty: str) -> Array:
    """Return `X` above the rows whose squared errors are the penalty."""
    return np.vstack([X, np.diag(np.sqrt(penalties(X, lam, data_term, penalty)))])


def ridge(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """Return the weights w, of shape (d,), that minimise the data term plus the penalty."""
    return reference.ridge(X, y, penalties(X, lam, data_term, penalty))


task = Task(ridge, points=5, options=[DATA_TERM, PENALTY], rtol=RTOL)


@task.example
def three_rows() -> Problem:
    return np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 6.0]), 3.0


def _lam(rng: Generator, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 2)


@task.case(draws=1)
def strong_penalty(rng: Generator) -> Problem:
    """a large lam"""
    return *noisy_plane(rng, 5, 2), _lam(rng, 5, 12)


@task.case(draws=1)
def weak_penalty(rng: Generator) -> Problem:
    """a lam below 1"""
    return *noisy_plane(rng, 7, 3), _lam(rng, 0.2, 0.6)


@task.case(draws=1)
def overlapping(rng: Generator, *, data_term: str, penalty: str) -> Problem:
    """two features that are correlated"""
    lam = _lam(rng, 0.2, 0.6)
    fitted = partial(with_penalty_rows, lam=lam, data_term=data_term, penalty=penalty)
    return *solvers.overlapping_features(rng, 5, fitted), lam


@task.case
def wide(rng: Generator) -> Problem:
    """more features than rows"""
    # One more and no further: then a matrix of ones still gives a regular system, and is named.
    return *noisy_plane(rng, 3, 4), _lam(rng, 2.5, 4)


@task.case(draws=1)
def square(rng: Generator) -> Problem:
    """as many rows as features"""
    return *noisy_plane(rng, 3, 3), _lam(rng, 2.5, 4)


@task.accuracy(
    digits=9,
    hint="""The regularised normal equations are accurate enough here, but only in float64. Look
    for float32, for rounding, or for an iteration that stops early.""",
)
def correlated_features(rng: Generator, *, data_term: str, penalty: str) -> tuple[Problem, Array]:
    """large, strongly correlated features, for which float32 is not enough"""
    X = with_singular_values(rng, 12, np.geomspace(1e4, 2e2, 4))
    y, lam = X @ short_numbers(rng, 4) + 100 * rng.normal(size=12), _lam(rng, 1e3, 2e3)
    return (X, y, lam), ridge(X, y, lam, data_term=data_term, penalty=penalty)


def _stacked(X: Array, y: Array, each: Array) -> tuple[Array, Array]:
    return np.vstack([X, np.diag(np.sqrt(each))]), np.append(y, np.zeros(len(each)))


def _solve(X: Array, y: Array, added: Array) -> Array:
    return np.linalg.solve(X.T @ X + added, X.T @ y)


@task.alternative
def by_qr(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    return solvers.qr_solve(*_stacked(X, y, penalties(X, lam, data_term, penalty)))


@task.timing(limit=4, rival=by_qr, hint=solvers.TIMING_HINT)
def many_rows(rng: Generator) -> Problem:
    """thousands of rows and few features"""
    return *solvers.many_rows(rng), _lam(rng, 2, 4)


@task.mistake
def ones_for_identity(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """You added a matrix of ones where the identity belongs. `A + lam` does that too, as it adds
    lam to every entry. The penalty touches only the diagonal."""
    each = penalties(X, lam, data_term, penalty)
    added = np.full((len(each), len(each)), each[-1])
    np.fill_diagonal(added, each)
    return _solve(X, y, added)


@task.mistake
def identity_sized_by_rows(
    X: Array, y: Array, lam: float, *, data_term: str, penalty: str
) -> Array:
    """Your identity matrix has a row for each row of X. The penalty is on the weights, so it
    needs a row for each feature."""
    return _solve(X, y, np.diag(penalties(np.eye(len(X)), lam, data_term, penalty)))


def _with_strength(strength: Function) -> Function:
    """Return a ridge that adds `strength(lam, n, d, scale)` where `scale * lam` belongs."""

    def answer(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
        scale = len(X) if data_term == "mean" else 1
        return ridge(X, y, strength(lam, *X.shape, scale), data_term="sum", penalty=penalty)

    return answer


WRONG_STRENGTHS: Table = {
    "lam_times_rows": (
        lambda lam, n, d, scale: n * lam,
        """Your penalty is n times too strong, as if the squared errors were averaged. In your
        objective they are summed.""",
        {"data_term": "sum"},
    ),
    "lam_times_twice_rows": (
        lambda lam, n, d, scale: 2 * n * lam,
        """You use 2 n lam, which belongs to half the mean squared error. Your data term has no
        factor of one half: derive the equations from it again.""",
    ),
    "lam_times_features": (
        lambda lam, n, d, scale: d * lam,
        "You multiply lam by the number of features, which has no place in the objective.",
    ),
    "lam_over_rows": (
        lambda lam, n, d, scale: lam / n,
        """You divide lam by the number of rows, which makes the penalty too weak. Derive the
        equations from your objective again.""",
    ),
    "lam_doubled": (
        lambda lam, n, d, scale: 2 * lam,
        """Your penalty is twice too strong. Differentiating gives both terms a factor of 2, so it
        cancels.""",
        {"data_term": "sum"},
    ),
    "lam_halved": (
        lambda lam, n, d, scale: scale * lam / 2,
        """Your penalty is half as strong as it should be. Neither term of the objective has a
        factor of one half.""",
    ),
    "lam_squared": (
        lambda lam, n, d, scale: scale * lam**2,
        """Your penalty uses lam^2. If you stack extra rows under X, remember that least squares
        squares whatever is in them.""",
    ),
    "root_of_lam": (
        lambda lam, n, d, scale: scale * np.sqrt(lam),
        """Your penalty uses the square root of lam. That root belongs in rows stacked under X, not
        in the normal equations.""",
    ),
    "lam_ignored": (
        lambda lam, n, d, scale: scale,
        """These are the weights for lam = 1, whatever lam is given. Is the identity multiplied by
        lam?""",
    ),
}
add_mistakes(task, _with_strength, WRONG_STRENGTHS)


@task.mistake
def penalty_subtracted(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """You subtract the penalty from X^T X, which rewards large weights. Check the signs in the
    gradient."""
    return _solve(X, y, -np.diag(penalties(X, lam, data_term, penalty)))


def _unpenalised(X: Array, y: Array, lam: float) -> Any:
    # Without a penalty a wide X has no unique fit, and each method gives its own.
    return Anything() if len(X) < X.shape[1] else no_penalty(X, y, lam)


@task.mistake(like=_unpenalised)
def no_penalty(X: Array, y: Array, lam: float) -> Array:
    """These are the weights of plain least squares: lam has no effect on them."""
    return np.linalg.pinv(X) @ y


def _added_late(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Any:
    if len(X) < X.shape[1]:
        return Anything()
    return penalty_after_inverse(X, y, lam, data_term=data_term, penalty=penalty)


@task.mistake(like=_added_late)
def penalty_after_inverse(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """You add the penalty to the inverse of X^T X. It belongs inside, before the system is
    solved: check your brackets."""
    return no_penalty(X, y, lam) + penalties(X, lam, data_term, penalty) * (X.T @ y)


@task.mistake
def inverse_forgotten(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """You multiply X^T y by the regularised matrix. That matrix times w equals X^T y, so the
    system has to be solved for w."""
    return (X.T @ X + np.diag(penalties(X, lam, data_term, penalty))) @ X.T @ y


def _with_ones(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Any:
    return solvers.fits_with_intercept(X, y, penalties(X, lam, data_term, penalty))


@task.mistake(like=_with_ones, when={"penalty": "all_weights"})
def intercept_added(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """There is one weight too many: you added a column of ones. Fit X as it is given; a caller
    who wants an intercept supplies that column."""
    return ridge(np.insert(X, 0, 1, axis=1), y, lam, data_term=data_term, penalty=penalty)


@task.mistake
def data_centred(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    """These are the slopes of a model that also has an intercept, as you get by centring the
    data. This model has none: fit X and y as they are given."""
    return ridge(X - X.mean(axis=0), y - y.mean(), lam, data_term=data_term, penalty=penalty)


@task.alternative
def by_normal_equations(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    return _solve(X, y, np.diag(penalties(X, lam, data_term, penalty)))


@task.alternative
def by_inverse(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    return np.linalg.inv(X.T @ X + np.diag(penalties(X, lam, data_term, penalty))) @ X.T @ y


@task.alternative
def by_pinv(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    A, b = _stacked(X, y, penalties(X, lam, data_term, penalty))
    return np.linalg.pinv(A) @ b


@task.unstable
def in_float32(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    added = np.diag(penalties(X, lam, data_term, penalty))
    return _solve(X.astype(np.float32), y.astype(np.float32), added.astype(np.float32))


@task.slow
def by_looping_over_rows(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    A = X.T @ X + np.diag(penalties(X, lam, data_term, penalty))
    return np.linalg.solve(A, solvers.sum_over_rows(X, y))


@task.slow
def by_full_svd(X: Array, y: Array, lam: float, *, data_term: str, penalty: str) -> Array:
    A, b = _stacked(X, y, penalties(X, lam, data_term, penalty))
    return solvers.svd_solve(A, b, full_matrices=True)
