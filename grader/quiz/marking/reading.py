"""Telling the three kinds of file apart."""

from pathlib import Path

from ...errors import UsageError
from ...gradebook.tabular import Table, read_table
from ...integrations.canvas.quiz_responses import QUESTION_HEADER, read_canvas
from ...integrations.moodle.quiz_responses import read_moodle
from .entries import Medium, Responses
from .keys import Keys
from .lms import code_in
from .sheet import PAPER_HEADERS, read_sheet

_HEADERS = ("id", "name", "section", "submitted", "Email address", "Question 1", "Response 1")
_READERS = {"pdf": read_sheet, "moodle": read_moodle, "canvas": read_canvas}


def read_responses(path: Path, keys: Keys) -> Responses:
    """Return what a typed sheet, or an export from Moodle or Canvas, holds."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".pdf", ".zip"):
        raise UsageError(f'{path}: responses are read from CSV. Save them as "CSV UTF-8".')
    table = read_table(path, (*_HEADERS, *PAPER_HEADERS))
    medium = _medium(table)
    if not table.rows:
        raise table.error("there is nothing under the header.")
    if not any(build.medium == medium for build in keys.builds):
        raise table.error(
            f"{keys.quiz} was never built with --format {medium} in this course, "
            "so these are not its responses."
        )
    responses = _READERS[medium](table, keys)
    if not responses.entries:
        raise table.error("it holds no responses yet.")
    # Another quiz's file must not replace the grades of this one.
    if not any(entry.answers or not entry.finished for entry in responses.entries):
        first = responses.entries[0]
        raise table.error(
            f"no row can be marked, so nothing was changed. In row {first.row}, {first.problem}"
        )
    return responses


def _medium(table: Table) -> Medium:
    if any(map(QUESTION_HEADER.match, table.header)):
        return "canvas"
    if any(map(table.columns, PAPER_HEADERS)):
        return "pdf"
    has_codes = any(code_in(cell) for row in table.rows for cell in row.cells)
    if has_codes or any(map(table.columns, ("Question 1", "Response 1"))):
        return "moodle"
    raise table.error(
        "this is none of the files that can be marked: the sheet of the printed papers, with its "
        "column headed 'paper'; Moodle's Responses report, with the question text; or the Student "
        "Analysis of a Classic Quiz in Canvas."
    )
