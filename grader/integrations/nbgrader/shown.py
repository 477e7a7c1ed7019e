"""A student's files as cells that any of nbgrader's pages can show, whatever state they came in."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ...loading.cells import read_sources
from ...loading.notebooks import Forms, StoredCell, picture_url, read_notebook

_PACKED_LINE = re.compile(r'(?m)^    "[A-Za-z0-9+/=]{200,}"$')  # the self-check, as text


@dataclass(frozen=True)
class Shown:
    """One cell. `number` is the one that messages give, and `grade_id` the id that it came with."""

    is_code: bool
    text: str
    number: int | None = None
    grade_id: str = ""
    plots: tuple[Forms, ...] = ()
    attachments: dict[str, Forms] = field(default_factory=dict)


def shown_cells(files: Mapping[str, bytes], notebook: str, but: Collection[str]) -> list[Shown]:
    """Return the cells of `notebook`, and then those of every other file of code, by name."""
    sources = read_sources(files)
    a_cell_of = {cell.file: cell for cell in (*sources.cells, *sources.markdown)}
    shown = []
    for name in sorted(a_cell_of.keys() - but, key=lambda name: (name != notebook, name)):
        if name != notebook:
            quoted = re.sub(r"[`\s]", " ", name)
            shown.append(Shown(False, f"---\n\n**The file `{quoted}`**"))
        if a_cell_of[name].number is None:
            shown.append(Shown(True, a_cell_of[name].text))
        else:
            shown += map(_shown, read_notebook(name, files[name]).cells)
    return shown


def _shown(cell: StoredCell) -> Shown:
    attachments = {name: _picture(forms) for name, forms in cell.attachments.items()}
    return Shown(
        cell.kind == "code",
        _PACKED_LINE.sub('    "..."', cell.text),
        cell.number,
        cell.grade_id,
        tuple(filter(None, map(_picture, cell.outputs))),
        {name: forms for name, forms in attachments.items() if forms and name.isprintable()},
    )


def _picture(forms: Forms) -> Forms:
    """Return only the picture in a saved output: nobody ran its text, and its HTML could act."""
    return {kind: data for kind, data in forms.items() if picture_url({kind: data})}
