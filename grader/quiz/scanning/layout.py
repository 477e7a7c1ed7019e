"""Where everything is on an answer sheet, in millimetres from the top left of its frame.

Printing and reading both work this out from the build's record. Sheets that were printed must
stay readable, so any change of a position needs a new `FORMAT`, which each sheet's codes carry.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from ..builds import Build, Paper
from ..items import LETTERS, Part

FORMAT = 1

WIDTH, HEIGHT = 180.0, 254.0  # the frame, which fits on both A4 and Letter
CODE_SIDE = 16.8
CORNERS = [(x, y) for y in (0.0, HEIGHT - CODE_SIDE) for x in (0.0, WIDTH - CODE_SIDE)]
PITCH, RADIUS = 4.8, 1.6  # of the bubbles
RING, OUTLINE = 0.25, 0.2  # the widths of the lines around a bubble and around a box
ID = "id"  # the label of the box for the student's id

_TOP, _BOTTOM, _GAP = 21.0, HEIGHT - 21.0, 1.2
_ID_DIGITS, _FEWEST_COLUMNS = 10, 6
_DIGITS = "0123456789"

Rectangle = tuple[float, float, float, float]  # x, y, width and height


@dataclass(frozen=True)
class Bubble:
    """A circle that stands for `symbol`. Its centre is measured from the corner of its box."""

    symbol: str
    x: float
    y: float


@dataclass(frozen=True)
class BubbleGroup:
    """Bubbles of which one is filled, or `several`; and the place where the same is written."""

    bubbles: tuple[Bubble, ...]
    several: bool = False
    writing: Rectangle | None = None


@dataclass(frozen=True)
class Design:
    """What is inside a box. The filled symbols of its groups, in order, spell the response."""

    width: float
    height: float
    groups: tuple[BubbleGroup, ...]
    captions: tuple[tuple[str, float, float], ...] = ()  # each with its centre

    @property
    def bubbles(self) -> list[Bubble]:
        return [bubble for group in self.groups for bubble in group.bubbles]


@dataclass(frozen=True)
class Box:
    """The place for one response. `column` names its part as the typed sheet does, such as "2a"."""

    column: str
    label: str
    design: Design
    x: float = 0
    y: float = 0


def sheet_pages(build: Build) -> dict[str, list[list[Box]]]:
    """Return, for each paper's code, the boxes on each page of its answer sheet."""
    columns = build.columns()
    # Every student's grid is as wide as the longest key in the pool, and so tells little of theirs.
    widths = [_FEWEST_COLUMNS] * len(build.slots)
    for variant in build.variants.values():
        fields = (field for part in variant.item.parts for field in part.fields)
        keys = [field.key.lstrip("-") for field in fields if field.kind == "number"]
        widths[variant.slot] = max([widths[variant.slot], *map(len, keys)])

    def boxes(paper: Paper) -> Iterator[Box]:
        if not paper.student:
            yield Box(ID, "Digits of your id", _grid(_ID_DIGITS, _DIGITS, signed=False))
        for variant in map(build.variants.__getitem__, paper.variants):
            for column, part in zip(columns[variant.slot], variant.item.parts, strict=False):
                for label, field in zip(_labels(column, part), part.fields, strict=True):
                    yield Box(column, label, _design(field, widths[variant.slot]))

    return {paper.code: _arranged(list(boxes(paper))) for paper in build.papers}


def code_text(paper: str, page: int, corner: int) -> str:
    """Return what the QR code in one corner says. It is short, so that its squares are large."""
    return f"NG{FORMAT} {paper.removeprefix('P-')} {page} {corner}"


def _labels(column: str, part: Part) -> list[str]:
    if not part.blanks:
        return [column]
    if part.kind == "array":
        places = (divmod(index, part.columns) for index in range(len(part.blanks)))
        return [f"{column} ({row + 1}, {across + 1})" for row, across in places]
    return [f"{column}.{number}" for number in range(1, len(part.blanks) + 1)]


def _design(field: Part, width: int) -> Design:
    if field.kind == "number":
        return _grid(width, "." + _DIGITS, signed=True)
    if field.kind == "true_false":
        return _choices(("True", "False"), several=False)
    if field.kind == "text":
        return Design(71.0, 15.0, (BubbleGroup((), writing=(2.0, 5.0, 67.0, 8.6)),))
    return _choices(tuple(LETTERS[: len(field.answers)]), field.kind == "multiple")


@cache
def _choices(symbols: tuple[str, ...], several: bool) -> Design:
    step = PITCH if len(symbols[0]) == 1 else 2 * PITCH
    bubbles = tuple(Bubble(symbol, 5.4 + i * step, 11.0) for i, symbol in enumerate(symbols))
    captions = [(bubble.symbol, bubble.x, 6.8) for bubble in bubbles]
    captions += [("all that apply", 25.0, 2.6)] if several else []
    width = max(35.0, bubbles[-1].x + 5.4)
    return Design(width, 15.0, (BubbleGroup(bubbles, several),), tuple(captions))


@cache
def _grid(columns: int, symbols: str, signed: bool) -> Design:
    across = [7.0 + column * PITCH for column in range(columns)]
    down = [16.4 + row * PITCH for row in range(len(symbols))]
    groups = [
        BubbleGroup(
            tuple(Bubble(symbol, x, y) for symbol, y in zip(symbols, down, strict=True)),
            writing=(x - PITCH / 2, 6.8, PITCH, 6.0),
        )
        for x in across
    ]
    captions = [(symbol.replace(".", "•"), 2.4, y) for symbol, y in zip(symbols, down, strict=True)]
    if signed:
        groups.insert(0, BubbleGroup((Bubble("-", across[-1], 3.4),)))
        captions.append(("minus", across[-1] - 7.4, 3.4))
    return Design(across[-1] + 4.0, 68.0, tuple(groups), tuple(captions))


def _arranged(boxes: list[Box]) -> list[list[Box]]:
    """Put the boxes in rows: the tall ones first, so that a row wastes no height."""
    pages: list[list[Box]] = [[]]
    x, y, row_height = 0.0, _TOP, 0.0
    for box in sorted(boxes, key=lambda box: -box.design.height):
        width, height = box.design.width, box.design.height
        if round(x + width, 1) > WIDTH or (row_height and height != row_height):
            x, y = 0.0, y + row_height + _GAP
        if y + height > _BOTTOM:
            pages.append([])
            x, y = 0.0, _TOP
        pages[-1].append(replace(box, x=round(x, 1), y=round(y, 1)))
        x, row_height = x + width + _GAP, height
    return pages
