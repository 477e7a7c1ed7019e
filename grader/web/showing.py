"""A student's code and prose as HTML. None of it runs, loads anything or leads anywhere."""

import functools
import re
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..course.markup import new_parser

SHOWN_CHARACTERS = 50_000  # of one cell or output
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")


def clipped(text: str) -> str:
    cut = len(text) > SHOWN_CHARACTERS
    return text[:SHOWN_CHARACTERS] + "\n… (It goes on: download the file.)" * cut


@functools.lru_cache(maxsize=256)
def highlighted(code: str) -> list[Markup]:
    """Return each line of some Python."""
    html = highlight(clipped(code), PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]


def illustrated(text: str, attachments: dict[str, str] | None = None) -> Markup:
    """Return Markdown with its mathematics. `attachments` are a cell's own pictures, by name."""
    return Markup(_parser().render(clipped(text), {"attachments": attachments or {}}))


@functools.cache
def _parser() -> MarkdownIt:
    parser = new_parser(strict=False).disable(["link", "autolink", "reference"])
    parser.add_render_rule("image", _image)
    return parser


def _image(_renderer: Any, tokens: Any, index: int, _options: Any, env: dict[str, Any]) -> str:
    """Only a picture that is inside the text is shown. In an `img`, an SVG can run nothing."""
    source, words = tokens[index].attrGet("src"), escape(tokens[index].content)
    source = env["attachments"].get(source.removeprefix("attachment:"), source)
    if _PICTURE.fullmatch(source):
        return f'<img src="{source}" alt="{words}">'
    return f'<span class="soft">[A picture that is not shown: {escape(source[:200])}]</span>'
