"""Trying edits of a student's code in a copy of their process, where the system can make one.

An edit may never come back from compiled code, or may ask for all the memory there is. Neither
must cost the student their notebook's kernel.
"""

import os
import signal
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn

from ... import limits
from ...judging.faults import Fault, Stopped
from ...loading.program import Program
from ...loading.runner import ProgramRunner
from ...loading.running import Guard
from ...timers import stop_after
from .surroundings import refusing
from .work import StudentCode

CAN_FORK = hasattr(os, "fork")
_EXIT = os._exit  # a check replaces this with an exception, and a child must never unwind

_program: Program | None = None  # in a child


class ForkedHost:
    """Runs jobs in a child of this process, until it is closed. `tidy` then clears up after it."""

    files: Mapping[str, bytes] = {}

    def __init__(self, tidy: Callable[[], None]) -> None:
        self.timer, self._tidy = stop_after, tidy
        self._child: tuple[int, Any] | None = None

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        """Return the result of `job`, or the `Fault` that ended its process."""
        connection = self.start()
        try:
            connection.send((job, arguments))
            if connection.poll(seconds):
                return connection.recv()
            fault = Fault("asleep")
        except (EOFError, OSError):
            fault = Fault("crash")
        self.close()
        return fault

    def start(self, prepare: Callable[[], None] = lambda: None) -> Any:
        """Return the connection to the child. A new one first calls `prepare`."""
        if self._child is None:
            ours, theirs = Pipe()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a kernel has threads, which the child never uses
                process = os.fork()
            if process == 0:
                ours.close()
                _serve(theirs, prepare)
            theirs.close()
            self._child = process, ours
        return self._child[1]

    def close(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)
            connection.close()
            self._tidy()


class ForkedRunner(ProgramRunner):
    """Holds the student's `Program` in a `ForkedHost`. `guard` knows the statements to skip."""

    def __init__(self, work: StudentCode, guard: Guard, tidy: Callable[[], None]) -> None:
        super().__init__(work.cells, work.markdown)
        self._work, self._guard, self._host = work, guard, ForkedHost(tidy)

    def close(self) -> None:
        self._host.close()

    def _send(self, job: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        self._host.start(self._read)
        reply = self._host.ask(_on_program, job, *arguments, seconds=seconds)
        if isinstance(reply, Fault):
            raise Stopped(reply)
        return reply

    def _read(self) -> None:
        global _program
        guard = replace(self._guard, timer=stop_after)
        _program = Program(self.cells, self._work.rules, guard, self._work.objects)


def _on_program(job: Callable[..., Any], *arguments: Any) -> Any:
    return job(_program, *arguments)


def _serve(connection: Connection, prepare: Callable[[], None]) -> NoReturn:
    try:
        for descriptor in (1, 2):  # where LAPACK complains of what an edit gives it
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        _limit_memory()
        with refusing():
            prepare()
            while True:
                job, arguments = connection.recv()
                connection.send(job(*arguments))
    finally:
        _EXIT(0)


def _limit_memory() -> None:
    import resource  # which Windows lacks

    with suppress(OSError, ValueError):  # only Linux says what is in use, and holds to a limit
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (in_use + limits.MEMORY_BYTES, hard))
