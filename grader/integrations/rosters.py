"""Reading a roster: a plain table with an `id` column, or an LMS's own export."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path

from ..course.variants.stamps import folded
from ..gradebook.roster import Roster, Student
from ..gradebook.tabular import Row, Table, read_table
from ..gradebook.tabular.table import ROUNDED_ID, cell_text
from .systems import parts

_HEADERS = {
    "id": ("id",),
    "number": ("Student ID", "SID", "Student number", "number"),
    "username": ("Username", "Login ID", "Login", "NetID"),
    "email": ("Email", "Email address"),
    "name": ("Name", "Full name", "Student name", "Student"),
    "first": ("First name", "Given name"),
    "last": ("Last name", "Surname", "Family name"),
    "section": ("Section", "Sections", "Section name", "Group", "Groups"),
    "group": ("Group", "Team", "Group name", "Team name"),
    "role": ("Role",),
}
_STAFF = {"instructor", "teacher", "ta", "reader", "grader", "observer", "designer"}
_SUMMARY = re.compile(r"(totals?|average):?", re.IGNORECASE)  # a row that somebody has added

Cells = dict[str, str]  # of one row, by the keys of `_HEADERS` and the fields of `Student`
Listed = list[tuple[Row, Student]]


@dataclass(frozen=True)
class RosterLayout:
    """How one kind of export differs from a plain roster."""

    columns: Mapping[str, int | None] = field(default_factory=dict)  # where headers mislead
    ids: Sequence[str] = ("number", "username", "email", "canvas_id", "moodle_id")  # best first
    tidy: Callable[[Cells], Cells | None] = dict  # gives None for a row that is not a student
    roster: Callable[[Table, Listed], Roster] | None = None  # if the export says more than who


def read_roster(path: Path) -> Roster:
    """Return the students in a file, or say which rows are wrong."""
    table = read_roster_table(path)
    layout = _layout(table)
    listed = _listed(table, layout)
    if not listed:
        raise table.error("there are no students under the header.")
    rows = defaultdict(list)
    for row, student in listed:
        rows[folded(student.id)].append((row.number, student.id))
    repeats = [
        f"{same[0][1]!r} is in rows {', '.join(str(number) for number, _ in same[:10])}"
        for same in rows.values()
        if len(same) > 1
    ]
    if repeats:
        more = f"; and {len(repeats) - 10} more" if len(repeats) > 10 else ""
        raise table.error(f"each id must appear once, but {'; '.join(repeats[:10])}{more}.")
    if layout.roster:
        return layout.roster(table, listed)
    return Roster(tuple(student for _, student in listed))


def read_roster_table(path: Path) -> Table:
    """Return the table in a roster or in an LMS's export, with all its columns."""
    return read_table(path, chain.from_iterable(_headers().values()))


def students_by_row(table: Table) -> Listed:
    """Return each student with their row. Staff, and rows that are not people, are left out."""
    return _listed(table, _layout(table))


def column_of(table: Table, kind: str) -> int | None:
    """Return the column whose header says that it holds this field of `Student`."""
    return table.column(*_headers()[kind])


@cache
def _headers() -> dict[str, tuple[str, ...]]:
    headers = dict(_HEADERS)
    for system in parts("roster").values():
        for kind, own in system.HEADERS.items():
            headers[kind] = (*own, *headers.get(kind, ()))
    return headers


def _layout(table: Table) -> RosterLayout:
    layouts = (system.recognised(table) for system in parts("roster").values())
    plain = RosterLayout(ids=["id"]) if table.columns("id") else RosterLayout()
    return next(filter(None, layouts), plain)


def _listed(table: Table, layout: RosterLayout) -> Listed:
    columns = {kind: column_of(table, kind) for kind in _headers()} | dict(layout.columns)
    if all(columns[kind] is None for kind in layout.ids):
        table.require("id")
    listed, groups = [], dict[str, str]()
    for row in table.rows:
        cells = layout.tidy({kind: cell_text(row[column]) for kind, column in columns.items()})
        if cells is None or cells.pop("role").casefold() in _STAFF:
            continue
        first, last = cells.pop("first"), cells.pop("last")
        cells["name"] = cells["name"] or f"{first} {last}".strip()
        cells["group"] = groups.setdefault(_folded_group(cells["group"]), cells["group"])
        for kind in ("canvas_id", "moodle_id"):
            cells[kind] = re.sub(r"^\D+", "", cells[kind])  # as in "Participant 41"
        cells["id"] = next(filter(None, map(cells.get, layout.ids)), "")
        if _SUMMARY.fullmatch(row.cells[0]) and not any(map(str.isalpha, "".join(row.cells[1:]))):
            continue
        if not cells["id"]:
            raise table.error("this row has no id. Fill it in, or delete the row.", row)
        if ROUNDED_ID.fullmatch(cells["id"]):
            raise table.error(
                f"a spreadsheet has rounded the id to {cells['id']}. Export the roster again, "
                "and keep that column as text.",
                row,
            )
        listed.append((row, Student(**cells)))
    return listed


def _folded_group(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")
