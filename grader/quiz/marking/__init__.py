"""Marking responses against the record of what was handed out, and analysing the items."""

from .analysis import Analysis, analyse
from .keys import Keys, load_keys
from .run import Marked, mark_quiz
from .scoring import MarkedPart, marked_variants

__all__ = [
    "Analysis",
    "Keys",
    "Marked",
    "MarkedPart",
    "analyse",
    "load_keys",
    "mark_quiz",
    "marked_variants",
]
