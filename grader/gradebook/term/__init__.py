"""The term: every student against every assignment and quiz, and a total."""

from .table import term_table
from .totals import Term, TermGrade, term_grades

__all__ = ["Term", "TermGrade", "term_grades", "term_table"]
