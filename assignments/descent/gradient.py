"""The gradient of the squared loss."""

import numpy as np
from numpy import ndarray as Array

import reference
from grader.tasks import Task

from ..tables import Function, Table, add_mistakes
from .losses import add_cases, factor, squared_loss
from .options import ATOL, RTOL, SQUARED_SCALE


def squared_loss_gradient(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """Return the gradient of your squared loss in w, of shape (d,)."""
    return factor(squared_scale, y) * reference.squared_loss_gradient(w, X, y)


task = Task(squared_loss_gradient, points=3, options=[SQUARED_SCALE], rtol=RTOL, atol=ATOL)
add_cases(task)

WITHOUT_HALF = {"squared_scale": ["sum", "mean"]}


def _times(extra: Function) -> Function:
    """Return the gradient multiplied by `extra(n)`."""

    def answer(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
        return extra(len(y)) * squared_loss_gradient(w, X, y, squared_scale=squared_scale)

    return answer


WRONG_FACTORS: Table = {
    "sign_flipped": (
        lambda n: -1,
        """This points downhill, and the gradient points uphill. The chain rule brings a minus sign
        from the - X w inside the square.""",
    ),
    "factor_of_two_lost": (
        lambda n: 1 / 2,
        """This is half the gradient. The derivative of a square brings a 2, and your loss has no
        one half to cancel it.""",
        WITHOUT_HALF,
    ),
    "sign_and_factor_lost": (
        lambda n: -1 / 2,
        """This is minus half the gradient. The square brings a 2, and the - X w inside it brings a
        minus sign.""",
        WITHOUT_HALF,
    ),
    "averaged": (
        lambda n: 1 / n,
        "You divide by the number of rows. Your loss is a sum, so its gradient is too.",
        {"squared_scale": ["sum", "half_sum"]},
    ),
}
add_mistakes(task, _times, WRONG_FACTORS)


@task.mistake
def transpose_forgotten(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """You multiply the residuals by X, where its transpose belongs. Entry j of the gradient
    combines the residuals with column j."""
    return factor(squared_scale, y) * 2 * X @ (X @ w - y)


@task.mistake
def inner_derivative_forgotten(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """This is the gradient in the predictions, with an entry for each row. The chain rule has
    one more link: how the predictions change with w."""
    return factor(squared_scale, y) * 2 * (X @ w - y)


@task.mistake
def summed_to_a_number(w: Array, X: Array, y: Array, *, squared_scale: str) -> float:
    """You add the gradient's entries into one number. Sum over the rows only, and keep an entry
    for each weight."""
    return squared_loss_gradient(w, X, y, squared_scale=squared_scale).sum()


@task.mistake
def product_of_sums(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """You add up the residuals, and multiply by each column's total. Multiply each residual by
    its own row first, and then add."""
    return factor(squared_scale, y) * 2 * X.sum(axis=0) * np.sum(X @ w - y)


@task.mistake
def targets_forgotten(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """This is the gradient as if every y were 0. It should depend on the residuals, not on the
    predictions alone."""
    return squared_loss_gradient(w, X, 0 * y, squared_scale=squared_scale)


@task.mistake
def residuals_still_squared(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """The residuals are still squared in your gradient. Differentiating lowers the power."""
    return factor(squared_scale, y) * 2 * X.T @ (X @ w - y) ** 2


@task.mistake
def gradient_of_absolute_loss(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    """This uses only the signs of the residuals, as the absolute loss does. Under the squared
    loss, a larger error pulls harder."""
    return factor(squared_scale, y) * X.T @ np.sign(X @ w - y)


@task.alternative
def by_finite_differences(w: Array, X: Array, y: Array, *, squared_scale: str) -> list[float]:
    def loss(v: Array) -> float:
        return squared_loss(v, X, y, squared_scale=squared_scale)

    return [(loss(w + h) - loss(w - h)) / 2e-5 for h in 1e-5 * np.eye(len(w))]


@task.alternative
def by_normal_equations(w: Array, X: Array, y: Array, *, squared_scale: str) -> Array:
    A, b = reference.normal_equations(X, y)
    return 2 * factor(squared_scale, y) * (A @ w - b)[:, None]
