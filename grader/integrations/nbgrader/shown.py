"""A student's files as cells that any of nbgrader's pages can show, whatever state they came in."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...loading import cells as loading

_NOT_A_NOTEBOOK = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
_PICTURES = ("image/png", "image/jpeg")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
_PACKED_LINE = re.compile(r'(?m)^    "[A-Za-z0-9+/=]{200,}"$')  # the self-check, as text


@dataclass(frozen=True)
class Shown:
    """One cell. `number` is the one that messages give, and `claim` the id that it came with."""

    is_code: bool
    text: str
    number: int | None = None
    claim: str | None = None
    plots: tuple[dict[str, str], ...] = ()
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)


def shown_cells(files: Mapping[str, bytes], notebook: str, but: Collection[str]) -> list[Shown]:
    """Return the cells of `notebook`, and then those of every other file of code, by name."""
    code: dict[str, list[loading.Cell]] = {n: [] for n in files if n.lower().endswith(".ipynb")}
    for cell in loading.read_sources(files).cells:
        code.setdefault(cell.file, []).append(cell)
    shown = []
    for name in sorted(code.keys() - but, key=lambda name: (name != notebook, name)):
        if name != notebook:
            quoted = re.sub(r"[`\s]", " ", name)
            shown.append(Shown(False, f"---\n\n**The file `{quoted}`**"))
        try:
            shown += list(_notebook_cells(files[name]))
        except _NOT_A_NOTEBOOK:
            shown += [Shown(True, cell.text, cell.number) for cell in code[name]]
    return shown


def prose_in(notebook: bytes) -> set[str]:
    """Return the text of each Markdown cell."""
    return {cell.text for cell in _notebook_cells(notebook) if not cell.is_code}


def _notebook_cells(content: bytes) -> Iterator[Shown]:
    notebook = loading.notebook_json(content)
    for number, cell in enumerate(notebook["cells"], start=1):
        text = "".join(cell.get("source") or "").encode(errors="replace").decode()
        claim, plots, attachments = None, [], {}
        with suppress(*_NOT_A_NOTEBOOK):
            claim = str(cell["metadata"]["nbgrader"]["grade_id"])
        with suppress(*_NOT_A_NOTEBOOK):
            plots = [_picture(output.get("data", {})) for output in cell["outputs"]]
        with suppress(*_NOT_A_NOTEBOOK):
            attachments = {name: _picture(data) for name, data in cell["attachments"].items()}
        yield Shown(
            cell["cell_type"] == "code",
            _PACKED_LINE.sub('    "..."', text),
            number,
            claim,
            tuple(filter(None, plots)),
            {name: data for name, data in attachments.items() if data and name.isprintable()},
        )


def _picture(bundle: Any) -> dict[str, str]:
    """Return only the picture in a saved output: nobody ran its text, and its HTML could act."""
    found = {kind: "".join(bundle[kind]) for kind in _PICTURES if kind in bundle}
    return {kind: data for kind, data in found.items() if _BASE64.fullmatch(data)}
