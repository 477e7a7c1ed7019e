"""Likelihoods, and the parameters that maximise them.

Logarithms are natural. A density is never formed before its logarithm is taken: it would
underflow to 0 long before the logarithm is out of range.
"""

import numpy as np


def bernoulli_log_likelihood(p: float, x: np.ndarray) -> float:
    """Return the log probability of the zeros and ones `x`, when each is 1 with probability `p`."""
    with np.errstate(divide="ignore"):  # what cannot happen has log probability -inf
        return float(np.sum(np.log(np.where(np.equal(x, 1), p, 1 - p))))


def bernoulli_mle(x: np.ndarray) -> float:
    """Return the most likely probability of a 1, given the zeros and ones `x`: their mean."""
    return float(np.mean(x))


def gaussian_log_pdf(x: np.ndarray, mu: float | np.ndarray, var: float) -> np.ndarray:
    """Return the log density of `N(mu, var)` at each entry of `x`."""
    if not var > 0:
        raise ValueError("var must be positive")
    return -0.5 * (np.log(2 * np.pi * var) + (x - mu) ** 2 / var)


def gaussian_mle(x: np.ndarray) -> tuple[float, float]:
    """Return the most likely `(mu, var)` for the sample `x`. The variance divides by `n`."""
    mu = np.mean(x)
    # A second pass, since `mean(x^2) - mu^2` cancels when the mean dwarfs the spread.
    return float(mu), float(np.mean((x - mu) ** 2))


def multivariate_log_pdf(X: np.ndarray, mu: np.ndarray, cov: np.ndarray) -> np.ndarray:
    """Return the log density of `N(mu, cov)` at each row of `X`; `cov` is positive definite.

    With `cov = L L^T`, the entries of `L^-1 (x - mu)` are independent standard Gaussians, and
    half the log determinant of `cov` is the sum of the logarithms of `L`'s diagonal.
    """
    L = np.linalg.cholesky(cov)
    Z = np.linalg.solve(L, (X - mu).T)
    return gaussian_log_pdf(Z, 0, 1).sum(axis=0) - np.log(np.diag(L)).sum()


def regression_log_likelihood(w: np.ndarray, var: float, X: np.ndarray, y: np.ndarray) -> float:
    """Return the total log likelihood of `y[i] ~ N(X[i] w, var)`."""
    return float(np.sum(gaussian_log_pdf(y, X @ w, var)))


def regression_mle(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the most likely `(w, var)`: least squares, and its mean squared residual."""
    w = _best_fit(X, y)
    return w, float(np.mean((y - X @ w) ** 2))


def regression_map(
    X: np.ndarray, y: np.ndarray, var: float, prior_var: float | np.ndarray
) -> np.ndarray:
    """Return the most probable `w` under the prior `N(0, prior_var I)`.

    This is ridge with `lam = var / prior_var`: the prior counts as `d` more observations, each
    saying that one weight is 0. A vector `prior_var` gives each weight its own variance.
    """
    d = X.shape[1]
    prior_rows = np.sqrt(var / prior_var) * np.eye(d)
    return _best_fit(np.vstack([X, prior_rows]), np.append(y, np.zeros(d)))


def _best_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    w, _, rank, _ = np.linalg.lstsq(np.asarray_chkfinite(X), y, rcond=None)
    if rank < X.shape[1]:
        raise ValueError("the columns of X are dependent, so many weights are equally likely")
    return w
