"""Losses, and walking downhill on them.

`P` holds one point a row. `X` is `(n, d)`, `y` is `(n,)` and `w` is `(d,)`.
"""

from collections.abc import Callable, Iterable

import numpy as np

Gradient = Callable[[np.ndarray], np.ndarray]


def closest_point(P: np.ndarray) -> np.ndarray:
    """Return the point with the least sum of squared distances to the rows of `P`: their mean."""
    return np.mean(P, axis=0)


def sum_of_distances(z: np.ndarray, P: np.ndarray) -> float:
    """Return the sum of the Euclidean distances from the point `z` to the rows of `P`."""
    return float(np.linalg.norm(P - z, axis=1).sum())


def geometric_median(P: np.ndarray, tolerance: float = 1e-10) -> np.ndarray:
    """Return a point with the least sum of distances to the rows of `P`, which may repeat.

    There is no closed form. Weiszfeld's iteration moves to the mean of the rows weighted by
    `1 / distance`, until the sum falls by less than `tolerance` times itself.
    """
    z, last_cost = closest_point(P), np.inf
    while (cost := sum_of_distances(z, P)) < (1 - tolerance) * last_cost:
        distances = np.linalg.norm(P - z, axis=1)
        away = distances > 1e-8 * cost  # a row any nearer counts as lying at z
        weights = 1 / distances[away]
        pull = weights @ (P[away] - z)  # a unit vector towards each row
        # Each row at z holds it back with a force of 1 (Vardi and Zhang's rule).
        strength, hold = np.linalg.norm(pull), np.sum(~away)
        if strength <= hold:
            break
        z, last_cost = z + (1 - hold / strength) * pull / weights.sum(), cost
    return z


def squared_loss(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return `sum((y - X w)^2)`."""
    return float(np.sum((y - X @ w) ** 2))


def absolute_loss(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return `sum(abs(y - X w))`."""
    return float(np.sum(np.abs(y - X @ w)))


def squared_loss_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the gradient of `squared_loss` in `w`, which is `2 X^T (X w - y)`."""
    return 2 * X.T @ (X @ w - y)


def critical_step(X: np.ndarray) -> float:
    """Return the step below which gradient descent on `squared_loss` converges from anywhere.

    Along an eigenvector of `X^T X`, each step multiplies the error by `1 - 2 step eigenvalue`.
    """
    return float(1 / np.linalg.norm(X, 2) ** 2)


def gradient_descent(gradient: Gradient, w0: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    """Return `w` after exactly `n_steps` steps `w - step * gradient(w)` from `w0`."""
    w = np.array(w0, dtype=float)
    for _ in range(n_steps):
        w = w - step * gradient(w)
    return w


def descent_path(gradient: Gradient, w0: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    """Return every point that `gradient_descent` visits, one a row, beginning with `w0`."""
    path = [np.array(w0, dtype=float)]
    for _ in range(n_steps):
        path.append(gradient_descent(gradient, path[-1], step, 1))
    return np.array(path)


def sgd(
    X: np.ndarray, y: np.ndarray, w0: np.ndarray, step: float, order: Iterable[int]
) -> np.ndarray:
    """Return `w` after one step on `(y[i] - X[i] w)^2` for each index `i` in `order`."""
    w = np.array(w0, dtype=float)
    for i in order:
        w = w - step * 2 * (X[i] @ w - y[i]) * X[i]
    return w
