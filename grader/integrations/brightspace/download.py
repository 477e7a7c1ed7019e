"""Brightspace's download: `<user>-<folder> - Ann Lee - Oct 10, 2025 1022 AM`, and `index.html`.

That is a folder for each upload or, in older versions, the start of a file's name.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from ...gradebook import Delivery
from ...gradebook.roster import Student
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile, is_code
from ..downloads.plain import imported, stem

NAME = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>[^/]{1,200}?) ?- "
    r"(?P<time>(?:(?! - )[^/]){0,30}?\d{4}(?:(?! - )[^/]){0,30}?)(?:/| - )(?P<file>.*)",
    re.DOTALL,
)
_INDEX = "index.html"
_DAYS = ("%b %d %Y", "%d %b %Y", "%B %d %Y", "%d %B %Y")
_ADVICE = "Brightspace gives only names. Correct the roster, or rename the folder to the id."


def own_files(listing: FileListing, expected: Expected) -> list[ListedFile]:
    own = [entry for entry in listing.entries if NAME.fullmatch(entry.path)]
    return own and own + [entry for entry in listing.entries if entry.path == _INDEX]


def arrivals(listing: FileListing, expected: Expected) -> Iterator[Arrival]:
    """Yield each upload as an attempt. A group's has the group's name before the student's."""
    uploads: dict[str, dict[str, list[ListedFile]]] = defaultdict(lambda: defaultdict(list))
    names = {}
    for entry in listing.entries:
        if match := NAME.fullmatch(entry.path):
            uploads[match["user"]][match["time"]].append(entry.at(match["file"]))
            names[match["user"]] = match["name"]
    for user, by_time in uploads.items():
        group, _, name = names[user].rpartition(" - ")
        members = tuple(expected.roster.members(group))
        claim = Student(user, name)
        for time, entries, problem in _attempts(by_time):
            delivery = Delivery.timed("brightspace", user, time)
            group = members[0].group if members else group
            yield Arrival(claim, entries, delivery, problem, group, members, advice=_ADVICE)


def _attempts(
    by_time: dict[str, list[ListedFile]],
) -> Iterator[tuple[datetime | None, tuple[ListedFile, ...], str | None]]:
    """Yield each upload's time, files and problem. Brightspace keeps them all."""
    times = {text: _time(text) for text in by_time}
    if len(times) > 1 and None in times.values():
        problem = (
            f"There are uploads of {' and '.join(times)}, and which is the latest cannot be read. "
            "Delete the others from the download, or download it with Brightspace set to English."
        )
        yield None, tuple(by_time[max(by_time)]), problem
        return
    files: dict[str, ListedFile] = {}
    for text in sorted(times, key=lambda text: times[text] or datetime.min):
        upload = {entry.path: entry for entry in by_time[text]}
        # An upload without code adds to the one before it. Any other keeps only its helpers.
        if files and any(map(is_code, upload)):
            used = set().union(*map(imported, (files | upload).values()))
            files = {path: entry for path, entry in files.items() if stem(path) in used}
        files = files | upload
        yield times[text], tuple(files.values()), None


def _time(text: str) -> datetime | None:
    """Return the time in `Oct 10, 2025 905 PM` or `10 October 2025 2105`: the colon is left out."""
    words = " ".join(re.sub(r"[,.]", "", text).split())
    if match := re.fullmatch(r"(.+) (\d{1,2})[_:]?(\d\d)(?: ?([AP]M))?", words, re.IGNORECASE):
        day, hour, minute, half = match.groups("")
        for pattern in _DAYS:
            clock = "%I:%M%p" if half else "%H:%M"
            with suppress(ValueError):
                return datetime.strptime(f"{day} {hour}:{minute}{half}", f"{pattern} {clock}")
    return None
