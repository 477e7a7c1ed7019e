"""Printed papers, their key, and the sheet into which responses are typed."""

import importlib.util
import io
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import cast

from ...errors import NumgradeError
from ...gradebook.tabular import table_bytes
from ...phrases import counted
from ..builds import Build, Paper, Variant
from ..items import Item, Part
from .typesetting import joined
from .typst_math import string
from .typst_text import PAPER, with_plots

SHEET_HEADER = ("id", "name", "paper")  # then `Build.columns`

# Typst holds about half a megabyte for each question that it lays out, so it gets a few at once.
_QUESTIONS_AT_ONCE = 60
_KEYS_AT_ONCE = 200
_SIZES = {"a4": "a4", "letter": "us-letter"}
_INSTRUCTIONS = {
    "single": "Write one letter.",
    "multiple": "Write all the letters that apply. A wrong one cancels a right one.",
    "true_false": "Write True or False.",
}


def require_extra() -> None:
    """Say how to install what papers need, if it is missing."""
    if not all(map(importlib.util.find_spec, ("typst", "pypdf"))):
        raise NumgradeError("Papers need an extra: pip install 'numgrade[pdf]'")


def papers_pdf(build: Build, size: str) -> bytes:
    """Return all the papers, as one file to print."""
    columns, instructions = build.columns(), PAPER.block(build.instructions)

    def call(paper: Paper) -> str:
        variants = [build.variants[code] for code in paper.variants]
        questions = ",\n".join(_question(variant, columns[variant.slot]) for variant in variants)
        labels = ", ".join(map(string, (paper.code, paper.name, paper.student)))
        return f"#paper({string(build.title)}, [{instructions}], {labels},\n{questions})\n"

    batches = _batches(build.papers, max(1, _QUESTIONS_AT_ONCE // len(build.slots)))
    return _pdf(build.title, size, ("".join(map(call, batch)) for batch in batches))


def key_pdf(build: Build, size: str) -> bytes:
    """Return the right responses for each paper."""
    columns = build.columns()

    def entry(paper: Paper) -> str:
        answers = [
            f"({string(column)}, {string(part.key)}, {string(_within(part))}),"
            for variant in map(build.variants.__getitem__, paper.variants)
            for column, part in zip(columns[variant.slot], variant.item.parts, strict=False)
        ]
        who = "  ".join(filter(None, (paper.name, paper.student)))
        return f"({string(paper.code)}, {string(who)}, ({''.join(answers)}))"

    batches = _batches(build.papers, _KEYS_AT_ONCE)
    calls = (f"#key({string(build.title)}, {', '.join(map(entry, batch))})" for batch in batches)
    return _pdf(f"{build.title}: key", size, calls)


def response_sheet(build: Build) -> bytes:
    """Return a CSV file with a row for each paper, and an empty cell for each answer box."""
    columns = [column for slot in build.columns() for column in slot]
    rows = [[paper.student, paper.name, paper.code, *[""] * len(columns)] for paper in build.papers]
    return table_bytes([[*SHEET_HEADER, *columns], *rows])


def _question(variant: Variant, columns: list[str]) -> str:
    item = variant.item
    points = counted(variant.points, "point")
    parts = ", ".join(_part(*pair) for pair in zip(item.parts, columns, strict=False))
    labels = f"{variant.slot + 1}, {string(points)}, {string(variant.code)}"
    labels += f", tall: {str(_may_be_tall(item)).lower()}"
    return with_plots(f"question({labels}, [{PAPER.block(item.stem)}], {parts})", item)


def _part(part: Part, column: str) -> str:
    lettered = part.answers if part.kind in ("single", "multiple") else ()
    choices = "".join(f"[{PAPER.line(answer.text)}]," for answer in lettered)
    room = "0cm" if part.answers[0].value is None else "1.2cm" if lettered else "2.4cm"
    labels = f"{string(_INSTRUCTIONS.get(part.kind, part.instruction))}, {string(column)}"
    return f"part([{PAPER.block(joined(part))}], {labels}, {room}, ({choices}))"


def _within(part: Part) -> str:
    return f"± {part.tolerance:g}" if part.tolerance else ""


def _may_be_tall(item: Item) -> bool:
    """Return whether a question could come near a page's height, and so is worth measuring."""
    choices = [a.text for part in item.parts if part.kind != "number" for a in part.answers]
    text = "\n".join([item.asked, *choices])
    lines = sum(1 + len(line) // 70 for line in text.split("\n")) + text.count("\\\\")
    return lines + 10 * text.count("![") > 28


def _batches(papers: Sequence[Paper], count: int) -> Iterator[Sequence[Paper]]:
    return (papers[start : start + count] for start in range(0, len(papers), count))


def _pdf(title: str, size: str, batches: Iterable[str]) -> bytes:
    """Typeset each batch of calls, and join them so that each begins on an odd page."""
    import pypdf
    import typst

    layout = (resources.files(__package__) / "templates/papers.typ").read_text("utf-8")
    settings = f"#set document(date: none)\n#set page({string(_SIZES[size])})\n"
    compiler, whole = typst.Compiler(), pypdf.PdfWriter()
    for calls in batches:
        try:
            piece = compiler.compile((settings + layout + calls).encode(), pdf_tags=False)
        except typst.TypstError as error:
            raise NumgradeError(f"The papers could not be typeset: {error}") from error
        if len(whole.pages) % 2:
            whole.add_blank_page()
        for page in pypdf.PdfReader(io.BytesIO(cast(bytes, piece))).pages:
            whole.add_page(page)
    whole.add_metadata({"/Title": title})
    whole.write(file := io.BytesIO())
    return file.getvalue()
