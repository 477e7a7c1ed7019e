"""A sample submission: Simpson's weights are swapped, and the times are taken to be even."""

import numpy as np


def trapezoid(f, a, b, n):
    x = np.linspace(a, b, n + 1)
    return np.sum(f(x[1:]) + f(x[:-1])) * (b - a) / (2 * n)


def simpson(f, a, b, n):
    y = f(np.linspace(a, b, n + 1))
    return (b - a) / (3 * n) * (y[0] + 2 * y[1:-1:2].sum() + 4 * y[2:-1:2].sum() + y[-1])


def distance(t, v):
    return (t[1] - t[0]) * np.sum(v[1:] + v[:-1]) / 2
