"""What the author of an assignment imports. docs/tasks.md shows each part."""

from ..judging.expectations import AnyOf, Anything, Between, Close, EachIn
from .assignment import Assignment, Written
from .options import Option, Variant
from .task import Task

__all__ = [
    "AnyOf",
    "Anything",
    "Assignment",
    "Between",
    "Close",
    "EachIn",
    "Option",
    "Task",
    "Variant",
    "Written",
]
