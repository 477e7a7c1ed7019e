"""Reading a solution script or notebook, with nbgrader's metadata and Otter's blocks."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from ... import limits
from ...errors import CourseError, Unreadable, UsageError
from ...loading.cells import read_sources
from .document import Document, Prose, Step
from .statements import SOLUTION, marked_lines, read_code

STATEMENTS = 2000
_OTTER_BLOCK = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)\b(.*)", re.I | re.S)
_OTTER_FENCE = re.compile(r"(?ms)^```otter\n(.*?)^```[ \t]*$")
_OLD_OTTER_QUESTION = re.compile(r"(?ms)^```\s*BEGIN QUESTION\n(.*?)^```[ \t]*$")
_OLD_OTTER_TEST = re.compile(r"\s*#+ *(HIDDEN +)?(TEST|IGNORE) *#* *\n", re.IGNORECASE)


@dataclass(frozen=True)
class _Cell:
    number: int
    kind: str
    text: str
    role: str = ""  # "solution", "tests" or "task"
    name: str | None = None  # set where it is marked by hand
    points: float | None = None


def read_document(path: Path) -> Document:
    """Return the prose and the statements of a script or a notebook."""
    if path.suffix.lower() not in (".py", ".ipynb"):
        raise UsageError(f"{path} is neither a script (.py) nor a notebook (.ipynb).")
    with path.open("rb") as file:
        content = file.read(limits.SUBMISSION_BYTES + 1)
    try:
        cells = read_sources({path.name: content}).cells
    except Unreadable as error:
        raise CourseError(str(error).replace("The submission", path.name)) from error
    document = Document()
    if cells and cells[0].number is None:
        document.items += read_code(cells[0].text, lambda n: f"{path.name}:{n}", 0, True)
    else:
        notebook = json.loads(content.decode("utf-8-sig", errors="replace"), strict=False)
        for cell in _with_otter_roles(_cells(notebook, path.name), path.name):
            _add(document, cell, f"{path.name}, cell {cell.number}")
    steps = [item for item in document.items if isinstance(item, Step)]
    if len(steps) > STATEMENTS:
        raise CourseError(f"{path.name} has over {STATEMENTS} top-level statements, the limit.")
    document.is_marked |= any(step.hidden and step.defines for step in steps)
    return document


def _cells(notebook: Any, file: str) -> Iterator[_Cell]:
    if "cells" not in notebook:
        raise CourseError(f"{file} is in an old format. Open it in Jupyter and save it again.")
    for number, raw in enumerate(notebook["cells"], start=1):
        text = "".join(raw.get("source") or "").replace("\r\n", "\n")
        cell = _Cell(number, raw["cell_type"], text.encode(errors="replace").decode())
        metadata = raw.get("metadata") or {}
        marks, tags = metadata.get("nbgrader") or {}, metadata.get("tags") or ()
        if marks.get("solution") or marks.get("task"):
            role = "task" if marks.get("task") else "solution"
            by_hand = marks.get("grade") or role == "task"
            name = str(marks.get("grade_id", "")) if by_hand else None
            yield replace(cell, role=role, name=name, points=_points(marks))
        elif marks.get("grade") or (cell.kind == "code" and _OLD_OTTER_TEST.match(cell.text)):
            yield replace(cell, role="tests", points=_points(marks))
        elif "solution" in tags:
            yield replace(cell, role="solution")
        elif cell.kind == "markdown":  # Otter's raw cells may be fenced blocks instead
            text = _OLD_OTTER_QUESTION.sub("```otter\n# BEGIN QUESTION\n\\1```", cell.text)
            for i, part in enumerate(_OTTER_FENCE.split(text)):
                yield _Cell(number, "raw" if i % 2 else "markdown", part)
        else:
            yield cell


def _with_otter_roles(cells: Iterator[_Cell], file: str) -> Iterator[_Cell]:
    role, name = "", None
    for cell in cells:
        block = _OTTER_BLOCK.match(cell.text.strip()) if cell.kind == "raw" else None
        if block is None:
            yield replace(cell, role=role, name=name) if role else cell
            continue
        begins, kind = block[1].lower() == "begin", block[2].lower()
        role = kind if begins and kind in ("solution", "tests") else ""
        if kind == "question" and begins:
            try:
                settings = dict(yaml.safe_load(block[3]) or {})
            except (yaml.YAMLError, TypeError, ValueError) as error:
                place = f"{file}, cell {cell.number}"
                raise CourseError(f"{place}: this question's settings are not YAML.") from error
            name = str(settings.get("name", "")) if settings.get("manual") else None
            yield _Cell(cell.number, "markdown", "", points=_points(settings))


def _points(settings: dict[str, Any]) -> float | None:
    value = settings.get("points")
    if isinstance(value, list) and all(isinstance(part, int | float) for part in value):
        value = sum(value)
    return float(value) if isinstance(value, int | float) and 0 < value < float("inf") else None


def _add(document: Document, cell: _Cell, place: str) -> None:
    def locate(line: int) -> str:
        return f"{place}, line {line}"

    if cell.kind == "code":
        steps = [s for s in read_code(cell.text, locate, cell.number, False) if isinstance(s, Step)]
        unmarked = cell.role == "solution" and not any(step.hidden for step in steps)
        document.is_marked |= cell.role == "solution"
        for step in steps:
            step.is_test |= cell.role == "tests"
            step.points = cell.points
            if unmarked:
                step.hidden, step.comment = frozenset(range(step.text.count("\n") + 1)), ""
        document.items += steps
        if cell.name is not None and not any(step.defines for step in steps):
            document.items.append(Prose("", place, written=cell.name, points=cell.points))
            for step in steps:
                step.points = None
    elif cell.kind == "markdown":
        lines = cell.text.split("\n")
        hidden = marked_lines(lines, SOLUTION, locate)
        hidden |= marked_lines(lines, "MARK SCHEME", locate)
        if cell.role == "tests" or (cell.role == "solution" and not hidden):
            hidden = set(range(len(lines)))
        shown = "\n".join(line for i, line in enumerate(lines) if i not in hidden).strip("\n")
        if secret := "\n".join(lines[i] for i in sorted(hidden)).strip():
            document.withheld.append(Prose(secret, place))
        asks = cell.role in ("solution", "task") or (hidden and not cell.role)
        if shown or asks or cell.points:
            written = (cell.name or "") if asks else None
            document.items.append(Prose(shown, place, written=written, points=cell.points))
