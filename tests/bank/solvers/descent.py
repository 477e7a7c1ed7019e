import contextlib
import io

import numpy as np

from .methods import (
    best,
    bottom,
    fit,
    least,
    points,
    slope_of,
    xy,
)


def closest_point(q):
    return [bottom(lambda z: np.sum((points(q, "p") - z) ** 2), 2)[q.index("$z_{#}$")]]


def meeting_point(q):
    grid = np.mgrid[-12:16:0.25, -12:16:0.25].reshape(2, -1).T
    costs = np.linalg.norm(grid[:, None] - points(q, "p"), axis=2).sum(axis=1)
    return [grid[least(costs)[0], q.index("$z_{#}$")]]


def squared_loss(q):
    return [np.sum((q.column("$y$") - points(q) @ q.vector()) ** 2)]


def absolute_loss(q):
    (x, y), line = xy(q), q.polynomial(r"hat y = (.*?)\$", "x", "")
    return [np.sum(abs(y - np.polyval(line, x)))]


def best_constant(q):
    y = q.vector()
    return fit(np.ones(5), y)[0], best(np.arange(0, 60, 0.5), lambda c: sum(abs(y - c)))


def loss_gradient(q):
    X, y = q.matrices()
    return [slope_of(lambda w: np.sum((y - X @ w) ** 2), q.vector())[q.index("w_{#}")]]


def two_descent_steps(q):
    f = q.polynomial(r"f\(w\) = (.*?)\.\$", "w^2", "w", "")
    w = q.number("w_0 = #")
    for _ in range(2):
        w -= q.number(r"\eta = #") * np.polyval(np.polyder(f), w)
    return [w]


def descent_in_code(q):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec("\n".join(q.lines).split("```")[1].removeprefix("python"), {})
    return [float(printed.getvalue())]


def gradient_bug(q):
    names = {"np": np}
    exec("\n".join(q.lines).split("```")[1].removeprefix("python"), names)
    rng = np.random.default_rng(0)
    w, X, y = rng.normal(size=2), rng.normal(size=(5, 2)), 50 * rng.normal(size=5)
    right = slope_of(lambda w: np.sum((y - X @ w) ** 2), w)
    meanings = {
        "The negative of the right gradient": -right,
        "One half of the right gradient": right / 2,
        "The gradient of the mean squared error": right / 5,
        "The gradient of the absolute loss": slope_of(lambda w: np.sum(abs(y - X @ w)), w),
    }
    returned = names["gradient"](w, X, y)
    return [{text for text, value in meanings.items() if np.allclose(value, returned)}]


def sgd_steps(q):
    (x, y), w = xy(q), np.array([q.number("w_0 = #")])
    for i in q.index("step on row #, and then one on row #"):
        w = w - q.number(r"\eta = #") * slope_of(lambda w, i=i: (y[i] - w[0] * x[i]) ** 2, w)
    return w


def largest_step(q):
    x, y = xy(q)
    # At the limit, a step carries w to its mirror image in the minimum.
    return 2 / slope_of(lambda w: np.sum((y - w * x) ** 2), fit(x, y) + 1)
