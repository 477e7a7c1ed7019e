"""The result record: what the engine says of one submission, and every front end renders.

Everything here may be shown to the student, except `Check.detail`, `TaskResult.fingerprint`,
`TaskResult.repair`, `TaskResult.cells`, `Record.notes` and `Record.scores_by_variant`.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["correctness", "accuracy", "timing", "written"]
Outcome = Literal["passed", "failed", "skipped", "error"]
Status = Literal["graded", "needs_attention", "missing"]
# Why a failed answer gave no result. Each reads as a heading.
Cause = Literal[
    "not attempted",
    "written in a Markdown cell",
    "a syntax error",
    "a forbidden import or call",
    "a hang",
    "a limit exceeded",
    "an error",
]


@dataclass(frozen=True)
class Place:
    """One line of a submission. `cell` counts all of a notebook's cells from 1."""

    file: str
    cell: int | None
    line: int
    code: str

    def __str__(self) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}, line {self.line}"


@dataclass(frozen=True)
class Listing:
    """Consecutive lines of a submission, as they were written. `line` is the first one's number."""

    file: str
    cell: int | None
    line: int
    text: str

    def numbered(self) -> list[Place]:
        """Return each line with its number, and with its indentation."""
        lines = enumerate(self.text.split("\n"), self.line)
        return [Place(self.file, self.cell, number, code) for number, code in lines]


@dataclass(frozen=True)
class Example:
    """A failure shown again on a public input. The numbers are there for plotting."""

    inputs: dict[str, str]
    expected: str
    got: str
    expected_numbers: list[float] = field(default_factory=list)
    got_numbers: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    """One verdict. `measured` and `limit` are digits for accuracy, and a ratio for timing."""

    kind: Kind
    outcome: Outcome
    message: str = ""
    hint: str = ""
    places: tuple[Place, ...] = ()  # the student's own lines; the last is the one to look at
    example: Example | None = None
    measured: float | None = None
    limit: float | None = None
    detail: str = ""  # for the instructor alone: it may hold hidden inputs
    response: str | None = None  # what was given for one part of a quiz's question
    observations: tuple[str, ...] = ()  # sentences on what was found in the student's code
    listings: tuple[Listing, ...] = ()  # the answer, and the helper that holds the last place


@dataclass(frozen=True)
class AnswerCell:
    """One cell of an answer, with what it printed and drew when it was graded."""

    kind: Literal["code", "markdown"]
    text: str
    output: str = ""
    pictures: tuple[str, ...] = ()  # each is a `data:` URL of a PNG or a JPEG


@dataclass(frozen=True)
class TaskResult:
    """One task's marks. `score` is None after an error, and while it awaits marks by hand."""

    name: str
    score: float | None
    max_score: float
    checks: tuple[Check, ...]
    mistake: str | None = None
    convention: dict[str, str] | None = None  # the option values followed in place of their own
    likely_cause: str | None = None  # the student's function to fix first
    fingerprint: str | None = None  # equal for wrong answers whose outputs are equal
    answer: str | None = None  # the text of a written answer; None for code
    repair: str | None = None  # a phrase that is equal for wrong answers which one edit mends
    cause: Cause | None = None  # set where the answer gave no result
    cells: tuple[AnswerCell, ...] = ()  # of an answer that is marked by hand, or that has a plot
    title: str = ""  # for a question whose name means nothing to a reader

    @property
    def label(self) -> str:
        """What a person is shown as its name."""
        return self.title or self.name


@dataclass(frozen=True)
class Record:
    """One student's result. `score` is None unless `status` is "graded"."""

    student: str
    status: Status
    score: float | None
    max_score: float
    notes: tuple[str, ...] = ()
    tasks: tuple[TaskResult, ...] = ()
    variant: dict[str, str] = field(default_factory=dict)
    scores_by_variant: dict[str, float | None] = field(default_factory=dict)
    transient: bool = False  # the grader itself failed, so grading again may mend it

    def to_json(self) -> dict[str, Any]:
        """Return the record as dicts, lists and scalars."""
        return _unpack(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Record":
        """Return the record that `to_json` described."""
        tasks = tuple(map(_task, data["tasks"]))
        return cls(**{**data, "notes": tuple(data["notes"]), "tasks": tasks})


_NESTED = (tuple, TaskResult, Check, Place, Listing, Example, AnswerCell)


def _unpack(value: Any) -> Any:
    # Unlike `dataclasses.asdict`, this copies nothing, which makes it several times as fast.
    if isinstance(value, tuple):
        return [_unpack(item) if isinstance(item, _NESTED) else item for item in value]
    fields = vars(value).items()
    return {name: _unpack(item) if isinstance(item, _NESTED) else item for name, item in fields}


def _task(data: dict[str, Any]) -> TaskResult:
    cells = tuple(
        AnswerCell(**{**cell, "pictures": tuple(cell["pictures"])})
        for cell in data.get("cells", ())
    )
    return TaskResult(**{**data, "checks": tuple(map(_check, data["checks"])), "cells": cells})


def _check(data: dict[str, Any]) -> Check:
    places = tuple(Place(**place) for place in data["places"])
    example = data["example"] and Example(**data["example"])
    listings = tuple(Listing(**listing) for listing in data.get("listings", ()))
    observations = tuple(data.get("observations", ()))
    parts = {"places": places, "example": example, "listings": listings}
    return Check(**{**data, **parts, "observations": observations})
