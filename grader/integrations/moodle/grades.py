"""Moodle's two files of grades: one assignment's worksheet, and the gradebook's export."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from datetime import datetime, timezone, tzinfo
from functools import partial

from ...gradebook import Attempt, Grade
from ...gradebook.attempts import seconds
from ...gradebook.roster import Student
from ...gradebook.tabular import Row, Table
from ..exports.grade_files import GradeColumn, GradeFile
from ..rosters import column_of, students_by_row
from .pairing import DRAFT, common_gap, on_the_wall
from .roster import SheetRow, is_worksheet, maximum_column, read_worksheet

_ITEM = re.compile(r"(?P<title>.+) \((?P<shown>[^()]+)\)", re.DOTALL)  # "Quiz: Trees (Real)"
_POINTS = ("real", "punkte", "brut", "echt", "reale")  # how its grades are shown, by language
_KINDS = {
    "Assignment": r"(Aufgabe|Devoir|Tarea|Opdracht|Compito|Tarefa) ?:",
    "Quiz": r"(Test|Cuestionario|Questionário) ?:",
}
_TIME = re.compile(r"-|.*\d{4}.*\d:\d\d.*")


def grade_file(table: Table, zone: tzinfo | None) -> GradeFile:
    if is_worksheet(table):
        return _worksheet(table, zone)
    items = {i: match for i, match in enumerate(map(_ITEM.fullmatch, table.header)) if match}
    columns = [
        GradeColumn(index, _in_english(match["title"]), None)
        for index, match in items.items()
        if match["shown"].casefold() in _POINTS
    ]
    if not columns:
        raise table.error(
            "this is not Moodle's grading worksheet, whose rows begin like 'Participant 41', nor "
            "its gradebook, with headers like 'Quiz: Trees (Real)'. For the first, turn on the "
            "assignment's feedback type 'Offline grading worksheet'. For the second, choose "
            "Grades, then Export, with the display type Real."
        )
    # By the time of the export, in its last column, Moodle spots a grade that was changed since.
    return GradeFile(table, columns, [i for i in range(len(table.header)) if i not in items])


def in_this_assignment(grade: Grade) -> Student:
    """Return the student with this download's participant id: a roster's may be an older one."""
    for attempt in reversed(grade.attempts):
        delivery = attempt.delivery
        if delivery.source == "moodle" and delivery.account and attempt.owner == grade.student.id:
            return replace(grade.student, moodle_id=delivery.account)
    return grade.student


def _in_english(title: str) -> str:
    for kind, words in _KINDS.items():
        title = re.sub(f"^{words}", f"{kind}:", title)
    return title


def _worksheet(table: Table, zone: tzinfo | None) -> GradeFile:
    listed = students_by_row(table)
    table = replace(table, rows=tuple(row for row, _ in listed))
    limit, out_of = maximum_column(table, listed)
    grade = table.column("Grade") or limit - 1
    if out_of is None or not all(re.fullmatch(r"[\d.,\s]*", row[grade]) for row in table.rows):
        raise table.error(
            "no column gives one maximum grade. In Moodle, set the assignment's grade type to "
            "Point, and download the worksheet again."
        )
    # Moodle needs the dates, to spot a stale file. It would save comments back without their links.
    dates = {
        column
        for column in range(limit, len(table.header))
        if all(_TIME.fullmatch(row[column]) for row in table.rows)
    }
    people = {column_of(table, kind) or 0 for kind in ("moodle_id", "name", "email")}
    rows = read_worksheet(table, listed).rows
    by_row = {row: rows[student.moodle_id] for row, student in listed}
    return GradeFile(
        table,
        [GradeColumn(grade, table.header[grade], out_of)],
        {*range(grade), *people, limit, *dates, *table.columns("Last modified (grade)")},
        is_one_assignment=True,
        claim=in_this_assignment,
        check=partial(_refuse_another_assignment, table, rows.keys()),
        outdated=partial(_outdated, by_row, zone),
    )


def _refuse_another_assignment(table: Table, listed: Set[str], grades: Sequence[Grade]) -> None:
    downloaded = {in_this_assignment(g).moodle_id for g in grades if _from_moodle(g)} - {""}
    if downloaded and downloaded.isdisjoint(listed):
        raise table.error(
            "none of these participants is in the download that was graded. "
            "Is this another assignment's worksheet?"
        )


def _outdated(
    rows: Mapping[Row, SheetRow], zone: tzinfo | None, grades: Mapping[Row, Grade]
) -> Iterator[Row]:
    """Yield the rows that speak of a draft, or of work that is newer than what was graded."""
    ahead = {}
    for row, grade in grades.items():
        modified, attempt = rows[row].modified, _from_moodle(grade)
        if modified and attempt and attempt.delivery.submitted:
            ahead[row] = seconds(modified) - seconds(on_the_wall(attempt.delivery.submitted, zone))
    gap = common_gap(list(ahead.values())) or 0
    now = on_the_wall(datetime.now(timezone.utc), zone)
    for row, grade in grades.items():
        said, attempt = rows[row], _from_moodle(grade)
        last = attempt or grade.attempt
        is_accepted = grade.is_settled_by_hand or not attempt or attempt.delivery.doubt == DRAFT
        if row in ahead:
            is_newer = ahead[row] > gap
        else:
            received = on_the_wall(last.received, zone) if last and last.received else now
            is_newer = bool(said.modified and received < said.modified <= now)
        if is_newer or (said.is_draft and not is_accepted):
            yield row


def _from_moodle(grade: Grade) -> Attempt | None:
    return next((a for a in reversed(grade.attempts) if a.delivery.source == "moodle"), None)
