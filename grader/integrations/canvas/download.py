"""Canvas's download: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...gradebook import Delivery
from ...gradebook.roster import Roster, Student
from ..downloads import plain
from ..downloads.arrivals import Arrival, Expected, FileListing
from ..downloads.entries import ListedFile, is_code

IS_LOOSE = True  # plain files are often named much like this

_AFTER_NAME = (
    r"(?P<late>LATE_|(?<=_)late_)?(?P<user>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
NAME = re.compile(r"(?:(?P<name>[^/]*?)_)??" + _AFTER_NAME, re.DOTALL)
_NUMBERED_NAME = re.compile(r"(?P<name>[^/]*?_\d{1,2})_" + _AFTER_NAME, re.DOTALL)  # team_2
_RENUMBERED = re.compile(r"-\d{1,3}(?=\.[^./]+$)")  # Canvas's mark on a name that it has seen
_ADVICE = (
    "Use Canvas's gradebook export as the roster, or add a canvas_id column. "
    "For a group's work, use Canvas's export of the group set, or add a column headed group."
)
_IF_ANONYMOUS = (
    "Canvas hides who this is while grading is anonymous. Fetch the work with `numgrade pull`, "
    "or download it again once the grades are posted."
)


def own_files(listing: FileListing, expected: Expected) -> list[ListedFile]:
    """Return the files that Canvas named, unless other work beside them outnumbers them."""
    roster = expected.roster
    matches = {
        entry: match
        for entry in listing.entries
        if (match := NAME.fullmatch(entry.path)) and not plain.names_anyone([entry], roster)
    }
    if not matches or _are_plain(list(matches.values()), expected):
        return []
    others = [entry for entry in listing.entries if entry not in matches]
    return list(matches) if len(matches) >= len(plain.gathered(others, roster).arrivals) else []


def _are_plain(matches: list[re.Match[str]], expected: Expected) -> bool:
    """Are these plain files that only look like Canvas's, such as `lab_3_1001_regression.py`?"""
    names = {match["name"] for match in matches}
    if len(names) > 1 or not (name := names.pop()):
        return False
    # Canvas numbers a second file of one name, so one user never has the same name twice.
    is_repeated = len({(match["user"], match["file"]) for match in matches}) < len(matches)
    claim, roster = _claim(matches[0]), expected.roster
    are_ids = all(roster.find(match["attachment"] or "") for match in matches)
    is_doubtful = is_repeated or are_ids or plain.names_work(name, expected.assignment)
    is_listed = bool(roster.resolve(claim).student and roster.having("canvas_id", claim.id))
    return is_doubtful and not is_listed


def arrivals(listing: FileListing, expected: Expected) -> Iterator[Arrival]:
    """Yield each user's attempts. A group's work has the group's name, and one member's number."""
    uploads = defaultdict(list)
    for match, entry in zip(_parsed(listing, expected.roster), listing.entries, strict=True):
        uploads[match["user"]].append((match, entry.at(match["file"] or match["page"])))
    for files in uploads.values():
        files.sort(key=lambda upload: int(upload[0]["attachment"] or 0))
        claim = _claim(files[0][0])
        members = tuple(expected.roster.members(claim.name))
        for entries, sequence, late in _attempts(files):
            yield Arrival(
                claim,
                entries,
                Delivery("canvas", claim.canvas_id, sequence, late=late),
                group=members[0].group if members else "",
                members=members,
                advice=_ADVICE if claim.canvas_id else _IF_ANONYMOUS,
            )


def _claim(match: re.Match[str]) -> Student:
    user = match["user"]
    return Student(user, match["name"] or "", canvas_id=user if user.isdecimal() else "")


def _parsed(listing: FileListing, roster: Roster) -> Iterator[re.Match[str]]:
    """Read `team_2_73_903_hw.py` as the work of user 73, unless user 2 is likelier."""
    paths = [entry.path for entry in listing.entries]
    readings = [list(filter(None, (NAME.fullmatch(p), _NUMBERED_NAME.fullmatch(p)))) for p in paths]
    # The attachments of one assignment have numbers of about one size.
    sure = [_size(found[0]) for found in readings if len(found) == 1 and found[0]["attachment"]]

    def likelihood(match: re.Match[str]) -> tuple[bool, float]:
        is_known = roster.resolve(_claim(match)).student or roster.members(match["name"] or "")
        return bool(is_known), -abs(_size(match) - sure[0]) if sure else 0

    return (found[0] if len(found) == 1 else max(found, key=likelihood) for found in readings)


def _size(match: re.Match[str]) -> float:
    return math.log1p(int(match["attachment"] or 0))


def _attempts(
    files: list[tuple[re.Match[str], ListedFile]],
) -> Iterator[tuple[tuple[ListedFile, ...], int | None, bool]]:
    """Yield the files, the last attachment's number and the lateness of each of a user's attempts.

    One download holds one. Where several were unpacked together, a repeated name starts another.
    """
    names = _original_names([entry.path for _, entry in files])
    current: dict[str, ListedFile] = {}
    fresh: set[str] = set()
    for index, (match, entry) in enumerate(files):
        fresh.add(names[entry.path])
        current |= {each.path: each for each in _renamed(entry, names[entry.path])}
        following = files[index + 1] if index + 1 < len(files) else None
        ends = following is None or bool(following[0]["late"]) != bool(match["late"])
        if ends or (following and names[following[1].path] in fresh):
            sequence = int(match["attachment"]) if match["attachment"] else None
            yield tuple(current.values()), sequence, bool(match["late"])
            current, fresh = {} if ends else current, set()


def as_uploaded(entries: Sequence[ListedFile]) -> tuple[ListedFile, ...]:
    """Return the files of one attempt under the names that the student gave them."""
    names = _original_names([entry.path for entry in entries])
    renamed = (each for entry in entries for each in _renamed(entry, names[entry.path]))
    return tuple({entry.path: entry for entry in renamed}.values())


def _renamed(entry: ListedFile, name: str) -> list[ListedFile]:
    if name == entry.path or is_code(name):
        return [entry.at(name)]
    return [entry.at(name), entry]  # `data-1.csv` may be its real name


def _original_names(paths: list[str]) -> dict[str, str]:
    """Map `helpers-1.py` back to `helpers.py`, but leave `part-1.py` beside `part-2.py`."""
    bare = {path: _RENUMBERED.sub("", path) for path in paths}
    counts = Counter(bare.values())
    return {
        path: name if counts[name] == 1 or (name in bare and is_code(name)) else path
        for path, name in bare.items()
    }
