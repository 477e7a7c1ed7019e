"""What is done to a source's notebooks, whichever tool they were written for."""

import itertools
import json
from collections.abc import Callable, Mapping
from dataclasses import replace

from ...loading.notebooks import StoredNotebook
from ...loading.testing.plan import CourseNotebook, Test
from . import package
from .reading import Reading

HEADER, FOOTER = "nbgrader/header.ipynb", "nbgrader/footer.ipynb"


def with_header_and_footer(
    notebook: StoredNotebook, others: Mapping[str, StoredNotebook]
) -> StoredNotebook:
    """Return `notebook` with nbgrader's header and footer. Its own cells keep their numbers."""
    numbers = itertools.count(len(notebook.cells) + 1)
    parts = (others[name].cells if name in others else () for name in (HEADER, FOOTER))
    before, after = ([replace(cell, number=next(numbers)) for cell in cells] for cells in parts)
    return replace(notebook, cells=(*before, *notebook.cells, *after))


def ungraded_starter(notebook: StoredNotebook) -> bytes:
    """Return a notebook that has no points as students get it: without solutions or outputs."""
    cells = []
    for cell in notebook.cells:
        starter = package.module_starter(cell.text, notebook.place(cell), is_cell=True)
        cells.append(cell.stored | {"source": cell.text if starter is None else starter})
        if cell.kind == "code":
            cells[-1].update(outputs=[], execution_count=None)
    minor = 5 if all(cell.id for cell in notebook.cells) else 4
    stored = {"cells": cells, "metadata": notebook.metadata, "nbformat": 4, "nbformat_minor": minor}
    return json.dumps(stored, indent=1).encode()


def rename_questions(reading: Reading, names: Mapping[str, str]) -> None:
    """Give some of a notebook's questions new names. Its cells keep their labels."""

    def new(name: str) -> str:
        return names.get(name, name)

    def renamed(notebook: CourseNotebook) -> CourseNotebook:
        notebook = with_tests(notebook, lambda test: replace(test, question=new(test.question)))
        cells = (
            replace(c, question=new(c.question), by_hand=new(c.by_hand)) for c in notebook.cells
        )
        return replace(notebook, cells=tuple(cells))

    if names:
        reading.whole, reading.public = renamed(reading.whole), renamed(reading.public)
        reading.written = [replace(each, name=new(each.name)) for each in reading.written]
        reading.order = list(map(new, reading.order))
        reading.all_or_nothing = list(map(new, reading.all_or_nothing))


def with_tests(notebook: CourseNotebook, change: Callable[[Test], Test]) -> CourseNotebook:
    cells = (replace(cell, tests=tuple(map(change, cell.tests))) for cell in notebook.cells)
    return replace(notebook, cells=tuple(cells))
