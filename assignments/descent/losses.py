"""The squared loss and the absolute loss, which share their cases."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Task
from reference.synthetic import short_numbers

from ..tables import Function, Table, add_mistakes
from .options import ABSOLUTE_SCALE, ATOL, RTOL, SQUARED_SCALE

Fit = tuple[Array, Array, Array]


def factor(scale: str, y: Array) -> float:
    """Return what a sum over the rows is multiplied by."""
    return {"sum": 1, "mean": 1 / len(y), "half_sum": 1 / 2, "half_mean": 1 / (2 * len(y))}[scale]


def squared_loss(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    """Return the squared loss of the weights w, as one number."""
    return factor(squared_scale, y) * reference.squared_loss(w, X, y)


def absolute_loss(w: Array, X: Array, y: Array, *, absolute_scale: str) -> float:
    """Return the absolute loss of the weights w, as one number."""
    return factor(absolute_scale, y) * reference.absolute_loss(w, X, y)


squared = Task(squared_loss, points=2, options=[SQUARED_SCALE], rtol=RTOL, atol=ATOL)
absolute = Task(absolute_loss, points=2, options=[ABSOLUTE_SCALE], rtol=RTOL, atol=ATOL)


def three_rows() -> Fit:
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    return np.array([1.0, 2.0]), X, np.array([2.0, 1.0, 11.0])


def _fit(rng: Generator, n: int, d: int, lean: int) -> Fit:
    """Return weights and data whose residuals have both signs, and a sum of the sign `lean`."""
    w, X = short_numbers(rng, d), short_numbers(rng, n, d)
    residuals = short_numbers(rng, n)
    while not 0.2 < lean * residuals.sum() < np.abs(residuals).sum() - 0.2:
        residuals = short_numbers(rng, n)
    return w, X, np.round(X @ w + residuals, 2)


def tall(rng: Generator) -> Fit:
    """more rows than features"""
    return _fit(rng, 5, 2, lean=1)


def wide(rng: Generator) -> Fit:
    """more features than rows"""
    return _fit(rng, 3, 4, lean=1)


def square(rng: Generator) -> Fit:
    """as many rows as features"""
    return _fit(rng, 3, 3, lean=-1)


def one_feature(rng: Generator) -> Fit:
    """a single feature"""
    return _fit(rng, 4, 1, lean=-1)


def add_cases(task: Task) -> None:
    """Give the example and the cases to a task that takes `(w, X, y)`."""
    task.example(three_rows)
    task.case(tall)
    task.case(square)
    task.case(draws=1)(wide)
    task.case(draws=1)(one_feature)


add_cases(squared)
add_cases(absolute)


@squared.mistake(when={"squared_scale": "sum"})
def squares_averaged(w: Array, X: Array, y: Array) -> float:
    """You average the squares over the rows, and your loss is their sum."""
    return squared_loss(w, X, y, squared_scale="mean")


@squared.mistake(when={"squared_scale": "sum"})
def halved(w: Array, X: Array, y: Array) -> float:
    """This is half of your loss, which has no factor of one half."""
    return reference.squared_loss(w, X, y) / 2


@squared.mistake
def square_of_the_sum(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    """You add the residuals and then square, so that opposite errors cancel. Square each one
    first."""
    return factor(squared_scale, y) * np.sum(y - X @ w) ** 2


@squared.mistake
def root_taken(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    """This is the square root of the loss. A norm must be squared."""
    return np.sqrt(squared_loss(w, X, y, squared_scale=squared_scale))


def _either_sign(w: Array, X: Array, y: Array, *, squared_scale: str) -> AnyOf:
    return AnyOf([sign * not_squared(w, X, y, squared_scale=squared_scale) for sign in (1, -1)])


@squared.mistake(like=_either_sign)
def not_squared(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    """You add the residuals without squaring them."""
    return factor(squared_scale, y) * np.sum(y - X @ w)


def _squared_with(total: Function) -> Function:
    def answer(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
        return factor(squared_scale, y) * total(y, X @ w)

    return answer


WRONG_SQUARED_SUMS: Table = {
    "absolute_for_squared": (
        lambda y, fitted: np.sum(np.abs(y - fitted)),
        "You add the sizes of the residuals. This loss adds their squares.",
    ),
    "only_predictions_squared": (
        lambda y, fitted: np.sum(y - fitted**2),
        """The square applies only to the prediction X w. Check your brackets: it is the whole
        residual that is squared.""",
    ),
    "difference_of_squares": (
        lambda y, fitted: np.sum(y**2 - fitted**2),
        "You square y and the predictions, and then subtract. Subtract first.",
    ),
    "squares_not_summed": (
        lambda y, fitted: (y - fitted) ** 2,
        "These are the rows' separate losses. Return one number for them all.",
    ),
    "squares_of_all_pairs": (
        lambda y, fitted: np.sum((y[:, None] - fitted) ** 2),
        """You compare every y with every prediction. A column of shape (n, 1) minus a vector of
        shape (n,) broadcasts to (n, n): print the shape of your residuals.""",
    ),
}
add_mistakes(squared, _squared_with, WRONG_SQUARED_SUMS)


@squared.alternative
def by_norm(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    return factor(squared_scale, y) * float(np.linalg.norm(X @ w - y)) ** 2


@squared.alternative
def by_expanding(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    return factor(squared_scale, y) * (y @ y - 2 * y @ X @ w + w @ X.T @ X @ w)


@absolute.mistake(when={"absolute_scale": "sum"})
def sizes_averaged(w: Array, X: Array, y: Array) -> float:
    """You average the sizes over the rows, and your loss is their sum."""
    return absolute_loss(w, X, y, absolute_scale="mean")


def _absolute_with(total: Function) -> Function:
    def answer(w: Array, X: Array, y: Array, *, absolute_scale: str) -> float:
        return factor(absolute_scale, y) * total(y, X @ w)

    return answer


WRONG_ABSOLUTE_SUMS: Table = {
    "sizes_halved": (
        lambda y, fitted: np.sum(np.abs(y - fitted)) / 2,
        "This is half of your absolute loss, which has no factor of one half.",
    ),
    "size_of_the_sum": (
        lambda y, fitted: abs(np.sum(y - fitted)),
        """You add the residuals and then take the size, so that opposite errors cancel. Take the
        size of each one first.""",
    ),
    "signs_kept": (
        lambda y, fitted: np.sum(y - fitted),
        "You add the residuals with their signs. An error counts the same in either direction.",
    ),
    "signs_kept_and_flipped": (
        lambda y, fitted: np.sum(fitted - y),
        """You add the differences X w - y with their signs. An error counts the same in either
        direction.""",
    ),
    "squared_for_absolute": (
        lambda y, fitted: np.sum((y - fitted) ** 2),
        "You add the squares of the residuals. This loss adds their sizes.",
    ),
    "euclidean_norm": (
        lambda y, fitted: np.linalg.norm(y - fitted),
        """This is the Euclidean length of the residuals, which np.linalg.norm gives by default.
        The root of a sum of squares is not a sum of sizes.""",
    ),
    "difference_of_sizes": (
        lambda y, fitted: np.sum(np.abs(y) - np.abs(fitted)),
        "You take the sizes of y and of the predictions, and then subtract. Subtract first.",
    ),
}
add_mistakes(absolute, _absolute_with, WRONG_ABSOLUTE_SUMS)


@absolute.mistake
def largest_residual(w: Array, X: Array, y: Array) -> float:
    """This is the size of the largest residual alone. Every row adds to the loss."""
    return np.max(np.abs(y - X @ w))


@absolute.mistake
def sizes_not_summed(w: Array, X: Array, y: Array, *, absolute_scale: str) -> Array:
    """These are the rows' separate losses. Return one number for them all."""
    return factor(absolute_scale, y) * np.abs(y - X @ w)


@absolute.mistake
def sizes_of_all_pairs(w: Array, X: Array, y: Array, *, absolute_scale: str) -> float:
    """You compare every y with every prediction. A column of shape (n, 1) minus a vector of
    shape (n,) broadcasts to (n, n): print the shape of your residuals."""
    return factor(absolute_scale, y) * np.sum(np.abs(y[:, None] - X @ w))


@absolute.alternative
def by_one_norm(w: Array, X: Array, y: Array, *, absolute_scale: str) -> float:
    return factor(absolute_scale, y) * float(np.linalg.norm(X @ w - y, 1))


@absolute.alternative
def row_by_row(w: Array, X: Array, y: Array, *, absolute_scale: str) -> float:
    residuals = [target - sum(row * w) for row, target in zip(X, y, strict=True)]
    return factor(absolute_scale, y) * sum(max(r, -r) for r in residuals)
