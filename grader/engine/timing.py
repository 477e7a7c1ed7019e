"""The timing check: an answer's CPU time as a ratio to the baseline's, through the same path."""

import itertools
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..course import Course
from ..errors import CourseError
from ..judging.calls import Inputs, Run, Target, call_all, separate
from ..judging.checking import Runner
from ..judging.clocks import clock_step, mean_seconds
from ..judging.faults import Fault
from ..judging.records import Check
from ..judging.verdicts import hidden_fault_check, timing_check
from ..sandbox import child, requests
from ..sandbox.sandbox import Sandbox
from ..sandbox.watching import Child
from ..tasks import Variant
from ..tasks.blame import place_of
from ..tasks.options import bind
from ..tasks.task import Function, Task
from ..timers import stop_after

if TYPE_CHECKING:
    from .key import Key

_USUAL_REPETITIONS = 3  # the baseline's usual time is the least of these
_MOST_REPETITIONS = 7
# On a loaded machine equal code measures up to 1.4 times apart. Past these factors, more
# repetitions could not change the verdict.
_CLEARLY_UNDER = 1.5
_CLEARLY_OVER = 3.0
LONG_SECONDS = 2.0  # neither first use nor a hiccup explains calls that take this long together


class Baselines:
    """Times the course's own functions, in a child that is forked and fed as a student's is."""

    def __init__(self, sandbox: Sandbox, course: Course, assignment: str) -> None:
        self._sandbox, self._place = sandbox, (course.root.resolve(), assignment)
        self._child: Child | None = None
        self._usual: dict[Key, float] = {}

    def seconds(self, key: "Key", repetition: int, function: Function | None = None) -> float:
        """Return the CPU time of one call of the baseline, or of another of the task's functions.

        Another function that fails, as by running out of memory, takes forever.
        """
        index = _timed_functions(key.task).index(function) if function else 0
        suite = key.large(repetition)
        inputs = separate(suite.inputs)
        request = requests.pack(_call, *self._place, key.task.name, index, key.variant, inputs)
        if self._child is None or not self._child.alive:
            self._child = self._sandbox.author()
            self._child.run(request, 60)  # loads the course, which must not count
        author, is_slow = self._child, any(p.function is function for p in key.task.slow_methods)

        def measure() -> float:
            run, seconds = author.timed_run(request, key.target.seconds)
            if not isinstance(fault := run.outcomes[-1], Fault):
                # Short of memory, an older numpy's SVD returns at once with a wrong result.
                return math.inf if is_slow and suite.failures(run.outcomes) else seconds
            if function:
                return math.inf
            raise CourseError(
                f"{place_of(_timed_functions(key.task)[0])}: the timing check's own solution "
                f"fails ({fault.kind}: {fault.name} {fault.text})"
            )

        return mean_seconds(measure, clock_step())

    def usual_seconds(self, key: "Key") -> float:
        if key not in self._usual:
            self._usual[key] = min(self.seconds(key, 0) for _ in range(_USUAL_REPETITIONS))
        return self._usual[key]


def check_timing(runner: Runner, baselines: Baselines, key: "Key") -> Check:
    """Return the verdict on the speed of a correct answer.

    Most answers are clearly fast enough after one call. The others take turns with the baseline,
    so that whatever slows the machine slows both.
    """
    timing, name = key.task.timing_check, key.task.name
    assert timing is not None
    usual, best, baseline = baselines.usual_seconds(key), math.inf, math.inf
    # On a slow machine the task's own time limit could cut off an answer that is fast enough.
    enough = math.ceil(_CLEARLY_UNDER * timing.limit * usual)
    target, spent = replace(key.target, seconds=max(key.target.seconds, enough)), 0.0
    suites = map(key.large, itertools.cycle(range(_MOST_REPETITIONS)))
    failures: list[Check] = []

    def measure() -> float:
        run, seconds = runner.timed_call(target, suite := next(suites))
        if isinstance(fault := run.outcomes[-1], Fault):
            failures.append(replace(_stopped(runner, fault, target, usual), hint=timing.hint))
        elif suite.failures(run.outcomes):
            message = f"{name}: its result is wrong on the large input, so its time does not count."
            failures.append(Check("timing", "failed", message))
        return math.inf if failures else seconds

    for repetition in range(_MOST_REPETITIONS):
        seconds = mean_seconds(measure, clock_step())
        if failures:
            return replace(failures[0], limit=timing.limit)
        best, spent = min(best, seconds), spent + seconds
        ratio = best / usual
        if ratio <= timing.limit / _CLEARLY_UNDER:
            break
        # The first call pays for first use, so unless it is long it only ever passes an answer.
        if repetition or spent >= LONG_SECONDS:
            baseline = min(baseline, *(baselines.seconds(key, repetition) for _ in range(2)))
            ratio = best / baseline
            if ratio >= timing.limit * _CLEARLY_OVER or spent >= LONG_SECONDS:
                break
    return timing_check(name, ratio, timing.limit, timing.hint)


def _stopped(runner: Runner, fault: Fault, target: Target, usual: float) -> Check:
    check = hidden_fault_check("timing", fault, target, runner.locate, "on the large input, ")
    over = f" That is over {target.seconds / usual:.0f} times the reference's."
    return replace(check, message=check.message + over) if fault.kind == "time" else check


def _timed_functions(task: Task) -> list[Function]:
    assert task.timing_check is not None
    others = (*task.alternatives, *task.slow_methods, *task.unstable_methods)
    return [task.timing_check.baseline, task.solution, *(part.function for part in others)]


_tasks: dict[str, Task] = {}  # in the baselines' child


def _call(
    root: Path, assignment: str, name: str, index: int, variant: Variant, inputs: list[Inputs]
) -> Any:
    if not _tasks:
        _tasks.update((task.name, task) for task in Course(root).assignment(assignment).tasks)
    task = _tasks[name]
    function = bind(_timed_functions(task)[index], variant)
    return child.flatten(Run(call_all(function, task.target(variant), inputs, 0, stop_after)))
