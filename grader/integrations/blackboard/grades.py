"""Blackboard's Grade Center, as Work Offline downloads it."""

import re
from datetime import tzinfo

from ...gradebook.tabular import Table, read_number
from ..exports.grade_files import GradeColumn, GradeFile
from ..rosters import column_of

# "Homework 1 [Total Pts: 20 Score] |4021". A calculated column has "up to 20", and takes no grades.
_COLUMN = re.compile(r"(?P<title>.*) \[[^\]:]+: (?P<points>[\d.,]+) ?(?P<shown>[^\]]*)\] ?\|\d+")
_NOT_POINTS = re.compile(r"percent|letter|text|complete", re.IGNORECASE)


def grade_file(table: Table, zone: tzinfo | None) -> GradeFile:
    others = [
        index for index, header in enumerate(table.header) if not re.search(r"\|\d+$", header)
    ]
    if column_of(table, "username") is None or len(others) == len(table.header):
        raise table.error(
            "this is not Blackboard's Grade Center, which has a Username and headers such as "
            "'Homework 1 [Total Pts: 20 Score] |4021'. In Blackboard, choose Work Offline, then "
            "Download."
        )
    columns = [
        GradeColumn(index, match["title"], read_number(match["points"]))
        for index, match in enumerate(map(_COLUMN.fullmatch, table.header))
        if match and not _NOT_POINTS.search(match["shown"])
    ]
    people = {column_of(table, kind) for kind in ("last", "first", "username", "number")}
    return GradeFile(table, columns, [index for index in others if index in people])
