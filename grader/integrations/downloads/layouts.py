"""Telling whose download a list of files is."""

from ...gradebook.roster import Roster
from ..blackboard import download as blackboard
from ..canvas import download as canvas
from ..gradescope import download as gradescope
from ..moodle import download as moodle
from ..nbgrader import download as nbgrader
from . import plain
from .attempts import Attempt
from .entries import Entry, unwrap

_WRAPPERS = 4  # folders around a download, as unpacking and zipping again leaves them
Found = tuple[list[Attempt], list[str]]  # the attempts, and the files that were skipped


def from_an_lms(
    folder: str, entries: list[Entry], roster: Roster | None, assignment: str | None
) -> Found | None:
    """Return what a download holds, or None if no LMS wrote it.

    Files that were put beside the LMS's own, such as work that came by email, are read as plain.
    """
    for _ in range(_WRAPPERS):
        if found := _at_this_level(folder, entries, roster, assignment):
            attempts, others = found
            more, skipped = plain.attempts(others, roster)
            return attempts + more, skipped
        if not (inner := unwrap(entries)):
            break
        folder, entries = inner
    return None


def _at_this_level(
    folder: str, entries: list[Entry], roster: Roster | None, assignment: str | None
) -> tuple[list[Attempt], list[Entry]] | None:
    if metadata := next((entry for entry in entries if entry.path == gradescope.METADATA), None):
        others = [e for e in entries if e is not metadata and not gradescope.NAME.match(e.path)]
        return list(gradescope.attempts(entries, metadata)), others

    # Students choose the ends of these names, so one name proves nothing: the majority decides.
    # Canvas's pattern is the loosest. It comes last, and yields to a name on the roster.
    def is_canvas(entry: Entry) -> bool:
        named = canvas.NAME.fullmatch(entry.path)
        return bool(named and not (roster and plain.names_anyone([entry], roster)))

    matched = {
        "moodle": [entry for entry in entries if moodle.NAME.fullmatch(entry.path)],
        "blackboard": [entry for entry in entries if blackboard.NAME.fullmatch(entry.path)],
        "canvas": [entry for entry in entries if is_canvas(entry)],
    }
    system = max(matched, key=lambda system: len(matched[system]))
    own = matched[system]
    paths = {entry.path for entry in own}
    others = [entry for entry in entries if entry.path not in paths]
    if own and system == "moodle":
        return list(moodle.attempts(own)), others
    if own and system == "blackboard":
        return list(blackboard.attempts(own, roster)), others
    if own and len(own) >= len(plain.attempts(others, roster)[0]):
        return list(canvas.attempts(own)), others
    if nbgrader.recognises(folder, entries, assignment):
        loose = [entry for entry in entries if "/" not in entry.path]
        return list(nbgrader.attempts(entries, assignment)), loose
    return None
