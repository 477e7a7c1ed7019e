"""Pieces of a student's own files, for a page: lines of code, and the plots saved in a notebook."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..errors import Unreadable
from ..gradebook import LineComment
from ..judging.records import Check, Place
from ..limits import MB
from ..loading.cells import read_sources

_FRAMES = 3  # the innermost, of a long chain of calls
_CONTEXT = 2  # lines on either side of the one that is meant
_PICTURES, _PICTURE_BYTES = 8, 2 * MB  # of one cell
_BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")


@dataclass(frozen=True)
class Excerpt:
    """Consecutive lines, of which the one numbered `marked` is to be looked at."""

    caption: str
    lines: list[Place]
    marked: int | None = None


class OwnFiles:
    """What a student handed in. It is read only as far as a page needs it."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def of_check(self, check: Check) -> list[Excerpt]:
        """Return the code that a check is about: its listings, and any places outside them."""
        excerpts, places = [], list(check.places[-_FRAMES:])
        for listing in check.listings:
            lines = listing.numbered()
            span = {_position(line) for line in lines}
            inside = [place for place in places if _position(place) in span]
            places = [place for place in places if place not in inside]
            marked = inside[-1].line if inside else None
            excerpts.append(Excerpt(str(inside[-1] if inside else lines[0]), lines, marked))
        return excerpts + [self.around(place) for place in places]

    def of_comment(self, comment: LineComment) -> Excerpt:
        return self.around(Place(comment.file, comment.cell, comment.line, ""))

    def around(self, place: Place) -> Excerpt:
        """Return the lines around a place; only its own if the files do not show them."""
        lines = self._cells.get((place.file, place.cell), "").split("\n")
        near = range(max(1, place.line - _CONTEXT), min(len(lines), place.line + _CONTEXT) + 1)
        if place.line not in near or not lines[place.line - 1].strip().startswith(place.code):
            return Excerpt(str(place), [place] if place.code else [], place.line)
        filled = [number for number in near if lines[number - 1].strip() or number == place.line]
        numbers = range(filled[0], filled[-1] + 1)
        shown = [Place(place.file, place.cell, number, lines[number - 1]) for number in numbers]
        return Excerpt(str(place), shown, place.line)

    def saved_pictures(self, code: str) -> list[str]:
        """Return, as `data:` URLs, the plots that their notebook holds under the cell `code`.

        Those from our own run come from a process that has seen hidden tests, so students are shown
        these instead.
        """
        return self._pictures.get(code.strip(), [])[:_PICTURES]

    @cached_property
    def _cells(self) -> dict[tuple[str, int | None], str]:
        with suppress(Unreadable):
            return {(cell.file, cell.number): cell.text for cell in read_sources(self._files).cells}
        return {}

    @cached_property
    def _pictures(self) -> dict[str, list[str]]:
        found = {}
        for path, content in self._files.items():
            # A notebook that is not what it should be only goes without its pictures.
            with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
                for cell in json.loads(content)["cells"] if path.endswith(".ipynb") else ():
                    found["".join(cell["source"]).strip()] = list(_plots(cell.get("outputs", ())))
        return found


def _position(place: Place) -> tuple[str, int | None, int]:
    return place.file, place.cell, place.line


def _plots(outputs: list[dict[str, dict[str, str]]]) -> Iterator[str]:
    for output in outputs:
        for kind in ("image/png", "image/jpeg"):
            data = "".join("".join(output.get("data", {}).get(kind, "")).split())
            if len(data) <= _PICTURE_BYTES and _BASE64.fullmatch(data):
                yield f"data:{kind};base64,{data}"
                break
