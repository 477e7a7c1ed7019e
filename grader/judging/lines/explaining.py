"""What is looked for in the code of a task that has lost points, and in which process.

Every search starts in a new process, and ends it. So one that is given hidden inputs, or pieces of
the solution, never writes a word for the student.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..calls import Run
from ..diagnosis import is_not_finite, typical_failure
from ..faults import Fault, Frame, Stopped
from ..records import Check
from ..shapes import as_numbers, as_shape
from ..suites import Suite
from . import observing
from .observing import Observation, Observer
from .outline import CodeOutline, last_line_run, read_outline
from .pointing import Pointer
from .repairing import Found, find_repair
from .subjects import Calls, Cases

if TYPE_CHECKING:
    from ..checking import Judged

SECONDS = 10.0  # for one look at an answer
# The faults that an edit of one line may mend.
MENDABLE = ("raised", "recursion", "opaque", "oversized", "time", "flood", "memory")
# The errors of which the operands say something.
OF_OPERANDS = {"ValueError", "IndexError", "LinAlgError", "AxisError", "TypeError"}
OF_OPERANDS |= {"ZeroDivisionError"}


def explain_tasks(runner: Any, judged: Sequence["Judged"]) -> None:
    """Add the student's code, and what is found in it, to each check that has failed."""
    tasks = [each for each in judged if _needs_explaining(each)]
    names = [each.key.target.name for each in judged]
    if not tasks:
        return
    # Whatever goes wrong in here may cost the student some feedback, but never a mark.
    with suppress(Exception), closing(runner.apart()) as apart:
        pointer = Pointer(apart, CodeOutline.from_reply(apart.ask(read_outline, seconds=SECONDS)))
        ends = [
            apart.ask(last_line_run, each.key.target.name, each.route, seconds=SECONDS)
            for each in tasks
        ]
        for each, reached in zip(tasks, ends, strict=True):
            with suppress(Exception):
                _Explanation(apart, pointer, each).add(names, reached)


def _needs_explaining(judged: "Judged") -> bool:
    if judged.key.target.variable and judged.key.public is judged.key.suite:
        return True  # the self-check cannot judge a variable, but can say where it was set
    return any(check.outcome == "failed" for check in (judged.finding.check, *judged.extras))


class _Explanation:
    def __init__(self, runner: Any, pointer: Pointer, judged: "Judged") -> None:
        self._runner, self._pointer, self._judged = runner, pointer, judged
        self._key, self._target = judged.key, judged.key.target

    def add(self, tasks: Sequence[str], reached: Frame | None) -> None:
        """Change the task's checks. `reached` is the last line that loading its answer runs."""
        judged, pointer, name = self._judged, self._pointer, self._target.name
        run, check = judged.failed_run, judged.finding.check
        for i, extra in enumerate(judged.extras):
            if extra.outcome == "failed":
                observed = pointer.observed(extra, self._of_extra(extra))
                judged.extras[i] = pointer.listed(observed, [name], reached)
        if run is None:
            if self._target.variable:
                check = replace(pointer.last_set(check, name, reached), places=())
        elif judged.finding.cause == "not attempted":
            check = self._elsewhere(check, run, tasks)
        elif self._target.variable and not check.places:
            check = pointer.listed(pointer.last_set(check, name, reached), [name], reached)
        else:
            check = pointer.listed(self._with_findings(check, run), [name], reached)
        judged.finding = replace(judged.finding, check=check)

    def _elsewhere(self, check: Check, run: Run, tasks: Sequence[str]) -> Check:
        """Look for a missing answer in a Markdown cell, or under another name."""
        pointer, name = self._pointer, self._target.name
        if moved := pointer.in_markdown(check, name):
            self._judged.finding = replace(self._judged.finding, cause="written in a Markdown cell")
            return moved
        if run.outcomes[0].kind == "missing":
            check = pointer.misspelt(check, name, tasks)
        return pointer.listed(check, []) if check.places else check

    def _with_findings(self, check: Check, run: Run) -> Check:
        found, shown = self._repair(run), self._judged.finding.shown
        line = found.frames[0] if found and found.is_settled else None
        if run.fatal and run.fatal.kind in ("time", "flood"):
            check = self._pointer.observed(check, self._observe(observing.EndlessLoop()))
        elif shown is not None:
            index, outcome = shown
            if isinstance(outcome, Fault):
                check = self._pointer.unknown_name(check, outcome)
            if observer := _observer_for(self._key.public, index, outcome, line):
                check = self._pointer.observed(check, self._observe(observer, index))
        self._judged.finding = replace(self._judged.finding, repair=found.about if found else None)
        return self._pointer.repaired(check, found)

    def _repair(self, run: Run) -> Found | None:
        suite = self._key.suite
        first = len(run.outcomes) - 1 if run.fatal else typical_failure(suite, run.outcomes)
        outcome = run.outcomes[first]
        if self._target.variable or (isinstance(outcome, Fault) and outcome.kind not in MENDABLE):
            return None
        subject = Cases(suite, self._judged.route, first)
        return find_repair(self._runner, subject, self._key.recipes(first))

    def _observe(self, observer: Observer, index: int | None = None) -> Observation | None:
        public = self._key.public
        inputs = public.inputs if index is None else [public.inputs[index]]
        return self._look(observing.watch, inputs, observer)

    def _of_extra(self, check: Check) -> Observation | None:
        inputs = self._key.public_inputs(check.kind)
        if check.kind == "accuracy":
            return self._look(observing.watch, inputs, observing.LostDigits(check.limit or 0))
        was_slow = check.measured is not None or bool(check.places)  # and not wrong
        return self._look(observing.slowest_line, inputs) if was_slow else None

    def _look(self, job: Any, inputs: Sequence[Any], *arguments: Any) -> Observation | None:
        subject = Calls(self._target, self._judged.route, inputs, self._key.public.seed)
        return look(self._runner, job, subject, *arguments) if inputs else None


def look(runner: Any, job: Any, subject: Any, *arguments: Any) -> Observation | None:
    """Return what one of `observing`'s jobs sees of a public `subject`, in a new process."""
    runner.close()
    try:
        subject.load(runner)
        return observing.from_reply(runner.ask(job, subject, *arguments, seconds=SECONDS))
    except Stopped:
        return None
    finally:
        runner.close()


def _observer_for(suite: Suite, index: int, outcome: Any, line: Frame | None) -> Observer | None:
    if isinstance(outcome, Fault):
        return observing.Crash() if outcome.name in OF_OPERANDS else None
    wanted = suite.cases[index].output
    if is_not_finite(outcome) and not is_not_finite(wanted):
        return observing.NotFinite()
    if (numbers := as_numbers(wanted)) is None or as_numbers(outcome) is None:
        return None
    return observing.Shapes(line, is_misshapen=as_shape(outcome, numbers.shape) is None)
