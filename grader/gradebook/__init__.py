"""The gradebook: what was submitted, every result and mark, and the grades that follow from them.

    with Gradebook.open(course) as book:
        for grade in final_grades(book, book.work("regression")):
            ...

It only grows. Each command or edit is an entry in its log, and can be undone. The rules in
`course.toml` are applied on reading.
"""

from .attempts import Attempt, Delivery
from .book import Gradebook
from .decisions import Decisions, decide, give_time
from .doubts import Doubt
from .grade import Grade
from .grades import final_grade, final_grades, read_decisions
from .groups import group_id
from .journal import LogEntry
from .locks import turn
from .marking import (
    MarkConflict,
    confirm_marks,
    give_mark,
    mark_id,
    remove_item,
    rubric,
    save_item,
)
from .marks import LineComment, Mark, RubricItem
from .scoring import grade_of
from .undoing import undo
from .versions import answer_version
from .work import Work

__all__ = [
    "Attempt",
    "Decisions",
    "Delivery",
    "Doubt",
    "Grade",
    "Gradebook",
    "LineComment",
    "LogEntry",
    "Mark",
    "MarkConflict",
    "RubricItem",
    "Work",
    "answer_version",
    "confirm_marks",
    "decide",
    "final_grade",
    "final_grades",
    "give_mark",
    "give_time",
    "grade_of",
    "group_id",
    "mark_id",
    "read_decisions",
    "remove_item",
    "rubric",
    "save_item",
    "turn",
    "undo",
]
