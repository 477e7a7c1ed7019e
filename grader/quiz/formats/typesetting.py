"""Markdown to a format's own markup, at the speed that hundreds of variants need.

Parsing is slow, and the variants of a text differ in their formulas, numbers and plots. So those
are lifted out, the skeleton that remains is parsed once, and they are put back for each variant.
"""

import functools
import html
import re
from collections.abc import Callable, Sequence

from ...course.markup import PRICE, BrokenFormula, mathml, new_parser
from ...course.markup.wrapping import wrappable
from ..items import BLANK, Item, Part
from ..pictures import data_address

# A lifted piece leaves its index between these two. The first changes if it is read as a formula.
_TEXT, _INLINE, _DISPLAY, _END = "\ue002", "\ue003", "\ue004", "\ue005"
_HOLE = re.compile(f"([{_TEXT}{_INLINE}{_DISPLAY}])(\\d+){_END}")
_VARYING = re.compile(
    r"""(?=[`\\$\d−-])(?:
        (`+)(?s:.*?)\1 | \\. | """
    + PRICE
    + r"""
      | (\$\$?)((?:[^$\\\n]|\\[^\n]|\\?\n(?![ \t]*[\n>]))+)\2
      | (?:(?<=[^\s>*+-]\ )|(?<=[^\]]\())([-−]?\d+(?:\.\d+)?))""",
    re.VERBOSE,
)
_PLOT = re.compile(r"plot-\d+\.(?:svg|png|jpg)")
_IMAGE = re.compile(r'<img src="([^"]*)"')


class MissingPicture(BrokenFormula):
    """A link to a picture that cannot travel with the quiz."""

    def __str__(self) -> str:
        return (
            f"there is no picture file {self.latex} in the course. Give its path from the "
            "question's own folder, or use a Plot"
        )


class Typesetter:
    """Converts Markdown, given how to convert a skeleton, a formula and a piece of plain text."""

    def __init__(
        self,
        skeleton: Callable[[str, bool], str],
        formula: Callable[[str, bool], str],
        escape: Callable[[str], str],
    ) -> None:
        self._formula, self._escape = formula, escape
        self._pieces = functools.lru_cache(4096)(lambda *key: _HOLE.split(skeleton(*key)))
        self._convert = functools.lru_cache(4096)(self._converted)

    def block(self, text: str) -> str:
        """Convert paragraphs."""
        return self._convert(text, False)

    def line(self, text: str) -> str:
        """Convert a choice or a hint, with no paragraph around it."""
        return self._convert(text, True)

    def _converted(self, text: str, inline: bool) -> str:
        lifted: list[str] = []
        plots = {name: f"plot-_{i}.svg" for i, name in enumerate(_PLOT.findall(text))}
        for name, stand_in in plots.items():
            text = text.replace(name, stand_in)

        def lift(match: re.Match[str]) -> str:
            _, dollars, formula, number = match.groups("")
            if not formula and not number:
                return match[0]
            lifted.append(formula or number)
            return f"{dollars}{_TEXT}{len(lifted) - 1}{_END}{dollars}"

        def restored(text: str) -> str:
            return _HOLE.sub(lambda hole: lifted[int(hole[2])], text)

        try:
            pieces = list(self._pieces(_VARYING.sub(lift, text), inline))
        except BrokenFormula as error:
            raise BrokenFormula(restored(error.latex), error.reason) from error
        for at in range(1, len(pieces), 3):
            kind, piece = pieces[at], lifted[int(pieces[at + 1])]
            is_text = kind == _TEXT
            made = (
                self._escape(piece) if is_text else self._formula(piece.strip(), kind == _DISPLAY)
            )
            pieces[at : at + 2] = made, ""
        converted = "".join(pieces)
        for name, stand_in in plots.items():
            converted = converted.replace(stand_in, name)
        return converted


def held_back(formula: Callable[[str, bool], str]) -> Callable[[str, bool], str]:
    """Return `formula` for use on a skeleton, where it leaves a lifted formula's hole open."""

    def convert(latex: str, display: bool) -> str:
        if _HOLE.fullmatch(latex):
            return (_DISPLAY if display else _INLINE) + latex[1:]
        if _HOLE.search(latex):
            raise BrokenFormula(latex, "a formula cannot run across a blank line or a quotation")
        return formula(latex, display)

    return convert


def _html(formula: Callable[[str, bool], str], table: str = "<table>") -> Typesetter:
    parser = new_parser(held_back(formula))

    def skeleton(text: str, inline: bool) -> str:
        converted = parser.renderInline(text) if inline else parser.render(text)
        return converted.replace("<table>", table).strip()

    return Typesetter(skeleton, formula, html.escape)


@functools.lru_cache(maxsize=4096)
def _wrapping(latex: str, display: bool) -> str:
    return wrappable(mathml(latex, display))


def _delimited(latex: str, display: bool) -> str:
    mathml(latex, display)  # an LMS would show a broken formula to the class
    text = html.escape(" ".join(latex.split()), quote=False)
    return rf"\[{text}\]" if display else rf"\({text}\)"


# For a page of our own, and for an LMS, which typesets LaTeX itself and has no style sheet of ours.
PAGE = _html(_wrapping)
LMS = _html(_delimited, '<table border="1" cellpadding="6" style="border-collapse: collapse">')


def joined(part: Part) -> str:
    """Return a part's prompt as Markdown, after its label."""
    if not part.label:
        return part.prompt
    is_prose = re.match(r"[^\W\d]|\$[^$]", part.prompt)
    return f"**({part.label})**" + (" " if is_prose else "\n\n") + part.prompt


def with_plots(markup: str, address: Callable[[str], str]) -> str:
    """Return HTML in which each plot's name is replaced by its `address`."""
    return _IMAGE.sub(lambda image: f'<img src="{address(image[1])}"', markup)


def with_own_plots(markup: str, item: Item) -> str:
    """Return some of an item's HTML with its plots inside it."""
    return with_plots(markup, lambda name: data_address(name, item.plots[name]))


def laid_out(part: Part, typesetter: Typesetter) -> str:
    """Return a part's prompt as HTML, with a place for each blank. `filled` fills those."""
    prompt = typesetter.block(joined(part))
    places = [f"⟦{number}⟧" for number in range(1, len(part.blanks) + 1)]
    if part.kind == "array":
        cells = [f"<td>{place}</td>" for place in places]
        rows = ["".join(cells[i : i + part.columns]) for i in range(0, len(cells), part.columns)]
        return f'{prompt}\n<table class="array"><tr>{"</tr><tr>".join(rows)}</tr></table>'
    if part.kind not in ("matching", "ordering"):
        return prompt
    lettered = part.blanks[0].lettered
    choices = "<br>".join(f"<b>({letter})</b> {typesetter.line(a.text)}" for letter, a in lettered)
    rows = [
        f"<li>{typesetter.line(blank.prompt)} {place}</li>"
        for blank, place in zip(part.blanks, places, strict=True)
    ]
    return f'{prompt}\n<p class="options">{choices}</p>\n<ol class="blanks">{"".join(rows)}</ol>'


def filled(markup: str, controls: Sequence[str]) -> str:
    """Return what `laid_out` gave, with each blank's own markup in its place."""
    return BLANK.sub(lambda place: controls[int(place[1]) - 1], markup) if controls else markup


def plots_in(markup: str) -> list[str]:
    """Return the names of the plots that some HTML shows."""
    return list(dict.fromkeys(_IMAGE.findall(markup)))


def check_markup(item: Item, *typesetters: Typesetter) -> None:
    """Raise `BrokenFormula` if some text of `item` cannot be shown."""
    for text in (item.stem, item.solution, *map(joined, item.parts)):
        for name in plots_in(PAGE.block(text)) if "![" in text else ():
            if name not in item.plots:
                raise MissingPicture(name, "no such file")
        for typesetter in typesetters:
            typesetter.block(text)
    for part in item.parts:
        if part.kind == "gaps" and len(BLANK.findall(PAGE.block(part.prompt))) != len(part.blanks):
            raise BrokenFormula("gap(", "a gap cannot stand inside a formula")
        texts = [blank.prompt for blank in part.blanks]
        texts += [answer.hint for field in part.fields for answer in field.answers]
        if part.kind != "text":
            texts += [answer.text for field in part.fields for answer in field.answers]
        for typesetter in typesetters:
            for text in texts:
                typesetter.line(text)
