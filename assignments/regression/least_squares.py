"""Least squares with several features."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Anything, Task
from reference.synthetic import noisy_plane, short_numbers, with_singular_values

from . import solvers
from .options import RTOL

Data = tuple[Array, Array]


def least_squares(X: Array, y: Array) -> Array:
    """Return the weights w, of shape (d,), that minimise sum((y - X w)^2)."""
    return reference.least_squares(X, y)


task = Task(least_squares, points=5, rtol=RTOL)


@task.example
def three_rows() -> Data:
    return np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 6.0])


@task.case(draws=1)
def tall(rng: Generator) -> Data:
    """more rows than features"""
    return noisy_plane(rng, 5, 2)


@task.case(draws=1)
def overlapping(rng: Generator) -> Data:
    """two features that are correlated"""
    return solvers.overlapping_features(rng, 5)


@task.case(draws=1)
def several_features(rng: Generator) -> Data:
    """four features"""
    return noisy_plane(rng, 9, 4)


@task.case
def square(rng: Generator) -> Data:
    """as many rows as features"""
    return noisy_plane(rng, 3, 3)


@task.case(draws=1)
def one_feature(rng: Generator) -> Data:
    """a single feature"""
    return noisy_plane(rng, 4, 1)


@task.accuracy(
    digits=7,
    hint="""Forming X^T X squares the condition number, here from 1e7 to 1e14, and that uses up
    nearly all of float64's 16 digits, whether you then invert or solve. Factorise X itself (QR
    or the SVD), and stay in float64.""",
)
def nearly_dependent(rng: Generator) -> tuple[Data, Array]:
    """columns that are nearly dependent (the condition number of X is 1e7)"""
    X, w = with_singular_values(rng, 20, np.logspace(3.5, -3.5, 5)), short_numbers(rng, 5)
    return (X, X @ w), w


@task.timing(limit=4, rival=solvers.qr_solve, hint=solvers.TIMING_HINT)
def many_rows(rng: Generator) -> Data:
    """thousands of rows and few features"""
    return solvers.many_rows(rng)


def _with_ones(X: Array, y: Array) -> AnyOf | Anything:
    # If X is square, or has such a column, there is no unique fit, and each method gives its own.
    if np.linalg.matrix_rank(np.insert(X, 0, 1, axis=1)) <= X.shape[1]:
        return Anything()
    return solvers.fits_with_intercept(X, y, np.zeros(X.shape[1]))


@task.mistake(like=_with_ones)
def intercept_added(X: Array, y: Array) -> Array:
    """There is one weight too many: you added a column of ones. Fit X as it is given; a caller
    who wants an intercept supplies that column."""
    return np.linalg.pinv(np.insert(X, 0, 1, axis=1)) @ y


def _centred(X: Array, y: Array) -> Array | Anything:
    return Anything() if len(X) == X.shape[1] else data_centred(X, y)


@task.mistake(like=_centred)
def data_centred(X: Array, y: Array) -> Array:
    """These are the slopes of a model that also has an intercept, as you get by centring the
    data. This model has none: fit X and y as they are given."""
    return np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=1e-10)[0]


@task.mistake
def inverse_forgotten(X: Array, y: Array) -> Array:
    """You multiply X^T y by X^T X. The normal equations say that X^T X w equals X^T y, so that
    system has to be solved for w."""
    return X.T @ X @ X.T @ y


@task.mistake
def right_side_only(X: Array, y: Array) -> Array:
    """This is X^T y, the right side of the normal equations. They still have to be solved."""
    return X.T @ y


@task.mistake
def entrywise_inverse(X: Array, y: Array) -> Array:
    """You take the reciprocal of each entry of X^T X, as `1 / A` and `A ** -1` do. That is not
    the inverse of a matrix."""
    return (1 / (X.T @ X)) @ X.T @ y


@task.mistake
def features_fitted_separately(X: Array, y: Array) -> Array:
    """Each weight is the slope that its feature would have alone. That is right only for
    orthogonal columns: the entries of X^T X off its diagonal matter too."""
    return X.T @ y / np.sum(X**2, axis=0)


@task.mistake
def solved_as_if_square(X: Array, y: Array) -> Array:
    """You solve X w = y exactly, or invert X, which needs a square X. With more rows than
    features no w fits every row, and the task is to come closest."""
    return np.linalg.solve(X, y)


@task.mistake
def one_side_averaged(X: Array, y: Array) -> Array:
    """Your weights are n times too small. If you divide one side of the normal equations by n,
    divide the other too."""
    return least_squares(X, y) / len(y)


@task.mistake
def sign_flipped(X: Array, y: Array) -> Array:
    """Every weight has the wrong sign. Check the signs where you set the gradient to zero."""
    return -least_squares(X, y)


@task.mistake
def predictions_returned(X: Array, y: Array) -> Array:
    """These are the fitted values X w, one for each row. Return the weights w."""
    return X @ least_squares(X, y)


def _four_values(X: Array, y: Array) -> tuple[Array | Anything, ...]:
    return least_squares(X, y), Anything(), Anything(), Anything()


@task.mistake(like=_four_values)
def all_of_lstsq_returned(X: Array, y: Array) -> tuple[object, ...]:
    """You return four values, as lstsq does. The weights are the first: return them alone."""
    return np.linalg.lstsq(X, y, rcond=None)


@task.mistake
def svd_factor_not_transposed(X: Array, y: Array) -> Array:
    """You use the SVD's third factor as if it were V. np.linalg.svd returns its transpose."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt @ (U.T @ y / s)


@task.alternative
def by_lstsq(X: Array, y: Array) -> Array:
    return np.linalg.lstsq(X, y, rcond=None)[0]


@task.alternative
def by_qr(X: Array, y: Array) -> Array:
    return solvers.qr_solve(X, y)


@task.alternative
def by_svd(X: Array, y: Array) -> Array:
    return solvers.svd_solve(X, y)


@task.alternative
def by_pinv(X: Array, y: Array) -> Array:
    return np.linalg.pinv(X) @ y[:, None]


@task.unstable
def by_inverse(X: Array, y: Array) -> Array:
    return np.linalg.inv(X.T @ X) @ X.T @ y


@task.unstable
def by_normal_equations(X: Array, y: Array) -> Array:
    return np.linalg.solve(X.T @ X, X.T @ y)


@task.unstable
def in_float32(X: Array, y: Array) -> Array:
    return by_inverse(X.astype(np.float32), y.astype(np.float32))


@task.slow
def by_looping_over_rows(X: Array, y: Array) -> Array:
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, solvers.sum_over_rows(Q, y))


@task.slow
def by_full_svd(X: Array, y: Array) -> Array:
    return solvers.svd_solve(X, y, full_matrices=True)
