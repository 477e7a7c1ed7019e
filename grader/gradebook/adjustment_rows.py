"""What the rows of `adjustments.csv` say, or which of them is wrong."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ..errors import NumgradeError, unknown
from .policy import Policy
from .tabular import Row, Table, header_key, read_table
from .times import extended, read_extension, read_time
from .work import Work

USUAL_COLUMNS = ("assignment", "student", "task", "score", "extension", "submitted", "comment")
COLUMNS = (*USUAL_COLUMNS, "quiz", "variant")
EVERY_WORK = "*"
_STEM, _ENDINGS = "adjustments", ("", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_NUMBER = r"(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"  # no sign: "+2" may be meant as a bonus


class StudentRows:
    """One student's rows for one work, gathered so that two which disagree are refused."""

    def __init__(self) -> None:
        self.scores: dict[str, Any] = {}  # by task; "" is the whole, and may be "excused"
        self.comments: dict[str, list[str]] = defaultdict(list)
        self.decisions: dict[str, str] = {}  # by column; "standing" is an extension of all work
        self._first: dict[tuple[str, str], tuple[Any, int]] = {}

    def add(self, row: Row, cells: dict[str, str], work: Work, policy: Policy) -> None:
        task = _named("task", cells["task"], work.points) if cells["task"] else ""
        if cells["score"]:
            self.scores[task] = _score(cells["score"], task, work)
            self._agree("score", task, self.scores[task], row)
        if cells["extension"]:
            extension = read_extension(cells["extension"], policy.zone, policy.due)
            self._agree("extension", "", extended(policy.due, extension), row)
            self.decisions["extension"] = extension
        if cells["submitted"]:
            time = read_time(cells["submitted"], policy.zone)
            self._agree("submitted", "", time, row)
            self.decisions["submitted"] = time.isoformat()
        if cells["variant"]:
            self.decisions["variant"] = cells["variant"].casefold()
            self._agree("variant", "", self.decisions["variant"], row)
        if cells["comment"] and cells["comment"] not in self.comments[task]:
            self.comments[task].append(cells["comment"])

    def add_standing(self, row: Row, cells: dict[str, str]) -> None:
        others = ("task", "score", "submitted", "variant")
        if not cells["extension"] or any(cells[name] for name in others):
            raise ValueError(f"a row for all work, {EVERY_WORK}, can give only an extension.")
        self.decisions["standing"] = read_extension(cells["extension"], None, None, standing=True)
        self._agree("extension", EVERY_WORK, self.decisions["standing"], row)

    def _agree(self, column: str, task: str, value: Any, row: Row) -> None:
        earlier, number = self._first.setdefault((column, task), (value, row.number))
        if earlier != value:
            raise ValueError(f"row {number} gives this student another {column!r}. Keep one.")


def adjustments_path(root: Path) -> Path | None:
    """Return the course's table of adjustments, whatever the case and the ending of its name.

    A file that was probably meant to be it is refused, since ignoring it would change grades.
    """
    tables = {
        path: path.name.partition(".")[0].strip().casefold()
        for path in sorted(root.iterdir())
        if path.suffix.casefold() in _ENDINGS and path.is_file()
    }
    found = [path for path, stem in tables.items() if stem == _STEM]
    if len(found) > 1:
        raise NumgradeError(
            f"The course has both {found[0].name} and {found[1].name}, and only one can be read. "
            "Put all the rows in one, and move the other out of the course's folder."
        )
    for path, stem in tables.items():
        is_misspelt = stem != _STEM and difflib.SequenceMatcher(None, stem, _STEM).ratio() > 0.85
        # Beside the real file, one with a longer name is taken for a backup.
        if is_misspelt or (not found and stem.startswith(_STEM[:-1])):
            name = found[0].name if found else _STEM + (path.suffix or ".csv")
            raise NumgradeError(
                f"{path.name} looks like adjustments, but they are read only from {name}. "
                "Put its rows there, or move it out of the course's folder."
            )
    return found[0] if found else None


def read_rows(
    path: Path,
    work: Work,
    policy: Policy,
    names: Mapping[str, Collection[str]],
    find_student: Callable[[str], str | None],
) -> dict[str, StudentRows]:
    """Return the rows that concern `work`, by the id of their student.

    `names` lists the course's works by kind. `find_student` returns an id, returns None to pass
    over the row, or raises ValueError.
    """
    table = read_table(path, COLUMNS)
    columns = _columns(table)
    found: dict[str, StudentRows] = defaultdict(StudentRows)
    for row in table.rows:
        cells = {name: row[column] for name, column in columns.items()}
        try:
            meant = _work_meant(cells, names)
            if meant in ((work.kind, work.name), None) and (id := find_student(cells["student"])):
                if meant:
                    found[id].add(row, cells, work, policy)
                else:
                    found[id].add_standing(row, cells)
        except ValueError as error:
            raise table.error(str(error), row) from error
    return found


def _work_meant(
    cells: dict[str, str], names: Mapping[str, Collection[str]]
) -> tuple[str, str] | None:
    """Return the kind and the name of a row's work, or None if it is for all work."""
    kinds = [kind for kind in names if cells[kind]]
    if len(kinds) != 1 or not cells["student"]:
        raise ValueError("a row must name a student, and either an assignment or a quiz.")
    if cells[kinds[0]] == EVERY_WORK:
        return None
    return kinds[0], _named(kinds[0], cells[kinds[0]], names[kinds[0]])


def _columns(table: Table) -> dict[str, int | None]:
    for index, header in enumerate(table.header):
        if header_key(header) not in COLUMNS and (header or any(r[index] for r in table.rows)):
            raise table.error(f"in the header row: {unknown('column', header, COLUMNS)}")
    table.require("assignment", "quiz")
    table.require("student")
    return {name: table.column(name) for name in COLUMNS}


def _named(kind: str, text: str, known: Collection[str]) -> str:
    """Return the one of `known` that `text` is, in any letter case."""
    found = [text] if text in known else [n for n in known if n.casefold() == text.casefold()]
    if len(found) != 1:
        raise ValueError(unknown(kind, text, known))
    return found[0]


def _score(text: str, task: str, work: Work) -> float | str:
    if not task and text.casefold() in ("excused", "ex"):
        return "excused"
    most = work.points[task] if task else work.max_score
    if not re.fullmatch(_NUMBER, text):
        raise ValueError(f"the score {text[:40]!r} is not a number from 0 to {most:g}.")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and float(text.replace(",", "")) <= most:
        raise ValueError(f"the comma in the score {text} is ambiguous. Write it without one.")
    score = float(text.replace(",", "."))
    if score > most:
        raise ValueError(f"the score {text} is more than {task or work.name} is worth: {most:g}.")
    return score
