"""Adding the student's own code to a failed check: their function, and the line to look at."""

import builtins
import difflib
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..faults import Fault, Frame
from ..records import Check, Listing
from ..text import printable
from .observing import Observation
from .outline import Binding, CodeOutline
from .repairing import Found

_LISTED_LINES = 60
_UNKNOWN_NAME = re.compile(r"name '(\w+)' is not defined|object has no attribute '(\w+)'")


class Pointer:
    """Puts lines of one submission into checks. `runner` has its cells, and locates lines."""

    def __init__(self, runner: Any, outline: CodeOutline) -> None:
        self._runner, self._outline = runner, outline

    def observed(self, check: Check, observation: Observation | None) -> Check:
        """Return `check` with something that was seen at a line."""
        if observation is None:
            return check
        frame, words, begins_there = observation
        pointed = self._pointing(check, frame, f"At {self._where(frame)}, {words}")
        return pointed if begins_there else replace(pointed, places=check.places)

    def repaired(self, check: Check, found: Found | None) -> Check:
        """Return `check` with the line that could be mended."""
        if found is None or len(self._runner.locate(found.frames)) < len(found.frames):
            return check
        first, *others = map(self._where, found.frames)
        sentence = f"With a change to {first} alone, this passes."
        if found.adds_a_line:
            sentence = f"With one more line beside {first}, this passes."
        if others:
            sentence += f" A change to {' or to '.join(others)} would also do."
        if not found.is_settled:
            return replace(check, observations=(sentence, *check.observations))
        pointed = self._pointing(check, found.frames[0], sentence)
        return replace(pointed, observations=(sentence, *check.observations))

    def last_set(self, check: Check, name: str, reached: Frame | None = None) -> Check:
        """Return `check` with the line that last set a variable, up to the line `reached`."""
        setters = [b for b in self._outline.of(name) if reached is None or b.frame <= reached]
        if not setters:
            return check
        *earlier, last = setters
        sentence = f"`{name}` was last set at {self._where(last.frame)}"
        if earlier:
            sentence += f", which replaces its value from {self._where(earlier[-1].frame)}"
        return self._pointing(check, last.frame, sentence + ".")

    def misspelt(self, check: Check, name: str, expected: Sequence[str]) -> Check:
        """Return `check` with the nearest name to a missing one, of those not `expected`."""
        own = {b.name: b for b in self._outline.bindings if b.name not in expected}
        if nearest := _nearest(name, list(own)):
            frame = own[nearest].frame
            sentence = f"The nearest name in your code is `{nearest}`, at {self._where(frame)}."
            return self._pointing(check, frame, sentence)
        return check

    def unknown_name(self, check: Check, fault: Fault) -> Check:
        """Return `check` with the nearest name to the one that a public `fault` did not find."""
        if not (match := _UNKNOWN_NAME.search(fault.text)):
            return check
        name = match[1] or match[2]
        known = self._outline.names.union(dir(builtins) if match[1] else ())
        if name in known or not (nearest := _nearest(name, sorted(known))):
            return check
        sentence = f"There is no `{name}`. Did you mean `{nearest}`?"
        return replace(check, observations=(*check.observations, sentence))

    def in_markdown(self, check: Check, name: str) -> Check | None:
        """Return `check` with the Markdown cell that holds the answer, if one does."""
        start = re.compile(rf"(?m)^[ \t]*(?:def|class) +{re.escape(name)}\b.*:[ \t]*\n[ \t]+\S")
        for cell in self._runner.markdown:
            if (match := start.search(cell.text)) and "NotImplementedError" not in cell.text:
                line = cell.text.count("\n", 0, match.start()) + 1
                listing = _listing(cell, line, line + _LISTED_LINES - 1)
                return replace(
                    check,
                    message=f"{name}: it is in cell {cell.number} of {cell.file}, which is a "
                    "Markdown cell and does not run.",
                    hint="Change the type of that cell to Code.",
                    places=(replace(listing.numbered()[0], code=match[0].split("\n")[0].strip()),),
                    listings=(listing,),
                )
        return None

    def listed(self, check: Check, names: Sequence[str], reached: Frame | None = None) -> Check:
        """Return `check` with the code that sets `names`, and the code around its last place."""
        line = self._frame_of(check)
        shown = []
        for name in names:
            bindings = [b for b in self._outline.of(name) if reached is None or b.frame <= reached]
            holding = [binding for binding in bindings if line and binding.holds(line)]
            shown += (holding or bindings)[-1:]
        if line and not any(binding.holds(line) for binding in shown):
            shown += self._outline.around(line)[:1]
        return replace(check, listings=tuple(dict.fromkeys(self._excerpt(b, line) for b in shown)))

    def _excerpt(self, binding: Binding, line: Frame | None) -> Listing:
        """Return the code of `binding`: if it is long, its beginning or the part around `line`."""
        first, last = binding.first, binding.last
        if line and binding.holds(line) and last - first >= _LISTED_LINES:
            method = self._outline.around(line)[-1]
            first, last = max(method.first, line[1] - _LISTED_LINES // 2), method.last
        return _listing(
            self._runner.cells[binding.cell], first, min(last, first + _LISTED_LINES - 1)
        )

    def _pointing(self, check: Check, frame: Frame, sentence: str) -> Check:
        if not (found := self._runner.locate([frame])):
            return check
        places = (*(place for place in check.places if place != found[0]), found[0])
        return replace(check, places=places, observations=(*check.observations, sentence))

    def _frame_of(self, check: Check) -> Frame | None:
        for place in check.places[-1:]:
            for index, cell in enumerate(self._runner.cells):
                if (cell.file, cell.number) == (place.file, place.cell):
                    return index, place.line
        return None

    def _where(self, frame: Frame) -> str:
        """Return "line 4", with its cell and its file as far as there are several."""
        words = f"line {frame[1]}"
        for place in self._runner.locate([frame]):
            if place.cell:
                words += f" of cell {place.cell}"
            if len({cell.file for cell in self._runner.cells}) > 1:
                words += f" in {place.file}"
        return words


def _listing(cell: Any, first: int, last: int) -> Listing:
    lines = cell.text.split("\n")[first - 1 : last]
    text = "\n".join(printable(line.expandtabs(4))[:200].rstrip() for line in lines)
    return Listing(cell.file, cell.number, first, text.rstrip())


def _nearest(name: str, known: Sequence[str]) -> str | None:
    folded = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower(), folded, n=1, cutoff=0.7)
    return folded[close[0]] if close else None
