"""Stopping an answer that does not end, with neither fork nor signals.

The answer runs in a thread, and its caller keeps watch. An overrun is first interrupted with an
exception. Code that swallows it, or sleeps through it, is blocked for good, and left behind.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType, TracebackType
from typing import Any

from ... import limits
from ...judging.calls import steady
from ...judging.faults import Fault, Interruption, Stopped, fault_from
from ...timers import raise_in_thread

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5  # for an interrupted answer to unwind
_SLACK_SECONDS = 40.0  # for a whole job, whose imports have their own limit
_AWAKE_SHARE = 0.05  # code that uses less of a core than this is asleep
_STACK_BYTES = 64 * limits.MB  # a thread's own is too small for deep recursion on some systems


class _Asleep(Interruption):
    def __init__(self) -> None:
        super().__init__("asleep")


class _Parked(BaseException):
    """An exception whose constructor blocks, so that the thread which gets it stops for good.

    If that thread unwound instead, it would undo settings that a later check has made.
    """

    def __init__(self) -> None:
        threading.Event().wait()


@dataclass
class _Budget:
    """The time that some code may take. Each reading is of the wall clock and of CPU time."""

    seconds: float
    start: tuple[float, float]
    awake: tuple[float, float]
    overrun: type[Interruption] | None = None

    def is_spent(self) -> bool:
        now = _reading()
        # BLAS threads count towards CPU time, and a busy machine towards the wall clock.
        return min(now[0] - self.start[0], now[1] - self.start[1]) > self.seconds

    def pause_since(self, start: tuple[float, float]) -> None:
        self.awake = now = _reading()
        self.start = self.start[0] + now[0] - start[0], self.start[1] + now[1] - start[1]

    def look(self) -> None:
        now = _reading()
        if self.is_spent():
            self.overrun = Interruption
        elif now[1] - self.awake[1] > _AWAKE_SHARE * limits.ASLEEP_SECONDS:
            self.awake = now
        elif now[0] - self.awake[0] > limits.ASLEEP_SECONDS:
            self.overrun = _Asleep


class _Worker(threading.Thread):
    def __init__(self, job: Callable[[], Any]) -> None:
        super().__init__(name="self-check", daemon=True)
        self._job = job
        self.done = threading.Event()  # after Ctrl-C in `join`, `is_alive` may be wrong
        self.budget: _Budget | None = None
        self.result: Any = None
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.result = self._job()
        except (Interruption, MemoryError) as late:  # it came outside the guarded code
            self.error = Stopped(fault_from(late))
        except BaseException as error:
            self.error = error
        finally:
            self.done.set()


def is_watched() -> bool:
    """Return whether this thread runs a job of `watched`."""
    return isinstance(threading.current_thread(), _Worker)


@contextmanager
def timer(seconds: float) -> Iterator[None]:
    """Inside a job of `watched`, have the code in the block interrupted if it overruns."""
    if not isinstance(worker := threading.current_thread(), _Worker):
        yield  # a thread of the student's own
        return
    outer = worker.budget  # timers nest when an answer imports something
    worker.budget = budget = _Budget(seconds, _reading(), _reading())
    try:
        yield
    finally:
        worker.budget = outer
        if outer:
            outer.pause_since(budget.start)
    if budget.overrun:  # the answer caught the interruption, and then returned
        raise budget.overrun


def watched(job: Callable[[], Any], seconds: float) -> Any:
    """Return what `job` does. Raise `Stopped` if it is left behind, or is far over `seconds`."""
    worker, recursion_limit = _Worker(job), sys.getrecursionlimit()
    with steady(0):  # restores what a thread that is left behind cannot
        usual = threading.stack_size(_STACK_BYTES)
        try:
            worker.start()
            threading.stack_size(usual)
            _keep_watch(worker, seconds + _SLACK_SECONDS)
        finally:
            if not worker.done.is_set():  # stuck, or the student pressed Ctrl-C
                raise_in_thread(worker.ident or 0, _Parked)
            sys.setrecursionlimit(recursion_limit)
    if worker.error:
        raise worker.error
    return worker.result


def _keep_watch(worker: _Worker, seconds: float) -> None:
    """Wait for `worker` to end, or raise `Stopped`."""
    whole = _Budget(seconds, _reading(), _reading())
    while not worker.done.wait(_POLL_SECONDS):
        if whole.is_spent():
            raise Stopped(Fault("time"), overdue=True)
        if (budget := worker.budget) is None:
            continue
        budget.look()
        if budget.overrun and worker.budget is budget:
            raise_in_thread(worker.ident or 0, budget.overrun)
            deadline = time.monotonic() + _GRACE_SECONDS
            while worker.budget is budget and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS / 10)
            if worker.budget is budget:
                frame = sys._current_frames().get(worker.ident or 0)
                raise Stopped(fault_from(budget.overrun().with_traceback(_traceback(frame))))


def _traceback(frame: FrameType | None) -> TracebackType | None:
    traceback = None
    while frame:
        traceback = TracebackType(traceback, frame, frame.f_lasti, frame.f_lineno or 1)
        frame = frame.f_back
    return traceback


def _reading() -> tuple[float, float]:
    return time.monotonic(), time.process_time()
