"""What a push would change in the LMS, and what it must hold back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...errors import NumgradeError
from ...gradebook import Grade, Gradebook, Work, final_grades
from ...gradebook.outlines import short_digest
from ...gradebook.policy import read_policy
from ...gradebook.staleness import overtaken
from ...gradebook.tabular import score_cell
from ...phrases import counted
from ..exports import Exported
from ..exports.grade_files import scaled
from .people import as_known
from .pulling import is_pulled
from .remote import EXCUSED, Connection, Page, Participant, Value, same_grade
from .sent import SentRecord
from .site import LmsSite, find_activity

_SHOWN = 30  # changes that the preview lists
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


@dataclass(frozen=True)
class PushPlan:
    """What a push would do. `version` changes whenever what it would send does."""

    lines: list[str]
    count: int
    version: str
    complete: bool  # nothing is held back


@dataclass(frozen=True)
class GradeChange:
    """What one student should have in the LMS."""

    student: str
    participant: Participant
    value: Value
    page: str  # its name, or "" for none

    def __str__(self) -> str:
        before = self.participant.grade
        if same_grade(before, self.value):
            return f"{self.student}: still {_words(before)}, with a new page"
        return f"{self.student}: {_words(before)} -> {_words(self.value)}"


class PushPlanner:
    """Compares the gradebook with the LMS, and with what we sent. `plan` fills in the lists."""

    def __init__(
        self, book: Gradebook, work: Work, site: LmsSite, connection: Connection, overwrite: bool
    ) -> None:
        self.book, self.work, self.site, self.connection = book, work, site, connection
        self.activity = find_activity(book.course, site, connection, work)
        if self.activity.refusal:
            raise NumgradeError(f"{self.activity.title} takes no grades. {self.activity.refusal}")
        self.sent = SentRecord(book, work, f"{site.url} {self.activity.id}")
        self._overwrite = overwrite
        self._has_pages = work.kind == "assignment" and not self.activity.without_pages
        self._penalises = connection.penalises_lateness()
        self.changes: list[GradeChange] = []
        self.in_place: list[GradeChange] = []
        self._held: dict[str, list[str]] = defaultdict(list)  # ids, by the key of `_HELD`

    def plan(self) -> PushPlan:
        participants = self.connection.participants(self.activity)
        students = as_known(self.book, self.work, participants)
        by_id = {students[participant.user].id: participant for participant in participants}
        outlines = list(final_grades(self.book, self.work, records=False))
        edited = set(overtaken(self.book.course, self.work, outlines))
        wanted = []
        for grade in final_grades(self.book, self.work):
            id, value = grade.student.id, self.value_of(grade)
            if value is None:
                continue
            if reason := self._reason_to_hold(grade, by_id.get(id), value, id in edited):
                self._held[reason].append(id)
            else:
                page = None if self.sent.may_erase_feedback(by_id[id]) else self.page_of(grade)
                wanted.append(GradeChange(id, by_id[id], value, page.name if page else ""))
        for change in self._in_whole_groups(wanted, participants):
            has_page = change.page in ("", self.sent.last_page(change.participant))
            is_there = has_page and same_grade(change.participant.grade, change.value)
            (self.in_place if is_there else self.changes).append(change)

        said = Exported(list(self._preview()))
        for reason, ids in self._held.items():
            why = _HELD[reason].format(lms=self.site.title, name=self.work.name)
            said.count(f"Not sent, as {why}", ids)
        said.count_ungraded(outlines)
        version = short_digest([[c.participant.user, c.value, c.page] for c in self.changes])
        return PushPlan(said.lines, len(self.changes), version, said.complete)

    def value_of(self, grade: Grade) -> Value:
        if grade.score is not None:
            return round(scaled(grade, self.activity.out_of), 2)
        return EXCUSED if grade.standing == "excused" and self.connection.can_excuse else None

    def page_of(self, grade: Grade) -> Page | None:
        from ...reports import student_page

        if not self._has_pages or grade.score is None:
            return None
        return Page(student_page(self.book, self.work, grade))

    def _reason_to_hold(
        self, grade: Grade, participant: Participant | None, value: Value, is_edited: bool
    ) -> str:
        """Return a key of `_HELD`, or "" if this grade may be sent."""
        if participant is None:
            return "absent"
        if is_edited:
            return "edited"
        if value != EXCUSED and self._has_other_work(grade, participant):
            return self.work.kind
        if self._penalises and grade.penalty:
            return "late"
        if same_grade(participant.grade, value):
            return ""
        if not (self._overwrite or self.sent.is_ours_to_replace(participant)):
            return "changed"
        return "unseen" if self.sent.may_erase_feedback(participant) else ""

    def _has_other_work(self, grade: Grade, participant: Participant) -> bool:
        work = participant.work
        if self.work.kind == "quiz":
            marked = grade.attempts[-1].received if grade.attempts else None
            return bool(work and marked and work.submitted > marked)
        if work is None:  # it may have been withdrawn
            was_pulled = bool(grade.attempt and grade.attempt.delivery.version)
            return was_pulled and not grade.is_settled_by_hand
        return not is_pulled(work, grade.attempts)

    def _in_whole_groups(
        self, changes: list[GradeChange], participants: Sequence[Participant]
    ) -> Iterator[GradeChange]:
        """Yield the changes, but hold back a group that gets one grade if its members' differ."""
        values = {change.participant.user: change.value for change in changes}
        groups = defaultdict(set)
        for participant in participants:
            value = values.get(participant.user, EXCUSED if participant.is_excused else None)
            groups[participant.graded_with].add(value)
        for change in changes:
            group = change.participant.graded_with
            if group and change.value != EXCUSED and len(groups[group] - {EXCUSED}) > 1:
                self._held["group"].append(change.student)
            else:
                yield change

    def _preview(self) -> Iterator[str]:
        activity, lms, changes = self.activity, self.site.title, self.changes
        if not changes:
            yield f"{activity.title} in {lms} has nothing to change."
        else:
            pages = ", with feedback" * self._has_pages
            yield f"To {activity.title} in {lms}: {counted(len(changes), 'grade')}{pages}."
            yield from (f"  {change}" for change in changes[:_SHOWN])
            if len(changes) > _SHOWN:
                yield f"  and {len(changes) - _SHOWN:,} more"
            if activity.out_of and activity.out_of != self.work.max_score:
                ours, theirs = score_cell(self.work.max_score), score_cell(activity.out_of)
                yield f"Scores out of {ours} are scaled to its {theirs} points."
            if self.work.kind == "assignment" and activity.without_pages:
                yield activity.without_pages
            yield activity.visibility
        if self.in_place:
            yield f"Already there: {len(self.in_place):,}."
        if self._penalises and read_policy(self.book, self.work).late.percent:
            yield f"Both {lms} and course.toml have a late policy. Keep only one."


def _words(value: Value) -> str:
    return value if isinstance(value, str) else score_cell(value) or "no grade"
