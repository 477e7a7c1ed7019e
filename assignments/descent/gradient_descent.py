"""Gradient descent on a function that is given by its gradient."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import reference
from grader.tasks import AnyOf, Anything, Task
from reference.descent import Gradient
from reference.synthetic import short_numbers

from .options import ATOL, DECAYING, RTOL, SCHEDULE, rate

Bowl = tuple[Array, Array, Array, float, int]


def gradient_descent(
    gradient: Gradient, w0: Array, step: float, n_steps: int, *, schedule: str
) -> Array:
    """Return w after exactly n_steps steps from w0. `gradient` is a function of w."""
    w = w0
    for t in range(1, n_steps + 1):
        w = reference.gradient_descent(gradient, w, rate(step, t, schedule), 1)
    return w


task = Task(gradient_descent, points=4, options=[SCHEDULE], rtol=RTOL, atol=ATOL)


@task.driver
def on_a_bowl(
    answer: Callable[..., Any], A: Array, b: Array, w0: Array, step: float, n_steps: int
) -> Any:
    def gradient(w: Any) -> Any:
        return (A @ np.asarray(w, dtype=float).reshape(len(b)) - b).reshape(np.shape(w))

    return answer(gradient, w0, step, n_steps)


@task.example
def two_steps() -> Bowl:
    return np.array([[2.0, 1.0], [1.0, 3.0]]), np.array([4.0, 1.0]), np.array([4.0, 3.0]), 0.25, 2


def _bowl(rng: Generator, d: int, step: float, n_steps: int) -> Bowl:
    """Return a bowl whose coordinates are all coupled, and a start far up its side."""
    coupling = np.triu(rng.uniform(0.4, 0.9, (d, d)) * rng.choice([-1, 1], (d, d)), 1)
    A = np.round(coupling + coupling.T + np.diag(rng.uniform(2, 3, d)), 1)
    w0 = short_numbers(rng, d)
    slope = rng.uniform(3, 6, d) * rng.choice([-1, 1], d)
    return A, np.round(A @ w0 - slope, 1), w0, round(step * rng.uniform(1, 1.5), 4), n_steps


@task.case(draws=1)
def no_steps(rng: Generator) -> Bowl:
    """no steps at all"""
    return _bowl(rng, 2, 0.1, 0)


@task.case(draws=1)
def one_step(rng: Generator) -> Bowl:
    """one step"""
    return _bowl(rng, 2, 0.1, 1)


@task.case(draws=1)
def second_step(rng: Generator) -> Bowl:
    """two steps"""
    return _bowl(rng, 3, 0.1, 2)


@task.case
def five_steps(rng: Generator) -> Bowl:
    """five steps"""
    return _bowl(rng, 3, 0.05, 5)


@task.case(draws=1)
def overshooting(rng: Generator) -> Bowl:
    """a step so large that it overshoots and climbs"""
    return _bowl(rng, 1, 1.1, 3)


@task.case(draws=1)
def many_steps(rng: Generator) -> Bowl:
    """many small steps"""
    return _bowl(rng, 2, 0.002, 120)


@task.case(draws=1)
def tiny_start(rng: Generator) -> Bowl:
    """a gradient that is tiny at first, and grows as the steps overshoot"""
    A, w0 = rng.integers(20, 30, (1, 1)) / 10, rng.integers(2, 10, 1) / 1e14
    return A, np.zeros(1), w0, float(rng.integers(60, 80)), 10


def _visited(A: Array, b: Array, w0: Array, step: float, n_steps: int, schedule: str) -> Array:
    return path_returned(lambda w: A @ w - b, w0, step, n_steps, schedule=schedule)


@task.mistake
def one_step_too_many(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You take n_steps + 1 steps. Check the bounds of your loop: with n_steps = 0 the answer is
    w0."""
    return gradient_descent(g, w0, step, n + 1, schedule=schedule)


def _one_short(A: Array, b: Array, w0: Array, step: float, n: int, *, schedule: str) -> Any:
    return _visited(A, b, w0, step, n - 1, schedule)[-1] if n > 0 else Anything()


@task.mistake(like=_one_short)
def one_step_too_few(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """This is w after n_steps - 1 steps. Check where your loop starts, and that you return the
    newest w."""
    return gradient_descent(g, w0, step, n - 1, schedule=schedule)


def _any_at_zero(A: Array, b: Array, w0: Array, step: float, n: int, *, schedule: str) -> Any:
    return _visited(A, b, w0, step, n, schedule)[-1] if n > 0 else Anything()


@task.mistake(like=_any_at_zero)
def zero_steps_mishandled(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """Your steps are right, but with n_steps = 0 you do not return w0. Follow your code through
    a loop that never runs."""
    return gradient_descent(g, w0, step, max(n, 1), schedule=schedule)


def _one_from_w0(A: Array, b: Array, w0: Array, step: float, n: int, *, schedule: str) -> Any:
    if n == 0:
        return Anything()
    return AnyOf([w0 - rate(step, t, schedule) * (A @ w0 - b) for t in (1, n)])


@task.mistake(like=_one_from_w0)
def single_step(g: Gradient, w0: Array, step: float, n: int) -> Array:
    """You end one step from w0, whatever n_steps is. Look for a return inside the loop, or for
    steps that all start from w0."""
    return w0 - step * g(w0) if n else w0


@task.mistake
def stops_early(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You stop when the gradient or the move is tiny. Take all n_steps steps, with no test for
    convergence: a tiny step may be followed by larger ones."""
    flat = np.linalg.norm(g(w0)) < 1e-8
    return w0 if flat else gradient_descent(g, w0, step, n, schedule=schedule)


@task.mistake
def ascent(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You walk uphill. The gradient points to where the function grows, so step against it."""
    return gradient_descent(g, w0, -step, n, schedule=schedule)


@task.mistake
def stale_gradient(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """Every step uses the gradient at w0. Evaluate it afresh at the current w."""
    return gradient_descent(lambda w: g(w0), w0, step, n, schedule=schedule)


@task.mistake
def steps_from_the_start(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """The gradient is fresh, but you subtract it from w0 every time. Each step begins where the
    last one ended."""
    w = w0
    for t in range(1, n + 1):
        w = w0 - rate(step, t, schedule) * g(w)
    return w


@task.mistake
def half_updated_weights(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You update one weight at a time, and the later ones see a gradient at weights that have
    already moved. One gradient serves all the weights of a step."""
    w = np.array(w0, dtype=float)
    for t in range(1, n + 1):
        for j in range(len(w)):
            w[j] -= rate(step, t, schedule) * g(w)[j]
    return w


@task.mistake
def step_ignored(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You move as if step were 1. Is the gradient multiplied by it?"""
    return gradient_descent(g, w0, 1, n, schedule=schedule)


@task.mistake
def step_doubled(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """Your steps are twice too long. The given gradient already has all its factors."""
    return gradient_descent(g, w0, 2 * step, n, schedule=schedule)


@task.mistake
def gradient_normalised(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You scale the gradient to length 1. Use it as it is, so that the steps shorten as the
    slope flattens."""
    return gradient_descent(lambda w: g(w) / np.linalg.norm(g(w)), w0, step, n, schedule=schedule)


@task.mistake
def start_ignored(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You start from zeros. Start from w0."""
    return gradient_descent(g, 0 * w0, step, n, schedule=schedule)


@task.mistake(when={"schedule": DECAYING})
def count_starts_at_two(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """Your first step already has t = 2. It should have t = 1, and so the full rate."""
    w = w0
    for t in range(2, n + 2):
        w = w - rate(step, t, schedule) * g(w)
    return w


@task.mistake(when={"schedule": DECAYING})
def decay_compounded(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """You divide the previous rate, so it shrinks far too fast. Compute each rate from the
    original step."""
    w = w0
    for t in range(1, n + 1):
        step = rate(step, t, schedule)
        w = w - step * g(w)
    return w


def _a_path(A: Array, b: Array, w0: Array, step: float, n: int, *, schedule: str) -> AnyOf:
    path = _visited(A, b, w0, step, n, schedule)
    return AnyOf([path, path[1:]])


@task.mistake(like=_a_path)
def path_returned(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    """This is every point along the way. Return only the last."""
    path = [w0]
    for t in range(1, n + 1):
        path.append(path[-1] - rate(step, t, schedule) * g(path[-1]))
    return np.array(path)


@task.alternative
def by_recursion(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    if n == 0:
        return w0
    w = by_recursion(g, w0, step, n - 1, schedule=schedule)
    return w - rate(step, n, schedule) * g(w)


@task.alternative
def in_place_as_a_column(g: Gradient, w0: Array, step: float, n: int, *, schedule: str) -> Array:
    w = w0[:, None]
    for t in range(n):
        w -= rate(step, t + 1, schedule) * g(w)
    return w
