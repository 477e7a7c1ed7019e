"""The descent reference against scipy, scikit-learn and closed forms."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from sklearn.linear_model import SGDRegressor
from sklearn.metrics import mean_absolute_error, mean_squared_error

import reference
from reference.synthetic import noisy_plane

X, y = noisy_plane(np.random.default_rng(0), 12, 3)
W0 = np.array([1.0, -2.0, 0.5])
GRADIENT = partial(reference.squared_loss_gradient, X=X, y=y)


def test_the_closest_point_minimises_the_squared_distances():
    found = minimize(lambda z: np.sum((X - z) ** 2), W0).x
    assert reference.closest_point(X) == pytest.approx(found, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_geometric_median_is_as_good_as_scipys_search(seed):
    P = np.random.default_rng(seed).integers(-3, 4, size=(6, 2)).astype(float)
    settings = {"method": "Nelder-Mead", "options": {"xatol": 1e-9, "fatol": 1e-12}}
    least = minimize(lambda z: np.hypot(*(P - z).T).sum(), [0.1, 0.2], **settings).fun
    ours = reference.sum_of_distances(reference.geometric_median(P), P)
    assert ours == pytest.approx(least, rel=1e-7)


@pytest.mark.parametrize(
    ("P", "median"),
    [
        ([[0, 0], [2, 0], [0, 2], [10, 10]], [1, 1]),  # where the diagonals cross
        ([[0, 0], [1, 0], [1, 0], [1, 0], [-3, 0]], [1, 0]),  # the mean is a row, and not it
        ([[0.3, 0], [0.4, 0], [0.4, 0], [0.4, 0], [0, 0]], [0.4, 0]),  # the same, but for rounding
        ([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]], [0, 0]),
        ([[2, 5], [2, 5]], [2, 5]),
    ],
)
def test_planted_geometric_medians_are_found(P, median):
    assert reference.geometric_median(np.array(P, float)) == pytest.approx(median, abs=1e-3)


def test_the_losses_agree_with_scikit_learn():
    assert reference.squared_loss(W0, X, y) == pytest.approx(12 * mean_squared_error(y, X @ W0))
    assert reference.absolute_loss(W0, X, y) == pytest.approx(12 * mean_absolute_error(y, X @ W0))


def test_the_gradient_agrees_with_finite_differences():
    assert GRADIENT(W0) == pytest.approx(
        approx_fprime(W0, reference.squared_loss, 1e-7, X, y), 1e-5
    )


@pytest.mark.parametrize("n_steps", [0, 1, 2, 5])
def test_descent_follows_the_closed_form_of_its_recurrence(n_steps):
    best = np.linalg.pinv(X) @ y
    shrink = np.eye(3) - 2 * 0.01 * X.T @ X
    path = [best + np.linalg.matrix_power(shrink, t) @ (W0 - best) for t in range(n_steps + 1)]
    assert reference.gradient_descent(GRADIENT, W0, 0.01, n_steps) == pytest.approx(path[-1])
    assert reference.descent_path(GRADIENT, W0, 0.01, n_steps) == pytest.approx(np.array(path))


def test_the_critical_step_divides_convergence_from_divergence():
    below, above = (
        reference.gradient_descent(GRADIENT, W0, share * reference.critical_step(X), 1000)
        for share in (0.99, 1.01)
    )
    assert below == pytest.approx(np.linalg.pinv(X) @ y, abs=1e-6)
    assert np.linalg.norm(above) > 1e6


def test_sgd_agrees_with_scikit_learn():
    order = [3, 3, 0, 11, 5, 0]
    # Their loss is half a square, so their rate is twice ours.
    theirs = SGDRegressor(
        penalty=None,
        fit_intercept=False,
        learning_rate="constant",
        eta0=0.02,
        shuffle=False,
        max_iter=1,
        tol=None,
    ).fit(X[order], y[order], coef_init=W0.copy())
    assert reference.sgd(X, y, W0, 0.01, order) == pytest.approx(theirs.coef_, rel=1e-12)
