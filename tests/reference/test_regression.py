"""The regression reference against scikit-learn, extended precision and planted answers."""

import mpmath
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score

import reference
from reference.synthetic import noisy_plane, with_singular_values


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_slope_and_line_agree_with_scikit_learn(rng):
    X, y = noisy_plane(rng, 30, 1)
    through_origin = LinearRegression(fit_intercept=False).fit(X, y)
    line = LinearRegression().fit(X, y)
    assert reference.fit_slope(X[:, 0], y) == pytest.approx(through_origin.coef_[0], rel=1e-12)
    assert reference.fit_line(X[:, 0], y) == pytest.approx((line.coef_[0], line.intercept_))


def test_a_planted_line_is_found_far_from_the_origin():
    x = 1e9 + np.arange(5000) / 1024
    assert reference.fit_line(x, 3 * x - 7) == pytest.approx((3, -7), rel=1e-13)


@pytest.mark.parametrize("decades", [0.5, 3, 7, 10])
def test_least_squares_keeps_its_digits_despite_conditioning_and_noise(rng, decades):
    X, y = with_singular_values(rng, 15, np.logspace(0, -decades, 4)), rng.normal(size=15)
    with mpmath.workdps(60):
        exact, _ = mpmath.qr_solve(mpmath.matrix(X.tolist()), mpmath.matrix(y.tolist()))
    assert reference.least_squares(X, y) == pytest.approx(list(map(float, exact)), rel=1e-10)


@pytest.mark.parametrize(("n", "d"), [(20, 3), (3, 3), (3, 8)])
def test_ridge_and_its_normal_equations_agree_with_scikit_learn(rng, n, d):
    X, y = noisy_plane(rng, n, d)
    theirs = Ridge(2.5, fit_intercept=False, solver="svd").fit(X, y).coef_
    assert reference.ridge(X, y, 2.5) == pytest.approx(theirs, rel=1e-10)
    assert np.linalg.solve(*reference.normal_equations(X, y, 2.5)) == pytest.approx(theirs)


def test_a_weight_without_penalty_is_scikit_learns_intercept(rng):
    X, y = noisy_plane(rng, 20, 2)
    theirs = Ridge(4, solver="svd").fit(X, y)
    ours = reference.ridge(np.insert(X, 0, 1, axis=1), y, np.array([0, 4, 4]))
    assert ours == pytest.approx([theirs.intercept_, *theirs.coef_], rel=1e-10)


@pytest.mark.parametrize("n_folds", [2, 4, 11])
def test_cross_validation_agrees_with_scikit_learn(rng, n_folds):
    X, y = noisy_plane(rng, 11, 3)
    model = Ridge(1.5, fit_intercept=False, solver="svd")
    scores = cross_val_score(model, X, y, cv=KFold(n_folds), scoring="neg_mean_squared_error")
    assert reference.cross_validate(X, y, 1.5, n_folds) == pytest.approx(-scores.mean(), rel=1e-10)


@pytest.mark.parametrize(
    ("function", "inputs", "cause"),
    [
        (reference.fit_slope, ([0.0, 0], [1.0, 2]), "every x is 0"),
        (reference.fit_line, ([0.1, 0.1, 0.1], [1.0, 2, 3]), "every x is the same"),
        (reference.least_squares, ([[1, 0.1], [2, 0.2], [3, 0.3]], [1.0, 2, 4]), "dependent"),
        (reference.least_squares, ([[1.0, 0], [2, 0]], [1.0, 2]), "dependent"),
        (reference.least_squares, ([[1.0, 2]], [1.0]), "dependent"),
        (reference.ridge, ([[1.0]], [1.0], -1), "negative"),
        (reference.cross_validate, ([[1.0], [2]], [1.0, 2], 1, 3), "n_folds"),
    ],
)
def test_a_problem_without_one_answer_is_refused(function, inputs, cause):
    with pytest.raises(ValueError, match=cause):
        function(*map(np.array, inputs))
