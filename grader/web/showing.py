"""A student's code and prose as HTML. None of it runs, loads anything or leads anywhere."""

import functools
import re
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..course.markup import new_parser
from ..reports.pages import bounded_formula

SHOWN_CHARACTERS = 50_000  # of one cell or output
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_IMG_TAG = re.compile(r"""<img\s[^<>]{0,300}?\bsrc=(["'])([^<>"'\n]{1,300})\1[^<>]{0,300}>""")
_COMMENT = re.compile(r"(?m)^<!--[^<>\n]*-->")  # such as the marker of an answer


def clipped(text: str) -> str:
    """Return as much of a text as is shown, without the half characters that JSON can spell."""
    cut = len(text) > SHOWN_CHARACTERS
    shown = text[:SHOWN_CHARACTERS].encode(errors="replace").decode()
    return shown + "\n… (It goes on: download the file.)" * cut


@functools.lru_cache(maxsize=256)
def highlighted(code: str) -> list[Markup]:
    """Return each line of some Python."""
    html = highlight(clipped(code), PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]


def illustrated(text: str, attachments: dict[str, str] | None = None) -> Markup:
    """Return Markdown with its mathematics and pictures.

    `attachments` gives the `data:` address of each picture that it may name.
    """
    pictures = dict(attachments or {})

    def set_aside(picture: re.Match[str]) -> str:  # so that its size counts for no limit
        pictures[name := f"picture-{len(pictures)}"] = picture[0]
        return name

    text = _IMG_TAG.sub(r"![](<\2>)", _PICTURE.sub(set_aside, _COMMENT.sub("", text)))
    return Markup(_parser().render(clipped(text), {"attachments": pictures}))


@functools.cache
def _parser() -> MarkdownIt:
    parser = new_parser(bounded_formula, strict=False).disable(["link", "autolink", "reference"])
    parser.add_render_rule("image", _image)
    return parser


def _image(_renderer: Any, tokens: Any, index: int, _options: Any, env: dict[str, Any]) -> str:
    """Only a picture that is inside the text is shown. In an `img`, an SVG can run nothing."""
    source, words = tokens[index].attrGet("src"), escape(tokens[index].content)
    name = unquote(source).removeprefix("attachment:").rpartition("/")[2]
    source = env["attachments"].get(name, source)
    if _PICTURE.fullmatch(source):
        return f'<img src="{source}" alt="{words}">'
    return f'<span class="soft">[A picture that is not shown: {escape(source[:200])}]</span>'
