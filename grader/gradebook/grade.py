"""One student's grade in one assignment or quiz, with the steps that led to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any, Literal, cast

from ..judging.records import Record, Status
from ..judging.text import points
from ..phrases import counted
from .attempts import Attempt
from .decisions import Decided
from .doubts import Doubt
from .lateness import Lateness
from .marks import Mark, RubricItem
from .roster import Student

Standing = Literal["graded", "awaiting_marks", "needs_attention", "missing", "excused"]

_STATUS: dict[Standing, Status] = {"graded": "graded", "missing": "missing", "excused": "missing"}
_NONE: dict[str, Any] = {}  # shared, as a term has many grades


@dataclass(frozen=True)
class Adjustment:
    """The instructor's decisions that are in force for one grade."""

    override: float | None = None  # the final score, whatever else holds
    excused: bool = False
    marks: dict[str, float] = field(default_factory=dict)  # by task or written question
    extension: datetime | None = None  # their own deadline
    never_late: bool = False
    comments: tuple[str, ...] = ()
    task_comments: dict[str, str] = field(default_factory=dict)


UNADJUSTED = Adjustment()


@dataclass(frozen=True)
class Grade:
    """One student's grade. `score` is final, and None unless `standing` is "graded".

    `doubts` then say why there is none. Like `record.notes`, they are for the instructor alone.
    """

    student: Student
    standing: Standing
    score: float | None
    record: Record  # of the attempt that counts, with marks by hand in its tasks' scores
    doubts: tuple[Doubt, ...] = ()
    adjustment: Adjustment = UNADJUSTED
    attempt: Attempt | None = None  # the one that counts; `Gradebook.files` gives its content
    attempts: Sequence[Attempt] = ()
    awaiting: tuple[str, ...] = ()  # the written answers that have no mark yet
    subtotal: float | None = None  # the sum of the tasks, before any penalty or override
    lateness: Lateness = field(default_factory=Lateness)
    penalty: float = 0  # in points
    group: str = ""
    marks: Mapping[str, Mark] = field(default_factory=dict)  # in force, by task; "" is the whole
    waiting: Mapping[str, Mark] = field(default_factory=dict)  # to be confirmed
    rubric: Mapping[str, tuple[RubricItem, ...]] = field(default_factory=dict)  # of `marks`
    decided: Mapping[str, Decided] = field(default_factory=dict)  # by field; not for the student

    @property
    def max_score(self) -> float:
        return self.record.max_score

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why there is no score, in sentences."""
        if self.standing == "excused":
            return ("Excused.",)
        return tuple(dict.fromkeys(doubt.message for doubt in self.doubts))

    @property
    def is_open(self) -> bool:
        """Does this still need the instructor?"""
        return self.standing in ("needs_attention", "awaiting_marks")

    @property
    def is_settled_by_hand(self) -> bool:
        """Was the student excused, or given an override, so that their tasks do not count?"""
        return self.adjustment.excused or self.adjustment.override is not None

    def brief(self) -> "Grade":
        """Return the grade without its tasks, marks and files, which are nine tenths of its size.

        Of its attempt, only the owner and the dependencies are left.
        """
        attempt = self.attempt
        return Grade(
            self.student,
            self.standing,
            self.score,
            _blank_record(self.max_score),
            self.doubts,
            self.adjustment if self.is_settled_by_hand else UNADJUSTED,
            attempt and Attempt(_NONE, dependencies=attempt.dependencies, owner=attempt.owner),
            subtotal=self.subtotal,
            lateness=self.lateness,
            penalty=self.penalty,
            marks=_NONE,
            waiting=_NONE,
            rubric=_NONE,
            decided=_NONE,
        )

    def as_record(self) -> Record:
        """Return the record with the final score. Without one, its notes say why."""
        notes = tuple(dict.fromkeys([*self.reasons, *self.record.notes]))
        status = _STATUS.get(self.standing, "needs_attention")
        return replace(self.record, status=status, score=self.score, notes=notes)

    def as_shown(self) -> Record:
        """Return the record for a terminal, with the standing as its status.

        Work that awaits marks has its score so far, and each decision is a note.
        """
        record, said = replace(self.as_record(), status=cast(Status, self.standing)), []
        if self.adjustment.override is not None:
            said = ["Set by hand."]
        elif self.lateness.late:
            lost = f": {points(self.penalty)} off {points(self.subtotal)}" if self.penalty else ""
            days = self.lateness.slip_days
            spent = f", with {counted(days, 'slip day')} spent" if days else ""
            said = [f"{str(self.lateness).capitalize()}{spent}{lost}."]
        if self.standing == "awaiting_marks":
            record = replace(record, score=self.subtotal, notes=self.record.notes)
        return replace(record, notes=(*said, *record.notes))

    def to_json(self) -> dict[str, Any]:
        """Return `as_record` as plain data, with the steps from the tasks to the final score."""
        submitted, data = self.lateness.submitted, self.as_record().to_json()
        for check in (check for task in data["tasks"] for check in task["checks"]):
            # A program that shows only the message must not lose the hint.
            check["message"] = f"{check['message']} {check['hint']}".strip()
        return data | {
            "name": self.student.name,
            "group": self.group or None,
            "subtotal": self.subtotal,
            "awaiting_marks": list(self.awaiting),
            "submitted": submitted and submitted.isoformat(),
            "late": self.lateness.late,
            "slip_days": self.lateness.slip_days,
            "penalty": self.penalty,
            "override": self.adjustment.override,
            "excused": self.adjustment.excused,
            "comments": list(self.adjustment.comments),
        }


@cache
def _blank_record(max_score: float) -> Record:
    return Record("", "missing", None, max_score)
