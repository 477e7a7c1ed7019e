"""Reading a notebook with all that it stores: ids, metadata, outputs and pictures."""

from dataclasses import dataclass, field
from typing import Any

from ...errors import Unreadable
from ..cells import joined, notebook_json


@dataclass(frozen=True)
class StoredCell:
    """One cell as it was saved. `number` counts all of the notebook's cells from 1."""

    number: int
    kind: str
    text: str
    stored: dict[str, Any] = field(default_factory=dict)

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
    def otter_tests(self) -> list[str]:
        """The questions that Otter tests after this cell, where they have no check cell."""
        names = _mapping(self.metadata.get("otter")).get("tests")
        return list(map(str, names)) if isinstance(names, list) else []

    @property
    def tags(self) -> list[Any]:
        tags = self.metadata.get("tags")
        return tags if isinstance(tags, list) else []

    @property
    def attachments(self) -> dict[str, Any]:
        return _mapping(self.stored.get("attachments"))


@dataclass(frozen=True)
class StoredNotebook:
    """A notebook's cells, and its own metadata."""

    file: str
    cells: tuple[StoredCell, ...]
    metadata: dict[str, Any]

    def place(self, cell: StoredCell) -> str:
        return f"{self.file}, cell {cell.number}"


def read_notebook(file: str, content: bytes) -> StoredNotebook:
    """Return the notebook in `content`, or raise `Unreadable` with the cause."""
    try:
        stored = notebook_json(content)
        if "worksheets" in stored:
            raise Unreadable(f"{file} is in an old format. Open it in Jupyter and save it again.")
        cells = tuple(
            StoredCell(number, cell["cell_type"], joined(cell.get("source")), cell)
            for number, cell in enumerate(stored["cells"], start=1)
        )
    except (ValueError, RecursionError) as error:
        message = f"{file} is truncated or damaged: it is not valid JSON ({error})."
        raise Unreadable(message) from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable(f"{file} is damaged: it is JSON, but not a notebook.") from None
    return StoredNotebook(file, cells, _mapping(stored.get("metadata")))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
