"""Marking responses against the record of what was handed out, and analysing the items."""

from .analysis import Analysis, analyse
from .keys import Keys, load_keys
from .run import Marked, mark_quiz, name_sheet
from .scans import scanned_pictures
from .scoring import MarkedPart, marked_variants
from .settling import DoubtfulResponse, doubts, settle

__all__ = [
    "Analysis",
    "DoubtfulResponse",
    "Keys",
    "Marked",
    "MarkedPart",
    "analyse",
    "doubts",
    "load_keys",
    "mark_quiz",
    "marked_variants",
    "name_sheet",
    "scanned_pictures",
    "settle",
]
