"""information_gain(y, left)."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import reference
from grader.tasks import AnyOf, Task
from reference.trees import Array

from . import solutions
from .entropy import GUARD
from .options import READY_MADE, SCALE, UNIT
from .samples import Rng, first_that, label_names, labels

Inputs = tuple[Array, Array]

task = Task(
    solutions.information_gain,
    points=2,
    options=[UNIT, SCALE],
    atol=GUARD,
    rtol=GUARD,
    forbid=READY_MADE,
)


@task.example
def one_pure_side() -> Inputs:
    """a split with one pure side"""
    return np.array([3, 3, 3, 7, 7, 7]), np.array([True, True, False, False, False, False])


@task.case(draws=4)
def unequal_sides(rng: Rng) -> Inputs:
    """sides of unequal size, each with several labels"""

    def is_telling(inputs: Inputs) -> bool:
        parts = _parts(*inputs, "bits")
        gain = parts.parent - parts.children
        return min(parts.left, parts.right, abs(parts.left - parts.right), gain) > 0.03

    size = rng.choice([3, 4, 7, 8])
    return first_that(is_telling, lambda: (labels(rng, [5, 4, 2]), rng.permutation(11) < size))


@task.case(draws=1)
def perfect_split(rng: Rng) -> Inputs:
    """a split that parts the labels 0 and 1 perfectly"""
    y = rng.permutation(np.repeat([0, 1], rng.choice(np.arange(2, 7), 2, replace=False)))
    return y, y == rng.integers(2)


@task.case
def one_row_apart(rng: Rng) -> Inputs:
    """a side of a single row"""
    return labels(rng, [3, 2, 2]), (rng.permutation(7) == 0) ^ (rng.random() < 0.5)


@task.case(draws=1)
def useless_split(rng: Rng) -> Inputs:
    """two sides with the same shares of each label"""
    order = rng.permutation(9)
    return np.tile(label_names(rng, 2)[[0, 0, 1]], 3)[order], order < 3


@task.case(draws=1)
def empty_left(rng: Rng) -> Inputs:
    """an empty left side"""
    return labels(rng, [3, 2]), np.zeros(5, dtype=bool)


@task.case(draws=1)
def empty_right(rng: Rng) -> Inputs:
    """an empty right side"""
    return labels(rng, [3, 2, 1]), np.ones(6, dtype=bool)


@task.alternative
def loops_over_lists(y: Array, left: Array, *, unit: str, scale: str) -> float:
    def total(part: list[int]) -> float:
        shares = [part.count(label) / len(part) for label in part]
        return -sum(math.log(p, 2 if unit == "bits" else math.e) for p in shares)

    gain = total(list(y)) - total(list(y[left])) - total(list(y[~left]))
    return gain if scale == "total" else gain / len(y)


@task.alternative
def from_the_joint_table(y: Array, left: Array, *, unit: str, scale: str) -> float:
    joint = np.array([np.bincount(y, weights=side) for side in (left, ~left)]) / len(y)
    side, label = joint.sum(axis=1, keepdims=True) + 1e-12, joint.sum(axis=0) + 1e-12
    nats = np.sum(joint * np.log(joint / side / label + 1e-12))
    return solutions.scaled(nats / math.log(2) if unit == "bits" else nats, y, scale)


class Parts(NamedTuple):
    """The entropies before and after a split, the left side's share, and the number of rows."""

    parent: float
    left: float
    right: float
    share: float
    n: int

    @property
    def children(self) -> float:
        return self.share * self.left + (1 - self.share) * self.right


def _parts(y: Array, left: Array, unit: str) -> Parts:
    entropy = functools.partial(solutions.entropy, unit=unit)
    of_left, of_right = (entropy(side) if len(side) else 0.0 for side in (y[left], y[~left]))
    return Parts(entropy(y), of_left, of_right, float(left.mean()), len(y))


def wrong_formula(formula: Callable[[Parts], float]) -> Callable[[Parts], float]:
    """Add a mistake in combining the parts, whether or not empty sides are dealt with first."""

    def judge(y: Array, left: Array, *, unit: str, scale: str) -> AnyOf:
        gain = answer(y, left, unit=unit, scale=scale)
        return AnyOf([gain] if 0 < left.sum() < len(y) else [gain, 0.0])

    def answer(y: Array, left: Array, *, unit: str, scale: str) -> float:
        return solutions.scaled(formula(_parts(y, left, unit)), y, scale)

    answer.__name__, answer.__doc__ = formula.__name__, formula.__doc__
    task.mistake(like=judge)(answer)
    return formula


@wrong_formula
def sides_not_weighted(p: Parts) -> float:
    """Both sides' entropies are subtracted in full. Weight each by its share of the rows."""
    return p.parent - p.left - p.right


@wrong_formula
def sides_averaged(p: Parts) -> float:
    """Each side counts for a half, whatever its size. Weight each by its share of the rows."""
    return p.parent - (p.left + p.right) / 2


@wrong_formula
def weights_swapped(p: Parts) -> float:
    """Each side's entropy is weighted by the other side's share of the rows."""
    return p.parent - (1 - p.share) * p.left - p.share * p.right


@wrong_formula
def weighted_by_counts(p: Parts) -> float:
    """The sides are weighted by their numbers of rows, but the whole is not. Use shares."""
    return p.parent - p.n * p.children


@wrong_formula
def entropy_for_gain(p: Parts) -> float:
    """This is the entropy that is left after the split. The gain is how far it has fallen."""
    return p.children


@wrong_formula
def sign_reversed(p: Parts) -> float:
    """The sign is wrong. The gain is the entropy before the split less that after it."""
    return p.children - p.parent


@wrong_formula
def right_side_added(p: Parts) -> float:
    """The right side's term is added where it should be subtracted. Check the brackets."""
    return p.parent - p.share * p.left + (1 - p.share) * p.right


@wrong_formula
def right_side_left_out(p: Parts) -> float:
    """Only the left side's term is subtracted. The rows outside the mask form a side too."""
    return p.parent - p.share * p.left


@task.mistake
def nan_for_an_empty_side(y: Array, left: Array, *, unit: str, scale: str) -> float:
    """An empty side gives NaN, since its shares are 0 / 0. Such a split gains 0."""
    gain = solutions.information_gain(y, left, unit=unit, scale=scale)
    return gain if 0 < left.sum() < len(y) else math.nan


@task.mistake
def empty_side_gains_all(y: Array, left: Array, *, unit: str, scale: str) -> float:
    """A split with an empty side is given the whole entropy as its gain. It changes nothing, so
    it gains 0."""
    parts = _parts(y, left, unit)
    return solutions.scaled(parts.parent - parts.children * (0 < parts.share < 1), y, scale)


@task.mistake
def gini_for_entropy(y: Array, left: Array, *, scale: str) -> float:
    """This is the fall in Gini impurity. Here, measure each side by its entropy."""
    return solutions.scaled(reference.gain(y, left, reference.gini), y, scale)


@task.mistake(when={"unit": "bits"})
def nats_for_bits(y: Array, left: Array, *, scale: str) -> float:
    """The gain is in nats, 0.693 times that in bits. Check the base of the logarithm."""
    return solutions.information_gain(y, left, unit="nats", scale=scale)
