"""The gradebook: what was submitted, every result, and the grades that follow from them.

    with Gradebook.open(course) as book:
        for grade in final_grades(book, book.work("regression")):
            ...

The instructor's decisions stay in `course.toml` and `adjustments.csv`, and are applied on reading.
"""

from .attempts import Attempt, Delivery
from .book import Gradebook, Result, Work
from .grades import Decisions, Grade, final_grades, grade_of
from .lateness import Lateness

__all__ = [
    "Attempt",
    "Decisions",
    "Delivery",
    "Grade",
    "Gradebook",
    "Lateness",
    "Result",
    "Work",
    "final_grades",
    "grade_of",
]
