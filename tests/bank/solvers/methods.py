"""What the solvers share: minimising, ranking without ties, and reading common tables."""

import itertools
import math

import numpy as np


def bottom(loss, d=1):
    """Return the minimiser of a quadratic `loss` in `d` unknowns, from its values alone."""
    eye, zero = np.eye(d), loss(np.zeros(d))
    curvature = [[loss(a + b) - loss(a) - loss(b) + zero for a in eye] for b in eye]
    return np.linalg.solve(curvature, [(loss(-a) - loss(a)) / 2 for a in eye])


def slope_of(loss, w):
    """Return the gradient of a quadratic `loss`, for which central differences are exact."""
    return np.array([(loss(w + a) - loss(w - a)) / 2 for a in np.eye(len(w))])


def fit(X, y, lam=0):
    X = np.reshape(X, (len(y), -1))
    return bottom(lambda w: np.nansum((y - X @ w) ** 2) + lam * w @ w, X.shape[1])


def least(costs, k=1):
    """Return the positions of the `k` least costs, which must not tie with the next."""
    order = np.argsort(costs)
    assert k == len(costs) or costs[order[k]] - costs[order[k - 1]] > 1e-6, "a tie"
    return order[:k]


def best(options, cost):
    options = list(options)
    return options[least([cost(option) for option in options])[0]]


def commonest(labels):
    return best(set(labels), lambda label: -list(labels).count(label))


def bits(counts):
    return -sum(c / sum(counts) * math.log2(c / sum(counts)) for c in counts if c)


def bits_left(*sides):
    return sum(sum(side) * bits(side) for side in sides) / sum(map(sum, sides))


def log_normal(x, mean, var):
    return np.log(np.exp(-((x - mean) ** 2) / (2 * var)) / math.sqrt(2 * math.pi * var))


def midpoints(x):
    return [(a + b) / 2 for a, b in itertools.pairwise(sorted(set(x)))]


def points(q, letter="x"):
    return np.transpose(q.columns(f"${letter}_1$", f"${letter}_2$"))


def distances(q):
    return np.array([math.dist(point, q.vector("query $")) for point in points(q)])


def xy(q):
    return q.columns("$x$", "$y$")


def lam(q):
    return q.number(r"\lambda = #")
