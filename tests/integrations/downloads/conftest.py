from itertools import count

import pytest

from grader.gradebook import Gradebook, final_grades
from grader.integrations.downloads.grading import taking_in
from grader.integrations.rosters import read_roster
from grader.judging.records import Record
from tests.gradebook.term.conftest import grade, numgrade_here, small
from tests.integrations.downloads.downloads import write_zip

__all__ = ["grade", "numgrade_here", "small"]


class Intake:
    """Takes in downloads as `grade` does. A file's text is its score, so nothing need be run."""

    def __init__(self, course, folder):
        self.course, self._folder, self._numbers = course, folder, count()

    def zip(self, files, dates=None):
        return write_zip(self._folder / f"download{next(self._numbers)}.zip", files, dates)

    def __call__(self, download=None, roster=None):
        """Return each student's score, or their reasons for having none, or their standing."""
        paths = [self.zip(download) if isinstance(download, dict) else download] if download else []
        if roster:
            (self._folder / "roster.csv").write_text(roster, "utf-8")
            roster = read_roster(self._folder / "roster.csv")
        with Gradebook.open(self.course) as book, book.entry("grade sums"):
            take_in = taking_in(book, "sums", self.course.assignment("sums"), paths, roster)
            self.received = take_in(work := book.begin("assignment", "sums", "Sums", {"total": 10}))
            self.attempts = book.attempts(work)
            for attempt in (attempt for own in self.attempts.values() for attempt in own):
                book.store(attempt, _record(attempt, book.files(attempt)), {})
            grades = list(final_grades(book, work))
        return {
            g.student.id: g.score if g.score is not None else " ".join(g.reasons) or g.standing
            for g in grades
        }


def _record(attempt, files):
    if attempt.problem:
        return Record(attempt.owner, "needs_attention", None, 10, notes=(attempt.problem,))
    return Record(attempt.owner, "graded", sum(map(float, files.values())), 10)


@pytest.fixture
def intake(small, tmp_path):
    return Intake(small, tmp_path)
