"""Reading final grades from the gradebook, for a class or for one student."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from ..errors import UsageError
from .adjustments import read_adjustments
from .book import Gradebook
from .decisions import Decisions
from .grade import Grade
from .policy import Policy, known_names, read_policy, slip_day_budget
from .roster import Student, unknown_student
from .scoring import grade_of
from .slip_days import SlipDays, days_left
from .work import Work


def read_decisions(book: Gradebook, work: Work, student: str | None = None) -> Decisions:
    """Return the decisions, for everybody or for one student, or name the line at fault.

    Any changes to `adjustments.csv` are first taken into the gradebook.
    """
    return GradeReader(book, student).decisions(work)


def final_grades(
    book: Gradebook, work: Work, decisions: Decisions | None = None, records: bool = True
) -> Iterator[Grade]:
    """Yield every student's grade, in order of id. A fault in the decisions is raised at once.

    Without `records`, each grade's record is only an outline, which is much quicker to read.
    """
    return _grades(book, work, decisions or read_decisions(book, work), None, records)


def final_grade(
    book: Gradebook, work: Work, student: str, decisions: Decisions | None = None
) -> Grade:
    """Return the grade that `final_grades` would give the student with this id.

    A student who is known only from other work is missing.
    """
    decisions = decisions or read_decisions(book, work, student)
    for grade in _grades(book, work, decisions, student, records=True):
        return grade
    if known := book.everyone([student]):
        return grade_of(book, work, known[student], (), decisions)
    raise UsageError(unknown_student(student, book.everyone()))


class GradeReader:
    """Reads the grades of several works once each, for everybody or for one student.

    Through slip days, a grade depends on those of the works that were due before it.
    """

    def __init__(self, book: Gradebook, student: str | None = None) -> None:
        self._book, self._student = book, student
        self._decisions: dict[int, Decisions] = {}
        self._briefs: dict[int, dict[str, Grade]] = {}
        self._spent: dict[tuple[int, str], int | None] = {}  # slip days, by work and student
        self._policies: dict[int, Policy] = {}
        self._names = known_names(book)
        self.slip_days = slip_day_budget(book.course.settings)

    @cached_property
    def works(self) -> list[Work]:
        """All the work, in order of deadline. That without one comes last, as it was graded."""

        def deadline(work: Work) -> float:
            due = self._policy(work).due
            return due.timestamp() if due else float("inf")

        return sorted(self._book.works(), key=deadline)

    def decisions(self, work: Work) -> Decisions:
        """Return the decisions, once any changes to `adjustments.csv` are in the gradebook."""
        if work.id not in self._decisions:
            policy = self._policy(work)
            read_adjustments(self._book, work, policy)
            decisions = Decisions.stored(self._book, work, policy, self._student)
            if policy.takes_slip_days:
                decisions = replace(decisions, slip_days_left=partial(self._left_before, work))
            self._decisions[work.id] = decisions
        return self._decisions[work.id]

    def briefs(self, work: Work) -> dict[str, Grade]:
        """Return the grades by id, each as `Grade.brief` leaves it."""
        if work.id not in self._briefs:
            decisions, briefs = self.decisions(work), {}
            for grade in _grades(self._book, work, decisions, self._student, records=False):
                briefs[grade.student.id] = grade.brief()
                if (days := _slip_days_spent(grade, decisions.policy)) != 0:
                    self._spent[work.id, grade.student.id] = days
            self._briefs[work.id] = briefs
            self._decisions[work.id] = replace(decisions, marks={})  # to free their memory
        return self._briefs[work.id]

    def of_absent(self, work: Work, student: Student) -> Grade:
        """Return the grade of a student of whom the work knows nothing."""
        return grade_of(self._book, work, student, (), self.decisions(work))

    def _policy(self, work: Work) -> Policy:
        if work.id not in self._policies:
            self._policies[work.id] = read_policy(self._book, work, self._names)
        return self._policies[work.id]

    def _left_before(self, work: Work, student: str) -> SlipDays:
        spent = []
        for earlier in self.works:
            if earlier.id == work.id:
                break
            if self._policy(earlier).takes_slip_days and student in self.briefs(earlier):
                spent.append((earlier.label, self._spent.get((earlier.id, student), 0)))
        return days_left(self.slip_days, spent)


def _slip_days_spent(grade: Grade, policy: Policy) -> int | None:
    """Return the days that a grade has spent, or None if settling its doubts may change that."""
    if grade.is_settled_by_hand:
        return 0
    may_be_another = policy.best and len(grade.attempts) > 1 and grade.is_open
    is_draft = any(doubt.kind in ("delivery", "group") for doubt in grade.doubts)
    if grade.lateness.percent is None or may_be_another or is_draft:
        return None
    return grade.lateness.slip_days


def _grades(
    book: Gradebook, work: Work, decisions: Decisions, student: str | None, records: bool
) -> Iterator[Grade]:
    """Yield the grades of everybody who is known to the work; or only that of `student`."""
    groups = decisions.groups
    only = None if student is None else [student]
    with book.snapshot():
        attempts = book.attempts(work, None if student is None else groups.owners(student))
        students, newest = book.students(work, only), book.newest_dependencies(work)
        listed = students.keys() | decisions.settled()
        listed = listed - groups.members.keys() if student is None else listed & {student}
        if absent := listed - students.keys():
            students |= book.everyone(absent)
    return (
        grade_of(
            book, work, students[id], groups.attempts(id, attempts), decisions, newest, records
        )
        for id in sorted(listed & students.keys())
    )
