"""Marks by hand and rubrics, and which of a task's marks is in force."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from ..judging.text import points
from .attempts import Attempt
from .book import Gradebook
from .journal import StoredFact, now
from .versions import answer_version, task_result
from .work import Work


@dataclass(frozen=True)
class RubricItem:
    """A remark that many answers get, with the points that it adds or, if negative, takes."""

    id: int
    task: str
    points: float
    text: str


@dataclass(frozen=True)
class LineComment:
    """A remark on one line of a submission. `cell` counts all of a notebook's cells from 1."""

    file: str
    cell: int | None
    line: int
    text: str


@dataclass(frozen=True)
class Mark:
    """What a marker gave one answer. With the task "", it is about the whole work.

    It is worth `score`, or with `full` all the task's points, plus the points of its rubric items.
    With none of these, it is only a comment. A score for the whole work is an override. In a group,
    a task's mark is every member's unless it is `alone`. The fields after that one are set when it
    is stored.
    """

    task: str
    score: float | None = None
    items: tuple[int, ...] = ()
    comment: str = ""
    lines: tuple[LineComment, ...] = ()
    full: bool = False
    alone: bool = False
    origin: str = "serve"  # or "file", for a row of adjustments.csv
    version: str = field(default="", compare=False)  # see `answer_version`
    automatic: float | None = field(default=None, compare=False)  # the task's score at that time
    holder: str = field(default="", compare=False)  # the student or group that it is stored under
    id: int = field(default=0, compare=False)
    author: str = field(default="", compare=False)
    time: datetime | None = field(default=None, compare=False)

    @property
    def key(self) -> str:
        """What tells this mark from the holder's others. Another with the same key replaces it."""
        return json.dumps([self.task, self.version, self.origin, self.alone])

    def rubric_items(self, rubric: Mapping[int, RubricItem]) -> tuple[RubricItem, ...]:
        """Return its items as they are now worded, without those that have been removed."""
        return tuple(rubric[id] for id in self.items if id in rubric)

    def points(self, rubric: Mapping[int, RubricItem], most: float) -> float | None:
        """Return what it is worth today, or None if it is only a comment."""
        start = most if self.full else self.score
        if not self.items:
            return start
        if not (items := self.rubric_items(rubric)):
            return None
        total = (start or 0.0) + sum(item.points for item in items)
        return round(min(max(total, 0.0), most), 6)

    def to_json(self) -> list[Any]:
        lines = [list(vars(line).values()) for line in self.lines]
        time = self.time and self.time.isoformat()
        return [
            self.score,
            self.items,
            self.comment,
            lines,
            self.full,
            self.automatic,
            self.author,
            time,
        ]

    @classmethod
    def from_fact(cls, fact: StoredFact) -> "Mark":
        task, version, origin, alone = json.loads(fact.key)
        score, items, comment, lines, full, automatic, author, time = json.loads(fact.text)
        return cls(
            task,
            score,
            tuple(items),
            comment,
            tuple(LineComment(*line) for line in lines),
            full,
            alone,
            origin,
            version=version,
            automatic=automatic,
            holder=fact.student,
            id=fact.id,
            author=author,
            time=datetime.fromisoformat(time),
        )


def tied_to(mark: Mark, attempt: Attempt | None) -> Mark:
    """Return `mark` as one that was given on reading `attempt`."""
    result = task_result(attempt, mark.task) if attempt else None
    automatic = (result.score or 0.0) if result else None
    return replace(mark, version=answer_version(attempt, mark.task), automatic=automatic)


@dataclass(frozen=True)
class Marking:
    """Where one task stands: the mark in force, or one that waits to be confirmed.

    `cause` then says why it waits, as the end of a sentence that begins with the mark.
    """

    mark: Mark | None = None
    waiting: Mark | None = None
    cause: str = ""


def marking(
    marks: Sequence[Mark],
    versions: set[str],
    rubric: Mapping[int, RubricItem],
    most: float,
    automatic: float | None = None,
) -> Marking:
    """Return which of a student's marks for one task, given oldest first, is in force or waits.

    A mark is for today's answer if its version is among `versions`. One that a member has alone
    comes before the group's.
    """
    here = [m for m in marks if m.version in versions or (not m.task and m.score is None)]
    scored = [mark for mark in marks if mark.points(rubric, most) is not None]
    for alone in (True, False):
        given = [mark for mark in scored if mark.alone == alone]
        if current := [mark for mark in given if mark.version in versions]:
            if cause := _objection(current, rubric, most, automatic):
                return Marking(waiting=current[-1], cause=cause)
            return Marking(_with_comments(current[-1], here, rubric, most))
        looked_at = any(mark.alone == alone and mark.version in versions for mark in marks)
        if given and not looked_at:
            read = "an answer that has changed" if given[-1].version else "missing work"
            return Marking(waiting=given[-1], cause=f"was given by hand for {read}")
    remarks = [mark for mark in here if mark.comment or mark.lines]
    return Marking(_with_comments(remarks[-1], remarks, rubric, most) if remarks else None)


def _objection(
    marks: Sequence[Mark], rubric: Mapping[int, RubricItem], most: float, automatic: float | None
) -> str:
    """Return why the last of the marks for one answer cannot simply count, if it cannot."""
    last = marks[-1]
    worth = last.points(rubric, most) or 0.0
    if worth > most:
        return f"is more than the {points(most)} that can now be given"
    if (
        automatic is not None
        and last.automatic is not None
        and automatic > max(worth, last.automatic)
    ):
        return f"was given before the automatic score rose to {points(automatic)}"
    for other in marks:
        theirs = other.points(rubric, most)
        if theirs != worth and last.origin == "file":  # whoever wrote the row could not see theirs
            return f"differs from the {points(theirs)} that {other.author} had given"
    return ""


def _with_comments(
    mark: Mark, others: Sequence[Mark], rubric: Mapping[int, RubricItem], most: float
) -> Mark:
    """Return `mark`, adding the comments of those `others` that give no points."""
    remarks = [other for other in others if other is not mark]
    remarks = [other for other in remarks if other.points(rubric, most) is None]
    if not remarks:
        return mark
    comments = dict.fromkeys(each.comment for each in (mark, *remarks) if each.comment)
    lines = dict.fromkeys(line for each in (mark, *remarks) for line in each.lines)
    return replace(mark, comment="\n".join(comments), lines=tuple(lines))


def write_mark(book: Gradebook, work: Work, mark: Mark) -> None:
    """Store a mark whose holder and version are set."""
    signed = replace(mark, author=book.journal.author, time=now())
    book.journal.write(work.id, "mark", mark.holder, mark.key, signed.to_json())


def erase_mark(book: Gradebook, work: Work, mark: Mark) -> None:
    book.journal.write(work.id, "mark", mark.holder, mark.key, None)
