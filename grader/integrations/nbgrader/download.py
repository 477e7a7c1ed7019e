"""nbgrader's `submitted/<student>/<assignment>/`, with its `timestamp.txt`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...course.course import assignment_name
from ...errors import Unreadable, unknown
from ...gradebook import Delivery
from ...gradebook.roster import Student
from ...gradebook.times import read_timestamp
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile, clean_name, list_folder

_SUBMITTED, _TIMESTAMP = "submitted", "timestamp.txt"
OWN_FILES = (_TIMESTAMP, "submission_secret.txt")


def own_files(listing: FileListing, expected: Expected) -> list[ListedFile]:
    """Return all that is in the students' folders, if this is nbgrader's `submitted`."""
    if not _is_submitted(listing.folder, listing.entries, expected.assignment):
        return []
    return [entry for entry in listing.entries if "/" in entry.path]


def _is_submitted(folder: str, entries: list[ListedFile], assignment: str | None) -> bool:
    """Do most students have a timestamp or, in a folder called `submitted`, this assignment?"""
    paths = [entry.path.split("/", 2) for entry in entries]
    students = {parts[0] for parts in paths if len(parts) > 1}
    deep = [parts for parts in paths if len(parts) == 3]
    stamped = {student for student, _, file in deep if file == _TIMESTAMP}
    if folder == _SUBMITTED and any(_is_called(name, assignment) for _, name, _ in deep):
        return not any(len(parts) == 2 and parts[1] for parts in paths) or bool(stamped)
    return 2 * len(stamped) > len(students)


def arrivals(listing: FileListing, expected: Expected) -> Iterator[Arrival]:
    """Yield each student's attempt at one assignment, and leave their other assignments alone."""
    folders: dict[str, dict[str, list[ListedFile]]] = defaultdict(lambda: defaultdict(list))
    assignment = expected.assignment
    for entry in listing.entries:
        if entry.path.count("/") >= 2 or (entry.refusal and "/" in entry.path):
            student, name, file = [*entry.path.split("/", 2), entry.path][:3]
            folders[name][student].append(entry.at(file))
    # An imported assignment's name may have been simplified, from "Week 1" to "Week_1".
    alike = [name for name in folders if assignment_name(name) == assignment not in folders]
    name = alike[0] if len(alike) == 1 else assignment or min(folders)
    if name not in folders or (assignment is None and len(folders) > 1):
        raise Unreadable(unknown("assignment in nbgrader's folder", assignment or "", folders))
    for student, files in folders[name].items():
        yield _arrival(student, files)


def in_a_course(paths: list[Path], assignment: str | None) -> tuple[list[Arrival], list[Path]]:
    """Return the work in those paths that lie inside a `submitted` folder, and the other paths.

    Such work has its student and its time, however deep the path that names it. An nbgrader
    course's own folder stands for its `submitted`.
    """
    folders: dict[Path, set[str]] = defaultdict(set)  # with those of their files that were named
    others = []
    for path in paths:
        folder = path if path.is_dir() else path.parent
        is_a_students = path.is_dir() and path.parent.name == _SUBMITTED
        inside = sorted(path.iterdir()) if is_a_students else []
        if attempts := [child for child in inside if _is_an_attempt(child, assignment)]:
            folders |= {child: set() for child in attempts if _is_called(child.name, assignment)}
        elif _is_an_attempt(folder, assignment):
            folders[folder] |= set() if path == folder else {clean_name(path.name)}
        else:
            others.append(path / _SUBMITTED if _is_a_course(path) else path)
    found = []
    for folder, named in folders.items():
        files = list_folder(folder)
        if any(name.endswith(".ipynb") for name in named):
            files = [f for f in files if f.path in named or not f.path.endswith(".ipynb")]
        found.append(_arrival(clean_name(folder.parent.name), files))
    return found, others


def _is_called(folder: str, assignment: str | None) -> bool:
    return assignment in (folder, assignment_name(folder))


def _is_an_attempt(folder: Path, assignment: str | None) -> bool:
    """Is this `submitted/<student>/<assignment>`, for this assignment or another?"""
    if folder.parent.parent.name != _SUBMITTED or not folder.is_dir():
        return False
    is_collected = (folder / _TIMESTAMP).is_file()
    return is_collected or (_is_called(folder.name, assignment) and _is_a_course(folder.parents[2]))


def _is_a_course(folder: Path) -> bool:
    return (folder / _SUBMITTED).is_dir() and (folder / "source").is_dir()


def _arrival(student: str, files: list[ListedFile]) -> Arrival:
    submitted = None
    for entry in files:
        if entry.path == _TIMESTAMP:
            with suppress(Unreadable):  # the time is then unknown, and is asked for if needed
                submitted = read_timestamp(entry.read(1000).decode("utf-8-sig", "replace"))
    work = tuple(entry for entry in files if entry.path not in OWN_FILES)
    return Arrival(Student(student), work, Delivery.timed("nbgrader", student, submitted))
