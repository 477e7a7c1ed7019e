"""Pages that need no network and no script: one for each student, and the instructor's."""

from .student import student_page
from .writing import Reports, write_reports

__all__ = ["Reports", "student_page", "write_reports"]
