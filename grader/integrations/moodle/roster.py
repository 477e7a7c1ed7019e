"""Moodle's grading worksheet, read as a roster that also says how each submission stands."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from ...gradebook.roster import Roster
from ...gradebook.tabular import Row, Table, read_number
from ..rosters import Listed, RosterLayout, column_of

HEADERS = {
    "number": ("ID number",),
    "moodle_id": ("Moodle ID", "Participant ID", "Participant", "Identifier"),
}
_PARTICIPANT = re.compile(r"(\D+)(\d+)")  # "Participant 41", in the site's language
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_GROUP_HEADERS = ("Group", "Gruppe", "Groupe", "Grupo", "Groep", "Gruppo")
_DRAFT = re.compile(r"(Draft|Entwurf|Brouillon|Borrador|Concept|Bozza|Rascunho) \(", re.IGNORECASE)
_LATE = re.compile(r" - ((?:\d+ [a-z]+ ){1,2})late\b", re.IGNORECASE)
_EXTENSION = re.compile(r"Extension granted until: (.*?)(?: - |$)", re.IGNORECASE)
_DAYS = ("%A, %d %B %Y,", "%A, %B %d, %Y,", "%Y-%m-%d")  # the last is a spreadsheet's
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}


@dataclass(frozen=True)
class SheetRow:
    """What the worksheet says of one participant. Times are in the zone of whoever downloaded it.

    Only a draft is recognised in other languages than English.
    """

    modified: datetime | None = None
    is_submitted: bool = False
    is_draft: bool = False
    is_overdue: bool = False
    late_by: timedelta | None = None  # Moodle gives its two largest units, rounded down
    extension: datetime | None = None  # or the deadline that an override gives them


@dataclass(frozen=True)
class Worksheet(Roster):
    """The students of one assignment, their rows by participant number, and its maximum grade."""

    rows: Mapping[str, SheetRow] = field(default_factory=dict, compare=False)
    out_of: float | None = None


def recognised(table: Table) -> RosterLayout | None:
    if not is_worksheet(table):
        return None
    emails = (
        column
        for column in range(len(table.header))
        if all(_EMAIL.fullmatch(row[column]) for row in table.rows)
    )
    email = column_of(table, "email") or next(emails, None)
    columns = {"id": None, "section": None, "email": email, "group": table.column(*_GROUP_HEADERS)}
    # With anonymous marking there is no column of names, and the second holds the status.
    if column_of(table, "name") is None and email not in (None, 1):
        columns["name"] = 1
    columns["moodle_id"] = table.column("Identifier") or 0
    return RosterLayout(columns, roster=read_worksheet)


def is_worksheet(table: Table) -> bool:
    """Is this Moodle's grading worksheet?

    Its headers are translated (in German the first is `ID`), so it is also known by its contents:
    numbered participants in the first column, and the same maximum grade in every row.
    """
    column = table.column("Identifier")
    matches = {row: _PARTICIPANT.fullmatch(row[column or 0]) for row in table.rows}
    rows = [row.cells for row, match in matches.items() if match]
    words = {match[1] for match in matches.values() if match}
    if len(words) != 1 or 2 * len(rows) <= len(table.rows) or (column and table.columns("id")):
        return False
    values = (set(column) for column in zip(*rows, strict=True))
    has_maximum = any(len(v) == 1 and re.fullmatch(r"\d+[.,]\d\d", min(v)) for v in values)
    is_translated = len(table.header) >= 7 and not any(map(table.columns, ("Name", "Section")))
    return column is not None or (is_translated and has_maximum)


def read_worksheet(table: Table, listed: Listed) -> Worksheet:
    status, modified = table.column("Status"), table.column("Last modified (submission)")
    rows = {student.moodle_id: _row(row, status, modified) for row, student in listed}
    # This column is there only if somebody has an override. The commonest date is everyone's.
    due = table.column("Due date")
    dates = {student.moodle_id: _time(row[due]) for row, student in listed}
    counts = Counter(sorted(dates.values(), key=lambda date: date or datetime.min))
    common = max(counts, key=counts.__getitem__, default=None)
    for id, date in dates.items():
        if date != common and not rows[id].extension:
            rows[id] = replace(rows[id], extension=date)
    _, out_of = maximum_column(table, listed)
    return Worksheet(tuple(student for _, student in listed), rows, out_of)


def maximum_column(table: Table, listed: Listed) -> tuple[int, float | None]:
    """Return the column of the maximum grade, and that grade if every row has the same.

    If the headers are translated, it is the last column that holds one number throughout.
    """
    named = table.column("Maximum grade")
    for column in reversed(range(2, len(table.header))) if named is None else [named]:
        number, *others = {read_number(row[column]) for row, _ in listed} or {None}
        if number and not others:
            return column, number
    return 0, None


def _row(row: Row, status_column: int | None, modified_column: int | None) -> SheetRow:
    status = " ".join(row[status_column].split())
    late, extension = _LATE.search(status), _EXTENSION.search(status)
    return SheetRow(
        _time(row[modified_column]),
        is_submitted=status.startswith("Submitted for grading"),
        is_draft=any(map(_DRAFT.match, row.cells if status_column is None else [status])),
        is_overdue="overdue" in status,
        late_by=_span(late[1]) if late else None,
        extension=_time(extension[1]) if extension else None,
    )


def _span(text: str) -> timedelta:
    """Return the span in a text such as `2 days 3 hours`."""
    parts = re.findall(r"(\d{1,4}) (year|day|hour|min|sec)", text.casefold())
    return timedelta(seconds=sum(int(count) * _SECONDS[unit] for count, unit in parts))


def _time(cell: str) -> datetime | None:
    """Return a time as an English Moodle writes it: `Monday, 2 March 2026, 11:59 PM`."""
    for day in _DAYS if len(cell) > 1 else ():
        for time in ("%I:%M %p", "%H:%M", "%H:%M:00"):
            with suppress(ValueError):
                return datetime.strptime(cell, f"{day} {time}")
    return None
