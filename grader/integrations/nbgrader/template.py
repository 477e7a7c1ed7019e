"""What nbgrader's gradebook says one of our notebooks must hold."""

import json
import math
from dataclasses import dataclass
from typing import Any

from nbgrader.api import Gradebook, MissingEntry

from ...errors import CourseError
from ...judging.records import Record, TaskResult
from .generating import SEAL
from .source import cell_metadata, grade_id


@dataclass(frozen=True)
class Slot:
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
class Template:
    """`notebook` is also the name of the numgrade assignment. `strays` are points out of reach."""

    notebook: str
    kernelspec: dict[str, str]
    slots: tuple[Slot, ...]
    strays: tuple[str, ...]

    def refuse_strays(self) -> None:
        """Stop if there are tests besides ours: nothing would run them, and they would pass."""
        if self.strays:
            raise CourseError(
                f"{self.strays[0]} has points that numgrade cannot give, as it does not run the "
                "notebook. Move it to an assignment of its own."
            )

    def results(self, record: Record) -> dict[str, TaskResult]:
        """Return each task's result by its cell's id, unless the course has changed since."""
        results = {grade_id(task.name): task for task in record.tasks}
        slots = {slot.name: slot for slot in self.slots if slot.is_test or slot.name in results}
        for name in sorted(results.keys() | slots.keys()):
            result, slot = results.get(name), slots.get(name)
            same = result and slot and slot.is_test == (result.answer is None)
            if not (result and slot and same and _equal(slot.points, result.max_score)):
                raise CourseError(
                    f"nbgrader and assignments/{self.notebook} disagree on {name} or its points. "
                    f"Run `numgrade nbgrader setup {self.notebook}`, and then "
                    "`nbgrader generate_assignment` with --force."
                )
        return results


def read_template(book: Gradebook, assignment: str) -> Template | None:
    """Return the template of an nbgrader assignment, or None if it is an ordinary one."""
    try:
        notebooks = book.find_assignment(assignment).notebooks
    except MissingEntry:
        return None
    ours = next((n for n in notebooks if any(c.checksum == SEAL for c in n.source_cells)), None)
    if ours is None:
        return None
    slots = tuple(_slots(ours))
    strays = [f"The test cell {s.name}" for s in slots if s.is_test and s.checksum != SEAL]
    others = (n for n in notebooks if n is not ours and (n.grade_cells or n.task_cells))
    strays += [f"{notebook.name}.ipynb" for notebook in others]
    return Template(ours.name, json.loads(ours.kernelspec or "{}"), slots, tuple(strays))


def _slots(notebook: Any) -> list[Slot]:
    kinds: dict[str, dict[str, Any]] = {}
    for cell in notebook.grade_cells:
        kinds[cell.name] = {"grade": True, "points": cell.max_score}
    for cell in notebook.task_cells:
        kinds[cell.name] = {"task": True, "points": cell.max_score}
    for cell in notebook.solution_cells:
        kinds[cell.name] = {**kinds.get(cell.name, {}), "solution": True}
    return [
        Slot(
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
