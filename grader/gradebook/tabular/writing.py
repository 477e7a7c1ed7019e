"""Writing a CSV file in which no one's text can become a spreadsheet's formula."""

import csv
import io
import re
from collections.abc import Iterable

from .table import Dialect

Cell = str | int | float | None

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")  # LMSs write "-" for "nothing"


def table_bytes(rows: Iterable[Iterable[Cell]], dialect: Dialect | None = None) -> bytes:
    """Return a CSV file of `rows`, the header first. None is a blank cell.

    Pass a table's `dialect` to write it back as it was saved.
    """
    dialect = dialect or Dialect()
    text = io.StringIO()
    csv.writer(text, delimiter=dialect.delimiter).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode(dialect.encoding, "backslashreplace")


def score_cell(score: float | None) -> str:
    """Return a score as a spreadsheet or an LMS takes it. No score is a blank, never a 0."""
    return "" if score is None else f"{score:.4f}".rstrip("0").rstrip(".")


def _as_text(cell: Cell) -> Cell:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell
