"""Pieces of a student's own files, for a page: lines of code, and the plots saved in a notebook."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..errors import Unreadable
from ..gradebook import LineComment
from ..judging.records import Check, Place
from ..limits import MB
from ..loading.cells import read_sources
from ..loading.notebooks import picture_url, read_notebook

_FRAMES = 3  # the innermost, of a long chain of calls
_CONTEXT = 2  # lines on either side of the one that is meant
_PICTURES, _PICTURE_BYTES = 8, 2 * MB  # of one cell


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
            with suppress(Unreadable):  # such a notebook only goes without its pictures
                for cell in read_notebook(path, content).cells if path.endswith(".ipynb") else ():
                    urls = filter(None, map(picture_url, cell.outputs))
                    found[cell.text.strip()] = [url for url in urls if len(url) <= _PICTURE_BYTES]
        return found


def _position(place: Place) -> tuple[str, int | None, int]:
    return place.file, place.cell, place.line
