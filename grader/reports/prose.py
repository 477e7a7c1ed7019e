"""A student's Markdown as HTML that runs nothing, loads nothing and leads nowhere."""

import atexit
import functools
import json
import re
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from ..course.markup import BrokenFormula, new_parser

TYPESETTING_SECONDS = 1  # for one submission on one page; the formula in hand gets as long again
SHOWN_CHARACTERS = 50_000  # of one cell or output

_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_IMG_TAG = re.compile(r"""<img\s[^<>]{0,300}?\bsrc=(["'])([^<>"'\n]{1,300})\1[^<>]{0,300}>""")
_COMMENT = re.compile(r"(?m)^<!--[^<>\n]*-->")  # such as the marker of an answer


class ProseSetter:
    """Typesets the texts of one submission. Once its time is spent, the rest stay plain text."""

    def __init__(self) -> None:
        self._seconds: float = TYPESETTING_SECONDS

    def block(self, text: str, attachments: Mapping[str, str] | None = None) -> Markup:
        """Return Markdown with its mathematics and pictures. Its HTML and links stay text.

        `attachments` gives the `data:` address of each picture that it may name.
        """
        if self._seconds <= 0:
            return Markup("<pre>{}</pre>").format(clipped(text))
        start, pictures = time.thread_time(), dict(attachments or {})

        def set_aside(picture: re.Match[str]) -> str:  # so that its size counts for no limit
            pictures[name := f"picture-{len(pictures)}"] = picture[0]
            return name

        text = clipped(_PICTURE.sub(set_aside, text))
        text = _IMG_TAG.sub(r"![](<\2>)", _COMMENT.sub("", text))
        html = _block_parser().render(text, {"formula": self._formula, "pictures": pictures})
        self._seconds -= time.thread_time() - start
        return Markup(html)

    def hint(self, text: str) -> Markup:
        """Return a hint or a rubric item, with its code and its mathematics."""
        return Markup(_hint_parser().renderInline(clipped(text), {"formula": self._formula}))

    def _formula(self, latex: str, display: bool) -> str:
        if self._seconds > 0:
            mathml, spent = _converted(latex, display, TYPESETTING_SECONDS)
            self._seconds -= spent
            if mathml:
                return mathml
        raise BrokenFormula(latex, "it cannot be typeset")


def clipped(text: str) -> str:
    """Return as much of a text as is shown, without the half characters that JSON can spell."""
    cut = len(text) > SHOWN_CHARACTERS
    shown = text[:SHOWN_CHARACTERS].encode(errors="replace").decode()
    return shown + "\n… (It goes on: download the file.)" * cut


class _Converter:
    """Keeps `formula_process.py` running, and starts it again after a formula has ended it."""

    def __init__(self) -> None:
        self._process: Popen[str] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def convert(self, latex: str, display: bool, seconds: float) -> tuple[str | None, float]:
        """Return a formula's MathML, or None, and how many of `seconds` that took."""
        with self._lock:
            if self._process is None:
                command = [sys.executable, str(Path(__file__).with_name("formula_process.py"))]
                self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
            assert self._process.stdin and self._process.stdout
            try:
                print(json.dumps([latex, display, seconds]), file=self._process.stdin, flush=True)
                mathml, spent = json.loads(self._process.stdout.readline())
            except (OSError, ValueError):
                self._stop()
                return None, seconds
            return mathml, spent

    def _stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process:  # which closes the pipes, and waits
                self._process.kill()
            self._process = None


_converted = functools.lru_cache(maxsize=1024)(_Converter().convert)


@functools.cache
def _block_parser() -> MarkdownIt:
    parser = new_parser(strict=False).disable(["link", "autolink", "reference"])
    parser.add_render_rule("image", _image)
    return parser


@functools.cache
def _hint_parser() -> MarkdownIt:
    # Hints are written for terminals too, so `a*b*c` and `f[i](x)` mean what they say.
    return new_parser(strict=False).disable(["emphasis", "link", "image", "autolink", "entity"])


def _image(_renderer: Any, tokens: Any, index: int, _options: Any, env: dict[str, Any]) -> str:
    """Only a picture that is inside the work is shown. In an `img`, an SVG can run nothing."""
    source, words = tokens[index].attrGet("src"), escape(tokens[index].content)
    name = unquote(source).removeprefix("attachment:").rpartition("/")[2]
    source = env["pictures"].get(name, source)
    if _PICTURE.fullmatch(source):
        return f'<img src="{source}" alt="{words}">'
    return f'<span class="soft">[A picture that is not shown: {escape(source[:200])}]</span>'
