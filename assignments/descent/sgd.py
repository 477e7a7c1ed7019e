"""Stochastic gradient descent, in an order of rows that is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Anything, Task
from reference.synthetic import noisy_plane, short_numbers

from ..tables import Table, add_mistakes
from .options import ATOL, DECAYING, ROW_LOSS, RTOL, SGD_SCHEDULE, rate

Problem = tuple[Array, Array, Array, float, Array]


def sgd(
    X: Array, y: Array, w0: Array, step: float, order: Array, *, row_loss: str, sgd_schedule: str
) -> Array:
    """Return w after one step on row i's loss for each index i in order, starting from w0."""
    w = w0
    for i, size in Walk(X, y, w0, step, order, row_loss, sgd_schedule).steps():
        w = reference.sgd(X, y, w, size, [i])
    return w


task = Task(sgd, points=3, options=[ROW_LOSS, SGD_SCHEDULE], rtol=RTOL, atol=ATOL)


@dataclass(frozen=True)
class Walk:
    """One call's inputs and conventions. Most mistakes are the right walk on changed inputs."""

    X: Array
    y: Array
    w0: Array
    step: float
    order: Any
    row_loss: str
    schedule: str

    def size(self, t: int) -> float:
        """Return what step `t` multiplies the gradient of a whole square by."""
        return rate(self.step, t, self.schedule) * (1 if self.row_loss == "square" else 0.5)

    def steps(self) -> list[tuple[int, float]]:
        return [(i, self.size(t)) for t, i in enumerate(self.order, 1)]

    def gradient(self, w: Array, i: int) -> Array:
        return 2 * (self.X[i] @ w - self.y[i]) * self.X[i]

    def follow(self, gradient: Callable[[Array, int], Any]) -> Array:
        w = self.w0
        for i, size in self.steps():
            w = w - size * gradient(w, i)
        return w

    def but(self, **changes: Any) -> Array:
        changed = replace(self, **changes)
        return changed.follow(changed.gradient)


def method(steps: Callable[[Walk], Any]) -> Callable[..., Any]:
    """Give a function of a `Walk` the solution's signature."""

    def call(*inputs: Any, row_loss: str, sgd_schedule: str) -> Any:
        X, y, w0, step, order = inputs
        return steps(Walk(X, y, w0, step, order, row_loss, sgd_schedule))

    call.__name__, call.__doc__ = steps.__name__, steps.__doc__
    return call


@task.example
def two_steps() -> Problem:
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    return X, np.array([4.0, 2.0, 7.0]), np.array([1.0, 1.0]), 0.25, np.array([2, 0])


def _problem(rng: Generator, n: int, d: int, order: Any) -> Problem:
    step = round(rng.uniform(0.02, 0.04), 3)
    return *noisy_plane(rng, n, d), short_numbers(rng, d), step, np.array(order)


@task.case(draws=1)
def one_step(rng: Generator) -> Problem:
    """a single step"""
    return _problem(rng, 3, 2, [rng.integers(1, 3)])


@task.case
def one_pass(rng: Generator) -> Problem:
    """one pass through shuffled rows"""
    return _problem(rng, 4, 2, np.roll(np.arange(4)[::-1], rng.integers(4)))


@task.case(draws=1)
def repeated_row(rng: Generator) -> Problem:
    """an order that repeats one row and skips others"""
    return _problem(rng, 5, 3, rng.permutation(5)[[0, 0, 1, 0]])


@task.case
def several_passes(rng: Generator) -> Problem:
    """an order that is longer than the number of rows"""
    return _problem(rng, 3, 3, rng.permutation([0, 0, 0, 1, 1, 2, 2]))


@task.case(draws=1)
def fitted_row(rng: Generator) -> Problem:
    """a first row that w0 already fits"""
    while True:
        X, y, w0, step, order = _problem(rng, 3, 2, rng.permutation(3))
        y[order[0]] = round(X[order[0]] @ w0, 4)
        if np.abs(y - X @ w0)[order[1]] > 2:
            return X, y, w0, step, order


WRONG_STEPS: Table = {
    "factor_of_two_lost": (
        lambda walk: walk.but(step=walk.step / 2),
        "Your steps are half as long as they should be. The derivative of a square brings a 2.",
        {"row_loss": "square"},
    ),
    "ascent": (
        lambda walk: walk.but(step=-walk.step),
        "You walk uphill. Check the sign of the row's gradient, and that you subtract it.",
    ),
    "ascent_at_half_rate": (
        lambda walk: walk.but(step=-walk.step / 2),
        """You walk uphill, with steps half as long as they should be. The square brings a 2, and
        the - X[i] w inside it brings a minus sign.""",
        {"row_loss": "square"},
    ),
    "divided_by_rows": (
        lambda walk: walk.but(step=walk.step / len(walk.y)),
        "You divide each step by the number of rows. A step looks at one row's loss alone.",
    ),
    "order_ignored": (
        lambda walk: walk.but(order=range(len(walk.y))),
        "You make one pass through the rows as they are stored. Visit those that order names.",
    ),
    "order_sorted": (
        lambda walk: walk.but(order=np.sort(walk.order)),
        """You visit the right rows, but from the lowest index to the highest. Keep them in the
        order that is given: each step changes the next.""",
    ),
}
add_mistakes(task, method, WRONG_STEPS)


@method
def _by_position(walk: Walk) -> Any:
    # Past the last row, one answer raises and another wraps round.
    fits = len(walk.order) <= len(walk.y)
    return walk.but(order=range(len(walk.order))) if fits else Anything()


@task.mistake(like=_by_position)
@method
def position_for_index(walk: Walk) -> Array:
    """Your steps use rows 0, 1, 2 and so on: the positions in order, not the indices that it
    holds."""
    return walk.but(order=np.arange(len(walk.order)) % len(walk.y))


@method
def _n_steps(walk: Walk) -> Any:
    return (
        walk.but(order=walk.order[: len(walk.y)]) if len(walk.order) >= len(walk.y) else Anything()
    )


@task.mistake(like=_n_steps)
@method
def one_pass_only(walk: Walk) -> Array:
    """You stop after n steps. Take one for each entry of order, which may be longer or shorter
    than that."""
    return walk.but(order=walk.order[: len(walk.y)])


@method
def _without_repeats(walk: Walk) -> AnyOf:
    return AnyOf([walk.but(order=f(walk.order)) for f in (np.unique, dict.fromkeys)])


@task.mistake(like=_without_repeats)
@method
def repeats_dropped(walk: Walk) -> Array:
    """You visit a row once however often order names it. Each entry is a step of its own."""
    return walk.but(order=np.unique(walk.order))


@method
def _one_from_w0(walk: Walk) -> AnyOf:
    steps = walk.steps()
    return AnyOf([walk.w0 - size * walk.gradient(walk.w0, i) for i, size in (steps[0], steps[-1])])


@task.mistake(like=_one_from_w0)
@method
def single_step(walk: Walk) -> Array:
    """You end one step from w0. Look for a return inside the loop, or for steps that all start
    from w0."""
    return walk.but(order=walk.order[:1])


@task.mistake
@method
def stops_early(walk: Walk) -> Array:
    """You stop at a row whose gradient is tiny. That row is fitted, but the others need not be:
    take a step for every entry of order."""
    fitted = np.allclose(walk.gradient(walk.w0, walk.order[0]), 0)
    return walk.w0 if fitted else walk.but()


@task.mistake
@method
def stale_weights(walk: Walk) -> Array:
    """Every row's gradient is taken at w0. Each step must see the weights that the one before
    it left."""
    return walk.follow(lambda w, i: walk.gradient(walk.w0, i))


@task.mistake
@method
def full_gradient(walk: Walk) -> Array:
    """Each of your steps uses the gradient of all the rows. It should use row i alone."""
    gradient = partial(reference.squared_loss_gradient, X=walk.X, y=walk.y)
    return walk.follow(lambda w, i: gradient(w))


@task.mistake
@method
def row_factor_forgotten(walk: Walk) -> Array:
    """You move every weight by the same amount. By the chain rule, each weight's share depends
    on its feature in that row."""
    return walk.follow(lambda w, i: 2 * (walk.X[i] @ w - walk.y[i]))


@task.mistake
@method
def half_updated_weights(walk: Walk) -> Array:
    """You update one weight at a time, and recompute the residual from weights that have already
    moved. One residual serves all the weights of a step."""
    w = np.array(walk.w0, dtype=float)
    for i, size in walk.steps():
        for j in range(len(w)):
            w[j] -= size * walk.gradient(w, i)[j]
    return w


@task.mistake
@method
def start_ignored(walk: Walk) -> Array:
    """You start from zeros. Start from w0."""
    return walk.but(w0=0 * walk.w0)


@task.mistake(when={"sgd_schedule": DECAYING})
@method
def rate_from_row_index(walk: Walk) -> Array:
    """Your rate depends on the row's index i. It should depend on t, the count of steps."""
    w = walk.w0
    for i in walk.order:
        w = w - walk.size(i + 1) * walk.gradient(w, i)
    return w


@task.alternative
@method
def by_one_row_batches(walk: Walk) -> Array:
    return walk.follow(lambda w, i: reference.squared_loss_gradient(w, walk.X[[i]], walk.y[[i]]))


@task.alternative
@method
def in_lists(walk: Walk) -> list[float]:
    w = walk.w0.tolist()
    for i, size in walk.steps():
        row = walk.X[i].tolist()
        residual = walk.y[i] - sum(a * b for a, b in zip(row, w, strict=True))
        w = [weight + 2 * size * residual * a for weight, a in zip(w, row, strict=True)]
    return w
