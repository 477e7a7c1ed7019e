"""Stopping an answer that does not end, with neither fork nor signals.

The answer runs in a thread, and its caller keeps watch. An overrun is first interrupted with an
exception. Code that swallows it, or sleeps through it, is put to rest and left behind.
"""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType, TracebackType

from ... import limits
from ...judging.calls import Run, Timer, steady
from ...judging.faults import Interruption, fault_from

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5  # for an interrupted answer to unwind
_AWAKE_SHARE = 0.05  # code that uses less of a core than this is asleep
_STACK_BYTES = 64 * limits.MB  # a thread's own is too small for deep recursion on some systems


class _Asleep(Interruption):
    def __init__(self) -> None:
        super().__init__("asleep")


class _Parked(BaseException):
    """Never finishes being raised: the thread that receives it waits for ever, using no CPU.

    It must not unwind instead, since it would then undo settings that are no longer its own.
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

    def look(self) -> None:
        now = _reading()
        # BLAS threads count towards CPU time, and a busy machine towards the wall clock.
        if min(now[0] - self.start[0], now[1] - self.start[1]) > self.seconds:
            self.overrun = Interruption
        elif now[1] - self.awake[1] > _AWAKE_SHARE * limits.ASLEEP_SECONDS:
            self.awake = now
        elif now[0] - self.awake[0] > limits.ASLEEP_SECONDS:
            self.overrun = _Asleep


class _Worker(threading.Thread):
    def __init__(self, job: Callable[[Timer], Run]) -> None:
        super().__init__(name="self-check", daemon=True)
        self._job = job
        self.done = threading.Event()  # after Ctrl-C in `join`, `is_alive` may be wrong
        self.budget: _Budget | None = None
        self.result: Run | BaseException | None = None

    def run(self) -> None:
        try:
            self.result = self._job(self._timer)
        except Interruption as late:  # it arrived just as the timed code ended
            self.result = Run([fault_from(late)])
        except BaseException as error:
            self.result = error
        finally:
            self.done.set()

    @contextmanager
    def _timer(self, seconds: float) -> Iterator[None]:
        outer = self.budget  # timers nest when an answer imports a sibling file
        self.budget = budget = _Budget(seconds, _reading(), _reading())
        try:
            yield
        finally:
            self.budget = outer
        if budget.overrun:  # the answer caught the interruption, and then returned
            raise budget.overrun

    def throw(self, error: type[BaseException]) -> None:
        ident = ctypes.c_ulong(self.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(error))


def watched(job: Callable[[Timer], Run]) -> Run:
    """Return what `job` does, given a timer. If it cannot be stopped, return that as its fault."""
    worker, recursion_limit = _Worker(job), sys.getrecursionlimit()
    with steady(0):  # restores what a thread that is left behind cannot
        usual = threading.stack_size(_STACK_BYTES)
        try:
            worker.start()
            threading.stack_size(usual)
            stuck = _keep_watch(worker)
        finally:
            if not worker.done.is_set():  # stuck, or the student pressed Ctrl-C
                worker.throw(_Parked)
            sys.setrecursionlimit(recursion_limit)
    if stuck:
        return Run([fault_from(stuck)])
    if not isinstance(worker.result, Run):
        raise worker.result or RuntimeError("the check ended without a result")
    return worker.result


def _keep_watch(worker: _Worker) -> Interruption | None:
    """Wait for `worker` to end. Return why it must be left behind, if it must."""
    while not worker.done.wait(_POLL_SECONDS):
        if (budget := worker.budget) is None:
            continue
        budget.look()
        if budget.overrun and worker.budget is budget:
            worker.throw(budget.overrun)
            worker.done.wait(_GRACE_SECONDS)
            if worker.budget is budget:
                frame = sys._current_frames().get(worker.ident or 0)
                return budget.overrun().with_traceback(_traceback(frame))
    return None


def _traceback(frame: FrameType | None) -> TracebackType | None:
    traceback = None
    while frame:
        traceback = TracebackType(traceback, frame, frame.f_lasti, frame.f_lineno or 1)
        frame = frame.f_back
    return traceback


def _reading() -> tuple[float, float]:
    return time.monotonic(), time.process_time()
