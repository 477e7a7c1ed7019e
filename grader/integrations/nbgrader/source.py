"""A handout as nbgrader's source notebook: each task is an answer cell and a test cell."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import nbformat

from ...handouts import Handout, HandoutCell, forms
from ...tasks import Assignment

FORMAT = 1
OURS = "numgrade"  # the key of our own metadata in a cell, which students do not get

# Without our configuration, nbgrader stops at the region that never ends, and prints this cell.
_NOTICE = """\
`numgrade nbgrader setup` wrote this notebook. To change it, edit `assignments/{name}/` and run \
that command again. Students do not get this cell.

If `nbgrader generate_assignment` stops here, numgrade's lines in `nbgrader_config.py` were not \
loaded. Run that command to put them back.

<!-- BEGIN SOLUTION -->"""

# `nbgrader validate` fails a cell that writes to stderr. An exception would also stop "Run All".
_CHECK_TASK = """\
def check_task(task):
    \"\"\"Run the self-check so that `nbgrader validate` sees its verdict.\"\"\"
    import contextlib, io, sys

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        self_check(task)
    passed = printed.getvalue().startswith(f"{task}: passed")
    print(printed.getvalue(), end="", file=sys.stdout if passed else sys.stderr)"""


def grade_id(name: str) -> str:
    """Return the id of the cell that holds a task's points, in the letters that nbgrader allows."""
    return re.sub(r"[^a-zA-Z0-9_]", lambda match: f"-{ord(match[0]):x}", name)


def cell_metadata(name: str, **kind: Any) -> dict[str, Any]:
    """Return what nbgrader stores of a cell. `kind` sets its flags and its points."""
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    return {"schema_version": 3, "grade_id": name, **flags, **kind}


def source_files(handout: Handout, assignment: Assignment) -> dict[str, bytes]:
    """Return the files of `source/<assignment>/`, by relative path."""
    cells = list(_cells(handout))
    notebook = nbformat.reads(forms.notebook(cells), as_version=4)
    for cell, stored in zip(cells, notebook.cells, strict=True):
        stored.metadata.update(_role(cell, assignment.points_by_name))
    notebook.cells.insert(0, notice_cell(handout.name))
    files = handout.files()
    del files[f"{handout.name}.html"]  # nbgrader gives that name to the feedback page
    return files | {f"{handout.name}.ipynb": json.dumps(notebook, indent=1).encode() + b"\n"}


def notice_cell(name: str) -> Any:
    """Return the first cell of a source notebook that we wrote."""
    text, metadata = _NOTICE.format(name=name), {OURS: {"format": FORMAT}}
    return nbformat.v4.new_markdown_cell(text, id="notice", metadata=metadata)


def _cells(handout: Handout) -> Iterator[HandoutCell]:
    for cell in handout.cells:
        if cell.is_machinery:
            cell = replace(cell, text=f"{cell.text}\n\n\n{_CHECK_TASK}")
        elif cell.kind == "check":
            cell = replace(cell, text=f'check_task("{cell.task}")')
        yield cell


def _role(cell: HandoutCell, worth: dict[str, float]) -> dict[str, Any]:
    """Return a cell's metadata. nbgrader blanks an answer cell, so its starter is kept there."""
    if cell.is_machinery:
        return {"editable": False, "deletable": False}
    if cell.task is None or cell.kind not in ("answer", "check", "written"):
        return {}
    name, points = grade_id(cell.task), round(float(worth[cell.task]), 6)
    if cell.kind == "check":
        theirs = cell_metadata(name, grade=True, locked=True, points=points)
        return {"nbgrader": theirs, OURS: {"test": True}}
    if cell.kind == "answer":
        theirs = cell_metadata(f"{name}--answer", solution=True)
    else:
        theirs = cell_metadata(name, grade=True, solution=True, points=points)
    return {"nbgrader": theirs, OURS: {"starter": cell.text}}
