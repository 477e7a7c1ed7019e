"""A process that holds one engine, and the handle by which a batch feeds it."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..course import Course
from ..errors import NumgradeError
from ..judging.records import Record
from ..loading.submissions import Submission
from ..sandbox import channel
from ..sandbox.launching import ONE_THREAD, launch


@dataclass(frozen=True)
class Setup:
    """What a worker needs in order to make its engine."""

    root: Path
    assignment: str
    points: float
    unconfined: bool
    hidden: Sequence[Path]


class Worker:
    """Grades one submission at a time, in a process of its own.

    It takes turns with its server and its child. That is a tenth faster if they share a `core`.
    """

    def __init__(self, setup: Setup, core: int | None = None) -> None:
        self._setup, self.core = setup, core
        self._process = launch(
            __name__,
            env={**os.environ, **ONE_THREAD, "PYTHONHASHSEED": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if core is not None:
            with suppress(OSError):  # the process has already ended, or the core was taken away
                os.sched_setaffinity(self._process.pid, {core})
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._unsent: list[Any] = [setup]

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    def grade(self, submission: Submission) -> Record:
        """Return the record. If the process dies, the submission needs attention."""
        try:
            with suppress(BrokenPipeError):  # it may have left a reply that says why
                for message in (*self._unsent, submission):
                    _send(self._requests.fileno(), message)
            self._unsent.clear()
            reply = pickle.loads(channel.receive(self._replies.fileno()))
        except EOFError:
            note = f"The grader's own process ended (status {self._process.wait()}). Grade again."
            student, points = submission.student, self._setup.points
            return Record(student, "needs_attention", None, points, (note,), transient=True)
        if isinstance(reply, NumgradeError):
            raise reply
        return reply

    def interrupt(self) -> None:
        """Have the process drop its work, clean up and end."""
        self._process.terminate()

    def close(self) -> None:
        """Wait for the process to end."""
        self._requests.close()
        self._process.wait()
        self._replies.close()


def main() -> None:
    """Grade what comes on standard input, until that closes."""
    from .engine import Engine  # which the batch's own process need not wait for

    replies = os.dup(1)
    os.dup2(2, 1)  # a course's stray print must not garble a reply
    signal.signal(signal.SIGTERM, _stop)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        setup = pickle.loads(channel.receive(0))
        try:
            course = Course(setup.root)
            with Engine(course, setup.assignment, setup.unconfined, setup.hidden) as engine:
                try:
                    while True:
                        _send(replies, engine.grade(pickle.loads(channel.receive(0))))
                finally:
                    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # nothing may stop the clean-up
        except NumgradeError as error:
            _send(replies, error)
    sys.stdout.flush()
    os._exit(0)  # the interpreter's own shutdown would only keep the batch waiting


def _stop(number: int, frame: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _send(descriptor: int, message: Any) -> None:
    channel.write(descriptor, channel.frame(pickle.dumps(message, pickle.HIGHEST_PROTOCOL)))
