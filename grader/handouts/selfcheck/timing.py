"""Advisory timing, with no reference to compare with.

The reference was timed at release, in units of a calibration workload. Large inputs travel as
sketches, from which inputs of the same size and spread are drawn again.
"""

import math
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...judging.calls import Inputs, Run, Timer
from ...judging.clocks import clock_step
from ...judging.faults import Fault

_SAMPLE = 256  # entries kept of a large array
_REPETITIONS = 5
_ENOUGH_SECONDS = 0.1  # calls that have taken this long together need no repeating


@dataclass(frozen=True, eq=False)
class Sketch:
    """A large array: its shape, a sample, and how many distinct `levels` its entries take."""

    shape: tuple[int, ...]
    sample: np.ndarray
    levels: int
    ascending: bool


@dataclass(frozen=True, eq=False)
class PublicTiming:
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
    known = value[np.isfinite(value)]
    levels = value.size * np.unique(known).size // max(known.size, 1)
    ascending = value.ndim == 1 and bool(np.all(value[1:] >= value[:-1]))
    return Sketch(value.shape, sample, levels, ascending)


def redrawn(value: Any, rng: np.random.Generator) -> Any:
    """Return `value` with each sketch replaced by an array like the one it was made of."""
    if isinstance(value, list | tuple):
        return type(value)(redrawn(part, rng) for part in value)
    if not isinstance(value, Sketch):
        return value.copy() if isinstance(value, np.ndarray) else value
    sample, size = value.sample, math.prod(value.shape)
    if value.levels > _SAMPLE:  # more than the sample shows: fill its gaps
        ordered = np.sort(sample)
        places = rng.uniform(0, _SAMPLE - 1, value.levels)
        sample = np.interp(places, np.arange(_SAMPLE), ordered).astype(sample.dtype)
    array = rng.permutation(np.resize(sample, size)).reshape(value.shape)
    return np.sort(array) if value.ascending else array


class Stopwatch:
    """A `Timer` that also measures the code that it limits, as `seconds`."""

    def __init__(self, timer: Timer = nullcontext) -> None:
        self._timer, self.seconds = timer, 0.0

    @contextmanager
    def __call__(self, limit: float) -> Iterator[None]:
        clock = _clock()
        with self._timer(limit):
            start = clock()
            yield
            self.seconds = clock() - start


def fastest(call: Callable[[Inputs], tuple[Run, float]], sketches: Inputs) -> float | Fault:
    """Return the least time that `call` reports on redrawn inputs, or its fault."""
    rng = np.random.default_rng(0)
    times: list[float] = []
    while len(times) < _REPETITIONS and sum(times) < _ENOUGH_SECONDS:
        run, seconds = call(redrawn(sketches, rng))
        if isinstance(run.outcomes[-1], Fault):
            return run.outcomes[-1]
        times.append(seconds)
    return min(times)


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

    return min(timeit.repeat(workload, timer=_clock(), number=1, repeat=_REPETITIONS))


def _clock() -> Callable[[], float]:
    """Return the CPU clock, unless its steps are longer than most answers take."""
    return time.perf_counter if clock_step() else time.thread_time
