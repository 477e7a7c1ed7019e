"""What a result depends on besides the submission, and so when it must be worked out again."""

import hashlib
import importlib.machinery
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from ..course import Course
from ..errors import CourseError, WrongCall
from ..gradebook import Attempt, Grade
from ..gradebook.grades import COURSE_PARTS
from ..variants import Release

_PACKAGE = Path(__file__).resolve().parent.parent
# Whatever is not listed here counts as the engine, so a new part can never be overlooked.
_NOT_THE_ENGINE = {
    *("audit", "bundled", "cli", "exports", "gradebook", "handouts", "intake", "integrations"),
    *("markup", "quiz", "reports", "selfcheck", "tabular", "term"),
    *("demo.py", "roster.py", "terminal.py"),
}
_CHANGES = {
    "problem": "the submission was gathered anew",
    "assignment": "the assignment changed",
    "reference": "the reference changed",
    "secret": "the course's secret changed",
    "variant": "their variant changed",
    "engine": "numgrade changed",
    "libraries": "Python or a library changed",
}


class Bases:
    """The basis on which each attempt at one assignment would be graded now."""

    def __init__(self, course: Course, name: str) -> None:
        # Read before they are imported: an edit in between then causes a regrade, not a stale one.
        folder, reference = course.folder(name), course.root / "reference"
        own = _digest(_contents(_sources(folder), course.root))
        self._shared = {"reference": _digest(_contents(_sources(reference), course.root))}
        self.assignment = course.assignment(name)
        borrowed = _contents(_imported(course.root, but=(folder, reference)), course.root)
        data = sorted(course.data(name).items())
        self._shared |= {
            "assignment": _digest([(own, b""), *borrowed, *data]),
            "secret": _digest([("basis", course.secret.encode())]),
            "engine": _engine(),
            "libraries": _libraries(self.assignment.libraries),
        }
        self._release = Release.load(course, name)

    def of(self, student: str, attempt: Attempt) -> dict[str, str]:
        problem = {"problem": attempt.problem} if attempt.problem else {}
        return self._shared | problem | {"variant": self._release.key(student)}


def overtaken(course: Course, name: str, grades: Iterable[Grade]) -> list[str]:
    """Return the students whose scores rest on a course that has been edited since."""
    try:
        bases = Bases(course, name)
    except (CourseError, WrongCall):
        return []  # a course in mid-edit takes nothing away from the grades on record
    return [
        grade.student.id
        for grade in grades
        if grade.attempt and grade.score is not None and grade.adjustment.override is None
        for now in [bases.of(grade.student.id, grade.attempt)]
        if any(grade.attempt.basis.get(part) != now[part] for part in (*COURSE_PARTS, "variant"))
    ]


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Return, in words, how two bases differ."""
    parts = [part for part in _CHANGES if old.get(part) != new.get(part)]
    if "assignment" in parts and "variant" in parts:
        parts.remove("variant")  # it follows from the assignment's options
    return [_CHANGES[part] for part in parts]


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


def _imported(root: Path, but: tuple[Path, ...]) -> list[Path]:
    """Return the course's other modules that were imported, such as another assignment's cases."""
    tops = {path.stem for path in root.iterdir()} - {_PACKAGE.name}
    modules = (m for name, m in list(sys.modules.items()) if name.partition(".")[0] in tops)
    paths = {Path(file) for module in modules if (file := getattr(module, "__file__", None))}
    return sorted(
        path
        for path in paths
        if path.is_relative_to(root) and not any(map(path.is_relative_to, but))
    )


@cache
def _engine() -> str:
    parts = sorted(part for part in _PACKAGE.iterdir() if part.name not in _NOT_THE_ENGINE)
    paths = [path for part in parts for path in (sorted(part.glob("**/*.py")) or [part])]
    return _digest(_contents((path for path in paths if path.suffix == ".py"), _PACKAGE))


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


def _contents(paths: Iterable[Path], root: Path) -> Iterator[tuple[str, bytes]]:
    return ((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths)


def _digest(contents: Iterable[tuple[str, bytes]]) -> str:
    digest = hashlib.sha256()
    for name, content in contents:
        digest.update(f"{name!r} {len(content)}\n".encode())
        digest.update(content)
    return digest.hexdigest()[:16]
