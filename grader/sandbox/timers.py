"""Interrupting code that overruns its CPU time."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from ..calling.faults import Interruption

_GRACE_SECONDS = 0.25


@contextmanager
def interrupt_after(seconds: float) -> Iterator[None]:
    """Raise `Interruption` in the code inside, after `seconds` of CPU time."""
    signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextmanager
def stop_after(seconds: float) -> Iterator[None]:
    """As `interrupt_after`, and end the process if the code goes on regardless.

    It may be in compiled code, or catch everything.
    """
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + _GRACE_SECONDS)
    try:
        with interrupt_after(seconds):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _interrupt(number: int, frame: object) -> None:
    raise Interruption("time")
