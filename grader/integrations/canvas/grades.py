"""Canvas's gradebook export."""

import re
from dataclasses import replace
from datetime import tzinfo

from ...gradebook.tabular import Row, Table, header_key, read_number
from ..exports.grade_files import GradeColumn, GradeFile

# Canvas knows these by their position, and takes any other header for an assignment.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_ASSIGNMENT = re.compile(r"(.*?)\s*\(\d+\)", re.DOTALL)  # "Homework 1 (4021)"


def grade_file(table: Table, zone: tzinfo | None) -> GradeFile:
    if None in (table.column("ID"), table.column("Section"), table.column("Student", "LastName")):
        raise table.error(
            "this is not Canvas's gradebook, whose headers begin Student, ID, SIS User ID, "
            "SIS Login ID, Section. In Canvas, choose Grades, then Export."
        )
    identity = {found: name for name in _IDENTITY if (found := table.column(name)) is not None}
    matches = enumerate(map(_ASSIGNMENT.fullmatch, table.header))
    titles = {index: match[1] for index, match in matches if match}

    # The row of points possible is the one with a figure and no student, whatever it is called.
    label, *ids = identity
    points = [
        Row(row.number, (*row.cells[:label], "Points Possible", *row.cells[label + 1 :]))
        for row in table.rows
        if not any(row[column] for column in ids)
        and (any(read_number(row[c]) for c in titles) or header_key(row[label]) == "pointspossible")
    ][:1]
    columns = []
    for index, title in titles.items():
        cell = points[0][index] if points else ""
        if re.search(r"\d", cell) and read_number(cell) is None:
            raise table.error(f"the points possible, {cell!r}, are unclear.", points[0])
        columns.append(GradeColumn(index, title, read_number(cell)))
    header = tuple(identity.get(index, text) for index, text in enumerate(table.header))
    return GradeFile(replace(table, header=header), columns, identity, points, excused="EX")
