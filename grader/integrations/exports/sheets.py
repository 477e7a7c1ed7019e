"""Filling in an LMS's own export: whose row is whose, and what goes into it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...errors import UsageError, unknown
from ...gradebook import Grade
from ...gradebook.roster import Roster, Student
from ...gradebook.tabular import Row, Table, header_key, table_bytes
from ..rosters import students_by_row
from .plain import number


@dataclass(frozen=True)
class Sheet:
    """An LMS's file, and what we have understood of it."""

    table: Table
    key: str  # the field of `Student` that holds this LMS's own id
    grade_column: int
    kept_columns: list[int]
    kept_rows: list[Row]  # those between the header and the students
    out_of: float | None
    excused: str = ""  # the grade that says so, if the LMS has one


@dataclass(frozen=True)
class Filled:
    content: bytes
    count: int
    unplaced: list[Student]  # they have a grade, but no row of their own
    scaled_to: float | None


def fill(sheet: Sheet, grades: Iterable[Grade]) -> Filled:
    """Return the file with our grades in it, and without the rows of those who have none.

    A blank cell would not do for them: importing one erases the grade that Canvas holds.
    """
    cells, scaled_to = {}, None
    for grade in grades:
        student = as_in_lms(grade)
        if grade.score is not None and sheet.out_of and sheet.out_of != grade.max_score:
            scaled_to = sheet.out_of
            cells[student] = number(grade.score / (grade.max_score or 1) * sheet.out_of)
        elif grade.score is not None:
            cells[student] = number(grade.score)
        elif grade.standing == "excused" and sheet.excused:
            cells[student] = sheet.excused
    owners = row_owners(sheet, cells)
    rows = [sheet.table.header, *(row.cells for row in sheet.kept_rows)]
    for row in sorted(owners, key=lambda row: row.number):
        column = sheet.grade_column
        rows.append((*row.cells[:column], cells[owners[row]], *row.cells[column + 1 :]))
    placed = set(owners.values())
    unplaced = [s for s, cell in cells.items() if s not in placed and cell != sheet.excused]
    content = table_bytes([row[column] for column in sheet.kept_columns] for row in rows)
    return Filled(content, len(owners), unplaced, scaled_to)


def as_in_lms(grade: Grade) -> Student:
    """Return the student with this download's participant id: a roster's may be an older one."""
    for attempt in reversed(grade.attempts):
        if attempt.delivery.source == "moodle":
            return replace(grade.student, moodle_id=attempt.delivery.account)
    return grade.student


def row_owners(sheet: Sheet, students: Iterable[Student]) -> dict[Row, Student]:
    """Return whose each row is. Names decide nothing, and a row that two claim is nobody's."""
    listed = {student: row for row, student in students_by_row(sheet.table)}
    roster = Roster(tuple(listed))
    claims = {student: _listed_as(student, roster) for student in students}
    counts = Counter(claims.values())
    return {listed[them]: ours for ours, them in claims.items() if them and counts[them] == 1}


def _listed_as(student: Student, roster: Roster) -> Student | None:
    found = roster.resolve(student, by_name=False).student
    return roster.find(found.id) if found else None


def named_column(table: Table, wanted: str, among: Iterable[int]) -> int:
    """Return the column that `--column` names, with or without the id that Canvas adds."""
    columns = list(among)
    for header in (str, title):
        found = [c for c in columns if header_key(header(table.header[c])) == header_key(wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            headers = ", ".join(repr(table.header[column]) for column in found)
            raise UsageError(f"{table.path}: {wanted!r} could be any of {headers}.")
    raise UsageError(
        f"{table.path}: {unknown('column', wanted, (table.header[c] for c in columns))}"
    )


def title(header: str) -> str:
    """Return `Homework 1` for `Homework 1 (4021)`."""
    return re.sub(r"\s*\(\d+\)$", "", header)


def maximum(text: str) -> float | None:
    """Return the number in a cell such as `20`, `20.00`, `20,00` or `1,000.00`, or else None."""
    if re.fullmatch(r"\d+([.,]\d{1,2}|[.,]\d{4,5}|[.,]\d+E\+\d\d)?", text):
        return float(text.replace(",", "."))
    if grouped := re.fullmatch(r"(\d{1,3})[., \u00a0\u202f](\d{3})[.,](\d+)", text):
        return float("{}{}.{}".format(*grouped.groups()))
    return None
