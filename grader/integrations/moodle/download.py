"""Moodle's download: `<Full name>_<participant id>_assignsubmission_file`, a folder or a prefix."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...gradebook.roster import Student
from ..downloads.attempts import Attempt
from ..downloads.entries import Entry

NAME = re.compile(
    r"(?P<folder>(?P<name>[^/]*?)_(?P<participant>\d+)_assignsubmission_[a-z]+)_?/?(?P<file>.*)",
    re.DOTALL,
)


def attempts(entries: list[Entry]) -> Iterator[Attempt]:
    """Yield the attempts in entries that all match `NAME`: one for each participant."""
    uploads = defaultdict(list)
    for entry in entries:
        if match := NAME.fullmatch(entry.path):
            uploads[match["participant"]].append((match, entry.at(match["file"])))
    for participant, files in uploads.items():
        first = files[0][0]
        student = Student(participant, first["name"], moodle_id=participant)
        yield Attempt(student, "moodle", first["folder"], tuple(entry for _, entry in files))
