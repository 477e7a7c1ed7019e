"""Finding the line to look at by repair: if an edit of one line passes, that line is the one.

The search runs beside the student's code, and is given what students may not see: hidden inputs,
what is expected of them, and pieces of the solution. So its process must serve nothing else, and
all that a student learns from it is a line of their own.
"""

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from ..faults import Frame, Stopped
from ..text import printable
from .search import Leads, Repair, Search
from .subjects import Subject
from .watching import students_functions

# The budget of one search is a count, so that a regrade finds the same line.
TRIES = 2500
STEPS = 3_000_000  # values computed, in all the tries together
CRASHES = 20  # tries that end their process
SECONDS = 10.0  # for tries that are slow without looping. Past this, nothing is claimed.

_MARGIN = 0.5  # edits that differ in size by less than this are both worth naming
_MOST_NAMED = 3  # lines that could each be mended


@dataclass(frozen=True)
class Found:
    """Lines of which any one could be mended. `about` describes the edit, and is not for students.

    If it `is_settled`, the first is the line to look at.
    """

    frames: tuple[Frame, ...]
    is_settled: bool
    about: str
    adds_a_line: bool


def find_repair(runner: Any, subject: Subject, leads: Leads) -> Found | None:
    """Return where one edit mends `subject`, if one is found.

    The runner must have no process, or one in which nothing has run. It is left with none.
    """
    fatal: list[int] = []
    deadline = time.monotonic() + 6 * SECONDS
    try:
        while len(fatal) <= CRASHES:
            try:
                return _found(_ask(runner, search, subject, leads, fatal))
            except Stopped as stopped:
                if stopped.fault.kind == "asleep":  # then so would every try be
                    break
            if (culprit := _fatal_edit(runner, deadline, subject, leads, fatal)) is None:
                break
            fatal.append(culprit)
            runner.close()
        return None
    finally:
        runner.close()


def _ask(runner: Any, job: Any, subject: Subject, *arguments: Any) -> Any:
    subject.load(runner)
    return runner.ask(job, subject, *arguments, seconds=2 * SECONDS)


def _fatal_edit(runner: Any, deadline: float, *request: Any) -> int | None:
    """Repeat a search that ended its process, one try at a time, and return the try that does."""
    number = None
    runner.close()
    try:
        number = _ask(runner, begin, *request)
        while type(number) is int and time.monotonic() < deadline:
            number = runner.ask(go_on, seconds=SECONDS)
    except Stopped:
        return number
    return None


def _found(reply: Any) -> Found | None:
    match reply:
        case ([*frames], bool(is_settled), str(about), bool(adds_a_line)) if (
            0 < len(frames) <= _MOST_NAMED
        ):
            if all(type(f) is tuple and list(map(type, f)) == [int, int] for f in frames):
                return Found(tuple(frames), is_settled, printable(about[:100]), adds_a_line)
    return None


# What follows runs in the student's process.

_under_way: Generator[int, None, Any]


def search(program: Any, *request: Any) -> Any:
    """Make every try, and return what was found."""
    reply = begin(program, *request)
    while type(reply) is int:
        reply = go_on(program)
    return reply


def begin(program: Any, subject: Subject, leads: Leads, fatal: Sequence[int]) -> Any:
    """Prepare a search without the edits numbered in `fatal`, and return as `go_on` does."""
    global _under_way
    _under_way = _tries(program, subject, leads, fatal)
    return go_on(program)


def go_on(program: Any) -> Any:
    """Make one try. Return the number of the next, or after the last what was found."""
    try:
        return next(_under_way)
    except StopIteration as end:
        return end.value


def _tries(
    program: Any, subject: Subject, leads: Leads, fatal: Sequence[int]
) -> Generator[int, None, Any]:
    checks, deadline = subject.checks(program), time.process_time() + SECONDS
    functions = students_functions(program, checks[0])
    edits = Search(functions, checks, leads)
    repairs: dict[Frame, Repair] = {}
    for number, (edit, _) in enumerate(edits.edits[:TRIES]):
        smallest = min((repair.size for repair in repairs.values()), default=edit.size)
        if edit.size >= smallest + _MARGIN or edits.steps > STEPS:
            break
        if time.process_time() > deadline:
            return None
        if number not in fatal and edits.place(number) not in repairs:
            yield number
            if repair := edits.attempt(number):
                repairs[repair.place] = repair
    return _verdict(list(repairs.values())) if repairs else None


def _verdict(repairs: Sequence[Repair]) -> tuple[list[Frame], bool, str, bool]:
    """Return the fields of what was `Found`."""
    best, *others = sorted(repairs, key=lambda repair: (repair.size, repair.turn))
    others = [other for other in others if other.size < best.size + _MARGIN]
    if best.size < 2:
        is_settled = all(other.size > best.size for other in others)
    else:
        # One missing operation can be made up for further on, but belongs where it is first due.
        # Between larger edits, a small difference in size says nothing.
        is_settled = best.size < 2.5 or not others
    frames = [repair.place for repair in (best, *others)][:_MOST_NAMED]
    return frames, is_settled, best.about, best.adds_a_line
