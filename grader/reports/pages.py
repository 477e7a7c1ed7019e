"""Filling in the templates. Every value is escaped; only our own filters make markup."""

import functools
import re
import statistics
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from ..course.markup import MATH_CSS, inline_html, to_html
from ..judging.text import points
from ..phrases import counted
from .plots import comparison, histogram
from .prose import ProseSetter

GENERATOR = '<meta name="generator" content="numgrade">'  # tells our pages from other files
Render = Callable[..., bytes]  # like `render`; a server's own can add to the pages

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
    environment.globals.update(
        generator=Markup(GENERATOR),
        math_css=Markup(MATH_CSS),
        ProseSetter=ProseSetter,
        comparison=comparison,
        histogram=histogram,
    )
    environment.filters.update(
        points=points,
        counted=counted,
        mean=statistics.fmean,
        median=statistics.median,
        percent=_percent,
        clip=_clip,
        message=_message,
        hint=_hint,
        markdown=_markdown,
        inline=lambda text: Markup(inline_html(text, strict=False)),
        indentation=_indentation,
        time=_time,
    )
    return environment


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


@functools.lru_cache(maxsize=256)  # every student's page has the same questions
def _markdown(text: str) -> Markup:
    return Markup(to_html(text, strict=False))


@functools.lru_cache(maxsize=4096)
def _hint(text: str) -> Markup:
    return ProseSetter().hint(_clip(text))


def _time(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}".strip()
