"""What `check.pyz` carries besides code: the public cases of each task, and the data files."""

import hashlib
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...course.variants.stamps import Stamp, folded
from ...errors import UsageError, unknown
from ...judging.suites import HardSuite, KnownMistake, Suite
from ...loading.rules import Rules
from .packing import unpack
from .timing import PublicTiming

INDEX, KEYS, DATA = "index", "keys/", "data/"
_TYPO_ODDS = 10_000  # one id in this many passes for one on the class list
_ROUNDS = 2000  # of the hash of an id: about a millisecond


@dataclass(frozen=True, eq=False)
class PublicAnswerKey:
    """All that checks one task under one variant. `briefing` states that variant, in Markdown."""

    variant: dict[str, str]
    briefing: str
    shares: dict[str, float]
    suite: Suite
    mistakes: tuple[KnownMistake, ...]
    hard: HardSuite | None
    timing: PublicTiming | None


@dataclass(frozen=True)
class ClassList:
    """Tells a student's id from a mistyped one, and holds no id.

    The tags are short on purpose: whoever tries every possible id gets strangers among the class.
    """

    salt: str
    modulus: int
    tags: tuple[int, ...] = ()

    @classmethod
    def of(cls, salt: str, students: Iterable[str]) -> "ClassList":
        students = list(students)
        empty = cls(salt, _TYPO_ODDS * len(students))
        return cls(salt, empty.modulus, tuple(sorted(map(empty._tag, students))))

    def __contains__(self, student: str) -> bool:
        return self._tag(student) in self.tags

    def _tag(self, student: str) -> int:
        typed = folded(student).encode(errors="replace")
        digest = hashlib.pbkdf2_hmac("sha256", typed, self.salt.encode(), _ROUNDS)
        return int.from_bytes(digest, "big") % self.modulus


@dataclass(frozen=True)
class Index:
    """The table of contents of a `check.pyz`.

    Answers may read the files in `data`. Any other data files are for the demos.
    """

    stamp: Stamp
    tasks: tuple[str, ...]
    rules: Rules
    data: tuple[str, ...]
    class_list: ClassList | None = None


class Bundle:
    """The contents of one `check.pyz`."""

    def __init__(self, path: str) -> None:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.startswith((INDEX, KEYS, DATA))]
            self._entries = {name: archive.read(name) for name in names}
        self._keys: dict[str, list[PublicAnswerKey]] = {}
        self.index: Index = unpack(self._entries[INDEX])
        self.name = self.index.stamp.assignment

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every data file, by relative path."""
        entries = self._entries.items()
        return {name.removeprefix(DATA): data for name, data in entries if name.startswith(DATA)}

    def variant(self, student: str) -> dict[str, str]:
        """Return the handout's variant. That for `everyone` needs the id of a `student`."""
        if self.index.class_list is None:
            return self.index.stamp.variant()
        if not student.strip():
            raise UsageError(
                "Your conventions depend on your student id. Type it between the quotes of "
                'STUDENT_ID = "" near the top of your file. In a notebook, then run that cell.'
            )
        if student not in self.index.class_list:
            raise UsageError(
                f"The id {student!r} is not on the class list. Check it for a typing mistake, and "
                "keep any zeros at its start. If it is right, ask your instructor."
            )
        return self.index.stamp.variant(student)

    def answer_key(self, task: str, variant: Mapping[str, str]) -> PublicAnswerKey:
        if task not in self.index.tasks:
            raise UsageError(unknown("task", task, self.index.tasks))
        if task not in self._keys:
            self._keys[task] = unpack(self._entries[KEYS + task])
        return next(key for key in self._keys[task] if key.variant.items() <= variant.items())
