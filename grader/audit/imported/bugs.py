"""Which small bugs in the solution would earn full marks."""

import random
import re
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...course.authoring.formulas import Formulas
from ...course.authoring.watching import CallLog
from ...course.authoring.writing import imports_needed_by
from ...engine.testing import SourceTests
from ...errors import Unreadable
from ...judging.expectations import Strictness, expectation
from ...phrases import counted
from ...tasks import Assignment
from ...tasks.drawing import draw_suite, run
from ...tasks.files import working_in
from ...tasks.sources.names import needed_for, parsed, reads
from ...timers import interrupt_after
from ..report import Report
from .answers import Change, SolvedText, solved_texts
from .comparing import Comparison, compare_with, how_wrong
from .idle import is_a_verdict
from .observing import Observation, observe

MUTANT_SECONDS = 120.0  # for all the mutants of one assignment, after which the rest are left
_STEP_SECONDS = 0.5  # the least that a mutant's cell or test is given before it is taken to hang
_LISTED = 5  # changes, for one function or cell
_NEAR = Strictness(rtol=1e-4)  # a variable that moves less may only have stopped a step sooner


@dataclass(frozen=True)
class Survivor:
    """A mutant that earns full marks. `evidence` shows it to be wrong, unless `is_doubtful`."""

    change: Change
    evidence: str
    is_doubtful: bool = False
    caught_by: str = ""  # the function whose suggested cases catch it


def audit_bugs(
    tests: SourceTests, assignment: Assignment, name: str, secret: str, report: Report
) -> set[str]:
    """Report the mutants that earn full marks. Return the keys of the tests that rejected one."""
    answers = solved_texts(tests)
    changes = [change for answer in answers for change in answer.changes()]
    random.Random(0).shuffle(changes)  # if time runs out, each answer has had its share
    refuted: set[str] = set()
    survivors, tried, deadline = [], 0, time.monotonic() + MUTANT_SECONDS
    with tempfile.TemporaryDirectory() as folder, working_in(Path(folder)):
        examiner = _Examiner(tests, answers, assignment, secret)
        while tried < len(changes) and time.monotonic() < deadline:
            change, tried = changes[tried], tried + 1
            if _earns_all(tests, change, refuted) and (survivor := examiner.examine(change)):
                survivors.append(survivor)
    survivors.sort(key=lambda each: (each.change.answer.index, each.change.line, each.change.after))
    bugs = [survivor for survivor in survivors if not survivor.is_doubtful]
    doubts = [survivor for survivor in survivors if survivor.is_doubtful]
    report.problems += _listed(bugs, "full marks go to")
    report.notes += _listed(doubts, "full marks go to what may be")
    report.proved.append(f"{tried - len(survivors)} of {tried} mutants caught or harmless")
    if tried < len(changes):
        report.notes.append(f"There was time for only {tried} of the {len(changes)} mutants.")
    report.suggestion = _suggestion(bugs, examiner, name, assignment, report)
    return refuted


def _earns_all(tests: SourceTests, change: Change, refuted: set[str]) -> bool:
    work = tests.solution.with_text(change.answer.index, change.text)
    strict = tests.source.plan.all_or_nothing
    for questions in ([change.answer.question], None) if change.answer.question else (None,):
        try:
            failures = tests.failures(work, questions, _STEP_SECONDS)
        except Unreadable:  # it crashes its process again and again
            return False
        refuted.update(failure.test.key for failure in failures if is_a_verdict(failure))
        if any(failure.test.points or failure.test.question in strict for failure in failures):
            return False
    return True


class _Examiner:
    """Tells a bug from a harmless change, among the mutants that pass every test."""

    def __init__(
        self, tests: SourceTests, answers: list[SolvedText], assignment: Assignment, secret: str
    ) -> None:
        self._tests, self._answers = tests, answers
        self._tasks = [task for task in assignment.tasks if not task.variable]
        self._secret, self._calls = secret, CallLog()
        plan = tests.source.plan
        self._test_code = [node for test in plan.tests for node in parsed(test.code)]
        # A helper or a step that only the instructor's solution has may be written otherwise.
        starters = " ".join(answer.starter for answer in answers)
        self._asked = {*plan.answers, *reads(self._test_code), *re.findall(r"\w+", starters)}

    def examine(self, change: Change) -> Survivor | None:
        """Return None if cases in `tasks.py` catch the change, or if nothing shows it to matter."""
        solution, comparisons = self._solution, self.comparisons
        work = self._tests.solution.with_text(change.answer.index, change.text)
        mutant = observe(self._tests, work, self._answers)
        if self._is_caught_by_a_task(mutant):
            return None
        names = sorted(comparisons.keys() & mutant.functions.keys())
        names.sort(key=lambda name: name != change.function)
        for name in names:
            each, function = comparisons[name], mutant.functions[name]
            if evidence := each.difference(function, each.drawn):
                return Survivor(change, evidence, caught_by=name)
            if evidence := each.difference(function, each.called):
                return Survivor(change, evidence)
        for (index, name), value in solution.values.items():
            other = mutant.values.get((index, name), value)
            if name in self._asked and not (expected := expectation(value, _NEAR)).accepts(other):
                return Survivor(change, f"{name} {how_wrong(other, value, expected)}")
        return self._doubt(change, mutant, names)

    def _doubt(self, change: Change, mutant: Observation, names: list[str]) -> Survivor | None:
        for name in names:
            each = self.comparisons[name]
            if evidence := each.difference(mutant.functions[name], each.bent):
                return Survivor(change, f"{evidence}, if that input is legal", is_doubtful=True)
        if change.function not in self._asked or change.function in names:
            return None
        if change.function not in self._calls.uses:
            return Survivor(change, f"nothing calls {change.function}")
        return Survivor(change, "its outputs could not be compared", is_doubtful=True)

    def _is_caught_by_a_task(self, mutant: Observation) -> bool:
        for task in (task for task in self._tasks if task.name in mutant.functions):
            suite = draw_suite(task, {}, self._secret)
            function = mutant.functions[task.name]
            if suite.failures(run(task, function, {}, suite.inputs, suite.seed, interrupt_after)):
                return True
        return False

    @cached_property
    def _solution(self) -> Observation:
        """The solution's answers, without any variable that differs from one run to the next."""
        observe(self._tests, self._tests.solution, self._answers, self._calls)
        first, again = (observe(self._tests, self._tests.solution, self._answers) for _ in "12")
        for key, value in list(first.values.items()):
            if not expectation(value, _NEAR).accepts(again.values.get(key)):
                del first.values[key]
        return first

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        functions = self._solution.functions
        cells = [node for cell in self._tests.solution.cells for node in parsed(cell.text)]
        formulas = Formulas([*cells, *self._test_code], functions)
        found = {}
        for name in functions.keys() & self._asked & self._calls.uses.keys():
            code = needed_for(name, [node for node in cells if hasattr(node, "name")])
            uses = self._calls.uses[name]
            if comparison := compare_with(name, functions[name], uses, code, formulas):
                found[name] = comparison
        return found


def _listed(survivors: list[Survivor], opening: str) -> list[str]:
    """Return a paragraph for each function or cell."""
    groups = defaultdict(list)
    for survivor in survivors:
        groups[survivor.change.answer.where, survivor.change.function].append(survivor)
    paragraphs = []
    for (where, function), group in groups.items():
        inside = f" in {function}" if function else ""
        lines = [f"{where}: {opening} {counted(len(group), 'bug')}{inside}:"]
        lines += [f"{each.change}: {each.evidence}" for each in group[:_LISTED]]
        lines += [f"and {len(group) - _LISTED} more"] if len(group) > _LISTED else []
        paragraphs.append("\n".join(lines))
    return paragraphs


def _suggestion(
    bugs: list[Survivor], examiner: _Examiner, name: str, assignment: Assignment, report: Report
) -> str:
    """Return the tasks whose random cases would catch some of `bugs`, ready to paste."""
    names = list(dict.fromkeys(bug.caught_by for bug in bugs if bug.caught_by))
    for taken in (n for n in names if n in assignment.points_by_name):
        report.notes.append(
            f"More random cases of {taken} would catch bugs. None are suggested, since a task or "
            "a question has that name already."
        )
    if not (names := [n for n in names if n not in assignment.points_by_name]):
        return ""
    body = "\n\n\n".join(examiner.comparisons[n].source for n in names)
    imports = [
        *imports_needed_by(body),
        f"from grader.tasks import {'Between, ' * ('Between(' in body)}Task",
    ]
    caught = sum(bug.caught_by in names for bug in bugs)
    return (
        f"# Random cases would catch {caught} of these bugs. They count only once you put this\n"
        f"# in assignments/{name}/tasks.py, above `assignment`, and give the Assignment\n"
        f"# tasks=[{', '.join(f'{n}_task' for n in names)}]\n"
        "# First check that the inputs are legal, and that each has only one right output.\n"
        + "\n".join(imports)
        + f"\n\n\n{body}"
    )
