"""The likelihood reference against scipy, scikit-learn and exact arithmetic."""

import statistics

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize
from sklearn.linear_model import Ridge

import reference
from reference.synthetic import noisy_plane

X, y = noisy_plane(np.random.default_rng(0), 12, 3)
W = np.array([1.0, -2.0, 0.5])


@pytest.mark.parametrize("x", [[1, 0, 0, 1, 0], [1, 1], [0, 0, 0]])
def test_the_bernoulli_mle_is_the_peak_of_scipys_likelihood(x):
    grid = np.linspace(0, 1, 11)
    theirs = [stats.bernoulli.logpmf(x, p).sum() for p in grid]
    assert [reference.bernoulli_log_likelihood(p, x) for p in grid] == pytest.approx(theirs)
    assert reference.bernoulli_mle(np.array(x)) == pytest.approx(grid[np.argmax(theirs)])


def test_the_gaussian_log_density_agrees_with_scipy_far_into_the_tails():
    x = np.array([-1e6, -40, 0, 1.5, 900])
    assert reference.gaussian_log_pdf(x, 1.5, 0.04) == pytest.approx(
        stats.norm.logpdf(x, 1.5, 0.2), rel=1e-14
    )


def test_the_gaussian_mle_agrees_with_exact_arithmetic_at_a_large_mean():
    x = (1e8 + y).tolist()
    exact = statistics.mean(x), statistics.pvariance(x)
    assert reference.gaussian_mle(np.array(x)) == pytest.approx(exact, rel=1e-14)


@pytest.mark.parametrize(("d", "scale"), [(1, 2), (3, 2), (120, 1e-3)])
def test_the_multivariate_log_density_agrees_with_scipy(d, scale):
    rng = np.random.default_rng(d)
    cov = np.atleast_2d(np.cov(scale * rng.normal(size=(d, 4 * d))))
    mu = rng.normal(size=d)
    rows = rng.multivariate_normal(mu, cov, size=4)
    theirs = stats.multivariate_normal(mu, cov).logpdf(rows)
    assert reference.multivariate_log_pdf(rows, mu, cov) == pytest.approx(theirs, rel=1e-11)


def test_the_regression_log_likelihood_agrees_with_scipy():
    theirs = stats.multivariate_normal(X @ W, 2.5).logpdf(y)
    assert reference.regression_log_likelihood(W, 2.5, X, y) == pytest.approx(theirs, rel=1e-13)


def test_the_regression_mle_is_the_peak_of_scipys_likelihood():
    peak = minimize(lambda v: -stats.norm.logpdf(y, X @ v[1:], np.exp(v[0])).sum(), np.ones(4)).x
    w, var = reference.regression_mle(X, y)
    assert [var, *w] == pytest.approx([np.exp(2 * peak[0]), *peak[1:]], rel=1e-4)


@pytest.mark.parametrize("n", [2, 12])
def test_the_map_is_scikit_learns_ridge(n):
    theirs = Ridge(3 / 0.5, fit_intercept=False, solver="svd").fit(X[:n], y[:n]).coef_
    assert reference.regression_map(X[:n], y[:n], 3, 0.5) == pytest.approx(theirs, rel=1e-10)


def test_a_problem_without_one_answer_is_refused():
    with pytest.raises(ValueError, match="dependent"):
        reference.regression_mle(X[:, [0, 0]], y)
    with pytest.raises(ValueError, match="positive"):
        reference.gaussian_log_pdf(y, 0, 0)
