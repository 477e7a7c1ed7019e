"""What the reader of each format gives back, and the checks that they share."""

import ast
import hashlib
import math
from dataclasses import dataclass, field
from typing import Any

from ...errors import CourseError
from ...loading.interactive import compile_code
from ...loading.notebooks import StoredCell, StoredNotebook
from ...loading.testing.plan import CourseCell, CourseNotebook
from ...loading.testing.rewriting import statements
from ..written import Written


@dataclass
class Reading:
    """What was read from one source notebook.

    `whole` is all of it. `public` lacks the hidden tests, but still has the solutions.

    `order` names all of its questions. `hidden_files` are for tests alone, and `student_files`
    are those that students write.
    """

    whole: CourseNotebook
    public: CourseNotebook
    written: list[Written]
    order: list[str]
    all_or_nothing: list[str] = field(default_factory=list)
    hidden_files: list[str] = field(default_factory=list)
    student_files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def refuse_other_languages(notebook: StoredNotebook) -> None:
    kernel = notebook.metadata.get("kernelspec")
    language = str(kernel.get("language") or "python") if isinstance(kernel, dict) else "python"
    if not language.lower().startswith("python"):
        raise CourseError(f"{notebook.file} is written in {language}. numgrade grades only Python.")


def as_points(value: Any, where: str) -> float:
    try:
        points = float(value)
    except (TypeError, ValueError):
        points = math.nan
    if isinstance(value, bool) or not 0 <= points < math.inf:
        raise CourseError(f"{where}: points must be a number, 0 or more, not {value!r}.")
    return points


def parsed_test(code: str, where: str) -> list[ast.stmt]:
    try:
        nodes = statements(code)
        compile_code(ast.Module(nodes, []), where)
    except SyntaxError as error:
        raise CourseError(f"{where}, line {error.lineno}: SyntaxError: {error.msg}") from None
    return nodes


def cell_id(cell: StoredCell) -> str:
    """Return a cell's id in the handout: its own, which nbgrader and Otter keep, or a new one."""
    return cell.id or hashlib.sha256(f"{cell.number} {cell.text}".encode()).hexdigest()[:12]


def as_markdown(cells: list[CourseCell]) -> str:
    """Return the instructor's own text of `cells`, with code fenced."""
    written = (cell for cell in cells if cell.text.strip())
    texts = (f"````python\n{c.text}\n````" if c.kind == "code" else c.text for c in written)
    return "\n\n".join(texts)
