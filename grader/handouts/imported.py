"""The handout of an imported assignment: its own notebooks and files, without the solutions."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..course import Course
from ..course.variants import Stamp
from ..errors import CourseError
from ..loading.testing.marking import Baseline
from ..loading.testing.outcomes import Outcome
from ..loading.testing.plan import CourseCell, CourseNotebook, Plan
from ..sandbox.client import check_platform
from ..sandbox.sandbox import Sandbox
from ..sandbox.testing import ConfinedHost
from ..tasks.sources.source import Source
from . import archive, forms
from .cells import HandoutCell
from .handout import Handout, Handouts
from .outline import HandoutOutline
from .selfcheck.bundle import ClassList
from .selfcheck.imported import TESTS, PublicTests

_GRADER = """\
# Run this cell first. It needs the check.pyz that came with this notebook, in the same folder.
import runpy

grader = runpy.run_path("check.pyz")["Grader"]("check.pyz", globals())"""
_OTTERS_OWN = re.compile(r"(?m)^(?:import otter|grader *= *otter\.Notebook\(.*\))[ \t]*$\n?")
_CARRIED = (".py", ".ini", ".toml", ".cfg")  # the self-check reads data where the student has it


def handouts_of(course: Course, name: str) -> Handouts:
    """Return what makes the handouts of an assignment, whether it was imported or not."""
    return (ImportedHandouts if course.assignment(name).source else Handouts)(course, name)


@dataclass(frozen=True, eq=False)
class ImportedHandout(Handout):
    """The handout of an imported assignment.

    `cells` are about the tasks that `tasks.py` adds, and go at the end of the last notebook.
    """

    plan: Plan

    @property
    def stands_alone(self) -> bool:
        return False

    def files(self) -> dict[str, bytes]:
        notebooks = {
            notebook.file: _notebook(notebook, self.cells if is_last else ())
            for notebook in self.plan.notebooks
            for is_last in [notebook is self.plan.notebooks[-1]]
        }
        if self.cells and not notebooks:
            page = Handout.files(self)[f"{self.name}.html"]
            notebooks[f"{self.name}.html"] = page
        files = {
            name: data for name, data in self.plan.files.items() if data or name != "pytest.ini"
        }
        return self.data | files | self.plan.modules | notebooks | {"check.pyz": self.archive}


class ImportedHandouts(Handouts):
    """Makes the handouts of an assignment that has a source."""

    def __init__(self, course: Course, name: str) -> None:
        source = course.assignment(name).source
        assert source is not None
        self._source = source
        super().__init__(course, name)

    def _read_outline(self, course: Course) -> HandoutOutline:
        own = self.assignment.written[len(self._source.written) :]
        cells = [HandoutCell("answer", "", task.name) for task in self.assignment.tasks]
        return HandoutOutline(
            (*cells, *(HandoutCell("written", "", question.name) for question in own)), {}
        )

    def _make(self, stamp: Stamp, class_list: ClassList | None) -> Handout:
        made = super()._make(stamp, class_list)
        setup = HandoutCell("setup", archive.setup_source(str(stamp), None))
        added = (setup if c.is_machinery else c for c in made.cells if c.kind != "answer")
        cells = tuple(added) if self._outline.cells else ()
        return ImportedHandout(
            made.name, made.title, stamp, cells, made.archive, made.data, self._source.public
        )

    @cached_property
    def _parts(self) -> tuple[list[HandoutCell], list[HandoutCell]]:
        return [], list(self._outline.cells)

    def _instructions(self, stamp: Stamp) -> str:
        return "## Further checks\n\nGrading also tries these on inputs that it draws at random."

    @cached_property
    def _common(self) -> bytes:
        common = archive.common_part(self.data, is_imported=True)
        return archive.completed(common, {TESTS: _public_tests(self._source, self.name).packed()})


def _public_tests(source: Source, name: str) -> PublicTests:
    """Return the public tests that the solution passes, and nothing of that solution."""
    check_platform(confine=False)
    plan = source.public
    with closing(Sandbox(False, source.libraries, (), plan.files)) as sandbox:
        baseline = ConfinedHost(sandbox, plan).marker_for(source, plan).baseline
    if plan is source.plan and (
        broken := [t for t in plan.tests if t.points and t.key in baseline.problems]
    ):
        raise CourseError(
            f"assignments/{name}: {broken[0].where}: the solution fails {broken[0].question}: "
            f"{baseline.problems[broken[0].key]}\nNothing was released."
        )

    def unsolved(cell: CourseCell) -> CourseCell:
        text = (
            cell.text if cell.role in ("test", "locked") and cell.kind == "code" else cell.starter
        )
        tests = tuple(test for test in cell.tests if test.key not in baseline.problems)
        return replace(cell, text=text or "", tests=tests, stored={})

    shipped = replace(
        plan,
        notebooks=tuple(
            CourseNotebook(notebook.file, tuple(map(unsolved, notebook.cells)), notebook.seeding)
            for notebook in plan.notebooks
        ),
        pytests=tuple(test for test in plan.pytests if test.key not in baseline.problems),
        files={path: data for path, data in plan.files.items() if path.endswith(_CARRIED)},
        imports=tuple(
            m for m in plan.imports if m in plan.trusted.paths or m == "matplotlib.pyplot"
        ),
        trusted=replace(
            plan.trusted,
            classes=tuple(filter(_given_words(plan).__contains__, plan.trusted.classes)),
        ),
    )
    outcomes = {test.key: _verdict_only(baseline.outcomes[test.key]) for test in shipped.tests}
    return PublicTests(shipped, Baseline(outcomes, baseline.slowest_cell, {}), source.seconds)


def _verdict_only(outcome: Outcome) -> Outcome:
    return replace(outcome, complaint=outcome.complaint.strip()[:1])


def _given_words(plan: Plan) -> set[str]:
    texts = [cell.starter or "" for notebook in plan.notebooks for cell in notebook.cells]
    files = (plan.files | plan.modules).items()
    texts += [data.decode(errors="replace") for path, data in files if path.endswith(".py")]
    return set(re.findall(r"\w+", " ".join([*texts, *(test.code for test in plan.tests)])))


def _notebook(notebook: CourseNotebook, added: tuple[HandoutCell, ...]) -> bytes:
    cells = list(_stored_cells(notebook))
    cells += (forms.notebook_cell(cell, index) for index, cell in enumerate(added))
    kept = {k: v for k, v in notebook.metadata.items() if k in ("kernelspec", "language_info")}
    stored = {"cells": cells, "metadata": kept, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(stored, indent=1).encode() + b"\n"


def _stored_cells(notebook: CourseNotebook) -> Iterator[dict[str, Any]]:
    is_otters = any(test.style != "cell" for test in notebook.tests)
    if is_otters:
        yield forms.notebook_cell(HandoutCell("given", _GRADER), 0)
    ids = set()
    for index, cell in enumerate(notebook.cells):
        if cell.starter is None:
            continue
        text = _OTTERS_OWN.sub("", cell.starter) if is_otters else cell.starter
        ran: dict[str, Any] = (
            {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
        )
        own_id = cell.id if cell.id and cell.id not in ids else f"cell-{index}"
        ids.add(own_id)
        source = text.splitlines(keepends=True)
        yield {
            "cell_type": cell.kind,
            "id": own_id,
            "metadata": {},
            "source": source,
            **ran,
            **cell.stored,
        }
