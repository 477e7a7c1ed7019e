"""Laying a student's notebook against the instructor's, to say what runs and in which order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..notebooks import StoredCell
from .plan import CourseCell, CourseNotebook

_CHECK = re.compile(r"""(?m)^\w+\.check\(\s*["']([^"'\n]+)["']\s*\)[ \t;]*(?:#.*)?$""")
_ADDED_BY_OTTER = re.compile(r"<!-- (?:BEGIN|END) QUESTION -->|_Points:_ [\d.]+\s*\Z")
IGNORED = "otter_ignore"  # the tag of a cell that is no part of the work
_NEVER_RUN = ("skip-execution", IGNORED)

_Found = list[tuple[StoredCell, int | None]]  # each cell, and which of the course's it is, if any


@dataclass(frozen=True)
class OwnCell:
    """A cell of the student's, and the course's cells that it is or may stand for."""

    cell: StoredCell
    stands_for: tuple[CourseCell, ...]
    untouched: bool = False

    @property
    def is_given(self) -> bool:
        """Whether it is a cell that came ready in the handout, and holds no answer."""
        return bool(self.cell.number) and [cell.role for cell in self.stands_for] == ["given"]

    @property
    def runs(self) -> bool:
        return self.cell.kind == "code" and not any(tag in self.cell.tags for tag in _NEVER_RUN)


class Matcher:
    """Knows the cells of one of the course's notebooks again, by label, id or text."""

    def __init__(self, notebook: CourseNotebook) -> None:
        self.notebook, self._cells = notebook, notebook.cells
        self._labels = {cell.label: i for i, cell in enumerate(self._cells) if cell.label}
        self._ids = {cell.id: i for i, cell in enumerate(self._cells) if cell.id}
        self._starters = [_squeezed(cell.starter or "") for cell in self._cells]
        counts = Counter(self._starters)
        self._texts = {t: i for i, t in enumerate(self._starters) if t and counts[t] == 1}

    def likeness(self, cells: Sequence[StoredCell]) -> int:
        """Return how many of the course's cells are among `cells`."""
        return len({index for _, index in self._identified(cells)} - {None})

    def merged(self, cells: Sequence[StoredCell]) -> list[OwnCell | CourseCell]:
        """Return the student's cells, with the course's own tests and locked cells among them."""
        is_script = len(cells) == 1 and not cells[0].number
        cells = list(self._cut_at_tests(cells[0].text)) if is_script else cells
        found = self._without_idle_copies(list(self._identified(cells)))
        put_back = self._missing(found, is_script or all(index is None for _, index in found))
        merged: list[OwnCell | CourseCell] = []
        previous = -1
        for position, (cell, index) in enumerate(found):
            merged += put_back[position]
            if index is None:
                following = (i for _, i in found[position:] if i is not None)
                answers = self._answers_between(previous, next(following, len(self._cells)))
                merged.append(OwnCell(cell, answers))
                continue
            previous, course = index, self._cells[index]
            if course.role in ("test", "locked"):
                merged.append(course)
            else:
                # As nbgrader does, run an answer whose cell was turned into Markdown.
                cell = replace(cell, kind=course.kind) if course.label else cell
                merged.append(OwnCell(cell, (course,), self._is_untouched(cell, index)))
        return merged + put_back[len(found)]

    def _cut_at_tests(self, script: str) -> Iterator[StoredCell]:
        """Yield a script as cells. One that was saved from the handout still holds its tests."""
        lines = [line.rstrip() for line in script.split("\n")]
        filled = [number for number, line in enumerate(lines) if line]
        texts, start, searched = [lines[number] for number in filled], 0, 0

        def part(first: int, end: int, **stored: Any) -> StoredCell:
            text = "\n".join(lines[first:end]).strip("\n")
            return StoredCell(0, "code", text, stored, range(first + 1, end + 1))

        for test in (cell for cell in self._cells if cell.role == "test" and cell.starter):
            wanted = [line.rstrip() for line in str(test.starter).split("\n") if line.strip()]
            places = range(searched, len(texts)) if wanted else ()
            at = next((i for i in places if texts[i : i + len(wanted)] == wanted), None)
            if at is not None:
                searched = at + len(wanted)
                yield part(start, filled[at])
                start = filled[searched - 1] + 1
                yield part(filled[at], start, metadata={"nbgrader": {"grade_id": test.label}})
        yield part(start, len(lines))

    def _identified(self, cells: Sequence[StoredCell]) -> Iterator[tuple[StoredCell, int | None]]:
        """Yield each cell with the index of the course's cell that it is, if it is one."""
        for cell in cells:
            index = self._labels.get(cell.grade_id)
            checks = _CHECK.findall(cell.text) if cell.kind == "code" and index is None else []
            names = (name for name in (*checks, *cell.otter_tests) if name in self._checked_by_name)
            checked = [self._labels[name] for name in names]
            if checked:
                cell = replace(cell, text=_CHECK.sub("", cell.text))
            if index is None:
                index = self._ids.get(cell.id, self._texts.get(_squeezed(cell.text)))
                if index is not None and self._cells[index].label in self._checked_by_name:
                    index = None  # whatever else is typed into Otter's check cell runs
            if index is not None or (cell.text.strip() and IGNORED not in cell.tags):
                yield cell, index
            yield from ((cell, index) for index in checked)

    @cached_property
    def _checked_by_name(self) -> set[str]:
        return {cell.label for cell in self._cells if _CHECK.match(cell.text)}

    def _without_idle_copies(self, found: _Found) -> _Found:
        """Leave out a starter that is answered in a copy, and a test that would only run twice."""
        answered = {i for cell, i in found if i is not None and not self._is_untouched(cell, i)}
        kept: _Found = []
        since_own_code: set[int] = set()
        for cell, index in found:
            role = "given" if index is None else self._cells[index].role
            if index is not None and role in ("test", "locked"):
                if index in since_own_code:
                    continue
                since_own_code.add(index)
            elif index in answered and role == "answer" and self._is_untouched(cell, index):
                continue
            elif cell.kind == "code":
                since_own_code.clear()
            kept.append((cell, index))
        return kept

    def _missing(self, found: _Found, may_lack_opening: bool) -> dict[int, list[CourseCell]]:
        """Return the course's cells that must be put back, by the position that they go before."""
        positions = {index: position for position, (_, index) in enumerate(found)}
        put_back: dict[int, list[CourseCell]] = defaultdict(list)
        cursor = 0
        for index, cell in enumerate(self._cells):
            if index in positions:
                cursor = positions[index] + 1
                continue
            if cell.role in ("answer", "test"):  # the answer may be anywhere up to the next cell
                later = (positions.get(i, -1) for i in range(index, len(self._cells)))
                cursor = next((position for position in later if position >= cursor), len(found))
            # Work that did not begin from the handout still gets the handout's opening cells.
            is_opening = may_lack_opening and cursor == 0
            is_needed = cell.role == "locked" or (cell.role == "given" and is_opening)
            if cell.role == "test" or (
                is_needed and cell.kind == "code" and not _holds(found, cell)
            ):
                put_back[cursor].append(cell)
        return put_back

    def _answers_between(self, previous: int, following: int) -> tuple[CourseCell, ...]:
        cells = self._cells[max(previous, 0) : max(following, previous + 1)]
        return tuple(cell for cell in cells if cell.role == "answer" or cell.by_hand)

    def _is_untouched(self, cell: StoredCell, index: int | None) -> bool:
        return index is not None and _squeezed(cell.text) == self._starters[index]


def _holds(found: _Found, wanted: CourseCell) -> bool:
    """Return whether the student has copied `wanted` into a cell of their own."""
    text = _squeezed(wanted.text)
    return any(index is None and text in _squeezed(cell.text) for cell, index in found)


def _squeezed(text: str) -> str:
    return "".join(_ADDED_BY_OTTER.sub("", text).split())
