"""Grades going back: a plain table, an LMS's own file filled in, and zips."""

from .exporting import Exported, export_grades, export_term

__all__ = ["Exported", "export_grades", "export_term"]
