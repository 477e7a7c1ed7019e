"""Interrupting code that overruns its CPU time."""

import ctypes
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial

from .judging.faults import Interruption

_GRACE_SECONDS = 0.25
_POLL_SECONDS = 0.02


def interrupt_after(seconds: float) -> AbstractContextManager[None]:
    """Raise `Interruption` in the code inside, after `seconds` of CPU time."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        return _without_signals(seconds)
    _handle_overruns()
    return _armed(signal.ITIMER_PROF, seconds)


@contextmanager
def stop_after(seconds: float) -> Iterator[None]:
    """As `interrupt_after`, and end the process if the code goes on regardless.

    It may be in compiled code, or catch everything.
    """
    with _armed(signal.ITIMER_VIRTUAL, seconds + _GRACE_SECONDS), interrupt_after(seconds):
        yield


def raise_in_thread(thread: int, error: type[BaseException]) -> None:
    """Have the thread with this identifier raise `error` at its next line of Python."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


@contextmanager
def _armed(timer: int, seconds: float) -> Iterator[None]:
    # Timers nest when an answer imports a sibling file. The outer one waits meanwhile.
    outer, _ = signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, outer)


@cache
def _handle_overruns() -> None:
    signal.signal(signal.SIGPROF, _interrupt)


def _interrupt(number: int, frame: object) -> None:
    raise Interruption("time")


@contextmanager
def _without_signals(seconds: float) -> Iterator[None]:
    """Keep watch from another thread. Only the main thread gets signals, and Windows has none."""
    thread, done = threading.get_ident(), threading.Event()
    clock: Callable[[], float] = time.process_time
    if hasattr(time, "pthread_getcpuclockid"):
        clock = partial(time.clock_gettime, time.pthread_getcpuclockid(thread))
    deadline = clock() + seconds

    def keep_watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if clock() > deadline:
                raise_in_thread(thread, Interruption)
                return

    watcher = threading.Thread(target=keep_watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
