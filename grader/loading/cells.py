"""Reading scripts and notebooks into cells of text. A script is one cell."""

import re
import tokenize
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from .. import limits
from ..errors import Unreadable
from ..judging.faults import Frame
from ..judging.records import Place
from .notebooks import joined, read_notebook

# Browsers add a suffix of their own to a download: "work.ipynb.json", "work.py.txt".
_CODE_NAME = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
_MAYBE_CODE = ("", ".txt", ".json")
_WRITEFILE = re.compile(r"""\s*%%(?:writefile|file) +(-a +|--append +)?["']?(.+?)["']? *(?:\n|$)""")


@dataclass(frozen=True)
class Cell:
    """Code from `file`. `module` is the file that it counts as when it is imported."""

    file: str
    number: int | None
    text: str
    module: str


@dataclass(frozen=True)
class Sources:
    """A submission's code, its prose, and the other files that came with it."""

    cells: tuple[Cell, ...]
    prose: tuple[tuple[str | None, str], ...]  # nbgrader's id for the cell, if any, and its text
    data: dict[str, bytes]
    markdown: tuple[Cell, ...] = ()  # the cells that hold that prose


def read_sources(files: Mapping[str, bytes]) -> Sources:
    """Return what `files` hold, or raise `Unreadable` with the cause."""
    if sum(map(len, files.values())) > limits.SUBMISSION_BYTES:
        raise Unreadable(f"The submission is over the limit of {_mb(limits.SUBMISSION_BYTES)}.")
    if len(files) > limits.SUBMISSION_FILES:
        raise Unreadable(f"The submission has over {limits.SUBMISSION_FILES} files, the limit.")
    names = sorted(name for name in files if _CODE_NAME.search(name))
    names = names or sorted(n for n in files if PurePosixPath(n).suffix.lower() in _MAYBE_CODE)
    if not names:
        found = f" It holds {', '.join(sorted(files)[:5])}." if files else " It is empty."
        raise Unreadable(f"The submission has no script or notebook.{found}")
    cells: list[Cell] = []
    prose: list[tuple[str | None, Cell]] = []
    for name in names:
        text = _text(name, files[name])
        if text.lstrip().startswith("{") and (".ipynb" in name.lower() or '"cells"' in text):
            for stored in read_notebook(name, files[name]).cells:
                path, _, _ = written_file(stored.text) or ("", "", "")
                cell = Cell(
                    name, stored.number, stored.text, path if path.endswith(".py") else name
                )
                if stored.kind == "code":
                    cells.append(cell)
                else:
                    prose.append((stored.grade_id or None, cell))
        else:
            cells.append(Cell(name, None, joined(text), name))
    if sum(len(cell.text) for cell in cells) > limits.CODE_CHARACTERS:
        raise Unreadable(
            f"The submission's code is over the limit of {_mb(limits.CODE_CHARACTERS)}."
        )
    if not any(cell.text.strip() for cell in cells) and not prose:
        raise Unreadable(f"{' and '.join(names[:5])}: the file is empty.")
    data = {name: files[name] for name in files.keys() - names}
    texts = tuple((id, cell.text) for id, cell in prose)
    return Sources(tuple(cells), texts, data, tuple(cell for _, cell in prose))


def written_file(text: str) -> tuple[str, str, str] | None:
    """Return the path, the mode and the content of the file that a `%%writefile` cell writes."""
    if found := _WRITEFILE.match(text):
        return found[2], "a" if found[1] else "w", text[found.end() :].removesuffix("\n") + "\n"
    return None


def places(cells: Sequence[Cell], frames: Iterable[Frame]) -> tuple[Place, ...]:
    """Return the lines that `frames` point to, leaving out any that do not exist."""
    found = []
    for index, line in frames:
        lines = cells[index].text.split("\n") if 0 <= index < len(cells) else []
        if 1 <= line <= len(lines):
            cell = cells[index]
            found.append(Place(cell.file, cell.number, line, lines[line - 1].strip()[:200]))
    return tuple(found)


def _text(name: str, content: bytes) -> str:
    # A stray byte in a comment must not cost the file, nor hide its declaration of an encoding.
    head = (line.decode(errors="replace").encode() for line in content[:1000].splitlines(True))
    try:
        text = content.decode(tokenize.detect_encoding(lambda: next(head, b""))[0], "replace")
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise Unreadable(f"{name} declares an encoding that cannot be read ({error}).") from None
    if "\0" in text:
        raise Unreadable(
            f"{name} is not UTF-8 text: it is damaged, binary or saved as UTF-16. "
            "Open it and save it as UTF-8."
        )
    return text


def _mb(size: int) -> str:
    return f"{size // limits.MB} MB"
