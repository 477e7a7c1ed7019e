"""Titles for the questions whose only name is the id that nbgrader made up, such as `cell-8f3a`."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...loading.testing.plan import CourseNotebook

_MADE_UP = re.compile(r"cell-[0-9a-f]{6}")
_FENCED = re.compile(r"(?ms)^ *```.*?^ *```")
_HEADING = re.compile(
    r"(?im)^ {0,3}#{1,6} +(.+)|<h[1-6]\b[^>]*>(.+)"
    r"|^\W{0,9}(?:<b>|<strong>)?((?:exercise|problem|question|task|part|q) ?\d+(?:\.\d+)*[a-z]?)\b"
)
_MARKUP = re.compile(
    r"<[^>]*>|[*`$#\\]|(?<!\w)_+|_+(?!\w)|[(\[][\d.]+ ?(?:point|pt|mark)s?\.?[)\]]"
)
_CHARACTERS = 50


def titles_of(notebooks: Sequence[CourseNotebook]) -> dict[str, str]:
    """Return a title for each such question: the heading above it, numbered if others share it."""
    headings = {}
    for notebook in notebooks:
        stem = notebook.file.removesuffix(".ipynb") if len(notebooks) > 1 else ""
        for question, heading in _headings(notebook):
            headings[question] = ": ".join(filter(None, (stem, heading)))
    sharing, seen, titles = Counter(headings.values()), Counter[str](), {}
    for question, heading in headings.items():
        seen[heading] += 1
        part = f", part {seen[heading]}" if sharing[heading] > 1 else ""
        titles[question] = heading + part if heading else f"Question {seen[heading]}"
    return titles


def _headings(notebook: CourseNotebook) -> Iterator[tuple[str, str]]:
    """Yield each such question with the last heading that students see before it."""
    heading = ""
    for cell in notebook.cells:
        if cell.kind == "markdown" and cell.role != "answer":
            found = _HEADING.findall(_FENCED.sub("", cell.starter or ""))
            heading = next(filter(None, (_plain("".join(h)) for h in reversed(found))), heading)
        if _MADE_UP.match(cell.label) and (question := cell.question or cell.by_hand):
            yield question, heading


def _plain(heading: str) -> str:
    text = " ".join(html.unescape(_MARKUP.sub("", heading[:500])).split()).strip(" .:-")
    return text if len(text) <= _CHARACTERS else text[:_CHARACTERS].rsplit(" ", 1)[0] + "..."
