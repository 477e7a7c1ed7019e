"""Moodle's download: `<Full name>_<participant id>_assignsubmission_file`, a folder or a prefix.

A team's work has the team's name and id instead, and that of the default group has no id.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ...gradebook import Delivery
from ...gradebook.attempts import seconds
from ...gradebook.roster import Roster, Student
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile
from .pairing import with_worksheet
from .roster import Worksheet

NAME = re.compile(
    r"(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?/?(?P<file>.*)",
    re.DOTALL,
)
_ESCAPED = re.compile(r"(amp|quot|lt|gt|#0?39);")  # what is left of `&amp;` in a team's name
_PARTICIPANT = re.compile(r"Partici?pante?|Partecipante|Teilnehmer.*|Deelnemer")
_ADVICE = "Use this assignment's grading worksheet as the roster."
_IF_ANONYMOUS = (
    "The download is anonymous, so only this assignment's grading worksheet can say whose it is. "
    "Use that as the roster."
)


def own_files(listing: FileListing, expected: Expected) -> list[ListedFile]:
    return [entry for entry in listing.entries if NAME.fullmatch(entry.path)]


def arrivals(listing: FileListing, expected: Expected) -> Iterator[Arrival]:
    """Yield one for each participant or team, with what the worksheet says of it."""
    uploads = defaultdict(list)
    for entry in listing.entries:
        if match := NAME.fullmatch(entry.path):
            name = _ESCAPED.sub("", match["name"])
            uploads[name, match["number"] or ""].append((match, entry))
    names, numbers = zip(*uploads, strict=True)
    is_anonymous = _are_anonymous(names, expected.roster)
    # Without names to check them by, a few numbers on the roster may be there by chance.
    are_listed = isinstance(expected.roster, Worksheet) or all(
        expected.roster.having("moodle_id", number) for number in numbers
    )
    teams = _teams(expected.roster)
    found, dates = [], []
    for (name, number), files in uploads.items():
        uploaded = (_date(entry) for match, entry in files if match["kind"] == "file")
        dates.append(max(filter(None, uploaded), default=None))
        # On disk a date may be that of a copy, so only a zip's dates put attempts in order.
        changed = dates[-1] if listing.is_zip else None
        arrival = Arrival(
            Student(number or name, "" if is_anonymous else name, moodle_id=number),
            tuple(entry.at(match["file"]) for match, entry in files),
            Delivery("moodle", number, changed=changed, downloaded=listing.saved),
            advice=_IF_ANONYMOUS if is_anonymous else _ADVICE,
        )
        if (members := tuple(teams.members(name))) or not number:
            arrival = replace(arrival, group=members[0].group if members else name, members=members)
        elif is_anonymous and expected.roster and not are_listed:
            arrival = replace(arrival, claim=Student(f"participant-{number}"))
        found.append(arrival)
    return with_worksheet(found, dates, expected)


def _are_anonymous(names: tuple[str, ...], roster: Roster) -> bool:
    """With anonymous marking, everybody is called `Participant`, in the site's language."""
    name = names[0]
    if len(set(names)) > 1 or " " in name or roster.members(name):
        return False
    return len(names) > 2 or bool(_PARTICIPANT.fullmatch(name))


def _teams(roster: Roster) -> Roster:
    """Return each student once for each group. The list of participants has them as `Groups`."""
    if any(student.group for student in roster):
        return roster
    pairs = ((student, name) for student in roster for name in student.section.split(", "))
    return Roster(tuple(replace(student, group=name) for student, name in pairs if name))


def _date(entry: ListedFile) -> int | None:
    """Return when Moodle stored a file. Its zips say so, by the clock of the site."""
    with suppress(TypeError, ValueError):
        return seconds(datetime(*entry.dated))  # type: ignore[arg-type]
    return None
