"""The process in which answers run. It serves requests until the grader hangs up.

A request names a function to call. Once a student's code has run, nothing that this process says
is trusted: the grader takes its replies as the answer's own.
"""

import os
import signal
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..errors import Unreadable
from ..judging import codec
from ..judging.calls import Inputs, Run, Target
from ..judging.faults import Fault, Interruption
from ..loading.cells import Cell
from ..loading.program import Program
from ..loading.rules import Rules
from ..timers import stop_after
from . import channel, requests

OUT_OF_MEMORY = 113  # the exit status when not even a reply can be built
WAKE = signal.SIGUSR1  # the grader has seen this process sleep for too long
READING_SECONDS = 30.0

_program: Program


def serve(descriptor: int) -> NoReturn:
    """Answer requests, each with its result and this process's CPU clock."""
    status = 1
    try:
        signal.signal(WAKE, _wake)
        while True:
            function, arguments = requests.unpack(descriptor)
            result = function(*arguments)
            channel.write(descriptor, channel.frame(codec.encode((result, time.process_time()))))
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)


def load(cells: Sequence[Cell], rules: Rules, files: Mapping[str, bytes]) -> dict[str, Any]:
    """Read a submission, and lay out the files that it may open. None of its code runs."""
    global _program
    try:
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        with stop_after(READING_SECONDS):
            _program = Program(cells, rules)
    except Unreadable as error:
        return {"problem": str(error)}
    except OSError as error:
        return {"problem": f"The submission's files could not be laid out: {error}."}
    except (MemoryError, RecursionError, Interruption):
        return {"problem": "The submission's code is too large or too deeply nested to read."}
    return {"uses": _program.uses}


def call(target: Target, inputs: Sequence[Inputs], seed: int, racing: bool) -> Any:
    """Call one of the submission's answers on `inputs`."""
    return flatten(_program.run(target, inputs, seed, stop_after, racing))


def readable(paths: Sequence[str]) -> list[str]:
    """Return those of `paths` that this process can open."""
    opened = []
    for path in paths:
        try:
            os.close(os.open(path, os.O_RDONLY))
        except OSError:
            continue
        opened.append(path)
    return opened


def flatten(run: Run) -> Any:
    """Return `run` as a plain value, which `client` turns back."""

    def pair(outcome: Any) -> tuple[bool, Any]:
        is_fault = isinstance(outcome, Fault)
        return is_fault, tuple(vars(outcome).values()) if is_fault else outcome

    return [pair(outcome) for outcome in (run.setback, *run.outcomes)]


def _wake(number: int, frame: object) -> None:
    raise Interruption("asleep")
