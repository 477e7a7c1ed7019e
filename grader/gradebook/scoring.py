"""The one rule for a final grade: from a student's attempts, and what has been decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from ..judging.records import Record
from .attempts import Attempt
from .book import Gradebook
from .deadlines import lateness_of, own_deadline
from .decisions import ADJUSTMENTS, Decisions
from .doubts import Doubt, about_group, confirmation, failure, unknown_time
from .grade import UNADJUSTED, Adjustment, Grade, Standing
from .lateness import Lateness
from .marks import Mark, Marking, marking
from .outlines import has_error
from .roster import Student
from .versions import versions_of_answer
from .work import Work

# The dependencies of a result that must be equal before scores can stand side by side.
COURSE_PARTS = ("assignment", "reference", "secret")
_T = TypeVar("_T")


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
    id, policy = student.id, decisions.policy
    marks = decisions.marks_of(id) if decisions.marks else {}
    extension, never_late = own_deadline(id, decisions)
    due = None if never_late else extension or policy.due
    eligible = attempts if policy.best else attempts[-1:]
    late = lateness_of(id, eligible, decisions, extension, never_late)
    candidates = list(map(_Candidate, eligible, late))
    for candidate in candidates:
        _score(candidate, book, work, id, attempts, marks, decisions, newest)
    chosen = _best(candidates) if candidates else _Candidate(None, Lateness(due))
    doubts = [*about_group(work, id, attempts, decisions), *chosen.doubts]

    markings = chosen.markings
    if "" in marks:
        versions = versions_of_answer(book, attempts[-1] if attempts else None, attempts, "")
        markings[""] = marking(marks[""], versions, {}, work.max_score)
    in_force = {task: found.mark for task, found in markings.items() if found.mark}
    adjustment = UNADJUSTED
    if in_force or id in decisions.decided or extension or never_late:
        adjustment = _adjustment(id, in_force, chosen.by_hand, decisions, extension, never_late)
    if "" in markings and markings[""].waiting:
        doubts = [confirmation(work, id, markings[""], decisions)]

    standing: Standing
    score, penalty = None, 0.0
    if adjustment.excused:
        standing, doubts = "excused", []
    elif adjustment.override is not None:
        standing, score, doubts = "graded", adjustment.override, []
    elif doubts:
        only_marks = all(doubt.kind == "unmarked" for doubt in doubts)
        standing = "awaiting_marks" if only_marks else "needs_attention"
    elif chosen.subtotal is None:
        standing = "missing"
    else:
        penalty = round(chosen.subtotal * (chosen.lateness.percent or 0) / 100, 6)
        standing, score = "graded", round(chosen.subtotal - penalty, 6)

    is_open = bool(doubts)
    return Grade(
        student,
        standing,
        score,
        _record(book, work, id, chosen, records),
        tuple(doubts),
        adjustment,
        chosen.attempt,
        attempts,
        chosen.awaiting if is_open else (),
        chosen.subtotal,
        chosen.lateness,
        penalty,
        decisions.groups.names.get(id, ""),
        in_force,
        {task: found.waiting for task, found in markings.items() if found.waiting and is_open},
        {task: m.rubric_items(decisions.rubric) for task, m in in_force.items() if m.items},
        decisions.decided.get(id, {}),
    )


def _score(
    candidate: _Candidate,
    book: Gradebook,
    work: Work,
    student: str,
    attempts: Sequence[Attempt],
    marks: Mapping[str, list[Mark]],
    decisions: Decisions,
    newest: Mapping[str, str] | None,
) -> None:
    """Fill in the score of one attempt, or the reasons why it has none."""
    attempt, doubts = candidate.attempt, candidate.doubts
    assert attempt is not None
    candidate.ceiling = work.max_score
    if attempt.outline is None or _outdated(attempt, newest):
        cause = "The course has changed since this" if attempt.result else "A run ended before it"
        doubts.append(Doubt("ungraded", f"{cause} was graded. Run `numgrade grade {work.name}`."))
        return

    if attempt.variant != attempt.dependencies.get("chosen", ""):
        message = f"The choice of variant has changed. Run `numgrade grade {work.name}`."
        doubts.append(Doubt("ungraded", message))
        return

    outline = candidate.outline = attempt.outline
    subtotal, undecided, awaiting = 0.0, 0.0, []
    for task in outline.tasks:
        score = task.score
        if task.name in marks:
            versions = versions_of_answer(book, attempt, attempts, task.name)
            found = marking(marks[task.name], versions, decisions.rubric, task.max_score, score)
            candidate.markings[task.name] = found
            if found.waiting:
                doubts.append(confirmation(work, student, found, decisions))
                undecided += task.max_score
                continue
            by_hand = found.mark.points(decisions.rubric, task.max_score) if found.mark else None
            if by_hand is not None:
                score = candidate.by_hand[task.name] = by_hand
        if score is None:
            awaiting.append(task.name)
            undecided += task.max_score
        subtotal += score or 0.0

    if outline.status != "graded" and not _faults_are_marked(outline, candidate):
        doubts[:] = failure(work, attempt, outline)
        # Work that could not be read is settled by handing it in again. Our own faults are not.
        if attempt is not attempts[-1] and not attempt.faulty:
            candidate.ceiling = -1
        return

    subtotal = round(subtotal, 6) if outline.tasks else outline.score or 0.0
    late = candidate.lateness
    candidate.subtotal, candidate.awaiting = subtotal, tuple(awaiting)
    candidate.ceiling = (subtotal + undecided) * (1 - (late.percent or 0) / 100)
    if attempt.delivery.doubt and not decisions.time_of(attempt):
        doubts.append(Doubt("delivery", attempt.delivery.doubt))
        if attempt is not attempts[-1]:
            candidate.ceiling = -1
    elif late.percent is None and (subtotal or undecided):
        doubts.append(unknown_time(work, student, late, attempts, decisions))
    message = f"Awaits marks by hand, in `numgrade serve` or {ADJUSTMENTS}: {', '.join(awaiting)}."
    doubts += (Doubt("unmarked", message, task) for task in awaiting)


def _best(candidates: list[_Candidate]) -> _Candidate:
    """Return the best attempt after penalties; or one whose unknown score might be the best."""
    return max(reversed(candidates), key=lambda c: (round(c.ceiling, 6), not c.doubts))


def _outdated(attempt: Attempt, newest: Mapping[str, str] | None) -> bool:
    if newest is None or attempt.dependencies is newest:
        return False
    return any(attempt.dependencies.get(part) != newest.get(part) for part in COURSE_PARTS)


def _faults_are_marked(outline: Record, candidate: _Candidate) -> bool:
    """Did the record lack a grade only for faults in tasks that now have marks by hand?"""
    faulty = {task.name for task in outline.tasks if has_error(task)}
    waiting = {task for task, found in candidate.markings.items() if found.waiting}
    marked = candidate.by_hand.keys() | waiting
    return bool(faulty) and faulty <= marked and not outline.scores_by_variant


def _adjustment(
    student: str,
    marks: Mapping[str, Mark],
    by_hand: dict[str, float],
    decisions: Decisions,
    extension: datetime | None,
    never_late: bool,
) -> Adjustment:
    whole = marks.get("") or Mark("")
    return Adjustment(
        override=whole.score,
        excused=bool(decisions.value(student, "excused")),
        marks=by_hand,
        extension=extension,
        never_late=never_late,
        comments=tuple(whole.comment.split("\n")) if whole.comment else (),
        task_comments={task: mark.comment for task, mark in marks.items() if task and mark.comment},
    )


def _record(book: Gradebook, work: Work, student: str, chosen: _Candidate, whole: bool) -> Record:
    """Return the record of the attempt that counts, with the marks by hand as its tasks' scores."""
    if chosen.outline is None or chosen.attempt is None or chosen.attempt.result is None:
        return Record(student, "missing", None, work.max_score)
    record = chosen.outline
    if whole:
        record = _with(book.record(chosen.attempt.result), student=student)
    waiting = {task: None for task, found in chosen.markings.items() if found.waiting}
    if scores := {**chosen.by_hand, **waiting}:
        tasks = [_with(t, score=scores[t.name]) if t.name in scores else t for t in record.tasks]
        record = _with(record, tasks=tuple(tasks))
    return record


def _with(original: _T, **changes: object) -> _T:
    """Do what `dataclasses.replace` does, several times as fast. A term needs it for each grade."""
    changed = object.__new__(type(original))
    vars(changed).update(vars(original), **changes)
    return changed
