"""Reading final grades from the gradebook, for a class or for one student."""

from collections.abc import Iterator
from dataclasses import replace

from ..errors import UsageError, unknown
from .attempts import Attempt
from .book import Gradebook
from .decisions import Decisions
from .grade import Grade
from .groups import Groups
from .roster import Student
from .scoring import grade_of
from .work import Work


def final_grades(
    book: Gradebook, work: Work, decisions: Decisions | None = None, records: bool = True
) -> Iterator[Grade]:
    """Yield every student's grade, in order of id. A fault in the decisions is raised at once.

    Without `records`, each grade's record is only an outline, which is much quicker to read.
    """
    if decisions:
        decisions = replace(decisions, groups=Groups(book.groups(work)))
    decisions = decisions or Decisions.read(book, work)
    with book.snapshot():
        attempts, students = book.attempts(work), book.students(work)
    if absent := decisions.settled() - students.keys():
        students |= book.everyone(absent)
    everything = (attempt for own in attempts.values() for attempt in own)
    newest = max(everything, key=lambda attempt: attempt.result or 0, default=Attempt({})).basis
    groups = decisions.groups
    return (
        grade_of(
            book, work, students[id], groups.attempts(id, attempts), decisions, newest, records
        )
        for id in sorted(students.keys() - groups.members.keys())
    )


def final_grade(
    book: Gradebook, work: Work, student: str, decisions: Decisions | None = None
) -> Grade:
    """Return the grade that `final_grades` would give the student with this id.

    A student who is known only from other work is missing.
    """
    decisions = decisions or Decisions.read(book, work, student)
    groups = decisions.groups
    with book.snapshot():
        attempts = groups.attempts(student, book.attempts(work, groups.owners(student)))
        newest = book.newest_basis(work)
    return grade_of(book, work, _known(book, work, student), attempts, decisions, newest)


def _known(book: Gradebook, work: Work, id: str) -> Student:
    if found := book.students(work, [id]) or book.everyone([id]):
        return found[id]
    raise UsageError(unknown("student", id, book.everyone()).partition(" Known:")[0])
