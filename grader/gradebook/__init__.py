"""The gradebook: what was submitted, every result and mark, and the grades that follow from them.

    with Gradebook.open(course) as book:
        for grade in final_grades(book, book.work("regression")):
            ...

It only grows. Each command or edit is an entry in its log, and can be undone. The rules in
`course.toml` are applied on reading.
"""

from .attempts import Attempt, Delivery
from .book import Gradebook, Result
from .decisions import Decisions, decide, give_time
from .doubts import Doubt
from .grade import Adjustment, Grade
from .grades import final_grade, final_grades
from .groups import group_id
from .journal import LogEntry
from .lateness import Lateness
from .locks import turn
from .marking import (
    ANY,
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
    "ANY",
    "Adjustment",
    "Attempt",
    "Decisions",
    "Delivery",
    "Doubt",
    "Grade",
    "Gradebook",
    "Lateness",
    "LineComment",
    "LogEntry",
    "Mark",
    "MarkConflict",
    "Result",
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
    "remove_item",
    "rubric",
    "save_item",
    "turn",
    "undo",
]
