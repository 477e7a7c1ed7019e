"""Telling a course which graded statements its earlier practice pages have given away."""

import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..course import Course
from ..phrases import counted
from .drawing import Dealer
from .earlier_pages import comparable, require_page
from .questions import Question, question_names
from .statements import PRACTICE, StatementLedger


def about_exposed(dealers: Iterable[Dealer]) -> list[str]:
    """Return the lines of a notice, if marks depend on statements that students have seen."""
    lines = [
        f"  {dealer.question.name}: {_short(text)}"
        for dealer in dealers
        for text in dealer.division.exposed
    ]
    if not lines:
        return []
    notice = (
        f"An earlier practice page has shown {counted(len(lines), 'statement')}, with their "
        "answers, that this quiz still asks for marks. Add new statements to these questions, and "
        "marks will use those instead:"
    )
    return [notice, *lines]


def shown_statements(course: Course, pages: Sequence[Path] = ()) -> list[str]:
    """Return lines that list the fixed statements which any practice page has shown.

    `pages` are old ones that lie outside the usual folder. What they hold is remembered.
    """
    for page in pages:
        require_page(page)
    ledger, lines = StatementLedger.read(course, pages), []
    ledger.save(course)
    for name in question_names(course):
        division = Dealer(Question(course, name), course.secret, ledger).division
        shown = [
            f"  {'still graded' if fact.text in division.exposed else 'practice only'}: "
            + _short(fact.text)
            for own, fact in division.survey.fixed.items()
            if fact.text in division.exposed
            or ledger.sides.get(name, {}).get(own) == PRACTICE
            or (ledger.shown and comparable(own) in ledger.shown)
        ]
        lines += [name, *sorted(shown)] if shown else []
    return lines or ["No practice page has shown a statement whose answer is always the same."]


def _short(text: str) -> str:
    return textwrap.shorten(text, 160, placeholder=" ...")
