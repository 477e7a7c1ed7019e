"""Blackboard's download: `<assignment>_<username>_attempt_<time>_<file>`, with receipts.

The word `attempt` is in the site's language, where it may be two words.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ...errors import Unreadable
from ...gradebook import Delivery
from ...gradebook.roster import Roster, Student
from ...limits import MB
from ..downloads import plain
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile, shared_start

NAME = re.compile(
    r"(?P<owner>[^/_]*_[^/]+?)_[^\W\d_](?:[^\W\d_]| ){0,30}_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:\.txt|_(?P<file>.+))",
    re.DOTALL,
)
_RECEIPT_OWNER = re.compile(r"[^:：\n]{1,40}[:：] ?(.{0,300}) \((.{1,100})\)\s*$", re.MULTILINE)
_RECEIPT_FILE = re.compile(r"^\tOriginal filename: ([^/\\\r\n]+)\r?\n\tFilename: ([^\r\n]+)", re.M)
_ADVICE = "Use the Grade Center's download as the roster. For a group, add a column headed group."


def own_files(listing: FileListing, expected: Expected) -> list[ListedFile]:
    return [entry for entry in listing.entries if NAME.fullmatch(entry.path)]


def arrivals(listing: FileListing, expected: Expected) -> Iterator[Arrival]:
    """Yield one for each attempt. A group's has its name in the place of the username."""
    roster, uploads = expected.roster, defaultdict(list)
    for entry in listing.entries:
        if match := NAME.fullmatch(entry.path):
            uploads[match["owner"], match["time"]].append((match["file"], entry))
    title_length = len(shared_start([owner for owner, _ in uploads], "_"))
    receipts = {key: _receipt(files) for key, files in uploads.items()}
    students = {
        owner: Student(match[2], match[1], username=match[2])
        for (owner, _), (match, _) in receipts.items()
        if match and owner.endswith("_" + match[2])
    }
    for (owner, time), files in uploads.items():
        originals = receipts[owner, time][1]
        work = [entry.at(originals.get(entry.path, name)) for name, entry in files if name]
        student = students.get(owner) or _from_file_name(owner, title_length, roster)
        submitted = None
        with suppress(ValueError):
            submitted = datetime(*map(int, time.split("-")))  # type: ignore[arg-type]
        found = plain.arrival(student.id, work, roster)
        delivery = Delivery.timed("blackboard", student.id, submitted)
        yield replace(found, claim=student, delivery=delivery, advice=_ADVICE)


def _receipt(
    files: list[tuple[str | None, ListedFile]],
) -> tuple[re.Match[str] | None, dict[str, str]]:
    """Return the receipt's first line, `Name: Ann Lee (alee)`, and the files' original names."""
    text = ""
    for name, entry in files:
        if name is None:
            with suppress(Unreadable):  # the file names say enough without it
                text = entry.read(MB).decode("utf-8-sig", "replace")
    originals = {stored: name for name, stored in _RECEIPT_FILE.findall(text) if name.strip(".")}
    return _RECEIPT_OWNER.match(text), originals


def _from_file_name(owner: str, title_length: int, roster: Roster) -> Student:
    """Both the title and the username may hold underscores. The title is what all files share."""
    starts = [match.end() for match in re.finditer("_", owner[:title_length])]
    known = (owner[start:] for start in starts if plain.is_known(owner[start:], roster))
    username = next(known, owner[title_length:])
    return Student(username, username=username)
