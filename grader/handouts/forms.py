"""A handout's cells as a notebook, as a script and as a page to read."""

import functools
import html
import json
import textwrap
from collections.abc import Iterable

from ..course.markup import MATH_CSS, to_html
from .cells import Cell

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_COLLAPSED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in Jupyter, and on Colab
_LONG_LINE, _WIDTH = 110, 98  # an author's own line breaks are mostly near 100

_CSS = """\
:root { color-scheme: light dark; --line: #8884; --tint: #8881; --accent: #2f6fb5; }
body { font: 17px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2.5rem auto;
  padding: 0 1rem; }
h1, h2, h3 { line-height: 1.25; }
h2 { margin-top: 2.4rem; padding-bottom: .25rem; border-bottom: 1px solid var(--line); }
code { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: .88em;
  overflow-wrap: break-word; }
pre { padding: .7rem .9rem; background: var(--tint); border-radius: 6px; overflow-x: auto;
  line-height: 1.35; }
table { display: block; border-collapse: collapse; overflow-x: auto; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--line); text-align: left; }
.task { padding: .1rem 0 .1rem 1rem; border-left: 3px solid var(--accent); }
.task pre { margin: .5rem 0; }
summary { cursor: pointer; }
@media print { body { margin: 0; font-size: 11pt; } pre { white-space: pre-wrap; } }
"""


def notebook(cells: Iterable[Cell]) -> str:
    """Return a Jupyter notebook of format 4.5."""
    # Joined by hand: to indent, `json` leaves its C encoder, and a class has many notebooks.
    listed = ",\n  ".join(json.dumps(notebook_cell(cell, i)) for i, cell in enumerate(cells))
    rest = json.dumps({"metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5})
    return f'{{"cells": [\n  {listed}\n ],\n {rest[1:]}\n'


def notebook_cell(cell: Cell, index: int) -> dict[str, object]:
    """Return a cell as a notebook stores it."""
    code: dict[str, object] = {"execution_count": None, "outputs": []} if cell.is_code else {}
    return {
        "cell_type": "code" if cell.is_code else "markdown",
        "id": f"{cell.kind}-{index}",
        "metadata": _COLLAPSED if cell.is_machinery else {},
        "source": cell.text.splitlines(keepends=True),
        **code,
    }


def script(cells: Iterable[Cell]) -> str:
    """Return a script, with the `# %%` marks by which editors run it cell by cell."""
    # Without this line, a title such as "Huffman coding: trees" would name the file's encoding.
    return "# -*- coding: utf-8 -*-\n" + "\n\n".join(map(_script_cell, cells)) + "\n"


def _script_cell(cell: Cell) -> str:
    if cell.is_code:
        return f"# %%\n{cell.text}"
    lines = (part for line in cell.text.splitlines() for part in _wrapped(line))
    return "# %% [markdown]\n" + "\n".join(f"# {line}".rstrip() for line in lines)


@functools.lru_cache(maxsize=4096)
def _wrapped(line: str) -> list[str]:
    """Return a line of prose as lines that fit an editor. Rows of tables and code stay whole."""
    if len(line) <= _LONG_LINE or line.startswith(("|", "#", " ")):
        return [line]
    indent = "  " * line.startswith("- ")
    return textwrap.wrap(
        line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def page(title: str, cells: Iterable[Cell]) -> str:
    """Return a page that needs no network."""
    body = "".join(_page_cell(cell) for cell in cells if not cell.is_machinery)
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>\n{_CSS}{MATH_CSS}</style>\n"
        f"<main>\n{body}</main>\n</html>\n"
    )


@functools.lru_cache(maxsize=4096)
def _page_cell(cell: Cell) -> str:
    if cell.kind in ("check", "identity"):
        return ""
    if cell.kind == "prose":
        shown = to_html(cell.text, strict=False)
    elif cell.kind == "written":
        shown = "<p><em>Write your answer in the notebook or the script.</em></p>"
    elif cell.kind == "setup":
        shown = (
            "<p>Your conventions and worked example depend on your id. The notebook shows them, "
            "and so does <code>python check.pyz --conventions --id YOUR_ID</code>.</p>"
        )
    else:
        shown = f"<pre><code>{html.escape(cell.text)}</code></pre>"
    if cell.kind == "demo":
        shown = f"<details><summary>The code of the demo</summary>{shown}</details>"
    return f'<div class="task">{shown}</div>\n' if cell.task else f"{shown}\n"
