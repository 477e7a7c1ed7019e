"""A handout's cells as a notebook and as a script."""

import functools
import json
import textwrap
from collections.abc import Iterable
from typing import Any

from .cells import HandoutCell

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_COLLAPSED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in Jupyter, and on Colab
_LONG_LINE, _WIDTH = 110, 98  # an author's own line breaks are mostly near 100


def notebook(cells: Iterable[HandoutCell]) -> str:
    """Return a Jupyter notebook of format 4.5."""
    return notebook_json([notebook_cell(cell, i) for i, cell in enumerate(cells)], _METADATA)


def notebook_json(cells: list[dict[str, Any]], metadata: dict[str, Any]) -> str:
    """Return the notebook that holds these stored cells."""
    # It is not indented: to indent, `json` leaves its C encoder, and a class has many notebooks.
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def notebook_cell(cell: HandoutCell, index: int) -> dict[str, Any]:
    """Return a cell as a notebook stores it."""
    stored = stored_cell("code" if cell.is_code else "markdown", cell.text, f"{cell.kind}-{index}")
    return stored | {"metadata": _COLLAPSED} if cell.is_machinery else stored


def stored_cell(kind: str, text: str, id: str) -> dict[str, Any]:
    """Return a cell that has not been run, as a notebook stores it."""
    stored = {"cell_type": kind, "id": id, "metadata": {}, "source": text.splitlines(keepends=True)}
    return stored | {"execution_count": None, "outputs": []} if kind == "code" else stored


def script(cells: Iterable[HandoutCell]) -> str:
    """Return a script, with the `# %%` marks by which editors run it cell by cell."""
    # Without this line, a title such as "Huffman coding: trees" would name the file's encoding.
    return "# -*- coding: utf-8 -*-\n" + "\n\n".join(map(_script_cell, cells)) + "\n"


def _script_cell(cell: HandoutCell) -> str:
    if cell.is_code:
        return f"# %%\n{cell.text}"
    lines = (part for line in cell.text.splitlines() for part in _wrapped(line))
    return "# %% [markdown]\n" + "\n".join(f"# {line}".rstrip() for line in lines)


@functools.lru_cache(maxsize=4096)
def _wrapped(line: str) -> list[str]:
    """Return a line of prose as lines that fit an editor. Rows of tables and code stay whole."""
    if len(line) <= _LONG_LINE or line.startswith(("|", "#", " ")):
        return [line]
    indent = "  " if line.startswith("- ") else ""
    return textwrap.wrap(
        line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
