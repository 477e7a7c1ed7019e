"""The one rule for a final grade: from a student's attempts, and what has been decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from ..judging.records import Record
from .attempts import Attempt
from .book import Gradebook
from .deadlines import lateness_of, own_deadline
from .decisions import Decisions
from .doubts import Doubt, about_group, confirmation, failure, unknown_time, unmarked
from .grade import UNADJUSTED, Adjustment, Grade, Standing
from .lateness import Lateness
from .marks import Mark, Marking, marking
from .outlines import has_error
from .roster import Student
from .versions import answer_version, versions_of_answer
from .work import Work

# The dependencies of a result that must be equal before scores can stand side by side.
COURSE_PARTS = ("assignment", "reference", "secret")
_T = TypeVar("_T")
_Marks = Mapping[str, list[Mark]]  # a student's, by task


@dataclass
class _Candidate:
    """What one attempt would be worth, if it were the one that counts."""

    attempt: Attempt | None
    lateness: Lateness
    outline: Record | None = None  # None if it has no result that can be used
    markings: dict[str, Marking] = field(default_factory=dict)
    by_hand: dict[str, float] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    awaiting: tuple[str, ...] = ()
    subtotal: float | None = None
    ceiling: float = 0  # the most that it can come to, once its doubts are settled


def grade_of(
    book: Gradebook,
    work: Work,
    student: Student,
    attempts: Sequence[Attempt],
    decisions: Decisions,
    newest: Mapping[str, str] | None = None,
    records: bool = True,
) -> Grade:
    """Return one student's grade.

    `newest` holds the dependencies of the result that was graded last. A result that came from
    another state of the course gives no grade, since its score cannot stand beside the others.
    Without `records`, the grade's record is only an outline, which is much quicker to read.
    """
    return _Scorer(book, work, student, attempts, decisions, newest).grade(records)


@dataclass
class _Scorer:
    """Works out one student's grade. Its fields are the arguments of `grade_of`."""

    book: Gradebook
    work: Work
    student: Student
    attempts: Sequence[Attempt]
    decisions: Decisions
    newest: Mapping[str, str] | None

    def grade(self, whole_record: bool) -> Grade:
        id, work, decisions = self.student.id, self.work, self.decisions
        marks = decisions.marks_of(id) if decisions.marks else {}
        extension, never_late = own_deadline(id, decisions)
        chosen = self._chosen(marks, extension, never_late)
        doubts = [*about_group(work, id, self.attempts, decisions), *chosen.doubts]
        markings = chosen.markings
        if "" in marks:
            latest = self.attempts[-1] if self.attempts else None
            markings[""] = marking(marks[""], {answer_version(latest)}, {}, work.max_score)
            if markings[""].waiting:
                doubts = [confirmation(work, id, markings[""], decisions)]

        in_force = {task: found.mark for task, found in markings.items() if found.mark}
        adjustment = UNADJUSTED
        if in_force or id in decisions.decided or extension or never_late:
            excused = bool(decisions.value(id, "excused"))
            adjustment = _adjustment(in_force, chosen.by_hand, excused, extension, never_late)
        if adjustment.excused or adjustment.override is not None:
            doubts = []
        standing, score, penalty = _outcome(chosen, adjustment, doubts)
        return Grade(
            self.student,
            standing,
            score,
            self._record(chosen, whole_record),
            tuple(doubts),
            adjustment,
            chosen.attempt,
            self.attempts,
            chosen.awaiting if doubts else (),
            chosen.subtotal,
            chosen.lateness,
            penalty,
            decisions.groups.names.get(id, ""),
            in_force,
            {task: found.waiting for task, found in markings.items() if found.waiting and doubts},
            {task: m.rubric_items(decisions.rubric) for task, m in in_force.items() if m.items},
            decisions.decided.get(id, {}),
        )

    def _chosen(self, marks: _Marks, extension: datetime | None, never_late: bool) -> _Candidate:
        """Return the best attempt after penalties, or one whose unknown score might be the best."""
        policy = self.decisions.policy
        if not self.attempts:
            return _Candidate(None, Lateness(None if never_late else extension or policy.due))
        eligible = self.attempts if policy.best else self.attempts[-1:]
        late = lateness_of(self.student.id, eligible, self.decisions, extension, never_late)
        candidates = [self._candidate(*pair, marks) for pair in zip(eligible, late, strict=True)]
        return max(reversed(candidates), key=lambda c: (round(c.ceiling, 6), not c.doubts))

    def _candidate(self, attempt: Attempt, late: Lateness, marks: _Marks) -> _Candidate:
        """Return the score of one attempt, or the reasons why it has none."""
        work, decisions = self.work, self.decisions
        found = _Candidate(attempt, late, ceiling=work.max_score)
        if cause := _why_ungraded(attempt, self.newest):
            found.doubts.append(Doubt("ungraded", f"{cause} Run `numgrade grade {work.name}`."))
            return found
        outline = found.outline = attempt.outline
        assert outline is not None
        subtotal, undecided, awaiting = self._add_up(found, attempt, outline, marks)
        is_superseded = attempt is not self.attempts[-1]
        if outline.status != "graded" and not _faults_are_marked(outline, found):
            found.doubts = failure(work, attempt, outline)
            # Work that could not be read is settled by handing it in again. Our own faults are not.
            if is_superseded and not attempt.faulty:
                found.ceiling = -1
            return found

        found.subtotal, found.awaiting = subtotal, awaiting
        found.ceiling = (subtotal + undecided) * (1 - (late.percent or 0) / 100)
        if attempt.delivery.doubt and not decisions.time_of(attempt):
            found.doubts.append(Doubt("delivery", attempt.delivery.doubt))
            if is_superseded:
                found.ceiling = -1
        elif late.percent is None and (subtotal or undecided):
            found.doubts.append(unknown_time(work, self.student.id, late, self.attempts, decisions))
        found.doubts += unmarked(awaiting)
        return found

    def _add_up(
        self, found: _Candidate, attempt: Attempt, outline: Record, marks: _Marks
    ) -> tuple[float, float, tuple[str, ...]]:
        """Return the points earned, the points still undecided, and the tasks that await a mark.

        What the marks by hand come to is noted in `found`.
        """
        earned, undecided, awaiting, rubric = 0.0, 0.0, [], self.decisions.rubric
        for task in outline.tasks:
            score, most = task.score, task.max_score
            if task.name in marks:
                versions = versions_of_answer(self.book, attempt, self.attempts, task.name)
                own = marking(marks[task.name], versions, rubric, most, score)
                found.markings[task.name] = own
                if own.waiting:
                    doubt = confirmation(self.work, self.student.id, own, self.decisions)
                    found.doubts.append(doubt)
                    undecided += most
                    continue
                if own.mark and (by_hand := own.mark.points(rubric, most)) is not None:
                    score = found.by_hand[task.name] = by_hand
            if score is None:
                awaiting.append(task.name)
                undecided += most
            earned += score or 0.0
        earned = round(earned, 6) if outline.tasks else outline.score or 0.0
        return earned, undecided, tuple(awaiting)

    def _record(self, chosen: _Candidate, whole: bool) -> Record:
        """Return the chosen attempt's record, with the marks by hand as its tasks' scores."""
        if chosen.outline is None or chosen.attempt is None or chosen.attempt.result is None:
            return Record(self.student.id, "missing", None, self.work.max_score)
        record = chosen.outline
        if whole:
            record = _with(self.book.record(chosen.attempt.result), student=self.student.id)
        waiting = {task: None for task, found in chosen.markings.items() if found.waiting}
        if new := {**chosen.by_hand, **waiting}:
            tasks = (_with(t, score=new[t.name]) if t.name in new else t for t in record.tasks)
            record = _with(record, tasks=tuple(tasks))
        return record


def _outcome(
    chosen: _Candidate, adjustment: Adjustment, doubts: list[Doubt]
) -> tuple[Standing, float | None, float]:
    """Return the standing, the final score and the late penalty."""
    if adjustment.excused:
        return "excused", None, 0.0
    if adjustment.override is not None:
        return "graded", adjustment.override, 0.0
    if doubts:
        only_marks = all(doubt.kind == "unmarked" for doubt in doubts)
        return "awaiting_marks" if only_marks else "needs_attention", None, 0.0
    if chosen.subtotal is None:
        return "missing", None, 0.0
    penalty = round(chosen.subtotal * (chosen.lateness.percent or 0) / 100, 6)
    return "graded", round(chosen.subtotal - penalty, 6), penalty


def _why_ungraded(attempt: Attempt, newest: Mapping[str, str] | None) -> str:
    """Return why an attempt has no result that can be used, or "" if it has one."""
    own = attempt.dependencies
    if attempt.outline is None:
        return "A run ended before it was graded."
    if newest is not None and any(own.get(part) != newest.get(part) for part in COURSE_PARTS):
        return "The course has changed since this was graded."
    return "The choice of variant has changed." if attempt.variant != own.get("chosen", "") else ""


def _faults_are_marked(outline: Record, candidate: _Candidate) -> bool:
    """Did the record lack a grade only for faults in tasks that now have marks by hand?"""
    faulty = {task.name for task in outline.tasks if has_error(task)}
    waiting = {task for task, found in candidate.markings.items() if found.waiting}
    marked = candidate.by_hand.keys() | waiting
    return bool(faulty) and faulty <= marked and not outline.scores_by_variant


def _adjustment(
    marks: Mapping[str, Mark],
    by_hand: dict[str, float],
    excused: bool,
    extension: datetime | None,
    never_late: bool,
) -> Adjustment:
    whole = marks.get("") or Mark("")
    return Adjustment(
        override=whole.score,
        excused=excused,
        marks=by_hand,
        extension=extension,
        never_late=never_late,
        comments=tuple(whole.comment.split("\n")) if whole.comment else (),
        task_comments={task: mark.comment for task, mark in marks.items() if task and mark.comment},
    )


def _with(original: _T, **changes: object) -> _T:
    """Do what `dataclasses.replace` does, several times as fast. A term needs it for each grade."""
    changed = object.__new__(type(original))
    vars(changed).update(vars(original), **changes)
    return changed
