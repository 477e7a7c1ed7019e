"""The handout of an imported assignment: its own notebooks and files, without the solutions."""

import re
from collections.abc import Collection, Iterator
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
from .selfcheck.packing import pack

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
        made = {notebook.file: _notebook(notebook, ()) for notebook in self.plan.notebooks}
        if self.cells and made:
            last = self.plan.notebooks[-1]
            made[last.file] = _notebook(last, self.cells)
        elif self.cells:
            made[f"{self.name}.html"] = Handout.files(self)[f"{self.name}.html"]
        files = dict(self.plan.files)
        if files.get("pytest.ini") == b"":  # which only grading needed
            del files["pytest.ini"]
        return self.data | files | self.plan.modules | made | {"check.pyz": self.archive}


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
        return archive.completed(common, {TESTS: pack(_public_tests(self._source, self.name))})


def _public_tests(source: Source, name: str) -> PublicTests:
    """Return the public tests that the solution passes, and nothing of that solution."""
    check_platform(confine=False)
    plan = source.public
    with closing(Sandbox(False, source.libraries, (), plan.files)) as sandbox:
        baseline = ConfinedHost(sandbox, plan).marker_for(source, plan).baseline
    for test in plan.tests if plan is source.plan else ():
        if test.points and (problem := baseline.problems.get(test.key)):
            raise CourseError(
                f"assignments/{name}: {test.where}: the solution fails {test.question}: "
                f"{problem}\n" + f"{source.missing_libraries} Nothing was released.".lstrip()
            )
    shipped = _without_solutions(plan, baseline.problems)
    outcomes = {test.key: _verdict_only(baseline.outcomes[test.key]) for test in shipped.tests}
    data = tuple(sorted(plan.files.keys() - shipped.files.keys()))
    return PublicTests(shipped, Baseline(outcomes, baseline.slowest_cell, {}), source.seconds, data)


def _without_solutions(plan: Plan, failing: Collection[str]) -> Plan:
    """Return `plan` with starters for its answers, and without the `failing` tests."""

    def unsolved(cell: CourseCell) -> CourseCell:
        is_the_courses = cell.role in ("test", "locked") and cell.kind == "code"
        text = cell.text if is_the_courses else cell.starter or ""
        tests = tuple(test for test in cell.tests if test.key not in failing)
        return replace(cell, text=text, tests=tests, stored={})

    # The solution's imports and the names of its classes would be hints.
    imports = (m for m in plan.imports if m in plan.trusted.paths or m == "matplotlib.pyplot")
    classes = filter(_given_words(plan).__contains__, plan.trusted.classes)
    return replace(
        plan,
        notebooks=tuple(
            CourseNotebook(notebook.file, tuple(map(unsolved, notebook.cells)), notebook.seeding)
            for notebook in plan.notebooks
        ),
        pytests=tuple(test for test in plan.pytests if test.key not in failing),
        files={path: data for path, data in plan.files.items() if path.endswith(_CARRIED)},
        imports=tuple(imports),
        trusted=replace(plan.trusted, classes=tuple(classes)),
    )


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
    return forms.notebook_json(cells, kept).encode()


def _stored_cells(notebook: CourseNotebook) -> Iterator[dict[str, Any]]:
    is_otters = any(test.style != "cell" for test in notebook.tests)
    if is_otters:
        yield forms.notebook_cell(HandoutCell("given", _GRADER), 0)
    ids = set()
    for index, cell in enumerate(notebook.cells):
        if cell.starter is None:
            continue
        text = _OTTERS_OWN.sub("", cell.starter) if is_otters else cell.starter
        own_id = cell.id if cell.id and cell.id not in ids else f"cell-{index}"
        ids.add(own_id)
        yield forms.stored_cell(cell.kind, text, own_id) | cell.stored
