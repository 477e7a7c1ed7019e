"""Pages that need no network and no script: one for each student, and the instructor's."""

from .instructor import class_page
from .student import student_page
from .term import student_term_page, term_page
from .writing import Reports, write_reports, write_term_reports

__all__ = [
    "Reports",
    "class_page",
    "student_page",
    "student_term_page",
    "term_page",
    "write_reports",
    "write_term_reports",
]
