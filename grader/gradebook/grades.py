"""Final grades: the stored results, with the instructor's decisions applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..judging.records import Record, Status
from ..judging.text import points
from .adjustments import FILE_NAME, Adjustment, read_adjustments, student_finder
from .attempts import Attempt
from .book import Gradebook, Work
from .lateness import Lateness, lateness
from .policy import Policy, read_policy
from .roster import Student

Standing = Literal["graded", "awaiting_marks", "needs_attention", "missing", "excused"]

# The parts of a result's basis that must be equal before scores can stand side by side.
COURSE_PARTS = ("assignment", "reference", "secret")
_STATUS: dict[Standing, Status] = {"graded": "graded", "missing": "missing", "excused": "missing"}


@dataclass(frozen=True)
class Grade:
    """One student's grade. `score` is final, and None unless `standing` is "graded".

    `reasons` then say why there is none. Like `record.notes`, they are for the instructor alone.
    """

    student: Student
    standing: Standing
    score: float | None
    record: Record  # of the attempt that counts, with marks by hand in its tasks' scores
    reasons: tuple[str, ...] = ()
    adjustment: Adjustment = field(default_factory=Adjustment)
    attempt: Attempt | None = None  # the one that counts; `Gradebook.files` gives its content
    attempts: Sequence[Attempt] = ()
    awaiting: tuple[str, ...] = ()  # the written answers that have no mark yet
    subtotal: float | None = None  # the sum of the tasks, before any penalty or override
    lateness: Lateness = field(default_factory=Lateness)
    penalty: float = 0  # in points

    @property
    def max_score(self) -> float:
        return self.record.max_score

    def as_record(self) -> Record:
        """Return the record with the final score. Without one, its notes say why."""
        notes = tuple(dict.fromkeys([*self.reasons, *self.record.notes]))
        status = _STATUS.get(self.standing, "needs_attention")
        return replace(self.record, status=status, score=self.score, notes=notes)

    def as_shown(self) -> Record:
        """Return `as_record` for a person: with the score so far, and each decision as a note."""
        record, said = self.as_record(), []
        if self.adjustment.override is not None:
            said = ["Set by hand."]
        elif self.lateness.late:
            lost = f": {points(self.penalty)} off {points(self.subtotal)}" if self.penalty else ""
            said = [f"{str(self.lateness).capitalize()}{lost}."]
        if self.standing == "awaiting_marks":
            record = replace(record, status="graded", score=self.subtotal)
        return replace(record, notes=(*said, *record.notes))

    def to_json(self) -> dict[str, Any]:
        """Return `as_record` as plain data, with the steps from the tasks to the final score."""
        submitted, data = self.lateness.submitted, self.as_record().to_json()
        for check in (check for task in data["tasks"] for check in task["checks"]):
            # A program that shows only the message must not lose the hint.
            check["message"] = f"{check['message']} {check['hint']}".strip()
        return data | {
            "name": self.student.name,
            "subtotal": self.subtotal,
            "awaiting_marks": list(self.awaiting),
            "submitted": submitted and submitted.isoformat(),
            "late": self.lateness.late,
            "penalty": self.penalty,
            "override": self.adjustment.override,
            "excused": self.adjustment.excused,
            "comments": list(self.adjustment.comments),
        }


@dataclass(frozen=True)
class Decisions:
    """All that the instructor has decided for one assignment or quiz."""

    policy: Policy = field(default_factory=Policy)
    adjustments: dict[str, Adjustment] = field(default_factory=dict)  # by id
    settled: dict[str, Student] = field(default_factory=dict)  # these need no work for a grade

    @classmethod
    def read(cls, book: Gradebook, work: Work) -> "Decisions":
        """Return what `course.toml` and `adjustments.csv` say now, or name the line at fault."""
        course = book.course
        names = {
            "assignment": set(course.assignment_names),
            "quiz": {path.stem for path in course.root.glob("quizzes/*.toml")},
        }
        for known in book.works():
            names[known.kind].add(known.name)
        policy = read_policy(course, work, names[work.kind])
        find = student_finder(book.students(work).values, lambda: book.everyone().values())
        found = read_adjustments(course.root / FILE_NAME, work, policy, names, find)
        settled = {
            s.id: s for s, said in found.items() if said.override is not None or said.excused
        }
        return cls(policy, {student.id: said for student, said in found.items()}, settled)


def final_grades(
    book: Gradebook, work: Work, decisions: Decisions | None = None
) -> Iterator[Grade]:
    """Yield every student's grade, in order of id. A fault in the decisions is raised at once."""
    decisions = decisions or Decisions.read(book, work)
    attempts = book.attempts(work)
    students = decisions.settled | book.students(work)
    everything = (attempt for own in attempts.values() for attempt in own)
    newest = max(everything, key=lambda attempt: attempt.result or 0, default=Attempt({})).basis
    return (
        grade_of(book, work, students[id], attempts.get(id, []), decisions, newest)
        for id in sorted(students)
    )


def grade_of(
    book: Gradebook,
    work: Work,
    student: Student,
    attempts: Sequence[Attempt],
    decisions: Decisions,
    newest: dict[str, str] | None = None,
) -> Grade:
    """Return one student's grade. A result that is older than the basis `newest` gives none."""
    policy, adjustment = decisions.policy, decisions.adjustments.get(student.id) or Adjustment()
    nothing = Record(student.id, "missing", None, work.max_score)
    grade = Grade(student, "missing", None, nothing, (), adjustment, attempts=attempts)
    candidates = []
    timed = list(zip(attempts, lateness(attempts, policy, adjustment), strict=True))
    for attempt, late in timed if policy.best else timed[-1:]:
        candidate = replace(grade, attempt=attempt, lateness=late)
        if attempt.result is None or (newest is not None and _outdated(attempt, newest)):
            cause = (
                "The course has changed since this" if attempt.result else "A run ended before it"
            )
            reason = f"{cause} was graded. Run `numgrade grade {work.name}`."
            candidates.append(replace(candidate, standing="needs_attention", reasons=(reason,)))
        else:
            candidates.append(_scored(candidate, book.record(attempt.result)))
    grade = _best(candidates) if candidates else grade
    if adjustment.excused:
        return replace(grade, standing="excused", score=None, reasons=("Excused.",), penalty=0)
    if adjustment.override is not None:
        return replace(grade, standing="graded", score=adjustment.override, reasons=(), penalty=0)
    return grade


def _outdated(attempt: Attempt, newest: dict[str, str]) -> bool:
    return any(attempt.basis.get(part) != newest.get(part) for part in COURSE_PARTS)


def _scored(grade: Grade, record: Record) -> Grade:
    """Return `grade` with the score of one attempt, or with the reasons why it has none."""
    marks = grade.adjustment.marks
    tasks = tuple(replace(t, score=marks[t.name]) if t.name in marks else t for t in record.tasks)
    grade = replace(grade, record=replace(record, tasks=tasks), standing="needs_attention")
    faulty = {task.name for task in tasks if any(c.outcome == "error" for c in task.checks)}
    settled_by_hand = faulty and faulty <= marks.keys() and not record.scores_by_variant
    if record.status != "graded" and not settled_by_hand:
        return replace(grade, reasons=record.notes or ("This could not be graded.",))

    awaiting = tuple(task.name for task in tasks if task.score is None)
    subtotal = round(sum(task.score or 0.0 for task in tasks), 6) if tasks else record.score or 0.0
    grade = replace(grade, subtotal=subtotal, awaiting=awaiting)
    if grade.lateness.percent is None and (subtotal or awaiting):
        known = "The LMS marks this as late, but the" if grade.lateness.late else "The"
        reason = (
            f"{known} penalty depends on when it was submitted, which is not known. "
            f"Give that time in {FILE_NAME}, under `submitted`."
        )
        return replace(grade, reasons=(reason,))
    if awaiting:
        reason = f"Awaits marks by hand, in {FILE_NAME}: {', '.join(awaiting)}."
        return replace(grade, standing="awaiting_marks", reasons=(reason,))
    penalty = round(subtotal * (grade.lateness.percent or 0) / 100, 6)
    return replace(grade, standing="graded", score=round(subtotal - penalty, 6), penalty=penalty)


def _best(candidates: list[Grade]) -> Grade:
    """Return the best attempt after penalties; or one whose unknown score might be the best."""

    def ceiling(grade: Grade) -> float:
        if grade.subtotal is not None:
            return grade.subtotal * (1 - (grade.lateness.percent or 0) / 100)
        # Work that could not be read is settled by handing it in again. Our own faults are not.
        theirs = grade.record.status == "needs_attention" and not (
            grade.attempt and grade.attempt.faulty
        )
        return -1 if theirs and grade is not candidates[-1] else grade.max_score

    return max(reversed(candidates), key=lambda g: (round(ceiling(g), 6), g.score is not None))
