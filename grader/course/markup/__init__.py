"""What authors write: Markdown with mathematics, filled in by Jinja."""

from .markdown import MATH_CSS, PRICE, BrokenFormula, inline_html, mathml, new_parser, to_html
from .templates import Template

__all__ = [
    "MATH_CSS",
    "PRICE",
    "BrokenFormula",
    "Template",
    "inline_html",
    "mathml",
    "new_parser",
    "to_html",
]
