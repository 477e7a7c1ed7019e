"""What intake finds: light descriptions of attempts, which read their files only when asked."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ...errors import Unreadable
from ...gradebook.roster import Student
from ...loading.submissions import Submission
from .entries import Entry
from .unpacking import unpack

Source = Literal["plain", "canvas", "moodle", "blackboard", "gradescope", "nbgrader"]


@dataclass(frozen=True)
class Attempt:
    """One hand-in by one student.

    `student` is the roster's entry, with whatever the download adds: a name, or the LMS's id.
    `submitted`, `late` and `serial` come from the LMS's own data, and are None where it is silent.
    """

    student: Student
    source: Source
    where: str  # the file or folder, for messages
    entries: tuple[Entry, ...] = field(default=(), repr=False, compare=False)
    submitted: datetime | None = None  # without a zone if the LMS states none: take the course's
    late: bool | None = None  # Canvas gives this, and no time
    serial: int | None = None  # greater for a later attempt, also in another download
    order: int = 0  # among this student's attempts in one gathering, from 0 for the earliest
    known: bool = True  # False if there is a roster, and nobody on it could be matched
    problem: str | None = None

    def load(self) -> Submission:
        """Read the files, in the process that gathered them. A failure becomes the `problem`.

        An unknown student's files are read too, so that they can be kept and looked at.
        """
        try:
            return Submission(self.student.id, unpack(self.entries), self.problem)
        except Unreadable as error:
            problem = " ".join(filter(None, (self.problem, str(error))))
            return Submission(self.student.id, {}, problem)


@dataclass(frozen=True)
class Gathered:
    """Everything that was found. `attempts` is sorted by student id, and then by `order`."""

    attempts: tuple[Attempt, ...]
    missing: tuple[Student, ...] = ()  # on the roster, with no attempt
    skipped: tuple[str, ...] = ()  # files that are nobody's work, such as a README
