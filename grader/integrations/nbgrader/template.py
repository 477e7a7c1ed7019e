"""Which of nbgrader's assignments we grade, and the cells that its gradebook expects in them."""

import json
import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry

from ...course import Course
from ...course.course import assignment_name
from ...errors import CourseError, UsageError
from ...judging.records import Record, TaskResult
from .generating import SEAL
from .imported import drift, is_nbgraders
from .source import cell_metadata, grade_id


@dataclass(frozen=True)
class GradedCell:
    """A cell that takes a score or a comment. `metadata` is nbgrader's own for it."""

    name: str
    is_code: bool
    source: str
    checksum: str
    metadata: dict[str, Any]

    @property
    def points(self) -> float | None:
        return self.metadata.get("points")

    @property
    def is_test(self) -> bool:
        return bool(self.metadata["grade"] and not self.metadata["solution"])


@dataclass(frozen=True)
class NotebookTemplate:
    """The cells of one notebook that take scores or comments.

    `names` gives numgrade's entry for each cell of a notebook that was written for nbgrader.
    """

    notebook: str
    kernelspec: dict[str, str]
    slots: tuple[GradedCell, ...]
    names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Takeover:
    """An assignment of nbgrader's that numgrade's assignment `name` grades.

    `problem` is a reason why it cannot.
    """

    name: str
    templates: tuple[NotebookTemplate, ...]
    problem: str | None = None

    def results(self, record: Record) -> list[dict[str, TaskResult]]:
        """Return each notebook's results by cell id, or raise if the cells and tasks differ."""
        left = {task.name: task for task in record.tasks}
        by_id = {grade_id(name): name for name in left}
        found: list[dict[str, TaskResult]] = []
        for template in self.templates:
            found.append({})
            for slot in (slot for slot in template.slots if slot.points is not None):
                result = left.pop((template.names or by_id).get(slot.name, ""), None)
                is_alike = result and (template.names or slot.is_test == (result.answer is None))
                if result and is_alike and _equal(slot.points, result.max_score):
                    found[-1][slot.name] = result
                elif result or slot.is_test:
                    raise self._disagreement(slot.name)
        if left:
            raise self._disagreement(min(left))
        return found

    def _disagreement(self, name: str) -> CourseError:
        return CourseError(
            f"nbgrader and assignments/{self.name} disagree on {name} or its points. Run "
            f"`numgrade nbgrader setup {self.name}`, and then `nbgrader generate_assignment` "
            "with --force."
        )


def takeover_of(book: Gradebook, assignment: str, inside: Path, place: Any) -> Takeover | None:
    """Return how numgrade grades an assignment, or None if it is an ordinary one."""
    try:
        notebooks = book.find_assignment(assignment).notebooks
    except MissingEntry:
        return None
    graded = [notebook for notebook in notebooks if notebook.grade_cells or notebook.task_cells]
    ours = next((n for n in notebooks if any(c.checksum == SEAL for c in n.source_cells)), None)
    if ours is None:
        folder = Path(place.format_path(place.source_directory, ".", assignment))
        return _imported(assignment_name(assignment), graded, inside, folder)
    template = _template(ours)
    strays = [f"The test cell {s.name}" for s in template.slots if s.is_test and s.checksum != SEAL]
    strays += [f"{notebook.name}.ipynb" for notebook in graded if notebook is not ours]
    # Nothing would run tests besides ours, and they would pass.
    problem = strays and (
        f"{strays[0]} has points that numgrade cannot give, as it does not run the notebook. "
        "Move it to an assignment of its own."
    )
    return Takeover(ours.name, (template,), problem or None)


def _imported(name: str, graded: list[Any], inside: Path, folder: Path) -> Takeover | None:
    """Return the takeover of an assignment that was imported from nbgrader, under its own name."""
    try:
        course = Course.find(inside)
        source = course.assignment(name).source
    except UsageError:
        return None
    except CourseError as error:
        return Takeover(name, (), str(error))
    if source is None or not is_nbgraders(source):
        return None
    cells = {notebook.file: notebook.cells for notebook in source.plan.notebooks}
    public = {notebook.file: notebook.cells for notebook in source.public.notebooks}
    templates = []
    for notebook in graded:
        template, file = _template(notebook), f"{notebook.name}.ipynb"
        names = {c.label: c.by_hand or c.question for c in cells.get(file, ()) if c.label}
        # The feedback page shows each test cell, and must not show its hidden part.
        shown = {c.label: c.starter or "" for c in public.get(file, ())}
        slots = (
            replace(s, source=shown.get(s.name, "")) if s.is_test else s for s in template.slots
        )
        templates.append(replace(template, slots=tuple(slots), names=names))
    return Takeover(name, tuple(templates), drift(source, folder, course.root))


def _template(notebook: Any) -> NotebookTemplate:
    kernelspec = json.loads(notebook.kernelspec or "{}")
    return NotebookTemplate(notebook.name, kernelspec, tuple(_slots(notebook)))


def _slots(notebook: Any) -> list[GradedCell]:
    kinds: dict[str, dict[str, Any]] = {}
    for cell in notebook.grade_cells:
        kinds[cell.name] = {"grade": True, "points": cell.max_score}
    for cell in notebook.task_cells:
        kinds[cell.name] = {"task": True, "points": cell.max_score}
    for cell in notebook.solution_cells:
        kinds[cell.name] = {**kinds.get(cell.name, {}), "solution": True}
    return [
        GradedCell(
            cell.name,
            cell.cell_type == "code",
            cell.source,
            cell.checksum,
            cell_metadata(cell.name, locked=cell.locked, **kinds[cell.name]),
        )
        for cell in notebook.source_cells
        if cell.name in kinds
    ]


def _equal(points: float | None, others: float) -> bool:
    return points is not None and math.isclose(points, others, abs_tol=1e-5)
