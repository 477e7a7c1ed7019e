"""The timing check: an answer's CPU time as a ratio to the rival's, through the same path."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..course import Course
from ..errors import CourseError
from ..judging.calls import Inputs, Run, call_all, separate
from ..judging.faults import Fault
from ..judging.records import Check
from ..judging.verdicts import Locate, hidden_fault_check, timing_check
from ..sandbox import child, requests
from ..sandbox.sandbox import Sandbox
from ..sandbox.watching import Child
from ..tasks import Variant
from ..tasks.blame import place_of
from ..tasks.options import bind
from ..tasks.task import Function, Task
from ..timers import stop_after
from .key import Key
from .session import Session

_USUAL_LAPS = 3  # the rival's usual time is the least of these
_MOST_LAPS = 7
# On a loaded machine equal code measures up to 1.4 times apart. Past these factors, more laps
# could not change the verdict.
_CLEARLY_UNDER = 1.5
_CLEARLY_OVER = 3.0
LONG_SECONDS = 2.0  # neither first use nor a hiccup explains laps that take this long together


class Rivals:
    """Times the course's own functions, in a child that is forked and fed as a student's is."""

    def __init__(self, sandbox: Sandbox, course: Course, assignment: str) -> None:
        self._sandbox, self._place = sandbox, (course.root, assignment)
        self._child: Child | None = None
        self._usual: dict[Key, float] = {}

    def seconds(self, key: Key, lap: int, function: Function | None = None) -> float:
        """Return the CPU time of one lap by the rival, or by another of the task's functions.

        Another function that fails, as by running out of memory, takes forever.
        """
        index = _racers(key.task).index(function) if function else 0
        inputs = separate(key.lap(lap).inputs)
        request = requests.pack(_call, *self._place, key.task.name, index, key.variant, inputs)
        if self._child is None or not self._child.alive:
            self._child = self._sandbox.author()
            self._child.run(request, 60)  # loads the course, which must not count
        run, seconds = self._child.timed_run(request, key.target.seconds)
        if not isinstance(fault := run.outcomes[-1], Fault):
            # Short of memory, an older numpy's SVD returns at once with a wrong result.
            is_slow = any(part.function is function for part in key.task.slow_methods)
            return math.inf if is_slow and key.lap(lap).failures(run.outcomes) else seconds
        if function:
            return math.inf
        raise CourseError(
            f"{place_of(_racers(key.task)[0])}: the timing check's own solution fails "
            f"({fault.kind}: {fault.name} {fault.text})"
        )

    def usual_seconds(self, key: Key) -> float:
        if key not in self._usual:
            self._usual[key] = min(self.seconds(key, 0) for _ in range(_USUAL_LAPS))
        return self._usual[key]


def race(session: Session, rivals: Rivals, key: Key, locate: Locate) -> Check:
    """Return the verdict on the speed of a correct answer.

    Most answers are clearly fast enough after one lap. The others race the rival lap for lap,
    so that whatever slows the machine slows both.
    """
    timing, name = key.task.timing_check, key.task.name
    assert timing is not None
    usual, best, rival = rivals.usual_seconds(key), math.inf, math.inf
    # On a slow machine the task's own time limit could cut off an answer that is fast enough.
    enough = math.ceil(_CLEARLY_UNDER * timing.limit * usual)
    target, spent = replace(key.target, seconds=max(key.target.seconds, enough)), 0.0
    for lap in range(_MOST_LAPS):
        run, seconds = session.child().timed_run(key.lap_request(lap, target), target.seconds)
        if isinstance(fault := run.outcomes[-1], Fault):
            on = "on the large input, "
            check = hidden_fault_check("timing", fault, target, locate, on)
            if fault.kind == "time":
                over = f" That is over {target.seconds / usual:.0f} times the reference's."
                check = replace(check, message=check.message + over)
            return replace(check, hint=timing.hint, limit=timing.limit)
        if key.lap(lap).failures(run.outcomes):
            message = f"{name}: its result is wrong on the large input, so its time does not count."
            return Check("timing", "failed", message, limit=timing.limit)
        best, spent = min(best, seconds), spent + seconds
        ratio = best / usual
        if ratio <= timing.limit / _CLEARLY_UNDER:
            break
        # The first lap pays for first use, so unless it is long it only ever passes an answer.
        if lap or spent >= LONG_SECONDS:
            rival = min(rival, rivals.seconds(key, lap), rivals.seconds(key, lap))
            ratio = best / rival
            if ratio >= timing.limit * _CLEARLY_OVER or spent >= LONG_SECONDS:
                break
    return timing_check(name, ratio, timing.limit, timing.hint)


def _racers(task: Task) -> list[Function]:
    assert task.timing_check is not None
    others = (*task.alternatives, *task.slow_methods, *task.unstable_methods)
    return [task.timing_check.baseline, task.solution, *(part.function for part in others)]


_tasks: dict[str, Task] = {}  # in the rivals' child


def _call(
    root: Path, assignment: str, name: str, index: int, variant: Variant, inputs: list[Inputs]
) -> Any:
    if not _tasks:
        _tasks.update((task.name, task) for task in Course(root).assignment(assignment).tasks)
    task = _tasks[name]
    function = bind(_racers(task)[index], variant)
    return child.flatten(Run(call_all(function, task.target(variant), inputs, 0, stop_after)))
