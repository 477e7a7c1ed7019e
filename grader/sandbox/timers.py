"""Interrupting code that overruns its CPU time."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from ..judging.faults import Interruption

_GRACE_SECONDS = 0.25


def interrupt_after(seconds: float) -> AbstractContextManager[None]:
    """Raise `Interruption` in the code inside, after `seconds` of CPU time."""
    signal.signal(signal.SIGPROF, _interrupt)
    return _armed(signal.ITIMER_PROF, seconds)


@contextmanager
def stop_after(seconds: float) -> Iterator[None]:
    """As `interrupt_after`, and end the process if the code goes on regardless.

    It may be in compiled code, or catch everything.
    """
    with _armed(signal.ITIMER_VIRTUAL, seconds + _GRACE_SECONDS), interrupt_after(seconds):
        yield


@contextmanager
def _armed(timer: int, seconds: float) -> Iterator[None]:
    # Timers nest when an answer imports a sibling file. The outer one waits meanwhile.
    outer, _ = signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, outer)


def _interrupt(number: int, frame: object) -> None:
    raise Interruption("time")
