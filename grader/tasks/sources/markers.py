"""The comments that say which lines students are not given."""

import difflib
import re
from collections.abc import Callable

from ...errors import CourseError

_MARKER = re.compile(r"(?im)^[ \t]*[#=*%/<!-]*[ \t]*(?:BEGIN|END)[ _]+([A-Z]+)[A-Z _]*[#=*>\t -]*$")
_WITHHOLDING = ("SOLUTION", "ANSWER", "HIDDEN", "MARK")


def replace_regions(
    text: str,
    begin: str,
    end: str,
    where: str,
    stub: Callable[[str], list[str]] = lambda line: [],
) -> tuple[str, str | None]:
    """Return `text` with the `stub` of each region's first line in its place, and what was in them.

    A region runs from a line that holds `begin` to one that holds `end`. The second result is None
    if there is no region.
    """
    kept: list[str] = []
    removed: list[str] = []
    is_inside = has_region = False
    for number, line in enumerate(text.split("\n"), start=1):
        if begin in line:
            if is_inside:
                raise CourseError(f"{where}, line {number}: the {begin} before this has no {end}.")
            is_inside = has_region = True
            kept += stub(line)
        elif end in line:
            if not is_inside:
                raise CourseError(f"{where}, line {number}: this {end} has no {begin} before it.")
            is_inside = False
        else:
            (removed if is_inside else kept).append(line)
    if is_inside:
        raise CourseError(f"{where}: {begin} has no {end} after it.")
    return "\n".join(kept), "\n".join(removed) if has_region else None


def refuse_unknown_markers(starter: str, where: str, known: str) -> None:
    """Refuse text for students in which a line still looks as if it withheld something."""
    for found in _MARKER.finditer(starter):
        if difflib.get_close_matches(found[1].upper(), _WITHHOLDING, cutoff=0.8):
            raise CourseError(
                f"{where}: `{found[0].strip()}` is no marker here, so students would be given what "
                f"it encloses. {known}"
            )


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
