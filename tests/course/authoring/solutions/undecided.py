"""Things that no example settles"""
import numpy as np


def double(x):
    """Return twice x."""
    return 2 * x


def never_called(x, y):
    """Return the dot product."""
    return x @ y


def estimate_pi(n):
    """Estimate pi from n random points."""
    return 4 * np.mean(np.hypot(*np.random.rand(2, n)) < 1)


def main_axis(X):
    """Return the first principal axis."""
    return np.linalg.svd(X - X.mean(axis=0))[2][0]


print(double(1.5), estimate_pi(1000), main_axis(np.random.randn(30, 3)))
