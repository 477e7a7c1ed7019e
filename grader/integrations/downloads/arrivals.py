"""What a download holds: light descriptions of hand-ins, which read their files only when asked."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from ...errors import Unreadable
from ...gradebook import Attempt, Delivery
from ...gradebook.roster import Roster, Student
from ...loading.submissions import Submission
from .entries import ListedFile
from .unpacking import unpack


@dataclass(frozen=True)
class Arrival:
    """One hand-in, as its download describes it. Whose it is has not been decided yet.

    `claim` is what the download says of its author. A group's work has the name of the `group`
    instead, and its `members` if they are known.
    """

    claim: Student
    entries: tuple[ListedFile, ...] = field(default=(), repr=False, compare=False)
    delivery: Delivery = field(default_factory=Delivery)
    problem: str | None = None
    group: str = ""
    members: tuple[Student, ...] = ()
    is_alone: bool = False  # the LMS says that its author is in no group
    extensions: tuple[tuple[Student, datetime], ...] = ()  # the LMS's own, for author or members
    advice: str = "Correct the roster, or the name of the submission."  # if nobody is matched

    @property
    def people(self) -> tuple[Student, ...]:
        return self.members or (self.claim,)

    def load(self) -> Submission:
        """Read the files. A failure becomes the submission's `problem`."""
        try:
            return Submission(self.claim.id, unpack(self.entries), self.problem)
        except Unreadable as error:
            problem = " ".join(filter(None, (self.problem, str(error))))
            return Submission(self.claim.id, {}, problem)


@dataclass(frozen=True)
class Expected:
    """What is known before a download is opened, and helps to read it."""

    roster: Roster = field(default_factory=lambda: Roster(()))
    assignment: str | None = None
    tasks: Collection[str] = ()
    zone: tzinfo | None = None  # the course's
    earlier: Callable[[Arrival], Sequence[Attempt]] = lambda _: ()  # its author's stored attempts
    files: Collection[str] = ()  # the notebooks and modules of an imported assignment's handout


@dataclass(frozen=True)
class FileListing:
    """The files in a folder or a zip, which may be an LMS's download."""

    folder: str
    entries: list[ListedFile]
    saved: float | None = None  # the date of the zip or folder itself, as a timestamp
    is_zip: bool = False


@dataclass(frozen=True)
class FoundWork:
    """Everything that was found, in the order of the paths."""

    arrivals: list[Arrival] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files that are nobody's work

    def __add__(self, other: "FoundWork") -> "FoundWork":
        return FoundWork(self.arrivals + other.arrivals, self.skipped + other.skipped)
