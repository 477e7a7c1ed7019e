"""Exact distributions of what a valid forest does. Entry `k` of each is the chance of `k`."""

import functools
import math

import numpy as np

from reference.trees import Array

TAIL = 1e-7  # the chance that a valid count falls beyond one end of its accepted range


def binomial(n: int, p: float) -> Array:
    """Return the distribution of the number of successes in `n` independent tries."""
    return np.array([math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)])


@functools.cache
def distinct_rows(n: int) -> Array:
    """Return the distribution of the number of distinct rows in `n` draws from `n`."""
    chances, seen = np.eye(n + 1)[0], np.arange(n + 1) / n
    for _ in range(n):
        chances = chances * seen + np.roll(chances * (1 - seen), 1)
    return chances


def usual(chances: Array) -> tuple[int, int]:
    """Return the narrowest range that leaves a chance of at most `TAIL` beyond each end."""
    below, above = chances.cumsum() <= TAIL, chances[::-1].cumsum() <= TAIL
    return int(below.sum()), int(len(chances) - 1 - above.sum())


def unusual(chances: Array) -> float:
    """Return the chance of a count outside the usual range."""
    low, high = usual(chances)
    return float(chances[:low].sum() + chances[high + 1 :].sum())


def overtaken(n: int, leader: float, runner_up: float) -> float:
    """Return the chance that the runner-up gets as many of `n` votes as the leader, or more.

    Each vote goes to them with these chances, and otherwise elsewhere.
    """
    leads = np.ones(1)  # from -n to n
    for _ in range(n):
        leads = np.convolve(leads, [runner_up, 1 - leader - runner_up, leader])
    return float(leads[: n + 1].sum())
