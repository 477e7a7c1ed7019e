"""A whole submission as blocks to show: code, prose, and the outputs that the student saved."""

import base64
import difflib
import functools
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..copies.collecting import code_cells
from ..course.variants.stamps import stamps_in
from ..errors import Unreadable
from ..gradebook.outlines import names_a_picture
from ..judging.records import TaskResult
from ..loading.cells import Cell, read_sources
from ..loading.notebooks import Forms, StoredNotebook, read_notebook
from ..quiz.pictures import data_url
from ..reports.prose import clipped

MOST_BLOCKS = 2000
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_MOST_ROWS = 200
_COMPARED_LINES, _CHANGED_LINES = 10_000, 400
_RECOGNISED = 2000  # characters by which an answer is found in its notebook


@dataclass(frozen=True)
class Block:
    """One thing to show. Code that has a `file` can be commented on, from its `line` on."""

    kind: Literal["file", "code", "prose", "output", "picture", "table", "note"]
    text: str = ""  # of a picture, its `data:` address
    file: str | None = None
    cell: int | None = None
    line: int = 1
    rows: list[list[str]] = field(default_factory=list)
    attachments: dict[str, str] = field(default_factory=dict)


def whole_work(files: Mapping[str, bytes]) -> list[Block]:
    """Return every file's blocks, each file's after one that names it."""
    blocks: list[Block] = []
    for name in sorted(files):
        blocks += [Block("file", name), *_of_file(name, files[name])]
    beside = {
        PurePosixPath(file.text).name: picture.text
        for file, picture in pairwise(blocks)
        if (file.kind, picture.kind) == ("file", "picture")
    }
    blocks = [replace(block, attachments=beside | block.attachments) for block in blocks]
    return blocks[:MOST_BLOCKS] + [Block("note", "It goes on.")] * (len(blocks) > MOST_BLOCKS)


def answer_blocks(result: TaskResult, files: Mapping[str, bytes]) -> list[Block]:
    """Return one answer, with what it printed and drew when it was graded."""
    blocks = []
    if result.cells:
        cells = code_cells(files)
        for part in result.cells:
            is_code = part.kind == "code"
            blocks.append(_located(part.text, cells) if is_code else _prose(part.text, files))
            blocks += [Block("output", clipped(part.output))] * bool(part.output)
            blocks += (Block("picture", picture) for picture in part.pictures)
    elif result.answer is not None:
        blocks += [_prose(result.answer, files)] if result.answer else []
    elif listings := dict.fromkeys(each for check in result.checks for each in check.listings):
        blocks += (Block("code", each.text, each.file, each.cell, each.line) for each in listings)
    elif result.cause != "not attempted":
        blocks += map(code_block, code_cells(files))
    return blocks


def changes(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> list[str]:
    """Return a unified diff of two attempts' code and prose, whatever their files are called."""

    def lines(files: Mapping[str, bytes]) -> list[str]:
        written = (block for block in whole_work(files) if block.kind in ("code", "prose"))
        return [line for block in written for line in block.text.split("\n")][:_COMPARED_LINES]

    found = list(difflib.unified_diff(lines(before), lines(after), lineterm="", n=2))[3:]
    return found[:_CHANGED_LINES] + [" It goes on."] * (len(found) > _CHANGED_LINES)


@functools.lru_cache(maxsize=256)
def highlighted(code: str) -> list[Markup]:
    """Return each line of some Python as HTML."""
    html = highlight(clipped(code), PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]


def _prose(text: str, files: Mapping[str, bytes]) -> Block:
    """A record holds only an answer's text. Its pictures are in its cell, or in files beside it."""
    if names_a_picture(text):
        for block in reversed(whole_work(files)):
            if block.kind == "prose" and text[:_RECOGNISED].strip() in block.text:
                return block
    return Block("prose", text)


def _located(text: str, cells: tuple[Cell, ...]) -> Block:
    for cell in reversed(cells):
        if (start := cell.text.find(text)) >= 0:
            return Block("code", text, cell.file, cell.number, cell.text.count("\n", 0, start) + 1)
    return Block("code", text)


def code_block(cell: Cell) -> Block:
    """Return a cell's code, but not the pages of packed data in a notebook's setup cell."""
    if cell.number and stamps_in([cell.text]) and "self_check" in cell.text:
        return Block("note", "The handout's setup cell is not shown.")
    return Block("code", cell.text, cell.file, cell.number)


def _of_file(name: str, content: bytes) -> list[Block]:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _PICTURES:
        return [Block("picture", data_url(f"image/{_PICTURES[suffix]}", content))]
    if suffix == ".md":
        return [Block("prose", content.decode("utf-8-sig", "replace"))]
    try:
        cells = {cell.number: cell for cell in read_sources({name: content}).cells}
    except Unreadable as error:
        is_code = suffix in (".py", ".ipynb")
        return [Block("note", str(error) if is_code else "This kind of file is not shown.")]
    if None in cells:
        return [code_block(cells[None])]
    return list(_of_notebook(read_notebook(name, content), cells))


def _of_notebook(notebook: StoredNotebook, code: dict[int | None, Cell]) -> Iterator[Block]:
    for cell in notebook.cells:
        if cell.number in code:
            yield code_block(code[cell.number])
            yield from (_of_output(forms) for forms in cell.outputs if any(forms.values()))
        else:
            own = {name: _of_output(forms).text for name, forms in cell.attachments.items()}
            yield Block("prose", cell.text, attachments=own)


def _of_output(forms: Forms) -> Block:
    """Return the richest form of an output that is safe to show."""
    for kind in ("image/png", "image/jpeg", "image/gif"):
        with suppress(KeyError, ValueError):
            return Block("picture", data_url(kind, base64.b64decode(forms[kind])))
    if svg := forms.get("image/svg+xml"):
        return Block("picture", data_url("image/svg+xml", svg.encode()))
    if rows := _TableReader().rows_in(forms.get("text/html", "")):
        return Block("table", rows=rows)
    if written := forms.get("text/markdown") or forms.get("text/latex"):
        return Block("prose", written)
    if "text/plain" in forms:
        return Block("output", clipped(_COLOURS.sub("", forms["text/plain"])))
    return Block("note", "This kind of output is not shown.")


class _TableReader(HTMLParser):
    """Takes the text of the cells out of an HTML table, and nothing else."""

    def rows_in(self, html: str) -> list[list[str]]:
        self._rows: list[list[str]] = []
        self._spans: dict[tuple[int, int], None] = {}  # the places that a cell above also fills
        self._in_cell = False
        with suppress(AssertionError):  # as the parser refuses some broken declarations
            self.feed(clipped(html))
        return [row for row in self._rows[:_MOST_ROWS] if row]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._rows.append([])
        self._in_cell = bool(self._rows) and (self._in_cell or tag in ("td", "th")) and tag != "tr"
        if self._in_cell and tag in ("td", "th"):
            top, row = len(self._rows) - 1, self._rows[-1]
            while (top, len(row)) in self._spans:
                row.append("")
            down, across = (_span(dict(attrs).get(name)) for name in ("rowspan", "colspan"))
            places = ((top + i, len(row) + j) for i in range(down) for j in range(across))
            self._spans |= dict.fromkeys(places)
            row.append("")

    def handle_endtag(self, tag: str) -> None:
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            self._rows[-1][-1] += data


def _span(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"[1-9]|[12][0-9]", text) else 1
