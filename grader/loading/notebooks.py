"""Reading a notebook with all that it stores: cells, ids, metadata, outputs and pictures.

Only damage to the cells' own text is an error. Any other part that is malformed reads as absent.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from .. import limits
from ..errors import Unreadable

Forms = dict[str, str]  # one output or attachment, in each of its forms, by MIME type

_PICTURE = re.compile(r"data:image/(png|jpeg);base64,[A-Za-z0-9+/]+={0,2}")


@dataclass(frozen=True)
class StoredCell:
    """One cell as it was saved. `number` counts all of the notebook's cells from 1.

    A part of a script can stand for a cell. Its `number` is 0, and `lines` say where it lies.
    """

    number: int
    kind: str
    text: str
    stored: dict[str, Any] = field(default_factory=dict)
    lines: range = range(0)

    @property
    def id(self) -> str:
        return str(self.stored.get("id", ""))

    @property
    def metadata(self) -> dict[str, Any]:
        return _mapping(self.stored.get("metadata"))

    @property
    def nbgrader(self) -> dict[str, Any]:
        return _mapping(self.metadata.get("nbgrader"))

    @property
    def grade_id(self) -> str:
        """nbgrader's id for the cell, or ""."""
        return str(self.nbgrader.get("grade_id") or "")

    @property
    def otter_tests(self) -> list[str]:
        """The questions that Otter tests after this cell, where they have no check cell."""
        return list(map(str, _items(_mapping(self.metadata.get("otter")).get("tests"))))

    @property
    def tags(self) -> list[Any]:
        return _items(self.metadata.get("tags"))

    @property
    def attachments(self) -> dict[str, Forms]:
        """The pictures that were pasted into it, by name."""
        attached = _mapping(self.stored.get("attachments"))
        return {name: _forms(forms) for name, forms in attached.items()}

    @property
    def outputs(self) -> list[Forms]:
        """What it showed when it was saved. Printed text and tracebacks are "text/plain"."""
        return [_output(_mapping(output)) for output in _items(self.stored.get("outputs"))]


@dataclass(frozen=True)
class StoredNotebook:
    """A notebook's cells, and its own metadata."""

    file: str
    cells: tuple[StoredCell, ...]
    metadata: dict[str, Any] = field(default_factory=dict)
    is_format_3: bool = False

    def place(self, cell: StoredCell) -> str:
        return f"{self.file}, cell {cell.number}"


def read_notebook(file: str, content: bytes) -> StoredNotebook:
    """Return the notebook in `content`, or raise `Unreadable` with the cause."""
    try:
        # A stray byte or a raw control character must not cost the file.
        stored = json.loads(content.decode("utf-8-sig", errors="replace"), strict=False)
        listed = (cell for sheet in stored.get("worksheets", [stored]) for cell in sheet["cells"])
        cells = tuple(
            StoredCell(n, cell["cell_type"], joined(cell.get("source", cell.get("input"))), cell)
            for n, cell in enumerate(listed, start=1)
        )
    except (ValueError, RecursionError) as error:
        message = f"{file} is truncated or damaged: it is not valid JSON ({error})."
        raise Unreadable(message) from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable(f"{file} is damaged: it is JSON, but not a notebook.") from None
    return StoredNotebook(file, cells, _mapping(stored.get("metadata")), "worksheets" in stored)


def joined(lines: Any) -> str:
    """Return a text that is stored whole or as a list of lines, with Unix line endings."""
    text = "".join(lines or "").replace("\r\n", "\n").replace("\r", "\n")
    # JSON can spell half a character, which no file or page can hold.
    return text if text.isascii() else text.encode(errors="replace").decode()


def picture_url(forms: Forms) -> str | None:
    """Return the PNG or the JPEG among `forms` as a `data:` URL, if there is a sound one."""
    kinds = (kind for kind in ("image/png", "image/jpeg") if kind in forms)
    urls = (f"data:{kind};base64,{''.join(forms[kind].split())}" for kind in kinds)
    return next(filter(is_picture, urls), None)


def is_picture(url: str) -> bool:
    """Return whether `url` holds a PNG or a JPEG within the limit, and nothing else."""
    return len(url) <= limits.PICTURE_BYTES and bool(_PICTURE.fullmatch(url))


def _output(stored: dict[str, Any]) -> Forms:
    traceback = "\n".join(map(str, _items(stored.get("traceback"))))
    return _forms(stored.get("data", {"text/plain": stored.get("text", traceback)}))


def _forms(stored: Any) -> Forms:
    return {kind: joined(text) for kind, text in _mapping(stored).items() if _is_text(text)}


def _is_text(value: Any) -> bool:
    lines = value if isinstance(value, list) else [value]
    return all(isinstance(line, str) for line in lines)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
