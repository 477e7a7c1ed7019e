"""Filling in the templates. Every value is escaped; only our own filters make markup."""

import functools
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from ..course.markup import MATH_CSS, inline_html, new_parser, to_html
from ..judging.text import points
from ..phrases import counted

GENERATOR = '<meta name="generator" content="numgrade">'  # tells our pages from other files
_CODE = re.compile(r"`([^`\n]+)`")


def render(template: str, **values: Any) -> bytes:
    """Return a whole page, in UTF-8."""
    return _environment().get_template(template).render(values).encode(errors="replace")


@functools.cache
def _environment() -> jinja2.Environment:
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
        points=points, counted=counted, clip=_clip, message=_message, hint=_hint, time=_time
    )
    environment.filters["markdown"] = lambda text: Markup(to_html(text, strict=False))
    environment.filters["inline"] = lambda text: Markup(inline_html(text, strict=False))
    return environment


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
    return new_parser(strict=False).disable(["emphasis", "link", "image", "autolink", "entity"])


def _time(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}".strip()
