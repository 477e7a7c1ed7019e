"""Filling in notebooks, and running them in a real Jupyter kernel."""

from contextlib import contextmanager

import nbformat
from jupyter_client import KernelManager
from nbclient import NotebookClient


def read(content):
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    return notebook


def cells_of(notebook, kind):
    return [cell for cell in notebook.cells if cell.id.startswith(kind)]


def filled(notebook, answers=(), student=None):
    """Return `notebook` with `answers` in its answer cells, in order, and with an id typed in."""
    for cell, answer in zip(cells_of(notebook, "answer"), answers, strict=False):
        cell.source = answer
    for cell in cells_of(notebook, "identity") if student else ():
        cell.source = cell.source.replace('""', f'"{student}"')
    return notebook


def printed(cells):
    """Return the text and the Markdown that `cells` showed."""
    outputs = (output for cell in cells for output in cell.get("outputs", ()))
    return "".join(o.get("text") or o.get("data", {}).get("text/markdown", "") for o in outputs)


@contextmanager
def kernel(folder):
    """Yield a function that runs a notebook top to bottom, as if it lay alone in a new folder."""
    manager = KernelManager(transport="ipc", ip=str(folder / "k"))
    manager.start_kernel(cwd=folder, extra_arguments=["--HistoryManager.enabled=False"])

    def run(notebook):
        fresh = "%reset -f in\n%reset -f\nimport os, tempfile\n"
        fresh += f"os.chdir(tempfile.mkdtemp(dir={str(folder)!r}))\ndel os, tempfile"
        notebook.cells.insert(0, nbformat.v4.new_code_cell(fresh))
        client = NotebookClient(notebook, km=manager, timeout=300)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()
        del notebook.cells[0]
        return notebook

    try:
        yield run
    finally:
        manager.shutdown_kernel(now=True)
