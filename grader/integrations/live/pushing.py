"""One run of `numgrade push`: what would change, and sending it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ...course import Course
from ...errors import NumgradeError
from ...gradebook import Grade, Gradebook, Work, final_grade, final_grades, turn
from ...gradebook.grading import Progress, no_progress
from ...gradebook.outlines import short_digest
from ...gradebook.policy import read_policy
from ...gradebook.staleness import overtaken
from ...phrases import counted
from ..exports import Exported
from ..exports.grade_files import scaled
from ..exports.plain import number
from .people import as_known
from .pulling import is_pulled
from .remote import Connection, Page, Participant, RequestFailed, same_score
from .site import LmsSite, connect, find_activity

FAILURES_IN_A_ROW = 5  # then the site is taken to be down
_SHOWN = 30  # changes that the preview lists
_EXCUSED = "excused"
_NOT_TAKEN = "Sent, but {lms} did not take the grade; it may be locked, overridden or too high"
_HELD = {  # why a final grade is not sent
    "absent": "they are not in this assignment in {lms}",
    "edited": "the course was edited since; run `numgrade grade {name}`",
    "assignment": "their work in {lms} is not what was graded; run `numgrade pull {name}`",
    "quiz": "they have a newer attempt in {lms}; mark its responses again",
    "late": "{lms} has a late policy too, and would take points off again; turn one off",
    "changed": "somebody has changed the grade in {lms}; --overwrite replaces it",
    "unseen": "{lms} hides a teacher's feedback until it is released, and sending would erase it",
    "group": "{lms} would give a whole group one grade; set it to grade each student individually",
}
Value = float | str | None  # a score, `_EXCUSED`, or None for no grade


@dataclass(frozen=True)
class PushPlan:
    """What a push would do. `version` changes whenever what it would send does."""

    lines: list[str]
    count: int
    version: str
    complete: bool  # nothing is held back


@dataclass(frozen=True)
class _Change:
    student: str
    participant: Participant
    value: Value
    page: str  # its name, or "" for none

    def __str__(self) -> str:
        before = _value(self.participant)
        if _same(before, self.value):
            return f"{self.student}: still {_words(before)}, with a new page"
        return f"{self.student}: {_words(before)} -> {_words(self.value)}"


def plan_push(course: Course, name: str, quiz: bool = False, overwrite: bool = False) -> PushPlan:
    """Return what `push` would send, and what it would hold back. Nothing is changed."""
    with _pushing(course, name, quiz, overwrite) as run:
        return run.plan()


def push(
    course: Course,
    name: str,
    quiz: bool = False,
    overwrite: bool = False,
    version: str | None = None,
    progress: Progress | None = None,
    author: str | None = None,
) -> Exported:
    """Send the grades and pages that have changed, and read the grades back.

    With `overwrite`, grades that somebody gave in the LMS are replaced. With the `version` of a
    plan that was shown, nothing is sent unless that is still the plan.
    """
    with turn(course, "pushing"), _pushing(course, name, quiz, overwrite, author) as run:
        plan = run.plan()
        if version not in (None, plan.version):
            raise NumgradeError("Something has changed since the preview, so nothing was sent.")
        done = Exported(plan.lines if version is None else [], plan.complete)
        run.send(done, progress or no_progress)
        return done


@contextmanager
def _pushing(
    course: Course, name: str, quiz: bool, overwrite: bool, author: str | None = None
) -> Iterator["_Push"]:
    with Gradebook.open(course, author=author) as book:
        work = book.work(name, quiz)
        # What was sent stays sent, so our record of it cannot be undone.
        entry = book.entry(f"push {work.label}", undoable=False)
        with connect(course) as (site, connection), entry:
            yield _Push(book, work, site, connection, overwrite)


class _Push:
    """Compares the gradebook with the LMS, and with our record of what we sent to each user."""

    def __init__(
        self, book: Gradebook, work: Work, site: LmsSite, connection: Connection, overwrite: bool
    ) -> None:
        self._book, self._work, self._site, self._connection = book, work, site, connection
        self._activity = find_activity(book.course, site, connection, work)
        if self._activity.refusal:
            raise NumgradeError(f"{self._activity.title} takes no grades. {self._activity.refusal}")
        self._overwrite, self._topic = overwrite, f"pushed to {site.url} {self._activity.id}"
        self._sent: dict[str, dict[str, Any]] = book.facts(work, self._topic)
        self._has_pages = work.kind == "assignment" and not self._activity.without_pages
        self._penalises = connection.penalises_lateness()
        self._changes: list[_Change] = []
        self._in_place: list[_Change] = []
        self._held: dict[str, list[str]] = defaultdict(list)  # ids, by the key of `_HELD`

    def plan(self) -> PushPlan:
        participants = self._connection.participants(self._activity)
        students = as_known(self._book, self._work, participants)
        by_id = {students[participant.user].id: participant for participant in participants}
        outlines = list(final_grades(self._book, self._work, records=False))
        edited = self._edited(outlines)
        wanted = []
        for grade in final_grades(self._book, self._work):
            id, value = grade.student.id, self._our_value(grade)
            if value is None:
                continue
            if reason := self._reason_to_hold(grade, by_id.get(id), value, id in edited):
                self._held[reason].append(id)
            else:
                page = None if self._may_erase(by_id[id]) else self._page(grade)
                wanted.append(_Change(id, by_id[id], value, page.name if page else ""))
        for change in self._in_whole_groups(wanted, participants):
            sent = self._sent.get(str(change.participant.user), {})
            has_page = change.page in ("", sent.get("page"))
            is_there = has_page and _same(_value(change.participant), change.value)
            (self._in_place if is_there else self._changes).append(change)

        said = Exported(list(self._preview()))
        for reason, ids in self._held.items():
            why = _HELD[reason].format(lms=self._site.title, name=self._work.name)
            said.count(f"Not sent, as {why}", ids)
        said.count_ungraded(outlines)
        version = short_digest([[c.participant.user, c.value, c.page] for c in self._changes])
        return PushPlan(said.lines, len(self._changes), version, said.complete)

    def send(self, done: Exported, progress: Progress) -> None:
        for change in self._in_place:  # such as those that a killed run sent, but did not note
            self._confirm(change, change.participant)
        if not self._changes:
            return
        failures, in_a_row, tried = {}, 0, []
        with progress(len(self._changes), "Sending") as advance:
            for change in self._changes:
                tried.append(change)
                try:
                    self._send(change)
                    in_a_row = 0
                except RequestFailed as error:
                    failures[change.student], in_a_row = str(error), in_a_row + 1
                    if in_a_row == FAILURES_IN_A_ROW:
                        break
                advance()
        self._read_back(tried, failures, done)
        what = "Not tried, after so many failures"
        done.count(what, [change.student for change in self._changes[len(tried) :]])

    def _send(self, change: _Change) -> None:
        # The page is drawn again, so that a class's pages are never in memory together.
        grade = final_grade(self._book, self._work, change.student)
        page = self._page(grade) if change.page else None
        if self._our_value(grade) != change.value or (page and page.name != change.page):
            raise RequestFailed("their grade was changed here a moment ago")
        self._note(change, sending=change.value)
        score = None if isinstance(change.value, str) else change.value
        self._connection.send(self._activity, change.participant, score, page)
        self._note(change, page=change.page)

    def _read_back(self, tried: list[_Change], failures: dict[str, str], done: Exported) -> None:
        now = {p.user: p for p in self._connection.participants(self._activity)}
        missed = defaultdict(list)
        with self._book.transaction():
            for change in tried:
                participant = now.get(change.participant.user)
                if change.student in failures:
                    missed[f"Not confirmed, as {failures[change.student]}"].append(change.student)
                elif participant and _same(_value(participant), change.value):
                    self._confirm(change, participant)
                else:
                    missed[_NOT_TAKEN.format(lms=self._site.title)].append(change.student)
        taken = counted(len(tried) - sum(map(len, missed.values())), "grade")
        done.lines.append(f"Sent {taken} to {self._site.title}, and read them back.")
        for what, ids in missed.items():
            done.count(what, ids)

    def _confirm(self, change: _Change, participant: Participant) -> None:
        """Note that the LMS holds our grade, so that a later change to it is somebody else's."""
        if not self._may_erase(participant):
            self._note(change, saved=participant.unseen_feedback)
        self._note(change, value=change.value, sending=None)

    def _note(self, change: _Change, **facts: Any) -> None:
        user = str(change.participant.user)
        self._sent[user] = self._sent.get(user, {}) | facts
        self._book.put(self._work, self._topic, user, self._sent[user])

    def _edited(self, grades: list[Grade]) -> set[str]:
        is_assignment = self._work.kind == "assignment"
        return set(overtaken(self._book.course, self._work.name, grades) if is_assignment else ())

    def _our_value(self, grade: Grade) -> Value:
        if grade.score is not None:
            return round(scaled(grade, self._activity.out_of), 2)
        return _EXCUSED if grade.standing == "excused" and self._connection.can_excuse else None

    def _page(self, grade: Grade) -> Page | None:
        from ...reports import student_page

        if not self._has_pages or grade.score is None:
            return None
        return Page(student_page(self._book, self._work, grade))

    def _reason_to_hold(
        self, grade: Grade, participant: Participant | None, value: Value, is_edited: bool
    ) -> str:
        """Return a key of `_HELD`, or "" if this grade may be sent."""
        if participant is None:
            return "absent"
        if is_edited:
            return "edited"
        if value != _EXCUSED and self._has_other_work(grade, participant):
            return self._work.kind
        if self._penalises and grade.penalty:
            return "late"
        sent, theirs = self._sent.get(str(participant.user), {}), _value(participant)
        ours = (value, sent.get("value"), value if sent.get("sending") is None else sent["sending"])
        if not self._overwrite and not any(_same(theirs, each) for each in ours):
            return "changed"
        return "unseen" if self._may_erase(participant) and not _same(theirs, value) else ""

    def _may_erase(self, participant: Participant) -> bool:
        """Has anybody but us saved feedback that we cannot read, and so cannot send again?"""
        sent = self._sent.get(str(participant.user), {})
        is_pending = sent.get("sending") is not None
        return participant.unseen_feedback not in ("", sent.get("saved")) and not is_pending

    def _has_other_work(self, grade: Grade, participant: Participant) -> bool:
        work = participant.work
        if self._work.kind == "quiz":
            marked = grade.attempts[-1].received if grade.attempts else None
            return bool(work and marked and work.submitted > marked)
        if work is None:  # it may have been withdrawn
            was_pulled = bool(grade.attempt and grade.attempt.delivery.version)
            return was_pulled and not grade.is_settled_by_hand
        return not is_pulled(work, grade.attempts)

    def _in_whole_groups(
        self, changes: list[_Change], participants: Sequence[Participant]
    ) -> Iterator[_Change]:
        """Where the LMS gives one member's grade to all, all must be due the same."""
        values = {change.participant.user: change.value for change in changes}
        groups = defaultdict(set)
        for participant in participants:
            value = values.get(participant.user, _EXCUSED if participant.is_excused else None)
            groups[participant.graded_with].add(value)
        for change in changes:
            group = change.participant.graded_with
            if group and change.value != _EXCUSED and len(groups[group] - {_EXCUSED}) > 1:
                self._held["group"].append(change.student)
            else:
                yield change

    def _preview(self) -> Iterator[str]:
        activity, lms, changes = self._activity, self._site.title, self._changes
        if not changes:
            yield f"{activity.title} in {lms} has nothing to change."
        else:
            pages = ", with feedback" * self._has_pages
            yield f"To {activity.title} in {lms}: {counted(len(changes), 'grade')}{pages}."
            yield from (f"  {change}" for change in changes[:_SHOWN])
            if len(changes) > _SHOWN:
                yield f"  and {len(changes) - _SHOWN:,} more"
            if activity.out_of and activity.out_of != self._work.max_score:
                ours, theirs = number(self._work.max_score), number(activity.out_of)
                yield f"Scores out of {ours} are scaled to its {theirs} points."
            if self._work.kind == "assignment" and activity.without_pages:
                yield activity.without_pages
            yield activity.visibility
        if self._in_place:
            yield f"Already there: {len(self._in_place):,}."
        if self._penalises and read_policy(self._book, self._work).late.percent:
            yield f"Both {lms} and course.toml have a late policy. Keep only one."


def _value(participant: Participant) -> Value:
    return _EXCUSED if participant.is_excused else participant.score


def _same(one: Value, other: Value) -> bool:
    return (
        one == other if isinstance(one, str) or isinstance(other, str) else same_score(one, other)
    )


def _words(value: Value) -> str:
    return value if isinstance(value, str) else number(value) or "no grade"
