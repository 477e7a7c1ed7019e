"""`adjustments.csv`: extensions, overrides and marks by hand, each with a comment."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import unknown
from .book import Work
from .policy import Policy
from .roster import Roster, Student
from .tabular import Row, Table, header_key, read_table
from .times import read_duration, read_time

FILE_NAME = "adjustments.csv"
COLUMNS = ("assignment", "quiz", "student", "task", "score", "extension", "submitted", "comment")
_NUMBER = r"(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"  # no sign: "+2" may be meant as a bonus


@dataclass(frozen=True)
class Adjustment:
    """All that the instructor has decided for one student in one assignment or quiz."""

    override: float | None = None  # the final score, whatever else holds
    excused: bool = False
    marks: dict[str, float] = field(default_factory=dict)  # by task or written question
    extension: datetime | None = None  # their own deadline
    never_late: bool = False
    submitted: datetime | None = None  # of their latest attempt that has no time, if any has none
    comments: tuple[str, ...] = ()
    task_comments: dict[str, str] = field(default_factory=dict)


def read_adjustments(
    path: Path,
    work: Work,
    policy: Policy,
    names: Mapping[str, Collection[str]],
    find_student: Callable[[str], Student],
) -> dict[Student, Adjustment]:
    """Return the decisions for `work`, or say which row is wrong.

    `names` lists the course's works by kind. `find_student` raises ValueError for a stranger.
    """
    if not path.exists() or not path.stat().st_size:
        return {}
    table = read_table(path, COLUMNS)
    columns = _columns(table)
    decided: dict[Student, _Decided] = defaultdict(_Decided)
    for row in table.rows:
        cells = {name: row[column] for name, column in columns.items()}
        try:
            if _work_meant(cells, names) == (work.kind, work.name):
                decided[find_student(cells["student"])].add(row, cells, work, policy)
        except ValueError as error:
            raise table.error(str(error), row) from error
    return {student: found.adjustment() for student, found in decided.items()}


def student_finder(*groups: Callable[[], Collection[Student]]) -> Callable[[str], Student]:
    """Return a function from any identifier to its student, in the first group that has one."""
    rosters: list[Roster] = []

    def find(identifier: str) -> Student:
        for index, group in enumerate(groups):
            if index == len(rosters):
                rosters.append(Roster(tuple(group())))
            alike = [s for s in rosters[index].having("id", identifier) if s.id == identifier]
            if student := alike[0] if alike else rosters[index].find(identifier):
                return student
        ids = sorted({student.id for roster in rosters for student in roster})
        refusal = unknown("student", identifier, ids).partition(" Known:")[0]
        raise ValueError(f"{refusal} If they have not submitted yet, grade with --roster.")

    return find


class _Decided:
    """One student's rows, gathered so that two which disagree are refused."""

    def __init__(self) -> None:
        self.values: dict[tuple[str, str], tuple[Any, int]] = {}  # by column and task
        self.comments: dict[str, list[str]] = defaultdict(list)

    def add(self, row: Row, cells: dict[str, str], work: Work, policy: Policy) -> None:
        task = _named("task", cells["task"], work.points) if cells["task"] else ""
        if cells["score"]:
            self._set("score", task, _score(cells["score"], task, work), row)
        if cells["extension"]:
            self._set("extension", "", _extension(cells["extension"], policy), row)
        if cells["submitted"]:
            self._set("submitted", "", read_time(cells["submitted"], policy.zone), row)
        if cells["comment"] and cells["comment"] not in self.comments[task]:
            self.comments[task].append(cells["comment"])

    def _set(self, column: str, task: str, value: Any, row: Row) -> None:
        earlier, number = self.values.setdefault((column, task), (value, row.number))
        if earlier != value:
            raise ValueError(f"row {number} gives this student another {column!r}. Keep one.")

    def adjustment(self) -> Adjustment:
        values = {key: value for key, (value, _) in self.values.items()}
        score, extension = values.get(("score", "")), values.get(("extension", ""))
        return Adjustment(
            override=None if score == "excused" else score,
            excused=score == "excused",
            marks={task: value for (_, task), value in values.items() if task},
            extension=None if extension == "unlimited" else extension,
            never_late=extension == "unlimited",
            submitted=values.get(("submitted", "")),
            comments=tuple(self.comments.get("", ())),
            task_comments={t: " ".join(said) for t, said in self.comments.items() if t and said},
        )


def _columns(table: Table) -> dict[str, int | None]:
    for index, header in enumerate(table.header):
        if header_key(header) not in COLUMNS and (header or any(r[index] for r in table.rows)):
            raise table.error(f"in the header row: {unknown('column', header, COLUMNS)}")
    table.require("assignment", "quiz")
    table.require("student")
    return {name: table.column(name) for name in COLUMNS}


def _work_meant(cells: dict[str, str], names: Mapping[str, Collection[str]]) -> tuple[str, str]:
    kinds = [kind for kind in names if cells[kind]]
    if len(kinds) != 1 or not cells["student"]:
        raise ValueError("a row must name a student, and either an assignment or a quiz.")
    return kinds[0], _named(kinds[0], cells[kinds[0]], names[kinds[0]])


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


def _extension(text: str, policy: Policy) -> datetime | str:
    if text.casefold() == "unlimited":
        return "unlimited"
    if (span := read_duration(text)) is None:
        if re.fullmatch(r"[-+\d.,]{1,4}", text):
            raise ValueError(f"the extension {text} needs a unit, as in '2 days' or '36 hours'.")
        deadline = read_time(text, policy.zone)
        if policy.due and deadline < policy.due:
            raise ValueError(
                f"the extension {text} ends before everyone's deadline, "
                f"{policy.due:%Y-%m-%d %H:%M}. Correct it, or delete it."
            )
        return deadline
    if policy.due is None:
        raise ValueError(
            f"course.toml sets no deadline to extend by {text}. Set one, or give the new date here."
        )
    return policy.due + span
