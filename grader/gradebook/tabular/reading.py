"""Reading a CSV file, whatever its delimiter and whatever stands above its header."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ...limits import MB
from .table import Dialect, Row, Table, TableError, header_key

TABLE_BYTES = 64 * MB
TABLE_CELLS = 20_000_000
_HEADER_WITHIN = 50  # rows
_DELIMITERS = ",;\t|"


def read_table(path: Path, known: Iterable[str] = ()) -> Table:
    """Return the table in a CSV file, without its title, its empty rows or repeats of its header.

    `known` lists headers that the file may have. The header is the first row with the most of
    them, or, in a file with none, the first row that is about as full as the rows below it.
    """
    text, encoding = _read_text(path)
    keys = set(map(header_key, known))
    guesses = {delimiter: _find_header(text, delimiter, keys) for delimiter in _DELIMITERS}
    delimiter = max(guesses, key=lambda delimiter: guesses[delimiter][0])
    rows = _rows(path, text, delimiter)
    header = next((row.cells for row in rows if row.number >= guesses[delimiter][1]), None)
    if header is None:
        raise TableError(f"{path}: the file is empty.")

    body = []
    for row in rows:
        if len(row.cells) > len(header):
            raise TableError(
                f"{path}, row {row.number}: it has {len(row.cells)} cells, and the header has "
                f"{len(header)}. Give each column a header, and put double quotes around a cell "
                f"that holds {delimiter!r}."
            )
        if row.cells != header:
            body.append(Row(row.number, row.cells + ("",) * (len(header) - len(row.cells))))
        if len(body) * len(header) > TABLE_CELLS:
            raise TableError(f"{path}: a table may have at most {TABLE_CELLS:,} cells.")
    return Table(path, header, tuple(body), Dialect(delimiter, encoding))


def _read_text(path: Path) -> tuple[str, str]:
    with path.open("rb") as file:
        data = file.read(TABLE_BYTES + 1)
    if len(data) > TABLE_BYTES:
        raise TableError(f"{path}: a table may have at most {TABLE_BYTES // MB} MB.")
    encoding = json.detect_encoding(data)  # Unicode only; Blackboard's default export is UTF-16
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TableError(
            f"{path}, line {line}: this is not UTF-8 text. "
            'Open it in a spreadsheet, and save it as "CSV UTF-8".'
        ) from error


def _rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    """Yield the rows that hold something, without the blank cells at their ends."""
    lines = io.StringIO(text, newline="")
    # Strictly, or one stray quote would swallow the rows below it in silence.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, record in enumerate(reader, 1):
            cells = [cell.strip().lstrip("\ufeff") for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, tuple(cells))
    except csv.Error as error:
        raise TableError(
            f"{path}, row {number + 1}: this is not valid CSV ({error}). Is a quote left open?"
        ) from error


def _find_header(text: str, delimiter: str, keys: set[str]) -> tuple[tuple[int, int], int]:
    """Return how well `delimiter` fits the file, and the number of the header's row under it."""
    rows: list[Row] = []
    try:
        for row in islice(_rows(Path(), text, delimiter), _HEADER_WITHIN):
            rows.append(row)
    except TableError:
        pass  # a wrong delimiter, or else a fault that reading the whole file will report
    if not rows:
        return (0, 0), 1

    def recognised(row: Row) -> int:
        return len(keys.intersection(map(header_key, row.cells)))

    def filled(row: Row) -> int:
        return sum(map(bool, row.cells))

    header = max(rows, key=recognised)
    if not recognised(header):
        usual = sorted(map(filled, rows))[len(rows) // 2]
        header = next(row for row in rows if filled(row) >= usual)
    return (recognised(header), filled(header)), header.number
