"""Markdown to a format's own markup, at the speed that hundreds of variants need.

Parsing is slow, and the variants of a text differ in their formulas, numbers and plots. So those
are lifted out, the skeleton that remains is parsed once, and they are put back for each variant.
"""

import base64
import functools
import html
import re
from collections.abc import Callable

from ...course.markup import BrokenFormula, mathml, new_parser
from ..items import Item, Part

# A lifted piece leaves its index between these two. The first changes if it is read as a formula.
_TEXT, _INLINE, _DISPLAY, _END = "\ue002", "\ue003", "\ue004", "\ue005"
_HOLE = re.compile(f"([{_TEXT}{_INLINE}{_DISPLAY}])(\\d+){_END}")
_VARYING = re.compile(
    r"""(?=[`\\$\d−-])(?:
        (`+)(?s:.*?)\1 | \\.
      | (\$\$?)((?:[^$\\\n]|\\[^\n]|\\?\n(?![ \t]*[\n>]))+)\2
      | (?:(?<=[^\s>*+-]\ )|(?<=[^\]]\())([-−]?\d+(?:\.\d+)?))""",
    re.VERBOSE,
)
_PLOT = re.compile(r"plot-\d+\.svg")
_IMAGE = re.compile(r'<img src="([^"]*)"')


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
        self._convert = functools.lru_cache(1 << 16)(self._converted)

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


def _delimited(latex: str, display: bool) -> str:
    mathml(latex, display)  # an LMS would show a broken formula to the class
    text = html.escape(" ".join(latex.split()), quote=False)
    return rf"\[{text}\]" if display else rf"\({text}\)"


# For a page of our own, and for an LMS, which typesets LaTeX itself and has no style sheet of ours.
PAGE = _html(mathml)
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


def page_block(text: str, item: Item) -> str:
    """Return some of an item's text as HTML that holds its own plots."""

    def address(name: str) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(item.plots[name].encode()).decode()

    return with_plots(PAGE.block(text), address)


def plots_in(markup: str) -> list[str]:
    """Return the names of the plots that some HTML shows."""
    return list(dict.fromkeys(_IMAGE.findall(markup)))


def check_markup(item: Item, *typesetters: Typesetter) -> None:
    """Raise `BrokenFormula` if some text of `item` cannot be shown. The work is not lost: what
    was converted is remembered."""
    for typesetter in typesetters:
        for text in (item.stem, item.solution, *map(joined, item.parts)):
            typesetter.block(text)
            for name in plots_in(PAGE.block(text)) if "![" in text else ():
                if name not in item.plots:
                    raise BrokenFormula(name, "a picture must be a Plot, to travel with the quiz")
        for part in item.parts:
            for answer in part.answers:
                typesetter.line(answer.text)
                typesetter.line(answer.hint)
