"""Finding an input on which a mutant of one function differs from the solution."""

import ast
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...course.authoring.calls import driver_source, examples_of
from ...course.authoring.cases import Planner, TaskPlan
from ...course.authoring.formulas import Formulas
from ...course.authoring.trials import Unusable
from ...course.authoring.watching import Use
from ...course.authoring.writing import imports_needed_by, task_source
from ...errors import CourseError
from ...judging.calls import Inputs, steady
from ...judging.expectations import Expectation
from ...judging.faults import Fault, Interruption
from ...judging.suites import DrawnCase, satisfies
from ...judging.wording import show
from ...loading.testing.importing import remember_source
from ...tasks import Between, Task
from ...tasks.drawing import draw_suite, drawn_case, run
from ...tasks.task import TaskPart
from ...timers import interrupt_after
from ..variations import variations

_PLANNING_SECONDS = 20.0
_BENT_INPUTS = 40
_SHOWN_CHARACTERS = 50


@dataclass(frozen=True)
class Comparison:
    """A function's outputs on inputs like those of its tests.

    `drawn` are the cases of `source`, which is a task that its author could add, or "". `called`
    are the notebook's own calls, and `bent` are changed ones, which may not be legal.
    """

    task: Task
    source: str
    drawn: Sequence[DrawnCase]
    called: Sequence[DrawnCase]
    bent: Sequence[DrawnCase]

    def difference(self, function: Any, cases: Sequence[DrawnCase]) -> str | None:
        """Return words for the first of `cases` on which `function` is wrong."""
        for case in cases:
            [outcome] = run(self.task, function, {}, [case.inputs], 0, interrupt_after)
            if not satisfies(case.expected, None, outcome, case.inputs):
                pairs = zip(self.task.parameters, case.inputs, strict=False)
                inputs = ", ".join(f"{name}={brief(value)}" for name, value in pairs)
                return (
                    f"{self.task.name}({inputs}) {how_wrong(outcome, case.output, case.expected)}"
                )
        return None


def compare_with(
    name: str, solution: Any, uses: list[Use], code: Sequence[ast.stmt], formulas: Formulas
) -> Comparison | None:
    """Return None if its inputs cannot be made again, or its outputs are not settled by them."""
    try:
        with steady(0), interrupt_after(_PLANNING_SECONDS):
            examples = examples_of(uses, solution, formulas)
    except (Unusable, Interruption):
        return None
    plan = TaskPlan(name, driver=driver_source(name, examples[0]))
    with suppress(Unusable, Interruption), interrupt_after(_PLANNING_SECONDS):
        plan = Planner(name, solution, code, "audit").plan(examples)
    if plan.lacks == "judge":
        return None
    plan.example = None
    if plan.lacks:
        plan.lacks, plan.cases = None, []
    source = task_source(plan, "points=1", f'source.solution("{name}")')
    task = _made(task_source(plan, "points=1", "solution"), name, solution)
    called = list(_cases(task, [example.values for example in examples]))
    bent = [inputs for case in called for _, inputs in variations(case.inputs, task.parameters)]
    bent = random.Random(0).sample(bent, min(len(bent), _BENT_INPUTS))
    drawn = draw_suite(task, {}, "audit").cases if plan.cases else ()
    if not called:
        return None
    return Comparison(task, source if drawn else "", drawn, called, list(_cases(task, bent)))


def how_wrong(got: Any, right: Any, expected: Expectation) -> str:
    """Return the end of a sentence about a value that `expected` does not accept."""
    if isinstance(got, Fault):
        return f"raises {got.name}" if got.name else "gives no value"
    if any(brief(value).endswith("...") for value in (got, right)):
        return f"is wrong: {expected.objection(got)}"
    return f"is {brief(got)}, not {brief(right)}"


def brief(value: Any) -> str:
    text = " ".join(show(value).split())
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + " ..."


def _made(source: str, name: str, solution: Any) -> Task:
    """Return the task that `source` makes."""
    text, file = "\n".join([*imports_needed_by(source), source]), f"<the cases of {name}>"
    remember_source(file, text)  # a driver travels as source
    namespace = {"Task": Task, "Between": Between, "solution": solution}
    exec(compile(text, file, "exec"), namespace)
    return namespace[f"{name}_task"]


def _cases(task: Task, all_inputs: list[Inputs]) -> Iterator[DrawnCase]:
    for inputs in all_inputs:
        try:
            with interrupt_after(1):
                case = drawn_case(task, {}, TaskPart(task.solution), inputs)
        except (CourseError, Interruption):  # the solution does not take these
            continue
        yield case
