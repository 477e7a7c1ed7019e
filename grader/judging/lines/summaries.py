"""What the search for a repair keeps of a value: its kind, its shape, and a digest to match by."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

import numpy as np

ValueKind = Literal["bool", "int", "float", "array", "mask", "list", "text", "code", "other"]
_MOST_NUMBERS = 2000  # in a value that gets a digest
_MOST_ITEMS = 300  # characters and items, in another value that gets one
_WEIGHTS = np.sqrt(np.arange(2, _MOST_NUMBERS + 2))


@dataclass(frozen=True)
class Summary:
    """A value's kind, shape and digest.

    Numbers that agree to nine digits have the same digest, whether in a list, a row or a column.
    """

    kind: ValueKind
    shape: tuple[int, ...] | None = None
    digest: str | None = None

    @property
    def rank(self) -> int:
        return len(self.shape or ())


Scope = Mapping[str, Summary]  # the variables that exist at a place, `self.x` among them


def summary(value: Any) -> Summary:
    """Return the summary of any value. None of the student's methods is called."""
    kind = _kind(value)
    if kind in ("text", "code", "other") or (kind == "list" and not _holds_numbers(value)):
        return Summary(kind, digest=repr(value) if _plain_size(value) <= _MOST_ITEMS else None)
    try:
        array = np.asarray(value, dtype=float)
    except (ValueError, TypeError, OverflowError):  # rows of unequal lengths, or a huge integer
        return Summary(kind)
    if array.size > _MOST_NUMBERS:
        return Summary(kind, array.shape)
    numbers = array.ravel()
    total = numbers @ _WEIGHTS[: array.size]
    if not np.isfinite(total):
        total = np.where(np.isfinite(numbers), numbers, np.pi) @ _WEIGHTS[: array.size]
    lengths = [length for length in array.shape if length != 1]
    return Summary(kind, array.shape, f"{lengths} {total + 0.0:.8e}")


def _kind(value: Any) -> ValueKind:
    if isinstance(value, np.ndarray):
        return {"b": "mask", "i": "array", "f": "array"}.get(value.dtype.kind, "other")  # type: ignore[return-value]
    kinds: list[tuple[Any, ValueKind]] = [
        (bool | np.bool_, "bool"),
        (int | np.integer, "int"),
        (float | np.floating, "float"),
        (list | tuple | range, "list"),
        (str, "text"),
        (ModuleType, "code"),
    ]
    other: ValueKind = "code" if callable(value) else "other"
    return next((kind for types, kind in kinds if isinstance(value, types)), other)


def _plain_size(value: Any, depth: int = 0) -> float:
    """Return how large a value of Python's own kinds is, or infinity for any other."""
    if type(value) in (list, tuple, set, dict) and len(value) <= _MOST_ITEMS and depth < 3:
        items = value.items() if type(value) is dict else value
        return 1 + sum(_plain_size(item, depth + 1) for item in items)
    if type(value) is int:
        return 1 + value.bit_length() // 64
    return len(value) if type(value) is str else 1 if type(value) in (bool, float) else math.inf


def _holds_numbers(items: Any) -> bool:
    plain = (int, float, np.number, np.ndarray, list)
    return len(items[: _MOST_NUMBERS + 1]) <= _MOST_NUMBERS and all(
        isinstance(item, plain) for item in items
    )
