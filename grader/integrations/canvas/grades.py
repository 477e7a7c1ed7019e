"""Canvas's gradebook export."""

import re
from pathlib import Path

from ...errors import UsageError
from ...gradebook import Work
from ...gradebook.tabular import Row, Table, header_key
from ..exports.sheets import Sheet, maximum, named_column, title
from ..rosters import read_roster_table

# Canvas knows these by their position, and takes any other header for an assignment.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


def canvas_sheet(path: Path, work: Work, column: str | None = None) -> Sheet:
    """Return the sheet in `path`, cut down to the students' identities and one assignment."""
    table = read_roster_table(path)
    if None in (table.column("ID"), table.column("Section"), table.column("Student", "LastName")):
        raise table.error(
            "this is not Canvas's gradebook, whose headers begin Student, ID, SIS User ID, "
            "SIS Login ID, Section. In Canvas, choose Grades, then Export."
        )
    identity = {found: name for name in _IDENTITY if (found := table.column(name)) is not None}
    assignments = [c for c, header in enumerate(table.header) if title(header) != header]
    own = named_column(table, column, assignments) if column else _own(table, work, assignments)

    # The row of points possible is the one with a figure and no student, whatever it is called.
    label, *ids = identity
    points = [
        Row(row.number, (*row.cells[:label], "Points Possible", *row.cells[label + 1 :]))
        for row in table.rows
        if not any(row[column] for column in ids)
        and (re.search(r"\d", row[own]) or header_key(row[label]) == "pointspossible")
    ][:1]
    out_of = maximum(points[0][own]) if points else None
    if points and points[0][own] and out_of is None:
        raise table.error(f"the points possible, {points[0][own]!r}, are unclear.", points[0])
    header = tuple(identity.get(c, header) for c, header in enumerate(table.header))
    table = Table(table.path, header, table.rows, table.dialect)
    return Sheet(table, "canvas_id", own, [*identity, own], points, out_of, excused="EX")


def _own(table: Table, work: Work, assignments: list[int]) -> int:
    """Return the one column that bears the work's name. A wrong guess would replace its grades."""
    names = _words(work.name), _words(work.title)
    found = []
    for column in assignments:
        words = _words(title(table.header[column]))
        # What may stand beside the name: "HW 3: Trees" is ours, "Trees exam" and "Trees 2" are not.
        bare = re.sub(r"^(homework|hw|assignment|problem set|pset|ps|lab|quiz) ?\d* ", "", words)
        bare = re.sub(r" (homework|hw|assignment|quiz)$", "", bare)
        is_quiz = bool(re.search(r"\bquiz(\b|\d)", words))
        if (words in names or bare in names) and is_quiz == (work.kind == "quiz"):
            found.append(column)
    if len(found) == 1:
        return found[0]
    if not assignments:
        raise table.error("there is no assignment's column. Create it in Canvas, and export again.")
    headers = ", ".join(repr(table.header[column]) for column in found or assignments)
    raise UsageError(f"{table.path}: say with --column which of these is {work.name}: {headers}.")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
