"""What the author of an assignment imports. docs/tasks.md shows each part."""

from typing import TYPE_CHECKING, Any

from ..judging.expectations import AnyOf, Anything, Between, Close, EachIn
from .assignment import Assignment
from .options import Option, Variant
from .task import Task
from .written import Written

if TYPE_CHECKING:
    from .sources.source import read_source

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


def __getattr__(name: str) -> Any:
    if name != "read_source":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .sources.source import read_source  # only imported assignments pay for loading it

    return read_source
