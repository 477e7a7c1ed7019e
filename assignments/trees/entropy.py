"""entropy(y)."""

import math
from collections import Counter

import numpy as np

import reference
from grader.tasks import AnyOf, Task
from reference.trees import Array

from . import solutions
from .options import READY_MADE, UNIT
from .samples import Rng, labels

# A guard of up to 1e-6 inside the logarithm moves the entropy of five labels by under 1e-5.
GUARD = 1e-5

task = Task(solutions.entropy, points=2, options=[UNIT], atol=GUARD, forbid=READY_MADE)


@task.example
def two_to_one_to_one() -> Array:
    """one label on half of the rows, and two on a quarter each"""
    return np.array([3, 3, 7, 9])


@task.case
def zeros_and_ones(rng: Rng) -> Array:
    """the labels 0 and 1 in unequal numbers"""
    return rng.permutation(np.repeat([0, 1], rng.choice(np.arange(2, 8), 2, replace=False)))


@task.case(draws=3)
def labels_with_gaps(rng: Rng) -> Array:
    """three to five labels with gaps between them"""
    return labels(rng, rng.choice(np.arange(1, 6), rng.integers(3, 6), replace=False))


@task.case(draws=1)
def equal_shares(rng: Rng) -> Array:
    """labels that are equally common"""
    return labels(rng, [int(rng.integers(2, 4))] * 3)


@task.case(draws=1)
def one_label(rng: Rng) -> Array:
    """rows that all have the same label"""
    return labels(rng, [int(rng.integers(2, 7))])


@task.case(draws=1)
def one_row(rng: Rng) -> Array:
    """a single row"""
    return labels(rng, [1])


@task.case(draws=1)
def rare_label(rng: Rng) -> Array:
    """a label that only one row in hundreds has"""
    return labels(rng, [int(rng.integers(200, 300)), 1])


def _counts(y: Array) -> Array:
    return np.unique(y, return_counts=True)[1]


def _log(x: Array, unit: str) -> Array:
    return np.log2(x) if unit == "bits" else np.log(x)


def _of_shares(p: Array, unit: str) -> float:
    return -float(np.sum(p * _log(p, unit)))


@task.alternative
def loop_over_a_counter(y: Array, *, unit: str) -> float:
    base = 2 if unit == "bits" else math.e
    return sum(c / len(y) * math.log(len(y) / c, base) for c in Counter(y.tolist()).values())


@task.alternative
def guarded_bincount(y: Array, *, unit: str) -> float:
    p = np.bincount(y) / len(y)
    return -p @ _log(p + 1e-9, unit)


@task.mistake(when={"unit": "bits"})
def nats_for_bits(y: Array) -> float:
    """The result is in nats, 0.693 times the entropy in bits. Check the base of the logarithm."""
    return solutions.entropy(y, unit="nats")


@task.mistake
def base_ten(y: Array) -> float:
    """The logarithms are to base 10. Check which base your handout asks for."""
    return solutions.entropy(y) * math.log10(2)


@task.mistake
def sign_lost(y: Array, *, unit: str) -> float:
    """The sign is wrong. The logarithm of a share is negative, and an entropy never is."""
    return -solutions.entropy(y, unit=unit)


@task.mistake
def counts_for_shares(y: Array, *, unit: str) -> float:
    """The formula is applied to the labels' counts. It needs their shares, which add up to 1."""
    return _of_shares(_counts(y), unit)


@task.mistake
def divided_by_number_of_labels(y: Array, *, unit: str) -> float:
    """Each count is divided by the number of distinct labels. A share is a part of all the rows."""
    return _of_shares(_counts(y) / len(_counts(y)), unit)


@task.mistake
def logarithms_not_weighted(y: Array, *, unit: str) -> float:
    """The logarithms are added up as they are. Each must be weighted by its label's share."""
    return -float(np.sum(_log(_counts(y) / len(y), unit)))


@task.mistake
def mean_for_sum(y: Array, *, unit: str) -> float:
    """The labels' terms are averaged. The shares already weight them, so they are only added."""
    return solutions.entropy(y, unit=unit) / len(_counts(y))


@task.mistake
def a_term_for_each_row(y: Array, *, unit: str) -> float:
    """The sum has a term for each row. It should have one for each distinct label."""
    return _of_shares(np.mean(y[:, None] == y, axis=1), unit)


@task.mistake
def log_of_zero(y: Array, *, unit: str) -> float:
    """A label that does not occur has the share 0, and 0 times log 0 is NaN. Labels need not be
    0, 1, 2, ...: sum only over those that occur."""
    return _of_shares(np.bincount(y) / len(y), unit)


@task.mistake
def positions_for_labels(y: Array, *, unit: str) -> float:
    """Only labels from 0 upwards, such as 0 and 1, are counted. Labels may be any non-negative
    integers, such as 3, 7 and 9: count those that occur in `y`."""
    p = np.array([np.mean(y == label) for label in range(len(_counts(y)))])
    return _of_shares(p[p > 0], unit)


def _any_label_against_the_rest(y: Array, *, unit: str) -> AnyOf:
    return AnyOf([solutions.entropy(1 * (y == label), unit=unit) for label in np.unique(y)])


@task.mistake(like=_any_label_against_the_rest)
def two_labels_only(y: Array, *, unit: str) -> float:
    """This is the formula for two labels, with shares p and 1 - p. There may be any number of
    labels, and each has a term of its own."""
    return solutions.entropy(1 * (y == y[0]), unit=unit)


@task.mistake
def labels_for_shares(y: Array, *, unit: str) -> float:
    """The entries of `y` are treated as weights. They are labels: what matters is how often each
    one occurs."""
    return _of_shares(y[y > 0] / y.sum(), unit)


@task.mistake
def gini_for_entropy(y: Array) -> float:
    """This is the Gini impurity. Entropy weights each share by its logarithm."""
    return reference.gini(y)
