"""Trying edits of a student's code in a copy of their process, where the system can make one.

An edit may never come back from compiled code, or may ask for all the memory there is. Neither
must cost the student their notebook's kernel.
"""

import os
import signal
import warnings
from collections.abc import Callable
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
from .work import Work


class ForkedRunner(ProgramRunner):
    """Runs each request in a child of this process. `guard` knows the statements to skip."""

    def __init__(self, work: Work, guard: Guard, tidy: Callable[[], None]) -> None:
        super().__init__(work.cells, work.markdown)
        self._work, self._guard, self._tidy = work, guard, tidy
        self._child: tuple[int, Any] | None = None

    def close(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            connection.close()
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)
            self._tidy()

    def _send(self, job: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        connection = self._connection()
        try:
            connection.send((job, arguments))
            if not connection.poll(seconds):
                raise Stopped(Fault("asleep"))
            return connection.recv()
        except (EOFError, OSError):
            raise Stopped(Fault("crash")) from None

    def _connection(self) -> Any:
        if self._child is None:
            ours, theirs = Pipe()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a kernel has threads, which the child never uses
                process = os.fork()
            if process == 0:
                ours.close()
                self._serve(theirs)
            theirs.close()
            self._child = process, ours
        return self._child[1]

    def _serve(self, connection: Connection) -> NoReturn:
        try:
            for descriptor in (1, 2):  # where LAPACK complains of what an edit gives it
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            _limit_memory()
            guard = replace(self._guard, timer=stop_after)
            program = Program(self.cells, self._work.rules, guard, self._work.objects)
            while True:
                job, arguments = connection.recv()
                connection.send(job(program, *arguments))
        finally:
            os._exit(0)


def _limit_memory() -> None:
    import resource  # which Windows lacks

    with suppress(OSError, ValueError):  # only Linux says what is in use, and holds to a limit
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (in_use + limits.MEMORY_BYTES, hard))
