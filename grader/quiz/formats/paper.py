"""Printed papers, their key, and the sheet into which responses are typed."""

import importlib.util
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import BinaryIO, cast

from ...errors import NumgradeError
from ...gradebook.tabular import table_bytes
from ...phrases import counted
from ..builds import Build, Paper, QuizVariant
from ..items import Item, Part
from ..pictures import picture_bytes
from .typesetting import filled, joined
from .typst_math import string
from .typst_text import PAPER, plots_named

SHEET_HEADER = ("id", "name", "paper")  # then `Build.columns`

# Typst holds about half a megabyte for each question that it lays out, so it gets a few at once.
_QUESTIONS_AT_ONCE = 40
_KEYS_AT_ONCE = 60
# It also keeps the layout of its last ten documents. Empty ones push the earlier batch out.
_DOCUMENTS_CACHED = 10
_SIZES = {"a4": "a4", "letter": "us-letter"}
_INSTRUCTIONS = {
    "single": "Write one letter.",
    "multiple": "Write all the letters that apply. A wrong one cancels a right one.",
    "true_false": "Write True or False.",
    "matching": "Write a letter for each row. A letter may be used more than once, or not at all.",
    "ordering": "Write the letters in order. Each one in its right place earns a share.",
    "gaps": "Write a letter for each gap.",
}
_WIDTHS = {"text": "6cm", "array": "2cm"}  # of an answer box


def require_extra() -> None:
    """Say how to install what papers need, if it is missing."""
    if not all(map(importlib.util.find_spec, ("typst", "pypdf"))):
        raise NumgradeError("Papers need an extra: pip install 'numgrade[pdf]'")


def write_papers(build: Build, size: str, answer_sheet: bool, file: BinaryIO) -> None:
    """Write all the papers, as one file to print. An `answer_sheet` replaces the answer boxes."""
    columns, instructions = build.columns(), PAPER.block(build.instructions)
    if answer_sheet:
        from ..scanning.printing import AnswerSheets

        sheets = AnswerSheets(build)
        instructions += (
            "\n\n*Give your answers on the answer sheet, at the end. Only it is marked.*"
        )

    def call(paper: Paper) -> str:
        variants = [build.variants[code] for code in paper.variants]
        questions = ",\n".join(_question(v, columns[v.slot], answer_sheet) for v in variants)
        labels = ", ".join(map(string, (paper.code, paper.name, paper.student)))
        ending = sheets.source(paper) if answer_sheet else ""
        return f"#paper({string(build.title)}, [{instructions}], {labels},\n{questions})\n{ending}"

    batches = _batches(build.papers, max(1, _QUESTIONS_AT_ONCE // len(build.slots)))
    plots = {n: content for v in build.variants.values() for n, content in v.item.plots.items()}
    _write(build.title, size, ("".join(map(call, batch)) for batch in batches), plots, file)


def write_key(build: Build, size: str, file: BinaryIO) -> None:
    """Write the right responses for each paper."""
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
    _write(f"{build.title}: key", size, calls, {}, file)


def response_sheet(build: Build) -> bytes:
    """Return a CSV file with a row for each paper, and an empty cell for each answer box."""
    columns = [column for slot in build.columns() for column in slot]
    rows = [[paper.student, paper.name, paper.code, *[""] * len(columns)] for paper in build.papers]
    return table_bytes([[*SHEET_HEADER, *columns], *rows])


def _question(variant: QuizVariant, columns: list[str], answer_sheet: bool) -> str:
    item = variant.item
    points = counted(variant.points, "point")
    parts = ", ".join(_part(*pair, answer_sheet) for pair in zip(item.parts, columns, strict=False))
    labels = f"{variant.slot + 1}, {string(points)}, {string(variant.code)}"
    labels += f", tall: {str(_may_be_tall(item)).lower()}"
    return f"question({labels}, [{PAPER.block(item.stem)}], {parts})"


def _part(part: Part, column: str, answer_sheet: bool) -> str:
    first, prompt = part.fields[0], PAPER.block(joined(part))
    is_lettered = first.kind in ("single", "multiple") and part.kind != "gaps"
    choices = "".join(f"[{PAPER.line(a.text)}]," for a in first.answers) if is_lettered else ""
    if part.kind == "matching":
        prompt += f"#enum({''.join(f'[{PAPER.line(blank.prompt)}],' for blank in part.blanks)});"
    if part.kind == "gaps":
        prompt = filled(prompt, [f"({n + 1})\u00a0______" for n in range(len(part.blanks))])
        prompt += f"#enum({''.join(f'[#{string(_options(blank))};],' for blank in part.blanks)});"
    room = "0cm" if first.answers[0].value is None else "1.2cm" if is_lettered else "2.4cm"
    instruction = part.instruction if answer_sheet else _INSTRUCTIONS.get(part.kind)
    labels = f"{string(instruction or part.instruction)}, {string(column)}"
    count = 0 if answer_sheet else len(part.fields)
    boxes = f"boxes: {count}, across: {part.columns or len(part.fields)}"
    boxes += f", width: {_WIDTHS.get(part.kind, '1.1cm' if part.blanks else '3.4cm')}"
    return f"part([{prompt}], {labels}, {room}, ({choices}), {boxes})"


def _options(blank: Part) -> str:
    return "    ".join(f"({letter}) {answer.text}" for letter, answer in blank.lettered)


def _within(part: Part) -> str:
    return f"± {part.tolerance:g}" if part.tolerance else ""


def _may_be_tall(item: Item) -> bool:
    """Return whether a question could come near a page's height, and so is worth measuring."""
    fields = [field for part in item.parts for field in part.fields]
    choices = [a.text for field in fields if field.kind != "number" for a in field.answers]
    text = "\n".join([item.asked, *choices])
    lines = sum(1 + len(line) // 70 for line in text.split("\n")) + text.count("\\\\")
    return lines + 10 * text.count("![") > 28


def _batches(papers: Sequence[Paper], count: int) -> Iterator[Sequence[Paper]]:
    return (papers[start : start + count] for start in range(0, len(papers), count))


def _write(
    title: str, size: str, batches: Iterable[str], plots: Mapping[str, str], file: BinaryIO
) -> None:
    """Typeset each batch of calls, and join them so that each begins on an odd page."""
    import typst

    from .joining import join_pdfs

    templates = resources.files(__package__) / "templates"
    layout = "".join((templates / f).read_text("utf-8") for f in ("papers.typ", "answer_sheet.typ"))
    settings = f"#set document(date: none)\n#set page({string(_SIZES[size])})\n"
    fonts = typst.Fonts()

    def typeset(calls: str) -> bytes:
        for _ in range(_DOCUMENTS_CACHED):
            typst.compile(b"", font_paths=fonts, format="svg")
        with tempfile.TemporaryDirectory() as folder:
            for name in plots_named(calls):
                Path(folder, name).write_bytes(picture_bytes(name, plots[name]))
            source = Path(folder, "papers.typ")
            source.write_text(settings + layout + calls, "utf-8")
            try:
                return cast(bytes, typst.compile(source, font_paths=fonts, pdf_tags=False))
            except typst.TypstError as error:
                raise NumgradeError(f"The papers could not be typeset: {error}") from error

    join_pdfs(map(typeset, batches), title, file)
