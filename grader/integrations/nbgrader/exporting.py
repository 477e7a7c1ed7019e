"""`nbgrader export`, which would write a zero for work that was handed in and has no grade."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin

from .template import takeover_of


class Export(CsvExportPlugin):
    """nbgrader's usual file, without the rows of such work in numgrade's assignments."""

    def export(self, gradebook: Gradebook) -> None:
        place = self.parent.coursedir
        inside = Path(self.config.Numgrade.get("course") or place.root)
        view: Any = _WithoutUngraded(gradebook, place, inside)
        super().export(view)
        for assignment, student in view.left_out:
            self.log.warning("Left out %s in %s: their work has no grade yet.", student, assignment)


class _WithoutUngraded:
    """The gradebook as the plugin reads it: for each assignment in turn, its students."""

    def __init__(self, book: Gradebook, place: Any, inside: Path) -> None:
        self._inside = inside
        self._book, self._place, self._current = book, place, ""
        self.find_submission = book.find_submission
        self.left_out: list[tuple[str, str]] = []

    @property
    def assignments(self) -> Iterator[Any]:
        for assignment in self._book.assignments:
            self._current = assignment.name
            yield assignment

    @property
    def students(self) -> Iterator[Any]:
        name, place = self._current, self._place
        ours = takeover_of(self._book, name, self._inside, place) is not None
        graded = {work.student_id for work in self._book.assignment_submissions(name)}
        for student in self._book.students:
            handed_in = place.format_path(place.submitted_directory, student.id, name)
            if ours and student.id not in graded and os.path.isdir(handed_in):
                self.left_out.append((name, student.id))
            else:
                yield student
