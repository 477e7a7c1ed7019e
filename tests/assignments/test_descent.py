"""Sample answers to `descent`."""

import numpy as np
import pytest

from assignments.descent import geometric_median
from grader.tasks.drawing import draw_suite
from tests.assignments.marking import failed, marks, open_engine, reference_module

IN_LISTS = """
import math

def closest_point(points):
    return tuple(sum(column) / len(points) for column in zip(*points))

def geometric_median(points):
    z = closest_point(points)
    for _ in range(1000):
        weights = [1 / max(math.dist(z, point), 1e-10) for point in points]
        z = [dot(weights, column) / sum(weights) for column in zip(*points)]
    return z

def dot(a, b):
    return sum(p * q for p, q in zip(a, b))

def squared_loss(theta, rows, targets):
    return sum((t - dot(row, theta)) ** 2 for row, t in zip(rows, targets))

def absolute_loss(theta, rows, targets):
    return sum(abs(t - dot(row, theta)) for row, t in zip(rows, targets))

def squared_loss_gradient(theta, rows, targets):
    errors = [dot(row, theta) - t for row, t in zip(rows, targets)]
    return [2 * dot(column, errors) for column in zip(*rows)]

def gradient_descent(f, start, rate, count):
    theta = list(start)
    for _ in range(count):
        theta = [value - rate * slope for value, slope in zip(theta, f(theta))]
    return theta

def sgd(rows, targets, theta, rate, order):
    for i in order:
        slopes = squared_loss_gradient(theta, [rows[i]], [targets[i]])
        theta = [value - rate * slope for value, slope in zip(theta, slopes)]
    return theta
"""

IN_MATRICES = """
from scipy.optimize import minimize

column = lambda v: np.matrix(v).reshape(-1, 1)
closest_point = lambda P: np.matrix(P).mean(0)
squared_loss = lambda w, X, y: (column(y) - X * column(w)).T * (column(y) - X * column(w))
absolute_loss = lambda w, X, y: abs(column(y) - X * column(w)).sum(0)
squared_loss_gradient = lambda w, X, y: 2 * X.T * (X * column(w) - column(y))

def geometric_median(P):
    return minimize(lambda z: np.linalg.norm(P - z, axis=1).sum(), P.mean(0)).x[None]

def gradient_descent(gradient, w0, step, n_steps):
    w = column(w0)
    for _ in range(n_steps):
        w -= step * gradient(w)
    return w

def sgd(X, y, w0, step, order):
    for i in order:
        w0 += 2 * step * (y[i] - X[i] @ w0) * X[i]
    return w0
"""

# Written from the handout's sentences, with every option away from its plain value.
FAR_VARIANT = {
    "squared_scale": "half_mean",
    "absolute_scale": "mean",
    "schedule": "root",
    "row_loss": "half_square",
    "sgd_schedule": "inverse",
}
FAR_ANSWERS = """
squared_loss = lambda w, X, y: np.mean((y - X @ w) ** 2) / 2
absolute_loss = lambda w, X, y: np.mean(abs(y - X @ w))
squared_loss_gradient = lambda w, X, y: X.T @ (X @ w - y) / len(y)

def gradient_descent(gradient, w, step, n_steps):
    for t in range(n_steps):
        w = w - step / np.sqrt(t + 1) * gradient(w)
    return w

def sgd(X, y, w, step, order):
    for t, i in enumerate(order):
        w = w - step / (t + 1) * (X[i] @ w - y[i]) * X[i]
    return w
"""

WEISZFELD = """
def geometric_median(P):
    z = P.mean(axis=0)
    for _ in range(500):
        r = np.linalg.norm(P - z, axis=1)
        {guard}
        z, old = (P / r[:, None]).sum(axis=0) / (1 / r).sum(), z
        if np.linalg.norm(z - old) < 1e-7:
            break
    return z
"""
DESCENT = """
def gradient_descent(gradient, w0, step, n_steps):
    w = w0.copy()
    for _ in {steps}:
        {body}
    return {result}
"""
SGD = """
def sgd(X, y, w, step, order):
    for i in {rows}:
        w = w - step * {gradient}
    return w
"""
ROW_GRADIENT = "2 * (X[i] @ w - y[i]) * X[i]"


def descent(steps="range(n_steps)", body="w = w - step * gradient(w)", result="w"):
    return DESCENT.format(steps=steps, body=body, result=result)


def starting_at(start, guard):
    return WEISZFELD.format(guard=guard).replace("P.mean(axis=0)", start)


MISTAKES = [
    ("closest_point", "closest_point = lambda P: np.median(P, 0)", "coordinate_median"),
    ("geometric_median", WEISZFELD.format(guard=""), "divides_by_zero"),
    ("geometric_median", WEISZFELD.format(guard="if r.min() == 0: break"), "stops_on_a_data_point"),
    ("geometric_median", WEISZFELD.format(guard="r += 1e-12"), "stops_on_a_data_point"),
    ("geometric_median", starting_at("np.median(P, 0)", "r += 1e-12"), "stops_on_a_data_point"),
    ("geometric_median", starting_at("P[0]", "r += 1e-12"), "first_row_returned"),
    ("geometric_median", starting_at("0 * P[0]", "").replace("1e-7", "0"), "divides_by_zero"),
    ("geometric_median", "geometric_median = lambda P: P.mean(0)", "mean_returned"),
    ("geometric_median", "geometric_median = lambda P: np.nan * P[0]", None),
    ("geometric_median", "geometric_median = lambda P: 0.0", None),
    ("squared_loss", "squared_loss = lambda w, X, y: np.linalg.norm(y - X @ w)", "root_taken"),
    ("absolute_loss", "absolute_loss = lambda w, X, y: abs(sum(X @ w - y))", "size_of_the_sum"),
    ("absolute_loss", "absolute_loss = lambda w, X, y: sum(X @ w - y)", "signs_kept_and_flipped"),
    (
        "squared_loss_gradient",
        "squared_loss_gradient = lambda w, X, y: 2 * (y - X @ w) @ X",
        "sign_flipped",
    ),
    ("gradient_descent", descent(steps="range(1, n_steps)"), "one_step_too_few"),
    ("gradient_descent", descent(body="w = w0 - step * gradient(w0)"), "single_step"),
    ("gradient_descent", descent(body="w = w0 - step * gradient(w)"), "steps_from_the_start"),
    (
        "gradient_descent",
        descent(body="w = new = w - step * gradient(w)", result="new"),
        "zero_steps_mishandled",
    ),
    (
        "gradient_descent",
        descent(body="if abs(move := step * gradient(w)).max() < 1e-9: break\n        w -= move"),
        "stops_early",
    ),
    (
        "sgd",
        SGD.format(
            rows="order", gradient=f"(g := {ROW_GRADIENT})\n        if g @ g < 1e-12: break"
        ),
        "stops_early",
    ),
    (
        "geometric_median",
        WEISZFELD.format(guard="r = r**2 + 1e-10"),
        "weights_from_squared_distances",
    ),
    ("absolute_loss", "absolute_loss = lambda w, X, y: sum(abs(X @ w - y)) / 2", "sizes_halved"),
    (
        "squared_loss_gradient",
        "squared_loss_gradient = lambda w, X, y: 2 * sum(X @ w - y) * sum(X)",
        "product_of_sums",
    ),
    ("gradient_descent", descent(steps="range(min(n_steps, 100))"), None),
    ("sgd", SGD.format(rows="order", gradient="(X[i] @ w - y[i]) * X[i]"), "factor_of_two_lost"),
    ("sgd", SGD.format(rows="range(len(order))", gradient=ROW_GRADIENT), "position_for_index"),
    ("sgd", SGD.format(rows="order[: len(y)]", gradient=ROW_GRADIENT), "one_pass_only"),
    ("sgd", SGD.format(rows="set(order)", gradient=ROW_GRADIENT), "repeats_dropped"),
    ("sgd", SGD.format(rows="sorted(order)", gradient=ROW_GRADIENT), "order_sorted"),
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with open_engine(tmp_path_factory, "descent") as made:
        yield made


@pytest.mark.parametrize(
    "code", [reference_module("descent"), IN_LISTS, IN_MATRICES], ids=["ours", "lists", "matrix"]
)
def test_valid_answers_are_correct(engine, code):
    assert not failed(marks(engine, code), "correctness")


def test_answers_to_another_variant_fit_only_that_variant(engine):
    code = reference_module("descent") + FAR_ANSWERS
    assert not failed(marks(engine, code, **FAR_VARIANT), "correctness")
    plain = [name for name, task in marks(engine, code).items() if not task.convention]
    assert plain == ["closest_point", "geometric_median"]


@pytest.mark.parametrize("skipped_within", [0, 1e-9])
def test_skipping_rows_at_the_point_passes_on_any_secret_after_any_step(skipped_within):
    for secret in range(10):
        suite = draw_suite(geometric_median.task, {}, str(secret))
        for case in suite.cases:
            (P,) = case.inputs
            z = P.mean(axis=0)
            for step in range(150):
                r = np.linalg.norm(P - z, axis=1)
                away = r > skipped_within
                z = np.average(P[away], axis=0, weights=1 / r[away])
                assert step < 50 or suite.accepts(case, z), (secret, case.name, step)


@pytest.mark.parametrize(("task", "code", "mistake"), MISTAKES, ids=lambda text: str(text)[:25])
def test_a_mistake_earns_nothing_and_gets_its_name(engine, task, code, mistake):
    result = marks(engine, code)[task]
    assert (result.score, result.mistake) == (0, mistake)
