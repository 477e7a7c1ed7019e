"""The process in which answers run. It serves requests until the grader hangs up.

A request names a function to call. Once a student's code has run, nothing that this process says
is trusted: the grader takes its replies as the answer's own.
"""

import os
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any, NoReturn

from ..errors import Unreadable
from ..judging import codec
from ..judging.calls import Inputs, Run, Target
from ..judging.checking import SHORTCUT
from ..judging.faults import Fault, Interruption
from ..loading.cells import Cell
from ..loading.data import found_by_any_path, write_missing
from ..loading.program import Program
from ..loading.rules import Rules
from ..loading.running import Guard
from ..timers import stop_after
from . import channel, requests
from .endless import LoopWatch

OUT_OF_MEMORY = 113  # the exit status when not even a reply can be built
# The grader has seen this process sleep for too long. Windows only imports this module.
WAKE = getattr(signal, "SIGUSR1", signal.SIGTERM)
READING_SECONDS = 30.0

for_life = ExitStack()  # what is entered here lasts as long as the process
_program: Program
_descriptor: int | None = None


def serve(descriptor: int) -> NoReturn:
    """Answer requests, each with its result and this process's CPU clock."""
    global _descriptor
    status, _descriptor = 1, descriptor
    try:
        while True:
            function, arguments = requests.unpack(descriptor)
            result = function(*arguments)
            if function is not load_quietly:
                reply = codec.encode((result, time.process_time()))
                channel.write(descriptor, channel.frame(reply))
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)


def read(
    cells: Sequence[Cell], rules: Rules, files: Mapping[str, bytes], guard: Guard
) -> dict[str, Any]:
    """Read a submission, and lay out its own data files. None of its code runs."""
    global _program
    try:
        lay_out(files)
        with stop_after(READING_SECONDS):
            guard.timer, guard.notify = stop_after, notify
            if any("while" in cell.text for cell in cells):
                guard.loop_watch = LoopWatch
            _program = Program(cells, rules, guard)
            found = {"routes": _program.routes, "uses": _program.uses}
    except Unreadable as error:
        return {"problem": str(error)}
    except OSError as error:
        return {"problem": f"The submission's files could not be laid out: {error}."}
    except (MemoryError, RecursionError, Interruption):
        return {"problem": "The submission's code is too large or too deeply nested to read."}
    return found


def lay_out(files: Mapping[str, bytes]) -> None:
    """Add `files` to the assignment's data in the working folder, where any path finds them."""
    if files:
        write_missing(files, Path())
        for_life.enter_context(found_by_any_path(files))


def on_program(job: Callable[..., Any], *arguments: Any) -> Any:
    return job(_program, *arguments)


def load_quietly(target: Target) -> None:
    """Load an answer by the shortcut. This request gets no reply."""
    _program.load(target, SHORTCUT)


def call(target: Target, inputs: Sequence[Inputs], seed: int, timed: bool, strict: bool) -> Any:
    """Call the loaded answer on `inputs`. They are `strict` if any error loses all the points."""
    with _program.loop_watch if strict and not timed else nullcontext():
        return flatten(_program.call(target, inputs, seed, stop_after if timed else None))


def notify(event: str, index: int) -> None:
    """Tell the grader, in the middle of a request, that a statement has begun or how it ended."""
    if _descriptor is not None:
        channel.write(_descriptor, channel.frame(codec.encode((event, index))))


def flatten(run: Run) -> Any:
    """Return `run` as its values and its numbered faults, which `watching` turns back."""
    outcomes = [run.load_error, *run.outcomes]
    faults = [(i, *vars(o).values()) for i, o in enumerate(outcomes) if isinstance(o, Fault)]
    return [None if isinstance(outcome, Fault) else outcome for outcome in outcomes], faults


def wake(number: int, frame: object) -> None:
    """Handle `WAKE`."""
    raise Interruption("asleep")
