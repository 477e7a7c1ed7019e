"""Printed papers, their key, and the sheet into which responses are typed."""

import importlib
from importlib import resources
from types import ModuleType

from ...errors import NumgradeError
from ...tabular import table_bytes
from ..builds import Build, Paper, Variant
from ..items import Part
from .typesetting import joined
from .typst_math import string
from .typst_text import PAPER, with_plots

SHEET_HEADER = ("id", "name", "paper")  # then `Build.columns`

_SIZES = {"a4": "a4", "letter": "us-letter"}
_INSTRUCTIONS = {
    "single": "Write one letter.",
    "multiple": "Write all the letters that apply. A wrong one cancels a right one.",
    "true_false": "Write True or False.",
}


def typesetter() -> ModuleType:
    """Return the Typst library, or say how to install it."""
    try:
        return importlib.import_module("typst")
    except ImportError as error:
        raise NumgradeError("Papers need an extra: pip install 'numgrade[pdf]'") from error


def papers_pdf(build: Build, size: str) -> bytes:
    """Return all the papers, as one file to print."""
    columns, instructions = build.columns(), PAPER.block(build.instructions)
    calls = []
    for paper in build.papers:
        variants = [build.variants[code] for code in paper.variants]
        questions = ",\n".join(_question(variant, columns[variant.slot]) for variant in variants)
        labels = ", ".join(map(string, (paper.code, paper.name, paper.student)))
        heading = f"{string(build.title)}, [{instructions}], {labels}"
        calls.append(f"#paper({heading},\n{questions})")
    return _pdf(build.title, size, "\n".join(calls))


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

    entries = ",\n".join(map(entry, build.papers))
    return _pdf(f"{build.title}: key", size, f"#key({string(build.title)}, {entries})")


def response_sheet(build: Build) -> bytes:
    """Return a CSV file with a row for each paper, and an empty cell for each answer box."""
    columns = [column for slot in build.columns() for column in slot]
    rows = [[paper.student, paper.name, paper.code, *[""] * len(columns)] for paper in build.papers]
    return table_bytes([[*SHEET_HEADER, *columns], *rows])


def _question(variant: Variant, columns: list[str]) -> str:
    item = variant.item
    points = f"{variant.points:g} point" + "s" * (variant.points != 1)
    parts = ", ".join(_part(*pair) for pair in zip(item.parts, columns, strict=False))
    labels = f"{variant.slot + 1}, {string(points)}, {string(variant.code)}"
    return with_plots(f"question({labels}, [{PAPER.block(item.stem)}], {parts})", item)


def _part(part: Part, column: str) -> str:
    lettered = part.answers if part.kind in ("single", "multiple") else ()
    choices = "".join(f"[{PAPER.line(answer.text)}]," for answer in lettered)
    room = "0cm" if part.answers[0].value is None else "1.2cm" if lettered else "2.4cm"
    labels = f"{string(_INSTRUCTIONS.get(part.kind, part.instruction))}, {string(column)}"
    return f"part([{PAPER.block(joined(part))}], {labels}, {room}, ({choices}))"


def _within(part: Part) -> str:
    return f"± {part.tolerance:g}" if part.tolerance else ""


def _pdf(title: str, size: str, calls: str) -> bytes:
    typst, size = typesetter(), _SIZES[size]
    layout = (resources.files(__package__) / "templates/papers.typ").read_text("utf-8")
    settings = f"#set document(title: {string(title)}, date: none)\n#set page({string(size)})\n"
    try:
        return typst.Compiler((settings + layout + calls).encode()).compile(pdf_tags=False)
    except typst.TypstError as error:
        raise NumgradeError(f"The papers could not be typeset: {error}") from error
