"""Timing with a clock that may move in steps of 10 or 16 ms, as under gVisor and on Windows."""

import functools
import time
from collections.abc import Callable

_FINE_SECONDS = 1e-4
_LEAST_SECONDS = 1e-9
_STEPS = 10  # a reading of this many steps is good to about a tenth
_MOST_CALLS = 2000


@functools.cache
def clock_step() -> float:
    """Return the step of this machine's CPU clocks.

    It is a thread's clock that is read: while a timer runs, Linux moves a process's only in ticks.
    """
    return step_of(time.thread_time)


def step_of(clock: Callable[[], float]) -> float:
    """Return the least time that `clock` can tell, or 0 if that is too little to matter."""
    steps = []
    for _ in range(3):
        start = clock()
        while (now := clock()) == start:
            pass
        steps.append(now - start)
    return min(steps) if min(steps) > _FINE_SECONDS else 0.0


def mean_seconds(measure: Callable[[], float], step: float) -> float:
    """Repeat `measure` until a clock of this `step` has moved enough, and return its mean."""
    total, calls = measure(), 1
    while total < _STEPS * step and calls < _MOST_CALLS:
        total, calls = total + measure(), calls + 1
    return max(total, step, _LEAST_SECONDS) / calls
