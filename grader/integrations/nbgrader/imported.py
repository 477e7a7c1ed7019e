"""An imported assignment as nbgrader's source.

One that was written for nbgrader is its own source. Any other is its handout, with a cell added for
the score of each question.
"""

import json
import os
from pathlib import Path
from typing import Any

from nbformat import v4

from ...errors import CourseError, Unreadable
from ...loading.notebooks import read_notebook
from ...loading.testing.matching import IGNORED
from ...tasks import Assignment
from ...tasks.sources.autotests import TEMPLATES
from ...tasks.sources.source import Source
from .source import OURS, cell_metadata, grade_id, notice_cell

_KERNEL = {"name": "python3", "language": "python", "display_name": "Python 3"}
# Without this, `nbgrader validate` would say that any work passes.
_SELF_CHECK = """
# This cell also runs the self-check on all of your saved work.
import subprocess, sys

done = subprocess.run([sys.executable, "check.pyz"], capture_output=True, text=True)
print(done.stdout + done.stderr, file=sys.stderr if done.returncode else sys.stdout)"""


def is_nbgraders(source: Source) -> bool:
    """Return whether the source's notebooks carry nbgrader's own marks."""
    cells = (cell for notebook in source.plan.notebooks for cell in notebook.cells)
    return any("nbgrader" in cell.stored.get("metadata", {}) for cell in cells)


def own_files(name: str, assignment: Assignment, hidden_tests_begin: str) -> dict[str, bytes]:
    """Return the source of an assignment that was written for nbgrader, less what only we read."""
    source = assignment.source
    assert source is not None
    if added := sorted(assignment.points_by_name.keys() - source.order):
        raise CourseError(
            f"assignments/{name}/tasks.py adds {added[0]}, which has no cell in the notebook, so "
            "nbgrader could not hold its score. Grade this assignment with `numgrade grade`."
        )
    for cell in (cell for notebook in source.plan.notebooks for cell in notebook.cells):
        if any(t.hidden and t.code == cell.text for t in cell.tests) and (
            hidden_tests_begin not in cell.text
        ):
            raise CourseError(
                f"assignments/{name}: {cell.where}: nbgrader would hand out this hidden test. Set "
                "ClearHiddenTests' delimiters in nbgrader_config.py, as in the course it came from."
            )
    names = [*(notebook.file for notebook in source.plan.notebooks), TEMPLATES]
    copied = {n: (source.folder / n).read_bytes() for n in names if (source.folder / n).is_file()}
    return source.public.files | source.plan.modules | copied


def drift(source: Source, folder: Path, root: Path) -> str | None:
    """Return a message if nbgrader's copy of the source, in `folder`, differs from ours."""
    notebooks = [notebook.file for notebook in source.plan.notebooks]
    for name in (*notebooks, *source.plan.files):
        theirs, ours = folder / name, source.folder / name
        if theirs.is_file() and ours.is_file():
            content = theirs.read_bytes()
            is_public_copy = content == source.public.files.get(name)
            if not is_public_copy and _gist(name, content) != _gist(name, ours.read_bytes()):
                return (
                    f"{os.path.relpath(theirs, root)} differs from {os.path.relpath(ours, root)}, "
                    "by which numgrade grades. Copy the one that you edited over the other."
                )
    return None


def with_score_cells(
    name: str, files: dict[str, bytes], assignment: Assignment
) -> dict[str, bytes]:
    """Return a handout's `files`, in which `name`.ipynb ends with a cell for each score."""
    empty = json.dumps(v4.new_notebook())
    notebook = json.loads(files.get(f"{name}.ipynb", empty))
    notebook["metadata"].setdefault("kernelspec", _KERNEL)
    by_hand = {question.name for question in assignment.written}
    added = [v4.new_markdown_cell("## Scores\n\nGrading fills in the cells below.")]
    for question, points in assignment.points_by_name.items():
        added.append(_score_cell(question, round(float(points), 6), question in by_hand))
    next(cell for cell in added if cell.cell_type == "code").source += _SELF_CHECK
    for index, cell in enumerate(added):
        cell["id"] = f"score-{index}"
        cell["metadata"]["tags"] = [IGNORED]
    notebook["cells"] = [notice_cell(name), *notebook["cells"], *added]
    kept = {file: content for file, content in files.items() if file != f"{name}.html"}
    return kept | {f"{name}.ipynb": json.dumps(notebook, indent=1).encode() + b"\n"}


def _score_cell(question: str, points: float, is_by_hand: bool) -> Any:
    label = grade_id(question)
    if is_by_hand:
        marks = cell_metadata(label, task=True, locked=True, points=points)
        return v4.new_markdown_cell(
            f"`{question}` is marked by hand.", metadata={"nbgrader": marks}
        )
    marks = cell_metadata(label, grade=True, locked=True, points=points)
    return v4.new_code_cell(f"# {question}", metadata={"nbgrader": marks, OURS: {"test": True}})


def _gist(name: str, content: bytes) -> object:
    """Return what counts of a file. A notebook changes whenever it is run and saved."""
    try:
        cells = read_notebook(name, content).cells if name.endswith(".ipynb") else None
    except Unreadable:
        cells = None
    return (
        content if cells is None else [(cell.text, cell.nbgrader.get("points")) for cell in cells]
    )
