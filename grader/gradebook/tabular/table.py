"""A table of text, which remembers where each row came from and how its file was saved."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ...errors import NumgradeError

ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)  # by a spreadsheet


class TableError(NumgradeError):
    """A table that cannot be used. The message names the file, and the row if there is one."""


@dataclass(frozen=True)
class Dialect:
    """How a file is saved. By default it has the byte-order mark that tells Excel it is UTF-8."""

    delimiter: str = ","
    encoding: str = "utf-8-sig"


@dataclass(frozen=True)
class Row:
    """One cell for each column, stripped. `number` is the one that a spreadsheet shows."""

    number: int
    cells: tuple[str, ...]

    def __getitem__(self, column: int | None) -> str:
        """Return a cell. A column that the table lacks, which is None, is blank."""
        return "" if column is None else self.cells[column]


@dataclass(frozen=True)
class Table:
    """The rows under a header. Headers may repeat, so columns are known by their position."""

    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    dialect: Dialect

    def columns(self, name: str) -> list[int]:
        """Return every column with this header, whatever its case, spaces and punctuation."""
        key = header_key(name)
        return [index for index, header in enumerate(self.header) if header_key(header) == key]

    def column(self, *names: str) -> int | None:
        """Return the column of the first of `names` that the table has, or None.

        A header may be repeated only over equal columns: otherwise either could be meant.
        """
        for name in names:
            if found := self.columns(name):
                if any(row[other] != row[found[0]] for other in found[1:] for row in self.rows):
                    raise self.error(f"{len(found)} columns are headed {name!r}. Keep one.")
                return found[0]
        return None

    def require(self, *names: str) -> int:
        """Return what `column` does, or say that the column is missing."""
        if (found := self.column(*names)) is None:
            present = ", ".join(repr(header[:40]) for header in self.header[:12])
            raise self.error(f"there is no column headed {names[0]!r}. The headers are {present}.")
        return found

    def error(self, message: str, row: Row | None = None) -> TableError:
        """Return an error to raise, with the file and the row in front of `message`."""
        where = f"{self.path}, row {row.number}" if row else self.path
        return TableError(f"{where}: {message}")


def header_key(header: str) -> str:
    """Return what `Student ID`, `student_id` and ` STUDENT-ID ` have in common."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).casefold()))


def cell_text(cell: str) -> str:
    """Return a cell on one line. Programs save the ids 007 and 41 as `="007"` and `41.0`."""
    cell = " ".join(unicodedata.normalize("NFC", cell).split())
    found = re.fullmatch(r'="([^"]*)"|(\d+)\.0', cell)
    return "".join(found.groups("")) if found else cell


def read_number(cell: str) -> float | None:
    """Return the number in a cell such as `20`, `20.00`, `20,00` or `1,000.00`, or else None."""
    if re.fullmatch(r"\d+([.,]\d{1,2}|[.,]\d{4,}|[.,]\d+E\+\d\d)?", cell):
        return float(cell.replace(",", "."))
    if grouped := re.fullmatch(r"(\d{1,3})[., \u00a0\u202f](\d{3})[.,](\d+)", cell):
        return float("{}{}.{}".format(*grouped.groups()))
    return None
