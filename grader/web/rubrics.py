"""Which way a question's rubric counts, and rubrics as a table that can be used again."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import UsageError, unknown
from ..gradebook import Gradebook, Work, read_decisions, rubric, save_item
from ..gradebook.tabular import read_table, table_bytes

MOST_ITEMS = 100  # in one question's rubric
_START = "rubric starts from full marks"
_COLUMNS = ("task", "from", "points", "text")


def starts_full(book: Gradebook, work: Work, task: str, is_written: bool) -> bool:
    """Return whether items count from full marks. If not, it is from zero or the automatic score.

    Until a marker chooses, a written answer loses points, and wrong code gains partial credit.
    """
    chosen = book.get(work, _START, task)
    return is_written if chosen is None else chosen


def set_start(book: Gradebook, work: Work, task: str, full: bool) -> None:
    """Choose where a rubric's items count from. That cannot change under marks that use them."""
    if book.get(work, _START, task) not in (None, full) and uses(book, work, task):
        raise UsageError(f"Answers to {task} have rubric items already, so their start must stay.")
    book.put(work, _START, task, full)


def uses(book: Gradebook, work: Work, task: str) -> bool:
    """Return whether any mark has an item of this task's rubric."""
    decisions = read_decisions(book, work)
    marks = (mark for own in decisions.marks.values() for mark in own if mark.task == task)
    return any(mark.rubric_items(decisions.rubric) for mark in marks)


def write_item(
    book: Gradebook, work: Work, task: str, worth: float, text: str, id: int | None = None
) -> int:
    """Add or change an item, and return its id."""
    if not text:
        raise UsageError("A rubric item needs some words, which the student will read.")
    if id is None and len(rubric(book, work).get(task, ())) >= MOST_ITEMS:
        raise UsageError(f"A rubric can have at most {MOST_ITEMS} items.")
    return save_item(book, work, task, worth, text, id).id


def read_points(text: str, negative: bool = False) -> float:
    """Return a number of points as it was typed. Without a sign, it is `negative` if so told."""
    text = text.strip().replace("−", "-").replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"The points must be a number, and {text[:20]!r} is not.")
    return (-number if negative and text[0] not in "+-" else number) + 0.0  # never -0.0


def rubric_table(book: Gradebook, work: Work) -> bytes:
    """Return all of a work's rubrics as a CSV file."""

    def rows() -> Iterator[tuple[str, str, float, str]]:
        for task, items in rubric(book, work).items():
            start = "full" if book.get(work, _START, task) else "zero"
            yield from ((task, start, item.points, item.text) for item in items)

    return table_bytes([_COLUMNS, *rows()])


def read_rubrics(book: Gradebook, work: Work, path: Path) -> int:
    """Add the items in a file like `rubric_table`'s, but for any that are here, and count them."""
    table = read_table(path, _COLUMNS)
    columns = [table.require(name) for name in _COLUMNS]
    added = 0
    with book.entry(f"{work.label}: rubrics from {path.name}"), book.transaction():
        for row in table.rows:
            task, start, worth, text = (row[column] for column in columns)
            text = re.sub(r"^'(?=[=+@-])", "", text)  # as `table_bytes` guards against formulas
            try:
                if task not in work.points:
                    raise UsageError(unknown("task", task, work.points))
                if start.casefold() not in ("full", "zero"):
                    raise UsageError("`from` must be full or zero.")
                set_start(book, work, task, start.casefold() == "full")
                if all(item.text != text for item in rubric(book, work).get(task, ())):
                    write_item(book, work, task, read_points(worth), text)
                    added += 1
            except (UsageError, ValueError) as error:
                raise table.error(str(error), row) from None
    return added
