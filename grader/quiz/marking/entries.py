"""What a file of responses holds, whichever kind it is."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

from ...gradebook.roster import Student


@dataclass(frozen=True)
class Answered:
    """A variant, and the response to each of its parts. `task` is its name in the gradebook."""

    task: str
    code: str
    responses: tuple[str, ...]


@dataclass(frozen=True)
class Scan:
    """The answer sheet from which an entry was read. `named` says that a person gave its owner."""

    file: str
    paper: str
    pictures: dict[str, bytes]
    named: bool = False


@dataclass(frozen=True)
class Entry:
    """One row: an attempt by whoever `student` claims to be. With a `problem`, it has no score."""

    student: Student
    row: int
    answers: tuple[Answered, ...] = ()
    problem: str = ""
    account: str = ""  # who the student is in the LMS
    finished: bool = True
    submitted: datetime | None = None
    number: int = 0  # of the attempt, if the LMS counts them
    lms_share: float | None = None  # of the points, by the LMS's own marking
    typed: tuple[str, ...] = ()  # a sheet's row, without who it is
    scan: Scan | None = None  # then `row` is a page of its file

    @property
    def digest(self) -> str:
        """What stays the same in a sheet's row when only its student is corrected."""
        return hashlib.sha256(repr(self.typed).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Responses:
    """One file. `absent` are listed in it, with no attempt."""

    name: str
    medium: str  # "pdf", or the name of an LMS
    entries: list[Entry]
    absent: list[Entry] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    out_of: float | None = None  # the quiz's maximum in the LMS's own gradebook


class UnmarkableRow(ValueError):
    """A row that cannot be marked. The message says why, and what to do."""


def quoted(text: str) -> str:
    """Return a cell for a message: on one line, and not too long."""
    line = " ".join(text[:200].split())
    return f'"{line[:40]}{"..." * (len(line) > 40)}"'
