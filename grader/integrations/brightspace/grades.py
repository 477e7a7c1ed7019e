"""Brightspace's export of grades."""

import re
from datetime import tzinfo

from ...gradebook.tabular import Table, read_number
from ..exports.grade_files import GradeColumn, GradeFile
from .roster import LAST_HEADER

# "Homework 1 Points Grade <Numeric MaxPoints:20 Weight:10>"
_COLUMN = re.compile(
    r"(?P<title>.*) Points Grade(?: <Numeric Max ?Points:(?P<points>[\d.,]+).*>)?", re.IGNORECASE
)


def grade_file(table: Table, zone: tzinfo | None) -> GradeFile:
    keys = [table.column(name) for name in ("OrgDefinedId", "Username")]
    last = table.column(LAST_HEADER)
    if last is None or keys == [None, None]:
        raise table.error(
            f"this is not Brightspace's export of grades, whose last header is {LAST_HEADER}. "
            "In Brightspace, choose Grades, then Export, with the points grades."
        )
    columns = [
        GradeColumn(index, match["title"], read_number(match["points"] or ""))
        for index, match in enumerate(map(_COLUMN.fullmatch, table.header))
        if match
    ]
    # Its importer asks that names and addresses be left out.
    return GradeFile(table, columns, [index for index in (*keys, last) if index is not None])
