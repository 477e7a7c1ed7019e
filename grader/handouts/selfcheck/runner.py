"""The self-check's `Runner`: the student's code runs in their own process, under a watchdog."""

import contextvars
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ...judging.calls import Run, Target, separate
from ...judging.faults import Stopped
from ...judging.suites import HardSuite, Suite
from ...loading.program import Program
from ...loading.runner import ProgramRunner
from .forking import CAN_FORK, ForkedRunner
from .surroundings import Scratch
from .timing import Stopwatch
from .watchdog import timer, watched
from .work import StudentCode


class LocalRunner(ProgramRunner):
    """Runs a student's answers in their own process.

    It cannot start a new process, so `close` gives new namespaces and empties the `scratch` folder.
    """

    def __init__(self, work: StudentCode, scratch: Scratch) -> None:
        super().__init__(work.cells, work.markdown)
        self._work, self._scratch = work, scratch
        self._program: Program | None = None
        program = self._live_program()
        self.routes, self.uses = program.routes, program.uses

    def call(self, target: Target, suite: Suite | HardSuite, seed: int) -> Run:
        return self._call(target, separate(suite.inputs), seed, None)

    def timed_call(self, target: Target, suite: Suite) -> tuple[Run, float]:
        stopwatch = Stopwatch(timer)
        return self._call(target, suite.inputs, suite.seed, stopwatch), stopwatch.seconds

    def close(self) -> None:
        self._program = None
        self._scratch.empty()

    def apart(self) -> ProgramRunner:
        self.close()
        if CAN_FORK:
            return ForkedRunner(self._work, self._guard, self._scratch.empty)
        return self

    def _call(self, target: Target, *arguments: Any) -> Run:
        self._running.clear()
        try:
            run = self._send(Program.call, (target, *arguments), target.seconds)
        except Stopped as stopped:
            run = Run([stopped.fault])
        if run.fatal:
            self.close()
        # In a kernel the student has seen each error as it came, and may have mended it since.
        return self._after(replace(run, load_error=None) if self._work.live else run)

    def _send(self, job: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        program = self._live_program()
        return watched(partial(self._context.run, job, program, *arguments), seconds)

    def _live_program(self) -> Program:
        if self._program is None:
            # Each job has a thread of its own, and must see settings such as decimal's precision.
            self._context = contextvars.Context()
            guard = replace(self._guard, timer=timer, notify=self._notice)
            self._program = Program(self.cells, self._work.rules, guard, self._work.objects)
        return self._program
