import math

import numpy as np

from .methods import bottom, fit, log_normal, xy


def coin_estimate(q):
    p = np.linspace(0, 1, 10_001)
    return [p[np.prod([p if toss else 1 - p for toss in q.vector()], axis=0).argmax()]]


def coin_log_likelihood(q):
    p = q.number("p = #")
    return [math.log(math.prod(p if toss else 1 - p for toss in q.vector()))]


def likelihood_peak(q):
    peak = q.number("at p = #")
    return [q.number("after #") * (peak if "were heads" in q.text else 1 - peak)]


def gaussian_log_density(q):
    return [log_normal(q.number("x = #"), q.number(r"\mu = #"), q.number("^2 = #"))]


def gaussian_fit(q):
    return [np.var(q.vector())]


def bivariate_log_density(q):
    # The density of the first coordinate, times that of the second given the first.
    (mu, ((a, b), (_, d))), x = q.matrices(), q.vector()
    second = log_normal(x[1], mu[1] + b / a * (x[0] - mu[0]), d - b * b / a)
    return [log_normal(x[0], mu[0], a) + second]


def regression_log_likelihood(q):
    x, y = xy(q)
    return [log_normal(y, q.number("y_i = # x_i") * x, q.number("^2 = #")).sum()]


def noise_variance(q):
    x, y = xy(q)
    return [np.mean((y - fit(x, y) * x) ** 2)]


def prior_as_penalty(q):
    var, prior_var = q.number(r"\sigma^2 = #"), q.number(r"\tau^2 = #")
    # For one row with x = y = 1, ridge gives 1 / (1 + lam).
    return 1 / bottom(lambda w: -log_normal(1, w[0], var) - log_normal(w[0], 0, prior_var)) - 1


def most_probable_weight(q):
    (x, y), var = xy(q), q.number("variance #. The prior")
    prior_var = q.number("is Gaussian, with mean 0 and variance #")
    return bottom(lambda w: -log_normal(y, w * x, var).sum() - log_normal(w[0], 0, prior_var))
