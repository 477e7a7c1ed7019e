"""Telling the sheet of printed papers from each system's export of responses."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ...errors import UsageError
from ...gradebook.tabular import Table, read_table
from ..systems import QuizSystem
from .entries import Responses
from .keys import Keys
from .sheet import PAPER_HEADERS, read_sheet


def read_responses(path: Path, keys: Keys, systems: Iterable[QuizSystem]) -> Responses:
    """Return what a typed sheet, or an export from one of `systems`, holds."""
    if path.suffix.lower() in (".numbers", ".pdf", ".zip"):
        raise UsageError(f'{path}: responses are read from a table. Save them as "CSV UTF-8".')
    systems = list(systems)
    headers = [header for system in systems for header in system.headers]
    table = read_table(path, ("id", "name", *headers, *PAPER_HEADERS))
    medium, read = _reader(table, systems)
    if not table.rows:
        raise table.error("there is nothing under the header.")
    if not any(build.medium == medium for build in keys.builds):
        raise table.error(
            f"{keys.quiz} was never built with --format {medium} in this course, "
            "so these are not its responses."
        )
    responses = read(table, keys)
    if not responses.entries:
        raise table.error("it holds no responses yet.")
    # Another quiz's file must not replace the grades of this one.
    if not any(entry.answers or not entry.finished for entry in responses.entries):
        first = responses.entries[0]
        raise table.error(
            f"no row can be marked, so nothing was changed. In row {first.row}, {first.problem}"
        )
    return responses


def _reader(
    table: Table, systems: list[QuizSystem]
) -> tuple[str, Callable[[Table, Keys], Responses]]:
    if any(map(table.columns, PAPER_HEADERS)):
        return "pdf", read_sheet
    for system in systems:
        if system.recognises(table):
            return system.name, system.read
    files = ["the sheet of the printed papers, with its column headed 'paper'"]
    files += [system.export for system in systems]
    raise table.error(f"this is none of the files that can be marked: {'; or '.join(files)}.")
