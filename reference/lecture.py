"""Quantities that the lecture discusses and the quizzes ask for, and that no task computes."""

import itertools
import math
from collections.abc import Sequence

import numpy as np


def condition_number(A: np.ndarray) -> float:
    """Return the largest eigenvalue of the positive definite matrix `A` over its smallest."""
    eigenvalues = np.linalg.eigvalsh(A)
    return float(eigenvalues[-1] / eigenvalues[0])


def least_absolute_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return a `(slope, intercept)` that minimises `sum(abs(y - slope x - intercept))`.

    Some best line passes through two of the points, so for a few points every pair can be tried.
    """
    i, j = np.nonzero(np.less.outer(x, x))
    slopes = (y[j] - y[i]) / (x[j] - x[i])
    intercepts = y[i] - slopes * x[i]
    best = np.abs(y - np.outer(slopes, x) - intercepts[:, None]).sum(axis=1).argmin()
    return float(slopes[best]), float(intercepts[best])


def validation_errors(predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the sum of squared errors on `y` of each model, given as a row of `predictions`."""
    return np.sum((y - predictions) ** 2, axis=1)


def chance_left_out(n: int, n_draws: int) -> float:
    """Return the chance that one given row of `n` is missed by `n_draws` draws with replacement."""
    return (1 - 1 / n) ** n_draws


def chance_of_a_strong_feature(d: int, n_strong: int, n_features: int) -> float:
    """Return the chance that `n_features` distinct features of `d` include one of `n_strong`."""
    return 1 - math.comb(d - n_strong, n_features) / math.comb(d, n_features)


def majority_accuracy(accuracies: Sequence[float]) -> float:
    """Return the chance that more than half of some independent classifiers are right."""
    return sum(
        math.prod(p if right else 1 - p for p, right in zip(accuracies, outcome, strict=True))
        for outcome in itertools.product([True, False], repeat=len(accuracies))
        if sum(outcome) > len(outcome) / 2
    )


def variance_of_average(var: float, correlation: float, n: int) -> float:
    """Return the variance of the mean of `n` predictions, any two of which have `correlation`."""
    return correlation * var + (1 - correlation) * var / n
