"""Small random data that a student can read, and that tells right answers from wrong ones."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from reference.trees import Array

Rng = np.random.Generator
T = TypeVar("T")

# Halves, so that every midpoint is exact in floating point however it is computed.
GRID = np.arange(-12, 13) / 2
_TRIES = 10_000  # far more than any case needs


def label_names(rng: Rng, count: int) -> Array:
    """Return `count` labels in random order, none of which could be taken for a position."""
    return rng.choice(np.arange(count, count + 9), count, replace=False)


def labels(rng: Rng, counts: Sequence[int] | Array) -> Array:
    """Return shuffled labels, as many of each kind as `counts` says."""
    return rng.permutation(np.repeat(label_names(rng, len(counts)), counts))


def distinct_columns(rng: Rng, n: int, d: int) -> Array:
    """Return `n` rows, of which no two share a value of a feature."""
    return np.column_stack([rng.choice(GRID, n, replace=False) for _ in range(d)])


def repeating_columns(rng: Rng, n: int, d: int) -> Array:
    """Return `n` rows in which each feature takes at most four values."""
    return np.column_stack([rng.choice(rng.choice(GRID, 4, replace=False), n) for _ in range(d)])


def tiny_values(rng: Rng, n: int) -> Array:
    """Return `n` values 4e-9 apart. They lie near 0, where they print apart and fit float32."""
    return (rng.integers(1, 9) + np.arange(n)) * 4e-9


def chequerboard(rng: Rng) -> tuple[Array, Array]:
    """Return the four corners of a rectangle, and colours 0 and 1 that no one split tells apart."""
    corners = rng.permutation([[0, 0], [0, 1], [1, 0], [1, 1]])
    return np.take_along_axis(distinct_columns(rng, 2, 2), corners, axis=0), corners.sum(1) % 2


def first_that(is_telling: Callable[[T], bool], draw: Callable[[], T]) -> T:
    """Return the first result of `draw()` that `is_telling`."""
    for _ in range(_TRIES):
        if is_telling(drawn := draw()):
            return drawn
    raise ValueError(f"none of {_TRIES} draws tells the right answer from the wrong ones")
