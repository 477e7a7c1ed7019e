"""Moodle's offline grading worksheet, and the names in its zip of feedback files."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...gradebook import Grade
from ...gradebook.roster import Student
from ...gradebook.tabular import Table
from ..exports.sheets import Sheet, as_in_lms, maximum, named_column, row_owners
from ..rosters import read_roster_table, students_by_row


def moodle_sheet(path: Path, grades: Sequence[Grade], column: str | None = None) -> Sheet:
    """Return the worksheet in `path`. It must be that of the download that was graded."""
    table = read_roster_table(path)
    listed = {student.moodle_id for _, student in students_by_row(table)}
    if not listed or "" in listed:
        raise table.error(
            "this is not Moodle's grading worksheet, whose rows begin like 'Participant 41'. "
            "Turn on the assignment's feedback type 'Offline grading worksheet', and download it."
        )
    deliveries = (attempt.delivery for grade in grades for attempt in grade.attempts)
    downloaded = {delivery.account for delivery in deliveries if delivery.source == "moodle"}
    if downloaded and listed.isdisjoint(downloaded):
        raise table.error(
            "none of these participants is in the download that was graded. "
            "Is this another assignment's worksheet?"
        )
    everything = range(len(table.header))
    grade = named_column(table, column, everything) if column else _grade_column(table)
    limit = table.column("Maximum grade") or min(grade + 1, everything[-1])
    if (out_of := _common_number(table, limit)) is None or limit == grade:
        raise table.error(
            "no column gives one maximum grade. In Moodle, set the assignment's grade type to "
            "Point, and download the worksheet again."
        )
    # The whole worksheet is this assignment's, and Moodle needs its dates to spot a stale one.
    return Sheet(table, "moodle_id", grade, list(everything), [], out_of)


def participants(grades: Iterable[Grade], sheet: Sheet | None) -> dict[str, str]:
    """Return each student's participant id, if the worksheet or else their download gives one."""
    students = [as_in_lms(grade) for grade in grades]
    if sheet is None:
        return {student.id: student.moodle_id for student in students if student.moodle_id}
    owners = row_owners(sheet, students)
    listed = students_by_row(sheet.table)
    return {owners[row].id: student.moodle_id for row, student in listed if row in owners}


def feedback_path(student: Student, participant: str) -> str:
    """Return where a page goes in the zip. Moodle splits the folder's name at underscores."""
    name = re.sub(r"[\W_]+", " ", student.name or student.id).strip()[:60] or "Student"
    return f"{name}_{participant}_assignsubmission_file_/feedback.html"


def _grade_column(table: Table) -> int:
    """Headers are translated; but the grade is always just before the maximum, one for all."""
    if (named := table.column("Grade")) is not None:
        return named
    found = [
        column
        for column in range(1, len(table.header) - 2)
        if all(not row[column] or re.fullmatch(r"[\d.,]+", row[column]) for row in table.rows)
        and _common_number(table, column + 1) is not None
        and _common_number(table, column + 2) is None
    ]
    if len(found) != 1:
        raise table.error("the column of grades cannot be told. Give its header with --column.")
    return found[0]


def _common_number(table: Table, column: int) -> float | None:
    numbers = {maximum(row[column]) for row in table.rows}
    return numbers.pop() if len(numbers) == 1 else None
