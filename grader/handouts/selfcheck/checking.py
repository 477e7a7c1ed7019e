"""Judging a student's work on the public cases, with the grader's own judges."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...judging import verdicts
from ...judging.calls import Inputs, Run
from ...judging.checking import Runner, judge_tasks, task_results
from ...judging.faults import FATAL, Fault
from ...judging.lines.borrowing import Recipe
from ...judging.records import Check, Kind, TaskResult
from ...judging.suites import KnownMistake, Suite
from ...judging.text import feedback_lines
from .bundle import Bundle, PublicAnswerKey
from .runner import LocalRunner
from .surroundings import as_at_grading
from .timing import calibration_seconds, fastest, redrawn
from .work import StudentCode

_RIGHT = "Right on every public case."
_UNTIMED = Check("timing", "skipped", "It cannot be timed here. Grading will time it.")
_WELL_SHAPED = "It has the right shape. Only grading checks its value."


def check_tasks(
    bundle: Bundle,
    variant: Mapping[str, str],
    work: StudentCode,
    tasks: Iterable[str],
    find_lines: bool = True,
) -> list[TaskResult]:
    """Return the result of each of `tasks`. Their scores mean nothing: timing is only advice."""
    keys = [_SelfCheckKey(bundle.answer_key(task, variant)) for task in tasks]
    data = {**work.data, **{name: bundle.files[name] for name in bundle.index.data}}
    with as_at_grading(data) as scratch:
        runner = LocalRunner(work, scratch)
        judged = judge_tasks(runner, keys, find_lines)
    for each in judged:
        if (check := each.finding.check).outcome == "passed":
            message = _WELL_SHAPED if each.key.target.variable else _RIGHT
            each.finding = verdicts.Finding(replace(check, message=message))
    return task_results(judged, runner.uses)


def passed(result: TaskResult) -> bool:
    return all(check.outcome == "passed" for check in result.checks if check.kind != "timing")


def seems_slow(result: TaskResult) -> bool:
    return any(check.kind == "timing" and check.outcome == "failed" for check in result.checks)


def result_text(result: TaskResult) -> str:
    """Return the verdict on one task, and the feedback of each check that was made."""
    verdict = "passed, but may be too slow" if seems_slow(result) else "passed"
    lines = [f"{result.name}: {verdict if passed(result) else 'FAILED'}"]
    for check in result.checks if result.checks[0].outcome == "passed" else result.checks[:1]:
        kind = "timing (advisory)" if check.kind == "timing" else check.kind
        lines.append(f"  {kind}: {check.message.removeprefix(f'{result.name}: ')}")
        lines += (textwrap.indent(line, "    ") for line in feedback_lines(check))
    return "\n".join(lines)


class _SelfCheckKey:
    """The `AnswerKey` of the self-check, whose cases are all public."""

    def __init__(self, key: PublicAnswerKey) -> None:
        self.suite = self.public = key.suite
        self.target, self.shares = key.suite.target, key.shares
        self._mistakes, self.hard, self._timing = key.mistakes, key.hard, key.timing

    def mistakes(self, suite: Suite) -> Sequence[KnownMistake]:
        return self._mistakes

    def public_inputs(self, kind: Kind) -> Sequence[Inputs]:
        if kind == "accuracy":
            return self.hard.inputs if self.hard else ()
        return [redrawn(self._timing.sketches, np.random.default_rng(0))] if self._timing else ()

    def recipes(self, case: int) -> Sequence[Recipe]:
        return ()  # they are pieces of the solution

    def check_timing(self, runner: Runner) -> Check:
        target, timing = self.target, self._timing
        if timing is None:
            return _UNTIMED

        def call(inputs: Inputs) -> tuple[Run, float]:
            case = replace(self.suite.cases[0], inputs=inputs)
            return runner.timed_call(target, replace(self.suite, cases=(case,)))

        seconds = fastest(call, timing.sketches)
        if not isinstance(seconds, Fault):
            ratio = seconds / (timing.cost * calibration_seconds())
            return verdicts.timing_check(target.name, ratio, timing.limit, timing.hint)
        if seconds.kind not in FATAL:  # the redrawn input may not suit this method
            return _UNTIMED
        check = verdicts.fault_check("timing", seconds, target, lambda _: (), "on a large input, ")
        return replace(check, hint=timing.hint)
