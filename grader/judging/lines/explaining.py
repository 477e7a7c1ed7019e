"""What is looked for in the code of a task that has lost points, and in which process.

A search for a repair is given hidden inputs and pieces of the solution, so it has a process of its
own, and never writes a word for the student. All else is seen on public inputs, after those end.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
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
from .search import Leads
from .subjects import Calls, Cases

if TYPE_CHECKING:
    from ..checking import Judged

SECONDS = 10.0  # for one look at an answer
# The faults that an edit of one line may mend.
MENDABLE = ("raised", "recursion", "opaque", "oversized", "time", "flood", "memory")
# The errors of which the operands say something.
OF_OPERANDS = {"ValueError", "IndexError", "LinAlgError", "AxisError", "TypeError"}
OF_OPERANDS |= {"ZeroDivisionError"}


@contextmanager
def finding_lines(runner: Any, judged: Sequence["Judged"]) -> Iterator[None]:
    """Search for repairs, and once the block has given each task its finding, add the code to it.

    The block may show failures again in the runner, which has then seen nothing hidden.
    """
    tasks = [each for each in judged if _needs_explaining(each)]
    explanations: list[_Explanation] = []
    with closing(runner.apart() if tasks else runner) as apart:
        # Whatever goes wrong in here may cost the student some feedback, but never a mark.
        with suppress(Exception):
            explanations = _prepared(apart, tasks)
            _search(explanations, judged, runner.uses)
        yield
        for explanation in explanations:
            with suppress(Exception):
                explanation.add([each.key.target.name for each in judged])


def _prepared(runner: Any, tasks: Sequence["Judged"]) -> list["_Explanation"]:
    if not tasks:
        return []
    pointer = Pointer(runner, CodeOutline.from_reply(runner.ask(read_outline, seconds=SECONDS)))
    return [_Explanation(runner, pointer, each) for each in tasks]


def _search(
    explanations: Sequence["_Explanation"],
    judged: Sequence["Judged"],
    uses: Mapping[str, Sequence[str]],
) -> None:
    """Search each answer after the answers that it uses, so that no function is searched twice."""
    right = [each.key.target.name for each in judged if not each.failed_run]
    searched: dict[str, Found | None] = {}
    for each in sorted(explanations, key=lambda each: len(uses.get(each.name, ()))):
        helpers = {name: searched[name] for name in uses.get(each.name, ()) if name in searched}
        if each.name not in right:
            if all(helpers.values()):  # or else one edit is not enough
                lines = [line for found in helpers.values() if found for line in found.frames]
                with suppress(Exception):
                    each.search([*right, *helpers], lines)
            searched[each.name] = each.found


def _needs_explaining(judged: "Judged") -> bool:
    if judged.key.target.variable and judged.key.public is judged.key.suite:
        return True  # the self-check cannot judge a variable, but can say where it was set
    return bool(judged.failed_run) or any(check.outcome == "failed" for check in judged.extras)


class _Explanation:
    def __init__(self, runner: Any, pointer: Pointer, judged: "Judged") -> None:
        self._runner, self._pointer, self._judged = runner, pointer, judged
        self._key, self._target, self.name = judged.key, judged.key.target, judged.key.target.name
        self._reached = runner.ask(last_line_run, self.name, judged.route, seconds=SECONDS)
        self.found: Found | None = None

    def search(self, examined: Sequence[str], lines: Sequence[Frame]) -> None:
        """Look for a repair of an answer that is wrong. `Leads` explains the arguments."""
        suite, run = self._key.suite, self._judged.failed_run
        assert run
        first = len(run.outcomes) - 1 if run.fatal else typical_failure(suite, run.outcomes)
        outcome = run.outcomes[first]
        if self._target.variable or (isinstance(outcome, Fault) and outcome.kind not in MENDABLE):
            return
        leads = Leads(self._key.recipes(first), examined, lines)
        self.found = find_repair(self._runner, Cases(suite, self._judged.route, first), leads)

    def add(self, tasks: Sequence[str]) -> None:
        """Change the task's checks. `tasks` are the names of all that are checked."""
        judged, pointer, name, reached = self._judged, self._pointer, self.name, self._reached
        run, check = judged.failed_run, judged.finding.check
        if check.outcome == "error":
            return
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
        found, shown = self.found, self._judged.finding.shown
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
    """Return what one of `observing`'s jobs sees of a public `subject`.

    The runner's process must have seen nothing hidden.
    """
    try:
        subject.load(runner)
        return observing.from_reply(runner.ask(job, subject, *arguments, seconds=SECONDS))
    except Stopped:
        return None


def _observer_for(suite: Suite, index: int, outcome: Any, line: Frame | None) -> Observer | None:
    if isinstance(outcome, Fault):
        return observing.Crash() if outcome.name in OF_OPERANDS else None
    wanted = suite.cases[index].output
    if is_not_finite(outcome) and not is_not_finite(wanted):
        return observing.NotFinite()
    if (numbers := as_numbers(wanted)) is None or as_numbers(outcome) is None:
        return None
    return observing.Shapes(line, is_misshapen=as_shape(outcome, numbers.shape) is None)
