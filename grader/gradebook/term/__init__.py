"""The term: every student against every assignment and quiz, and a total."""

from .rules import Category, TermRules
from .table import term_table
from .totals import CategoryScore, Term, TermGrade, term_grades

__all__ = [
    "Category",
    "CategoryScore",
    "Term",
    "TermGrade",
    "TermRules",
    "term_grades",
    "term_table",
]
