"""From a solution file to the files of an assignment."""

import ast
import copy
import inspect
import os
import runpy
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ... import limits
from ...errors import CourseError
from ...judging.calls import steady
from ...judging.expectations import Strictness, expectation
from ...judging.faults import Interruption
from ...judging.values import Flattener
from ...judging.wording import imports_for
from ...loading import inert
from ...tasks.files import working_in
from ...tasks.ordering import RowOrder
from ...tasks.sources.names import imported
from ...timers import interrupt_after
from .asserts import assertions
from .calls import examples_of
from .cases import Planner, TaskPlan, tolerances_in
from .document import Document, SolutionStep
from .formulas import Formulas
from .handout import Layout, lay_out
from .prose import Secrets
from .reading import read_document
from .recording import STATEMENT_SECONDS, Recording, record
from .roles import Roles, assign_roles
from .starters import starter, variable_starter
from .trials import Unusable, defined, numbers_in
from .writing import solution_source, write_files

DATA_BYTES = 64 * limits.MB  # all the data files of one solution file
OWN_FILES = ("tasks.py", "solution.py", "handout.md", "withheld.md")


@dataclass(frozen=True)
class Conversion:
    """What was made of a solution file, for its author to read."""

    plans: list[TaskPlan]
    layout: Layout
    given: list[str]
    unused: list[str]  # functions that are neither tasks nor given
    data: list[str]
    libraries: list[str]
    notes: list[str]


def convert(path: Path, folder: Path, title: str, secret: str) -> Conversion:
    """Write an assignment into the empty `folder`. Its cases are tried on `secret`."""
    path = Path(os.path.abspath(path))
    document = read_document(path)
    recording = record(document, path)
    roles = assign_roles(document, recording)
    tests = [step for step in document.steps if step.is_test]
    needed = document.needed_by([*roles.kept, *tests])
    _refuse_failures(needed, recording, path)
    data = _carry_data(document, recording, roles.kept, path.parent, folder)
    secrets = _secrets(roles, recording)
    layout = lay_out(document, roles, secrets, title)
    if not roles.answers and not layout.written:
        raise CourseError(
            f"{path.name} has nothing for students to write: no public function or class, and no "
            "variable marked with `# SOLUTION`."
        )
    (folder / "solution.py").write_text(solution_source(roles.kept, path.name), "utf-8")
    with working_in(folder):
        tasks = _Tasks(document, recording, roles, folder)
        names = (name for name in layout.points if name in roles.answers)
        plans = {name: tasks.plan(name, secrets, secret) for name in names}
        notes = tasks.add_tests(plans)
    libraries = _libraries(needed, [case for plan in plans.values() for case in plan.cases])
    write_files(folder, list(plans.values()), layout, libraries, data)
    shown = (step for step in document.steps if step in roles.given and not step.library)
    given = dict.fromkeys(name for step in shown for name in sorted(step.names.now.binds))
    defined_names = dict.fromkeys(step.defines for step in document.steps if step.defines)
    unused = [name for name in defined_names if name not in (*roles.answers, *given)]
    notes = [*_left_out(recording), *notes, *_unreached(plans.values()), *layout.notes]
    return Conversion(list(plans.values()), layout, list(given), unused, data, libraries, notes)


def _left_out(recording: Recording) -> Iterator[str]:
    for step, failure in recording.failures.items():
        if step.place and not step.library and "may not change" not in failure:
            yield f"{step.place}: {failure}. That statement is left out."


def _unreached(plans: Iterable[TaskPlan]) -> Iterator[str]:
    for name, line in ((plan.name, line) for plan in plans for line in plan.unreached):
        yield f"no drawn input of {name} reaches `{line}`. Add a call that does, and start again."


class _Tasks:
    """Plans the tasks, once `solution.py` is in `folder`, which is the working directory."""

    def __init__(
        self, document: Document, recording: Recording, roles: Roles, folder: Path
    ) -> None:
        self._document, self._recording, self._roles = document, recording, roles
        self._file = folder / "solution.py"
        self._solution = self._load(seed=0)
        private = [step.defines for step in roles.kept if step.defines and step not in roles.given]
        self._formulas = Formulas([step.node for step in document.steps], private)

    def plan(self, name: str, secrets: Secrets, secret: str) -> TaskPlan:
        step, value = self._roles.answers[name], self._solution[name]
        needed = self._document.needed_by([step])
        code = [other.node for other in needed if other.defines or other not in self._roles.given]
        if name in self._roles.variables:
            plan = self._value(name, code, lambda solution: solution[name])
            plan.starter = variable_starter(name, self._roles)
            return plan
        if inspect.isfunction(value) and not inspect.signature(value).parameters:
            plan = self._value(name, code, lambda solution: solution[name]())
            plan.driver = f"def call_{name}(answer):\n    return answer()"
        else:
            plan = self._function(name, code, secret)
        plan.starter = starter(step, secrets)
        plan.reads_files = inspect.isfunction(value) and name in self._recording.readers
        return plan

    def add_tests(self, plans: dict[str, TaskPlan]) -> list[str]:
        """Add each assert that holds of the finished answers. Return a note for each other."""
        notes = []
        for assertion in assertions(self._document, self._roles):
            try:
                with steady(0), interrupt_after(STATEMENT_SECONDS):
                    defined(assertion.source)(copy.deepcopy(self._solution[assertion.task]))
                plans[assertion.task].tests.append(assertion)
            except (Exception, Interruption) as error:
                notes.append(
                    f"{assertion.place}: this test of {assertion.task} is left out, since it fails "
                    f"on your finished solution when it is run alone: {error!r}"
                )
        return notes

    @cached_property
    def _again(self) -> dict[str, Any]:
        """The solution's names after a second run, with other random numbers."""
        return self._load(seed=1)

    def _function(self, name: str, code: list[ast.stmt], secret: str) -> TaskPlan:
        """Plan a function or a class, whose cases are like the file's own calls of it."""
        solution, uses = self._solution[name], self._recording.calls.uses.get(name, [])
        try:
            with steady(0), interrupt_after(STATEMENT_SECONDS):
                examples = examples_of(uses, solution, self._formulas)
            return Planner(name, solution, code, secret).plan(examples)
        except (Unusable, Interruption) as reason:
            because = str(reason) if isinstance(reason, Unusable) else "its examples are too slow"
            parameters = list(inspect.signature(solution).parameters)
            return TaskPlan(name, parameters, lacks="case", because=because)

    def _value(self, name: str, code: list[ast.stmt], value_in: Any) -> TaskPlan:
        """Plan a task that has one right value, which `value_in` takes from the solution."""
        plan = TaskPlan(name, is_variable=True, settings=dict(tolerances_in(code)))
        runs = self._solution, self._again
        try:
            with steady(0), interrupt_after(STATEMENT_SECONDS):
                first, again = (Flattener().plain(value_in(run)) for run in runs)
        except (Exception, Interruption) as error:
            raise CourseError(
                f"{self._roles.answers[name].place}: {name} has no value that can be judged: "
                f"{error!r}. Mark it `# GIVEN`, or begin its name with an underscore."
            ) from error
        if not expectation(first).accepts(again):
            plan.lacks, plan.because = "judge", "its value differs from one run to the next"
        if name in self._roles.variables:
            tables: list[Any] = []
            expectation(first, Strictness(ranking=tables.append))
            plan.is_sorted = any(map(RowOrder(lambda: self._load(seed=0), None).ranking, tables))
            if tables and not plan.is_sorted:
                plan.settings["ordered"] = False, "the solution does not sort its rows"
        return plan

    def _load(self, seed: int) -> dict[str, Any]:
        try:
            with steady(seed), interrupt_after(10 * STATEMENT_SECONDS):
                return runpy.run_path(str(self._file))
        except (Exception, SystemExit, Interruption) as error:
            raise CourseError(
                f"The solutions do not run without the rest of the file: {error!r}. Set what they "
                "need with plain assignments, outside the tests."
            ) from error


def _refuse_failures(needed: list[SolutionStep], recording: Recording, path: Path) -> None:
    for step in (step for step in needed if step in recording.failures):
        if step.library == "." or (path.parent / f"{step.library}.py").is_file():
            advice = f"Copy what the solution needs of it into {path.name}."
        elif step.library:
            advice = "Install that library beside numgrade."
        elif step.is_test:
            advice = "Your own solution must pass this test."
        else:
            advice = "The solution or a test of it needs this statement, so it must run."
        raise CourseError(f"{step.place}: {recording.failures[step]}. {advice}")


def _carry_data(
    document: Document, recording: Recording, used: list[SolutionStep], source: Path, folder: Path
) -> list[str]:
    """Copy the files that the kept code reads. One from outside is renamed in that code."""
    code = "\n".join(step.text for step in used)
    carried: dict[str, Path] = {}
    for step, names in recording.files.items():
        for name in sorted(n for n in names if step in used or os.path.basename(n) in code):
            file = Path(os.path.abspath(source / name))
            is_inside = file.is_relative_to(source)
            inside = file.relative_to(source).as_posix() if is_inside else file.name
            if name in code and (os.path.isabs(name) or ".." in Path(name).parts):
                for other in document.steps:
                    other.text = other.text.replace(name, inside)
            elif not is_inside:
                raise CourseError(
                    f"{step.place}: this reads {name}, which is outside the solution's folder. "
                    "Move it there, so that it can travel in the handout."
                )
            if inside in OWN_FILES or carried.setdefault(inside, file) != file:
                raise CourseError(
                    f"{step.place}: another file is called {inside}. Rename this one."
                )
    if sum(file.stat().st_size for file in carried.values()) > DATA_BYTES:
        raise CourseError(
            f"The data files ({', '.join(carried)}) are over the limit of "
            f"{DATA_BYTES // limits.MB} MB. Use a part of the data."
        )
    for inside, file in carried.items():
        (folder / inside).parent.mkdir(parents=True, exist_ok=True)
        (folder / inside).write_bytes(file.read_bytes())
    return sorted(carried)


def _secrets(roles: Roles, recording: Recording) -> Secrets:
    values = (recording.values[step].get(name) for name, step in roles.variables.items())
    parts = (part for value in values for part in numbers_in(value) if part.size <= 20)
    private = (step.node for step in roles.kept if step not in roles.given)
    return Secrets.of(private, (x for part in parts for x in part.flat), roles.functions)


def _libraries(steps: list[SolutionStep], cases: list[str]) -> list[str]:
    """Return the libraries that the solution imports, and those whose objects are its inputs."""
    code = [*(step.node for step in steps), *map(ast.parse, imports_for("\n".join(cases)))]
    found = ["numpy", "scipy", *(name.partition(".")[0] for name in imported(code))]
    free = {*sys.stdlib_module_names, *inert.LIBRARIES}
    return [name for name in dict.fromkeys(found) if name not in free]
