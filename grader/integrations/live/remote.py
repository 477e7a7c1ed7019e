"""What `pull` and `push` ask of an LMS. Each system's `api` module answers in these terms."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from ...errors import NumgradeError
from ...gradebook.outlines import short_digest
from ...gradebook.roster import Student
from ..downloads.entries import ListedFile

PAGE_NAME = re.compile(r"feedback-[0-9a-f]{8}\.html")
EXCUSED = "excused"
Value = float | str | None  # a score, `EXCUSED`, or None for no grade
_ROUNDING = 0.006  # an LMS may keep only two decimals


class SiteError(NumgradeError):
    """The LMS cannot be reached or will not serve us, so there is no use in going on."""


class RequestFailed(SiteError):
    """One request failed, and those for other students may yet succeed."""


@dataclass(frozen=True)
class Activity:
    """An assignment in the LMS, or any other place for one piece of work's grades."""

    id: int
    title: str
    out_of: float | None
    due: datetime | None
    visibility: str  # a sentence on when students will see what is sent
    refusal: str = ""  # a sentence on why no grades can be sent to it
    without_pages: str = ""  # a sentence on why no feedback pages can
    details: Any = field(default=None, compare=False)  # the system's own


@dataclass(frozen=True)
class HandIn:
    """A student's or a group's latest work. Its files are fetched only when they are read."""

    submitted: datetime
    files: tuple[ListedFile, ...]
    file_ids: tuple[str, ...]  # these change when the files do
    sequence: int  # as the system's download would give it
    doubt: str = ""

    @property
    def version(self) -> str:
        """A text that changes with the work. Its first word changes only with the files."""
        return f"{short_digest(self.file_ids)} {self.submitted.timestamp():.0f} {bool(self.doubt)}"

    def has_files_of(self, version: str) -> bool:
        return version.split()[:1] == self.version.split()[:1]


@dataclass(frozen=True)
class Participant:
    """One student of an activity, as the LMS has them now."""

    user: int
    student: Student
    account: str  # who they are in the system's download, if that is known
    work: HandIn | None = None
    group: str = ""  # whose work that is
    score: float | None = None  # given by a person or by us, before any penalty of the LMS's own
    is_excused: bool = False
    graded_with: str = ""  # the group to all of whom the LMS gives any member's grade
    unseen_feedback: str = ""  # if it may hold feedback that we cannot read: when that was saved
    details: Any = field(default=None, compare=False)

    @property
    def grade(self) -> Value:
        return EXCUSED if self.is_excused else self.score


@dataclass(frozen=True)
class Page:
    """A feedback page. Its name tells it from a teacher's files, and from our other pages."""

    content: bytes

    @property
    def name(self) -> str:
        return f"feedback-{hashlib.sha256(self.content).hexdigest()[:8]}.html"


class Connection(Protocol):
    """One course on one site. Every method may raise `SiteError`."""

    NO_PLACE_FOR_QUIZ: str  # a sentence of advice
    can_excuse: bool
    knows_deadlines: bool  # `deadline` costs no request

    def activities(self) -> Sequence[Activity]: ...

    def participants(self, activity: Activity) -> Sequence[Participant]: ...

    def deadline(self, activity: Activity, participant: Participant) -> datetime | None:
        """Return this student's deadline, or None if they have none."""

    def penalises_lateness(self) -> bool: ...

    def send(
        self, activity: Activity, participant: Participant, score: float | None, page: Page | None
    ) -> None:
        """Give a score, or with None an excusal, and a page. Send nothing that is there already."""


def same_grade(one: Value, other: Value) -> bool:
    if isinstance(one, float | int) and isinstance(other, float | int):
        return abs(one - other) < _ROUNDING
    return one == other


def refuse_if_changed(participant: Participant, now: float | None, ours: float | None) -> None:
    """Raise `RequestFailed` if somebody changed this grade in the LMS during the push."""
    if not (same_grade(now, participant.score) or same_grade(now, ours)):
        raise RequestFailed("its grade was changed in the LMS a moment ago")
