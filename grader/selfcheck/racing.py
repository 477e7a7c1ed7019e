"""Advisory timing, with no reference to race.

The reference was timed at release, in units of a calibration workload. Large inputs travel as
sketches, from which inputs of the same size and spread are drawn again.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..calling.calls import Inputs

# Windows counts CPU time in steps of 16 ms, which is longer than most answers take.
clock = time.perf_counter if sys.platform == "win32" else time.thread_time
_SAMPLE = 256  # entries kept of a large array


@dataclass(frozen=True, eq=False)
class Sketch:
    """A large array: its shape and a sample. `blur` keeps distinct entries distinct."""

    shape: tuple[int, ...]
    sample: np.ndarray
    blur: float
    ascending: bool


@dataclass(frozen=True, eq=False)
class Race:
    """A timing check. `cost` is the reference's time on `sketches`, in calibration workloads."""

    sketches: Inputs
    cost: float
    limit: float
    hint: str


def sketched(value: Any) -> Any:
    """Return `value` with each large array replaced by its sketch."""
    if isinstance(value, list | tuple):
        return type(value)(map(sketched, value))
    if not isinstance(value, np.ndarray) or value.size <= _SAMPLE:
        return value
    sample = np.random.default_rng(0).choice(value.ravel(), _SAMPLE, replace=False)
    known = sample[np.isfinite(sample)]
    continuous = value.dtype.kind == "f" and 2 * np.unique(known).size > known.size
    blur = float(np.ptp(known)) / _SAMPLE if continuous else 0.0
    ascending = value.ndim == 1 and bool(np.all(value[1:] >= value[:-1]))
    return Sketch(value.shape, sample, blur, ascending)


def redrawn(value: Any, rng: np.random.Generator) -> Any:
    """Return `value` with each sketch replaced by an array like the one it was made of."""
    if isinstance(value, list | tuple):
        return type(value)(redrawn(part, rng) for part in value)
    if not isinstance(value, Sketch):
        return value.copy() if isinstance(value, np.ndarray) else value
    array = rng.choice(value.sample, value.shape)
    if value.blur:
        array += value.blur * rng.random(value.shape)
    return np.sort(array) if value.ascending else array


def seconds_of(function: Callable[[], Any]) -> float:
    """Return the time that one call takes."""
    start = clock()
    function()
    return clock() - start


def calibration_seconds() -> float:
    """Return this machine's time for a fixed mix of Python, array arithmetic and linear algebra."""
    table = np.random.default_rng(0).normal(size=(4000, 8))

    def workload() -> None:
        np.linalg.qr(table)
        np.sort(table, axis=0)
        for row in table[:25]:
            ((table - row) ** 2).sum()
        for row in table[:500]:
            row.dot(row)

    return max(min(seconds_of(workload) for _ in range(4)), 1e-6)
