"""Who is in the class: a plain roster, or an LMS's own export."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain
from pathlib import Path

from ..course.variants.stamps import folded
from .tabular import Row, Table, read_table

IDENTIFIERS = ("id", "number", "username", "email", "canvas_id", "moodle_id")

_HEADERS = {
    "id": ("id",),
    "number": ("SIS User ID", "Student ID", "SID", "ID number", "Student number", "number"),
    "username": ("SIS Login ID", "Username", "Login ID", "Login", "NetID"),
    "email": ("Email", "Email address"),
    "canvas_id": ("Canvas ID", "Canvas user ID"),
    "moodle_id": ("Moodle ID", "Participant ID", "Participant"),
    "name": ("Name", "Full name", "Student name", "Student"),
    "first": ("First name", "Given name"),
    "last": ("Last name", "Surname", "Family name"),
    "section": ("Section", "Sections", "Section name", "Group", "Groups"),
    "role": ("Role",),
}
_STAFF = {"instructor", "teacher", "ta", "reader", "grader", "observer", "designer"}
_PARTICIPANT = re.compile(r"(\D+)(\d+)")  # "Participant 41", in the Moodle site's language
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


@dataclass(frozen=True)
class Student:
    """One student. Every field is text, and blank if it is not known."""

    id: str
    name: str = ""
    email: str = ""
    section: str = ""
    number: str = ""  # the institution's: SIS User ID, Student ID, SID or ID number
    username: str = ""  # Blackboard's Username, Canvas's SIS Login ID
    canvas_id: str = ""
    moodle_id: str = ""  # the participant number, which Moodle changes with each assignment

    @property
    def identifiers(self) -> tuple[str, ...]:
        """All that this student is known by, `id` first."""
        return tuple(dict.fromkeys(filter(None, (getattr(self, kind) for kind in IDENTIFIERS))))


@dataclass(frozen=True)
class Roster:
    """The students, in the file's order. No two ids are equal, even ignoring case.

    `submitted` holds the times in a Moodle worksheet, without a zone, by participant number.
    """

    students: tuple[Student, ...]
    submitted: Mapping[str, datetime] = field(default_factory=dict, compare=False)

    def __iter__(self) -> Iterator[Student]:
        return iter(self.students)

    def __len__(self) -> int:
        return len(self.students)

    def find(self, identifier: str) -> Student | None:
        """Return the student with this id, or else the only one with this other identifier."""
        found = self.having("id", identifier) or list(
            {student for kind in IDENTIFIERS for student in self.having(kind, identifier)}
        )
        return found[0] if len(found) == 1 else None

    def having(self, kind: str, value: str) -> list[Student]:
        """Return the students whose field `kind`, one of `IDENTIFIERS`, is `value` in any case."""
        return self._index.get((kind, folded(value)), [])

    @property
    def emails(self) -> dict[str, str]:
        """The id for each email address, both folded. One that two students share names neither."""
        own = (s for s in self.students if s.email and self.having("email", s.email) == [s])
        return {folded(student.email): folded(student.id) for student in own}

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Student]]:
        index = defaultdict(list)
        for student in self.students:
            for kind in IDENTIFIERS:
                if value := getattr(student, kind):
                    index[kind, folded(value)].append(student)
        return index


def file_name(student: str) -> str:
    """Return a name for this id's file or folder that is safe on every system.

    An ordinary id is its own name. Any other is simplified and given a hash, so that it stays
    distinct. The names of our own folders and pages, such as `everyone`, are never returned.
    """
    name = re.sub(r"[^\w@+. -]|^[. -]|[. ]$", "_", unicodedata.normalize("NFC", student))
    name = name.encode()[:100].decode(errors="ignore")
    reserved = r"(everyone|index|class|con|prn|aux|nul|com\d|lpt\d) *(\..*)?"
    if name and name == student and not re.fullmatch(reserved, name, re.IGNORECASE):
        return name
    digest = hashlib.sha256(student.encode(errors="surrogatepass")).hexdigest()
    return f"{name.replace('.', '_')}~{digest[:12]}"


def read_roster(path: Path) -> Roster:
    """Return the students in a CSV file, or say which rows are wrong."""
    table = read_roster_table(path)
    found = students_by_row(table)
    if not found:
        raise table.error("there are no students under the header.")
    rows = defaultdict(list)
    for row, student in found:
        rows[folded(student.id)].append((row.number, student.id))
    repeats = [
        f"{same[0][1]!r} is in rows {', '.join(str(number) for number, _ in same[:10])}"
        for same in rows.values()
        if len(same) > 1
    ]
    if repeats:
        more = f"; and {len(repeats) - 10} more" if len(repeats) > 10 else ""
        raise table.error(f"each id must appear once, but {'; '.join(repeats[:10])}{more}.")
    column = table.column("Last modified (submission)")
    times = {s.moodle_id: time for row, s in found if (time := _worksheet_time(row[column]))}
    times.pop("", None)
    return Roster(tuple(student for _, student in found), times)


def read_roster_table(path: Path) -> Table:
    """Return the table in a roster or in an LMS's export, with all its columns."""
    return read_table(path, ["Identifier", *chain.from_iterable(_HEADERS.values())])


def students_by_row(table: Table) -> list[tuple[Row, Student]]:
    """Return each student with their row. Staff, and rows that are not people, are left out."""
    columns = {kind: table.column(*headers) for kind, headers in _HEADERS.items()}
    sources = ["number", "username", "email", "canvas_id", "moodle_id"]  # of the id, best first
    canvas = is_canvas_export(table)
    if canvas:
        columns |= {"id": None, "canvas_id": columns["id"]}
    elif is_moodle_worksheet(table):
        columns |= _worksheet_columns(table, columns)
    elif columns["id"] is not None:
        sources = ["id"]
    elif columns["last"] is not None and table.columns("Username") and table.columns("Student ID"):
        sources.insert(0, "username")  # Blackboard, whose downloads and imports go by it
    if all(columns[source] is None for source in sources):
        table.require("id")

    found = []
    for row in table.rows:
        cells = {kind: _text(row[column]) for kind, column in columns.items()}
        if cells.pop("role").casefold() in _STAFF or (canvas and _is_canvas_filler(cells)):
            continue
        parts = cells.pop("first"), cells.pop("last")
        cells["name"] = cells["name"] or " ".join(filter(None, parts))
        if participant := _PARTICIPANT.fullmatch(cells["moodle_id"]):
            cells["moodle_id"] = participant[2]
        cells["id"] = next(filter(None, map(cells.get, sources)), "")
        if not cells["id"]:
            raise table.error("this row has no id. Fill it in, or delete the row.", row)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", cells["id"]):
            raise table.error(
                f"a spreadsheet has rounded the id to {cells['id']}. Export the roster again, "
                "and keep that column as text.",
                row,
            )
        found.append((row, Student(**cells)))
    return found


def _text(cell: str) -> str:
    """Return a cell on one line, without the `="007"` with which exports keep leading zeros."""
    cell = " ".join(unicodedata.normalize("NFC", cell).split())
    return quoted[1] if (quoted := re.fullmatch(r'="([^"]*)"', cell)) else cell


def _is_canvas_filler(cells: dict[str, str]) -> bool:
    """Is this the row of points possible, that of posting policies, or Canvas's test student?"""
    if cells["name"] in ("Student, Test", "Test Student"):
        return not cells["number"]
    return not (cells["canvas_id"] or cells["number"] or cells["username"])


def is_canvas_export(table: Table) -> bool:
    """Is this Canvas's gradebook, whose `ID` is Canvas's own number for the student?"""
    if not (table.columns("ID") and any(map(table.columns, ("Student", "LastName")))):
        return False
    has_points = any(row[0] == "Points Possible" for row in table.rows[:3])
    return has_points or any(map(table.columns, ("SIS Login ID", "SIS User ID")))


def is_moodle_worksheet(table: Table) -> bool:
    """Is this Moodle's grading worksheet?

    Its headers are translated (in German the first is `ID`), so it is also known by its contents:
    numbered participants in the first column, and the same maximum grade in every row.
    """
    words = {match and match[1] for match in (_PARTICIPANT.fullmatch(r[0]) for r in table.rows)}
    if len(words) != 1 or None in words:
        return False
    values = (set(column) for column in zip(*(row.cells for row in table.rows), strict=True))
    has_maximum = any(len(v) == 1 and re.fullmatch(r"\d+[.,]\d\d", min(v)) for v in values)
    is_translated = len(table.header) >= 7 and not any(map(table.columns, ("Name", "Section")))
    return table.columns("Identifier") == [0] or (is_translated and has_maximum)


def _worksheet_columns(table: Table, named: dict[str, int | None]) -> dict[str, int | None]:
    emails = (
        column
        for column in range(len(table.header))
        if all(_EMAIL.fullmatch(row[column]) for row in table.rows)
    )
    columns = {"id": None, "moodle_id": 0, "email": named["email"] or next(emails, None)}
    # With anonymous marking there is no column of names, and the second holds the status.
    if named["name"] is None and columns["email"] not in (None, 1):
        columns["name"] = 1
    return columns


def _worksheet_time(cell: str) -> datetime | None:
    """Return a time as an English Moodle writes it: `Monday, 2 March 2026, 11:59 PM`."""
    for day in ("%A, %d %B %Y", "%A, %B %d, %Y") if len(cell) > 1 else ():
        for time in ("%I:%M %p", "%H:%M"):
            with suppress(ValueError):
                return datetime.strptime(cell, f"{day}, {time}")
    return None
