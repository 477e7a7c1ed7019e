"""From a solution file to the files of an assignment."""

import ast
import copy
import inspect
import os
import re
import runpy
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ... import limits
from ...errors import CourseError
from ...judging.calls import steady
from ...judging.expectations import expectation
from ...judging.faults import Interruption
from ...judging.values import Flattener
from ...loading import inert
from ...tasks.files import working_in
from ...timers import interrupt_after
from .calls import examples_of
from .cases import ITERATIVE_RTOL, Plan, Planner, is_iterative
from .document import Document, Step
from .formulas import Formulas
from .handout import Layout, lay_out
from .kinds import Unusable
from .prose import Secrets
from .reading import read_document
from .recording import STATEMENT_SECONDS, Recording, record
from .roles import Roles, assign_roles
from .starters import starter
from .trials import numbers_in
from .writing import Entry, solution_source, tasks_source

DATA_BYTES = 64 * limits.MB  # all the data files of one solution file
_HARMLESS = re.compile(r"may not change|'(plt|otter|grader)'")  # failures not worth a note
OWN_FILES = ("tasks.py", "solution.py", "handout.md", "withheld.md")


@dataclass(frozen=True)
class Conversion:
    """What was made of a solution file, for its author to read."""

    entries: list[Entry]
    layout: Layout
    given: list[str]
    unused: list[str]  # functions that are neither tasks nor given
    data: list[str]
    libraries: list[str]
    notes: list[str]


def convert(path: Path, folder: Path, title: str, secret: str) -> Conversion:
    """Write an assignment into the empty `folder`. Its cases are tried on `secret`."""
    document = read_document(path)
    recording = record(document, path)
    roles = assign_roles(document, recording)
    needed = document.needed_by([*roles.kept, *roles.given])
    _refuse_failures(needed, recording, path)
    data = _carry_data(document, recording, roles, path.parent, folder)
    secrets = _secrets(roles, recording)
    layout = lay_out(document, roles, secrets, title)
    if not roles.answers and not layout.written:
        raise CourseError(
            f"{path.name} has nothing for students to write: no public function or class, and no "
            "variable marked with `# SOLUTION`."
        )
    (folder / "solution.py").write_text(solution_source(roles.kept, path.name), "utf-8")
    with working_in(folder):
        entries = _entries(document, recording, roles, secrets, folder, secret)
    libraries = _libraries(needed)
    (folder / "tasks.py").write_text(tasks_source(entries, layout, libraries, data), "utf-8")
    (folder / "handout.md").write_text(layout.text, "utf-8")
    if layout.withheld:
        passages = (f"## {prose.place}\n\n{prose.text.strip()}\n" for prose in layout.withheld)
        heading = "# Kept out of the handout\n"
        (folder / "withheld.md").write_text("\n".join([heading, *passages]), "utf-8")
    given = [
        n for s in document.steps if s in roles.given and not s.library for n in sorted(s.sets)
    ]
    unused = [s.defines for s in document.steps if s.defines and not s.is_test]
    notes = [
        f"{step.place}: {failure}. That statement is left out."
        for step, failure in recording.failures.items()
        if step.place and not step.library and not _HARMLESS.search(failure)
    ]
    return Conversion(
        entries,
        layout,
        [name for name in dict.fromkeys(given) if name.isidentifier()],
        [name for name in dict.fromkeys(unused) if name not in (*roles.answers, *given)],
        data,
        libraries,
        notes + layout.notes,
    )


def _refuse_failures(needed: list[Step], recording: Recording, path: Path) -> None:
    for step in needed:
        if failure := recording.failures.get(step):
            advice = "The solution needs this statement, so it must run."
            if step.library is not None:
                own = (path.parent / f"{step.library}.py").is_file() or not step.library
                advice = "Install that library beside numgrade."
                advice = f"Copy what the solution needs of it into {path.name}." if own else advice
            raise CourseError(f"{step.place}: {failure}. {advice}")


def _carry_data(
    document: Document, recording: Recording, roles: Roles, source: Path, folder: Path
) -> list[str]:
    """Copy the files that the kept code reads. One from outside is renamed in that code."""
    used = {*roles.kept, *roles.given, *roles.demos}
    code = "\n".join(step.text for step in used)
    carried: dict[str, Path] = {}
    for step, names in recording.files.items():
        for name in sorted(n for n in names if step in used or os.path.basename(n) in code):
            file = Path(os.path.abspath(source / name))
            inside = (
                file.relative_to(source).as_posix() if file.is_relative_to(source) else file.name
            )
            if name in code and (os.path.isabs(name) or ".." in Path(name).parts):
                for other in document.steps:
                    other.text = other.text.replace(name, inside)
            elif not file.is_relative_to(source):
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


def _entries(
    document: Document,
    recording: Recording,
    roles: Roles,
    secrets: Secrets,
    folder: Path,
    secret: str,
) -> list[Entry]:
    solution = _load(folder, seed=0)
    again = _load(folder, seed=1) if roles.variables else solution
    private = [s.defines for s in roles.kept if s.defines and s not in roles.given]
    formulas = Formulas(document, [*private, *roles.functions])
    entries = []
    for name, step in sorted(roles.answers.items(), key=lambda pair: roles.kept.index(pair[1])):
        code = "\n".join(
            _code(s) for s in document.needed_by([step]) if s not in roles.given or _is_constant(s)
        )
        value = getattr(solution, name)
        if name in roles.variables:
            original = recording.values[step][name]
            draws = any("random" in s.text for s in document.needed_by([step]))
            others = [getattr(again, name), *[original] * (not draws)]
            entries.append(Entry(_variable(name, value, others, code), is_variable=True))
            continue
        try:
            with steady(0), interrupt_after(STATEMENT_SECONDS):
                examples = examples_of(recording.uses.get(name, []), value, formulas)
            words = f"{inspect.getdoc(value) or ''} {document.prose}"
            plan = Planner(name, value, code, words, secret).plan(examples)
        except (Unusable, Interruption) as reason:
            because = str(reason) if isinstance(reason, Unusable) else "its examples are too slow"
            plan = Plan(
                name, list(inspect.signature(value).parameters), lacks="case", because=because
            )
        reads = bool(recording.files and re.search(r"\b(open|read_\w+|load\w*|genfromtxt)\(", code))
        entries.append(
            Entry(plan, False, starter(step, secrets), reads and inspect.isfunction(value))
        )
    return entries


def _is_constant(step: Step) -> bool:
    return isinstance(getattr(step.node, "value", None), ast.Constant)


def _code(step: Step) -> str:
    """Return a step in Python's own spelling, without its docstrings."""
    node = copy.deepcopy(step.node)
    for part in ast.walk(node):
        if isinstance(part, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(part):
            part.body[0] = ast.Pass()
    return ast.unparse(node)


def _variable(name: str, value: Any, others: Iterable[Any], code: str) -> Plan:
    plan, expected = Plan(name), expectation(Flattener().plain(value))
    if is_iterative(code) or re.search(r"\btol\w*\b", code):
        plan.settings["rtol"] = ITERATIVE_RTOL, "it comes from a solver that stops when it is close"
    if not all(expected.accepts(Flattener().plain(other)) for other in others):
        plan.lacks, plan.because = "judge", "its value differs from one run to the next"
    return plan


def _load(folder: Path, seed: int) -> SimpleNamespace:
    try:
        with steady(seed), interrupt_after(STATEMENT_SECONDS):
            return SimpleNamespace(**runpy.run_path(str(folder / "solution.py")))
    except (Exception, SystemExit, Interruption) as error:
        raise CourseError(
            f"The solutions do not run without the rest of the file: {error!r}. Set what they "
            "need with plain assignments, outside the tests."
        ) from error


def _libraries(steps: list[Step]) -> list[str]:
    found = ["numpy", "scipy"]
    for node in (node for step in steps for node in ast.walk(step.node)):
        if isinstance(node, ast.Import):
            found += [alias.name.partition(".")[0] for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            found.append(node.module.partition(".")[0])
    free = {*sys.stdlib_module_names, *inert.LIBRARIES}
    return [name for name in dict.fromkeys(found) if name not in free]
