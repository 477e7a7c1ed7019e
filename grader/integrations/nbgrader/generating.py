"""Our two steps in `nbgrader generate_assignment`. Neither touches an ordinary notebook."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from ...errors import NumgradeError, other_format
from .source import FORMAT, OURS

# The gradebook holds this as the checksum of each of our test cells. No cell can match it, so stock
# `autograde` refuses the notebook. Were it to go on, a test cell that is skipped or prints nothing
# would earn full marks.
SEAL = "numgrade grades this cell: run `numgrade nbgrader setup` to restore nbgrader_config.py"


def drop_notice(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    """Remove the cell that stops a run without our configuration."""
    for cell in list(notebook.cells):
        if found := cell.metadata.get(OURS, {}).get("format"):
            if found != FORMAT:
                raise NumgradeError(other_format("This notebook", found, FORMAT))
            notebook.cells.remove(cell)
    return notebook, resources


def finish_cells(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    """Put the starters back and seal the test cells, just before the gradebook stores them."""
    for cell in notebook.cells:
        ours = cell.metadata.pop(OURS, {})
        if "starter" in ours:
            cell.source = ours["starter"]
            cell.metadata.nbgrader["checksum"] = compute_checksum(cell)
        elif "test" in ours:
            cell.metadata.nbgrader["checksum"] = SEAL  # students' copy gets a true one afterwards
    return notebook, resources
