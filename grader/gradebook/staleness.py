"""What a result depends on besides the submission, and so when it must be worked out again."""

import importlib.machinery
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..course import Course
from ..course.variants import Release
from ..course.variants.stamps import folded
from ..errors import CourseError, UsageError
from ..package import contents, digest, modules
from . import Attempt, Grade, Gradebook, Work
from .scoring import COURSE_PARTS

if TYPE_CHECKING:
    from .term import Term

# Whatever is not listed here counts as the engine, so a new part can never be overlooked.
_NOT_THE_ENGINE = {
    "audit",
    "cli",
    "copies",
    "gradebook",
    "handouts",
    "integrations",
    "quiz",
    "reports",
    "web",
}


@dataclass(frozen=True)
class _Edition:
    """The dependencies that an instructor can change: the course, and each student's variant."""

    parts: dict[str, str]
    variants: dict[str, str]  # by folded id; "" stands for all who are not in the release record

    def is_newer_than(self, attempt: Attempt) -> bool:
        variant = self.variants.get(folded(attempt.owner), self.variants[""])
        return (
            attempt.dependencies.get("variant") != variant
            or not self.parts.items() <= attempt.dependencies.items()
        )


class CourseState:
    """One assignment as it is now, and all else that a result graded now would depend on."""

    def __init__(self, course: Course, name: str) -> None:
        # Read before they are imported: an edit in between then causes a regrade, not a stale one.
        folder, reference = course.folder(name), course.root / "reference"
        own, shared, secret = _own_digests(course, name)
        imported = course.imported_by(name)
        self.assignment = course.assignment(name)
        elsewhere = (  # such as another assignment's cases
            path
            for path in imported
            if not path.is_relative_to(folder) and not path.is_relative_to(reference)
        )
        borrowed = contents(elsewhere, course.root)
        data = sorted(course.data(name).items())
        self._shared = {
            "reference": shared,
            "assignment": digest([(own, b""), *borrowed.items(), *data]),
            "secret": secret,
            "engine": _engine(),
            "libraries": _libraries(self.assignment.libraries),
        }
        self._release = Release.load(course, name)
        self._release.refuse_renamed_tasks()
        paths = [*(folder / path for path, _ in data), self._release.path]
        self._others = [*borrowed, *(path.relative_to(course.root).as_posix() for path in paths)]
        self._fingerprint = _fingerprint(course, (own, shared, secret), self._others)

    def dependencies_of(self, student: str, attempt: Attempt) -> dict[str, str]:
        problem = {"problem": attempt.problem} if attempt.problem else {}
        chosen = {"chosen": attempt.variant} if attempt.variant else {}
        return self._shared | problem | chosen | {"variant": self._release.key(student)}

    def edition(self) -> _Edition:
        variants = {id: self._release.key(id) for id in ("", *self._release.students)}
        return _Edition({part: self._shared[part] for part in COURSE_PARTS}, variants)

    def remember(self, book: Gradebook) -> None:
        """Note what these files came to, so that reading grades need not import the assignment."""
        note = [self._others, self._fingerprint, vars(self.edition())]
        book.journal.write(0, "edition", "", self._release.name, note, unlisted=True)


def overtaken(course: Course, work: Work, grades: Iterable[Grade]) -> list[str]:
    """Return the students whose scores rest on an assignment that has been edited since."""
    if work.kind != "assignment":
        return []
    try:
        edition = _edition(course, work.name)
    except (CourseError, UsageError):
        return []  # a course in mid-edit takes nothing away from the grades on record
    return [
        grade.student.id
        for grade in grades
        if grade.attempt and grade.score is not None and grade.adjustment.override is None
        if edition.is_newer_than(grade.attempt)
    ]


def overtaken_in_term(course: Course, term: "Term") -> list[str]:
    """Return the assignments that have been edited since they were graded."""
    return [
        work.name
        for work in term.works
        if overtaken(course, work, (row.grades[work.label] for row in term.rows))
    ]


def _edition(course: Course, name: str) -> _Edition:
    with Gradebook.open(course) as book:
        note = book.journal.value(0, "edition", "", name)
    if note:
        others, fingerprint, edition = note
        if fingerprint == _fingerprint(course, _own_digests(course, name), others):
            return _Edition(**edition)
    return CourseState(course, name).edition()


def _own_digests(course: Course, name: str) -> tuple[str, str, str]:
    """Return digests of the assignment's folder, of the reference and of the secret."""
    own, reference = (
        digest(contents(_sources(folder), course.root).items())
        for folder in (course.folder(name), course.root / "reference")
    )
    return own, reference, digest([("basis", course.secret.encode())])


def _fingerprint(course: Course, own: Iterable[str], others: Iterable[str]) -> str:
    present = filter(Path.is_file, (course.root / path for path in others))
    return digest([(" ".join(own), b""), *contents(present, course.root).items()])


def _sources(folder: Path) -> list[Path]:
    """Return the files that an author's code may read: all but prose, caches and editors' own."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        found += [
            Path(parent, name)
            for name in files
            if name[0] not in ".#" and not name.endswith((".md", "~", ".pyc"))
        ]
    return sorted(path for path in found if path.is_file())


@cache
def _engine() -> str:
    return digest(modules(but=_NOT_THE_ENGINE).items())


def _libraries(names: Iterable[str]) -> str:
    """Return the versions of Python, numpy and the libraries that answers may use.

    They are read from the names of metadata folders, as importing or parsing would be slow.
    """
    found = []
    for name in sorted({"numpy", *(name.partition(".")[0] for name in names)}):
        spec = importlib.machinery.PathFinder.find_spec(name)
        if spec is None or spec.origin is None:
            continue
        origin = Path(spec.origin)
        versions = sorted(origin.parent.parent.glob(f"{name}-*.dist-info"))
        stat = origin.stat()  # for a library that is distributed under another name
        found += [v.stem for v in versions] or [f"{name}@{stat.st_mtime_ns}"]
    return " ".join([f"python-{sys.version.split()[0]}", *found])
