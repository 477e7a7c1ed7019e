"""Filling in the templates. Every value is escaped; only our own filters make markup."""

import functools
import re
import subprocess
import sys
import unicodedata
from collections.abc import Callable
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from ..course.markup import MATH_CSS, BrokenFormula, inline_html, mathml, new_parser, to_html
from ..judging.text import points
from ..phrases import counted

GENERATOR = '<meta name="generator" content="numgrade">'  # tells our pages from other files
Render = Callable[..., bytes]  # like `render`; a server's own can add to the pages

_FORMULA_CHARACTERS, _FORMULA_DEPTH = 2000, 40  # a larger one is shown as text
_OPEN_BRACKETS = 12  # the converter's time doubles with each bracket that is never closed
_TRIAL_SECONDS = 3
_BRACKET_NAMES = "angle|Angle|ang|brace|brack|ceil|floor|group|moustache|paren|vert|Vert"
_BRACKET = re.compile(
    rf"\\(?P<side>[lr])(?:{_BRACKET_NAMES}|[lr]bracket)|\\[ul](?P<corner>[lr])corner"
    r"|\\[{}]|[^\w\s{}\\]"
)
_CODE = re.compile(r"`([^`\n]+)`")


def render(template: str, **values: Any) -> bytes:
    """Return a whole page, in UTF-8."""
    return environment().get_template(template).render(values).encode(errors="replace")


@functools.cache
def environment() -> jinja2.Environment:
    """Return the templates, with their filters."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(generator=Markup(GENERATOR), math_css=Markup(MATH_CSS))
    environment.filters.update(
        points=points,
        counted=counted,
        percent=_percent,
        clip=_clip,
        message=_message,
        hint=_hint,
        prose=prose,
        indentation=_indentation,
        time=_time,
    )
    environment.filters["markdown"] = lambda text: Markup(to_html(text, strict=False))
    environment.filters["inline"] = lambda text: Markup(inline_html(text, strict=False))
    return environment


def prose(text: str) -> Markup:
    """Return a student's Markdown, typeset. Its HTML, links and pictures stay text."""
    return Markup(_prose_parser().render(text.encode(errors="replace").decode()))


@functools.cache
def _prose_parser() -> MarkdownIt:
    return new_parser(bounded_formula, strict=False).disable(
        ["link", "image", "autolink", "reference"]
    )


def bounded_formula(latex: str, display: bool) -> str:
    """Typeset what a student has written. Deep nesting would crash or hang the converter."""
    depths = accumulate((letter == "{") - (letter == "}") for letter in latex)
    if len(latex) > _FORMULA_CHARACTERS or max(depths, default=0) > _FORMULA_DEPTH:
        raise BrokenFormula(latex, "it is too large")
    opened, most_at_once = _open_brackets(latex)
    if most_at_once > _OPEN_BRACKETS or (opened > _OPEN_BRACKETS and not _converts_in_time(latex)):
        raise BrokenFormula(latex, "too many of its brackets are open")
    return mathml(latex, display)


@functools.lru_cache(maxsize=256)
def _converts_in_time(latex: str) -> bool:
    """Try a formula in a process that can be ended. In `(^)`, the bracket only looks closed."""
    code = (
        "import sys, math_core; "
        "math_core.LatexToMathML().convert_with_local_state(sys.stdin.read(), displaystyle=False)"
    )
    text = latex.encode(errors="replace")
    command = [sys.executable, "-X", "utf8", "-c", code]
    try:
        subprocess.run(command, input=text, capture_output=True, cwd="/", timeout=_TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True


def _open_brackets(latex: str) -> tuple[int, int]:
    """Return how many brackets a formula opens, and the most that seem to be open at once."""
    opened = most = depth = 0
    for found in _BRACKET.finditer(latex):
        side = found["side"] or found["corner"] or unicodedata.category(found[0][-1])
        if side in ("l", "Ps"):
            opened, depth = opened + 1, depth + 1
        elif side in ("r", "Pe") and depth:
            depth -= 1
        most = max(most, depth)
    return opened, most


def _percent(share: float) -> str:
    """Return a share in whole percent. It is 0% or 100% only if that is exact."""
    whole = int(100 * share + 0.5)
    return f"{min(max(whole, 1), 99) if 0 < share < 1 else whole}%"


def _indentation(code: str) -> int:
    return min(len(code) - len(code.lstrip()), 12)


def _clip(text: str, most: int = 2000) -> str:
    return text if len(text) <= most else text[:most] + " …"


def _message(text: str) -> Markup:
    """Return a verdict, which may quote the student, as text in which only `code` is marked."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(_clip(text)))))


@functools.lru_cache(maxsize=4096)
def _hint(text: str) -> Markup:
    """Return an author's hint, with its code and its mathematics."""
    return Markup(_hint_parser().renderInline(_clip(text)))


@functools.cache
def _hint_parser() -> MarkdownIt:
    # Hints are written for terminals too, so `a*b*c` and `f[i](x)` mean what they say.
    return new_parser(bounded_formula, strict=False).disable(
        ["emphasis", "link", "image", "autolink", "entity"]
    )


def _time(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}".strip()
