"""nbgrader's `submitted/<student>/<assignment>/`, with its `timestamp.txt`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ...course.course import assignment_name
from ...errors import Unreadable, unknown
from ...gradebook import Delivery
from ...gradebook.roster import Student
from ...gradebook.timestamps import read_timestamp
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile

_TIMESTAMP = "timestamp.txt"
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
    if folder == "submitted" and any(
        assignment in (name, assignment_name(name)) for _, name, _ in deep
    ):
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
        submitted = None
        for entry in files:
            if entry.path == _TIMESTAMP:
                with suppress(Unreadable):  # the time is then unknown, and is asked for if needed
                    submitted = read_timestamp(entry.read(1000).decode("utf-8-sig", "replace"))
        work = tuple(entry for entry in files if entry.path not in OWN_FILES)
        yield Arrival(Student(student), work, Delivery.timed("nbgrader", student, submitted))
