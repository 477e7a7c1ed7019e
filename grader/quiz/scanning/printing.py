"""A paper's answer sheet, as calls of the functions in `formats/templates/answer_sheet.typ`."""

from functools import cache

import zxingcpp

from ..builds import Build, Paper
from ..formats.typst_math import string
from . import layout
from .layout import Box, Design


class AnswerSheets:
    """The answer sheets of one build's papers."""

    def __init__(self, build: Build) -> None:
        self._build, self._pages = build, layout.sheet_pages(build)

    def source(self, paper: Paper) -> str:
        """Return the Typst source of one paper's sheet."""
        pages = self._pages[paper.code]
        return "".join(
            _page(self._build, paper, number, len(pages), boxes)
            for number, boxes in enumerate(pages, 1)
        )


def _page(build: Build, paper: Paper, number: int, count: int, boxes: list[Box]) -> str:
    codes = "".join(
        f"({x}, {y}, {string(_code(layout.code_text(paper.code, number, corner)))}),"
        for corner, (x, y) in enumerate(layout.CORNERS)
    )
    placed = "".join(f"({b.x}, {b.y}, {string(b.label)}, {_drawing(b.design)}),\n" for b in boxes)
    words = (build.title, paper.name, paper.student, paper.code, f"page {number} of {count}")
    sizes = f"{layout.WIDTH}, {layout.HEIGHT}, {layout.CODE_SIDE}"
    return f"#answer-sheet({sizes}, {', '.join(map(string, words))}, ({codes}), ({placed}))\n"


def _code(text: str) -> str:
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    svg = code.to_svg(add_quiet_zones=False)
    return svg[svg.index("<svg") :]


@cache
def _drawing(design: Design) -> str:
    centres = "".join(f"({bubble.x:g}, {bubble.y:g})," for bubble in design.bubbles)
    places = (group.writing for group in design.groups if group.writing)
    writing = "".join("({:g}, {:g}, {:g}, {:g}),".format(*place) for place in places)
    captions = "".join(f"({string(text)}, {x:g}, {y:g})," for text, x, y in design.captions)
    sizes = f"{design.width:g}, {design.height:g}, {layout.RADIUS}, {layout.RING}, {layout.OUTLINE}"
    return f"answer-box({sizes}, ({centres}), ({writing}), ({captions}))"
