"""Reading a CSV file or a workbook, whatever stands above its header."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ...limits import MB
from ...phrases import some
from .table import Dialect, Row, Table, TableError, header_key
from .workbooks import WORKBOOKS, read_sheets

TABLE_BYTES = 64 * MB
TABLE_CELLS = 20_000_000
_HEADER_WITHIN = 50  # rows
_DELIMITERS = ",;\t|"


def read_table(path: Path, known: Iterable[str] = ()) -> Table:
    """Return the table in a file, without its title, its empty rows or repeats of its header.

    `known` lists headers that the file may have. The header is the first row with the most of
    them, or, in a file with none, the first row that is about as full as the rows below it.
    """
    with path.open("rb") as file:
        data = file.read(TABLE_BYTES + 1)
    if len(data) > TABLE_BYTES:
        raise TableError(f"{path}: a table may have at most {TABLE_BYTES // MB} MB.")
    keys = set(map(header_key, known))
    read = _read_workbook if path.suffix.lower() in WORKBOOKS else _read_csv
    rows, header_number, dialect = read(path, data, keys)
    header = next((row.cells for row in rows if row.number >= header_number), None)
    if header is None:
        raise TableError(f"{path}: the file is empty.")

    body = []
    for row in rows:
        if len(row.cells) > len(header):
            raise TableError(
                f"{path}, row {row.number}: it has {len(row.cells)} cells, and the header has "
                f"{len(header)}. Give each column a header, and put double quotes around a cell "
                f"that holds {dialect.delimiter!r}."
            )
        if row.cells != header:
            body.append(Row(row.number, row.cells + ("",) * (len(header) - len(row.cells))))
        if len(body) * len(header) > TABLE_CELLS:
            raise TableError(f"{path}: a table may have at most {TABLE_CELLS:,} cells.")
    return Table(path, header, tuple(body), dialect)


def _read_csv(path: Path, data: bytes, keys: set[str]) -> tuple[Iterator[Row], int, Dialect]:
    """Return the rows, and the number of the header's, under the delimiter that fits best."""
    encoding = json.detect_encoding(data)  # Unicode only; Blackboard's default export is UTF-16
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TableError(
            f"{path}, line {line}: this is not UTF-8 text. "
            'Open it in a spreadsheet, and save it as "CSV UTF-8" or as .xlsx.'
        ) from error
    guesses = {d: _find_header(_rows(_records(path, text, d)), keys) for d in _DELIMITERS}
    delimiter = max(guesses, key=lambda delimiter: guesses[delimiter][0])
    rows = _rows(_records(path, text, delimiter))
    return rows, guesses[delimiter][1], Dialect(delimiter, encoding)


def _records(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    # Strictly, or one stray quote would swallow the rows below it in silence.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    count = 0
    try:
        for record in reader:
            count += 1
            yield record
    except csv.Error as error:
        raise TableError(
            f"{path}, row {count + 1}: this is not valid CSV ({error}). Is a quote left open?"
        ) from error


def _read_workbook(path: Path, data: bytes, keys: set[str]) -> tuple[Iterator[Row], int, Dialect]:
    """Return the rows of the one sheet that has known headers, as `_read_csv` does."""
    sheets = read_sheets(path, data, TABLE_CELLS)
    guesses = {name: _find_header(_rows(records), keys) for name, records in sheets.items()}
    fits = {name: recognised for name, ((recognised, filled), _) in guesses.items() if filled}
    # A sheet with two known headers may be more of the table, even if another has more of them.
    best = [name for name in fits if fits[name] >= min(2, max(fits.values()))]
    if len(best) > 1:
        raise TableError(
            f"{path}: the table could be on any of the sheets {some(list(map(repr, best)))}. "
            "Put it on one sheet, and hide or delete the others."
        )
    if not best:
        return iter(()), 1, Dialect()
    return _rows(sheets[best[0]]), guesses[best[0]][1], Dialect()


def _rows(records: Iterable[list[str]]) -> Iterator[Row]:
    """Yield the rows that hold something, without the blank cells at their ends."""
    for number, record in enumerate(records, 1):
        cells = [cell.strip().lstrip("\ufeff") for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (len(cells) == 1 and cells[0].startswith("```")):  # pasted Markdown
            yield Row(number, tuple(cells))


def _find_header(all_rows: Iterator[Row], keys: set[str]) -> tuple[tuple[int, int], int]:
    """Return how well the likeliest header fits, and the number of its row."""
    rows: list[Row] = []
    try:
        for row in islice(all_rows, _HEADER_WITHIN):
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
