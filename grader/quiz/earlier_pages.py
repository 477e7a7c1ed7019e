"""Reading the practice pages that were built before statements had sides."""

import html
import json
import re
from collections.abc import Iterable
from pathlib import Path

from ..course.markup import to_html
from ..errors import UsageError

CURRENT_PAGE = b'<meta name="numgrade-practice"'  # near the top of each page that has sides

_DATA = re.compile(rb'<script id="quiz" type="application/json">(.*?)</script>', re.DOTALL)
_LABEL = re.compile(r"<strong>\([a-z]\)</strong>")
_VARYING = re.compile(r"<[^>]*>|[\s\d.−-]")


def shown_on(pages: Iterable[Path]) -> set[str]:
    """Return every choice and prompt on those of `pages` that are old, made `comparable`."""
    shown = set()
    for path in pages:
        with path.open("rb") as file:
            if CURRENT_PAGE in (start := file.read(1000)):
                continue
            found = _DATA.search(start + file.read())
        try:
            shown |= set(map(_reduced, set(_texts(json.loads(found[1] if found else b"")))))
        except (ValueError, KeyError, TypeError, IndexError):
            continue
    return shown - {""}


def require_page(path: Path) -> None:
    """Refuse a file that is not a practice page."""
    if not _DATA.search(path.read_bytes()):
        raise UsageError(f"{path} is not a practice page that numgrade built.")


def comparable(markdown: str) -> str:
    """Return a statement without its markup, spaces and numbers, as `shown_on` does."""
    return _reduced(to_html(markdown, strict=False))


def _texts(data: dict) -> Iterable[str]:
    texts = data["texts"]
    for item in (item for slot in data["slots"] for item in slot["items"]):
        for part in item["parts"]:
            prompt = _LABEL.sub("", texts[part["prompt"]])
            yield texts[item["stem"]] + prompt
            if part["kind"] == "true_false":
                yield prompt[prompt.rfind("<p>") :]
            elif part["kind"] != "number":
                yield from (texts[answer[0]] for answer in part["answers"])


def _reduced(markup: str) -> str:
    return html.unescape(_VARYING.sub("", markup))
