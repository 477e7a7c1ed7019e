"""Markdown with mathematics, tables and code, as HTML that needs no network and no script."""

import functools
import html
import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ...errors import CourseError
from .wrapping import wrappable

# For the style sheet of any page that shows formulas. Chromium leaves table cells to the page.
MATH_CSS = """\
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", "DejaVu Math TeX Gyre",
  math; white-space: nowrap; }
math[display="block"], .formula { margin: .8em 0; padding: .2em 0; overflow: auto hidden; }
/* What still does not fit scrolls, and a shadow at the edge says so. */
@media screen and (max-width: 36rem) { math[display="block"], .formula {
  background: linear-gradient(to left, var(--card, Canvas) 40%, #0000) right / 3rem 100% no-repeat
    local, linear-gradient(to left, #8888, #0000) right / .9rem 100% no-repeat; } }
.formula { display: block; text-align: center; }
.formula math { margin: .15em 0; }
mtd { padding: .25ex .4em; }
menclose[notation="box"] { border: 1px solid; padding: .2em; }
"""

# A dollar sign and an amount that open no formula, because of what comes after them.
PRICE = r"""\$\d[\d,.]{0,24}(?=
    (?:[^$\n]|\n(?![ \t]*\n))*\s\$\d                          # $12 and a pad costs $3
  | [^$\\^_={}\s]*\$\d                                        # $5-$10
  | (?![\w]|\ ?[-+*/<>]\ )(?:[^$\n]|\n(?![ \t]*\n))*(?:\n[ \t]*\n|\Z)   # $3, and no $ follows
  | (?!\w)[^$\\^_={}]*[^\W\d]{2}[^$\\^_={}]*[\s(]\$\S          # $3 for each $x$
)"""

Formula = Callable[[str, bool], str]  # from LaTeX, and whether it is displayed, to HTML

_PRICE = re.compile(PRICE, re.VERBOSE)
_CONVERTER = LatexToMathML(fancy_error=False)


class BrokenFormula(CourseError):
    """LaTeX that cannot be typeset. `Template.blamed` adds the author's file and line."""

    def __init__(self, latex: str, reason: str) -> None:
        self.latex, self.reason = " ".join(latex.split()), reason
        super().__init__(f"broken formula `{self.latex}`: {reason}")


def to_html(text: str, *, strict: bool = True) -> str:
    """Return Markdown as HTML. HTML in it stays text.

    A price stays text. A broken formula or another unpaired `$` raises
    `BrokenFormula`, or without `strict` stays text.
    """
    return _parser(strict).render(text)


def inline_html(text: str, *, strict: bool = True) -> str:
    """Return one sentence of Markdown as `to_html` does, with no paragraph around it."""
    return _parser(strict).renderInline(text)


@functools.lru_cache(maxsize=4096)
def mathml(latex: str, display: bool = False) -> str:
    """Return a formula as MathML, or raise `BrokenFormula`."""
    try:
        return _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        raise BrokenFormula(latex, str(error)) from error


def new_parser(formula: Formula = mathml, *, strict: bool = True) -> MarkdownIt:
    """Return a parser of the dialect, for a caller that needs tokens or adds rules of its own.

    For one text, a "formula" in the `env` that it is rendered with takes the place of `formula`.
    """
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    dollarmath_plugin(parser, allow_labels=False, allow_blank_lines=False, double_inline=True)
    parser.inline.ruler.before("math_inline", "price", _keep_price)
    if strict:
        parser.inline.ruler.after("math_inline", "unpaired_dollar", _refuse_dollar)

    def render(_renderer: Any, tokens: Any, index: int, _options: Any, env: Any) -> str:
        token, convert = tokens[index], env.get("formula", formula)
        try:
            shown = wrappable(convert(token.content.strip(), token.markup == "$$"))
            return shown + "\n" * token.block
        except BrokenFormula:
            if strict:
                raise
            return html.escape(token.markup + token.content + token.markup)

    for kind in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(kind, render)
    return parser


@functools.cache
def _parser(strict: bool) -> MarkdownIt:
    return new_parser(strict=strict)


def _keep_price(state: StateInline, silent: bool) -> bool:
    if not (price := _PRICE.match(state.src, state.pos)):
        return False
    if not silent:
        state.pending += price[0]
    state.pos = price.end()
    return True


def _refuse_dollar(state: StateInline, _silent: bool) -> bool:
    if state.src[state.pos] != "$":
        return False
    raise BrokenFormula(
        state.src[state.pos :].partition("\n")[0],
        r"this $ is never closed. Write \$ for a dollar sign, and in a table \vert for a bar.",
    )
