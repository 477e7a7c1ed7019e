"""What the author of an assignment imports. docs/tasks.md shows each part."""

from ..judging.expectations import AnyOf, Anything, Between, Close, EachIn
from .assignment import Assignment
from .options import Option, Variant
from .sources.source import read_source
from .task import Task
from .written import Written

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
    "read_source",
]
