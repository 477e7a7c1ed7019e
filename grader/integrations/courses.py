"""Bringing over a whole nbgrader or Otter course: its assignments, students and deadlines."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path

from ..course import Course, write_atomically
from ..course.authoring.creation import create_assignment
from ..course.course import assignment_name
from ..course.importing import nbgrader_config, read_file
from ..errors import CourseError, NumgradeError, UsageError
from ..gradebook import Gradebook, decide, turn
from ..gradebook.roster import Student
from ..gradebook.tabular import table_bytes
from ..tasks.sources.otter import is_for_otter

_FOR_ONE = "For one assignment, or a package, use `numgrade new assignment NAME --from PATH`."
_EPOCH = datetime(1970, 1, 1)  # nbgrader stores a span of time as that long after this
_EXTENSIONS = """
    SELECT assignment.name, student_id, extension FROM submitted_assignment
    JOIN assignment ON assignment.id = assignment_id WHERE extension IS NOT NULL
"""


@dataclass
class ImportedCourse:
    """What an import did. `failed` gives the reason for each assignment that was refused."""

    added: list[str] = field(default_factory=list)
    present: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    roster: Path | None = None
    students: int = 0
    deadlines: int = 0
    extensions: int = 0


@dataclass
class _Records:
    """What nbgrader's gradebook holds. Assignments have the names that they get here."""

    students: list[Student] = field(default_factory=list)
    deadlines: dict[str, datetime] = field(default_factory=dict)
    extensions: list[tuple[str, str, timedelta]] = field(default_factory=list)


def import_course(course: Course, folder: Path) -> ImportedCourse:
    """Add each assignment under `folder` that `course` lacks. Nothing in `folder` is changed."""
    folder = folder.resolve()
    if folder.is_file():
        raise UsageError(f"{folder} is a file, and not a course's folder. {_FOR_ONE}")
    if folder.name == "source" and _nbgrader_assignments(folder):
        folder = folder.parent
    config = nbgrader_config(folder)
    source = folder / str(config.get("CourseDirectory.source_directory", "source"))
    found = _nbgrader_assignments(source) or _otter_assignments(folder, course)
    if not found:
        raise UsageError(
            f"{folder} has neither nbgrader's source/ folder nor an Otter master notebook. "
            + _FOR_ONE
        )
    address = str(config.get("CourseDirectory.db_url", "sqlite:///gradebook.db"))
    if not address.startswith("sqlite:///"):
        raise UsageError("nbgrader's gradebook is not an SQLite file, and numgrade reads no other.")
    records = _read_records(folder / address.removeprefix("sqlite:///"))
    done = ImportedCourse()
    counts = Counter(name.casefold() for name, _ in found)
    for name, path in found:
        try:
            if counts[name.casefold()] > 1:
                raise UsageError(f"another assignment would be called {name} too. Rename one.")
            if name in course.assignment_names:
                done.present.append(name)
            else:
                create_assignment(course, name, path)
                done.added.append(name)
        except NumgradeError as error:
            done.failed[os.path.relpath(path, folder)] = str(error)
    is_strict = config.get("LateSubmissionPlugin.penalty_method") == "zero"
    _add_deadlines(course, records, is_strict, done)
    _add_students(Course(course.root), records, folder, done)
    return done


def _nbgrader_assignments(source: Path) -> list[tuple[str, Path]]:
    folders = sorted(source.iterdir()) if source.is_dir() else []
    wanted = (path for path in folders if path.name[0] != "." and any(path.glob("*.ipynb")))
    return [(assignment_name(path.name), path) for path in wanted]


def _otter_assignments(folder: Path, course: Course) -> list[tuple[str, Path]]:
    """Return each master notebook, named after its file, or its folder if files share a name."""
    masters = list(_masters(folder, course.root / "assignments"))
    stems = Counter(path.stem for path in masters)
    return [(assignment_name(p.stem if stems[p.stem] == 1 else p.parent.name), p) for p in masters]


def _masters(folder: Path, ours: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(n for n in folders if n[0] != "." and Path(parent, n) != ours)
        for path in (Path(parent, name) for name in sorted(files) if name.endswith(".ipynb")):
            try:
                if is_for_otter(read_file(path)):
                    yield path
            except CourseError:  # a damaged master is reported, and any other notebook is not ours
                if re.search(rb"(?i)BEGIN QUESTION", path.read_bytes()):
                    yield path


def _read_records(path: Path) -> _Records:
    if not path.is_file():
        return _Records()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            people = database.execute("SELECT id, first_name, last_name, email FROM student")
            due = database.execute("SELECT name, duedate FROM assignment WHERE duedate IS NOT NULL")
            return _Records(
                [
                    Student(str(id), " ".join(filter(None, (first, last))), email or "")
                    for id, first, last, email in people
                ],
                {
                    assignment_name(name): datetime.fromisoformat(time).replace(tzinfo=timezone.utc)
                    for name, time in due
                },
                [
                    (assignment_name(name), str(student), datetime.fromisoformat(span) - _EPOCH)
                    for name, student, span in database.execute(_EXTENSIONS)
                ],
            )
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise NumgradeError(f"{path} cannot be read as nbgrader's gradebook ({error}).") from None


def _add_deadlines(
    course: Course, records: _Records, is_strict: bool, done: ImportedCourse
) -> None:
    """Add a section to course.toml for each new assignment that has a deadline and no section."""
    sections = [
        f"\n[assignments.{name}]\ndue = {due.isoformat()}\n"
        + ('late = { percent = 100, per = "once" }\n' if is_strict else "")
        for name, due in records.deadlines.items()
        if name in done.added and name not in course.settings.get("assignments", {})
    ]
    if sections:
        path = course.root / "course.toml"
        write_atomically(path, path.read_bytes() + "".join(sections).encode())
    done.deadlines = len(sections)


def _add_students(course: Course, records: _Records, folder: Path, done: ImportedCourse) -> None:
    """Enrol the students in each new assignment, and list them in a roster for later ones."""
    if not records.students or not done.added:
        return
    rows = [("id", "name", "email"), *((s.id, s.name, s.email) for s in records.students)]
    content = table_bytes(rows)
    names = (course.root / f"roster{f'-{n}' if n > 1 else ''}.csv" for n in range(1, 1000))
    done.roster = next(p for p in names if not p.exists() or p.read_bytes() == content)
    write_atomically(done.roster, content)
    done.students = len(records.students)
    with turn(course), Gradebook.open(course) as book, book.entry(f"import {folder.name}"):
        for name in done.added:
            assignment = course.assignment(name)
            work = book.begin("assignment", name, assignment.title, assignment.points_by_name)
            book.enrol(work, records.students)
            for extended, student, span in records.extensions:
                if extended == name and span and name in records.deadlines:
                    decide(book, work, student, "extension", records.deadlines[name] + span, "lms")
                    done.extensions += 1
