"""Plain values: None, numbers, strings, numeric arrays, and lists, tuples and dicts of them."""

import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np

from .. import limits
from .faults import NotPlain

# What one Python object counts towards the size limit: about what it takes in memory.
_ITEM_BYTES = 32


class Flattener:
    """Copies returned values into plain ones, within one size limit for them all.

    A copy has no methods of the student's, so nothing in it can claim to equal everything,
    and a later call cannot change it.
    """

    def __init__(self) -> None:
        self._room = limits.VALUE_BYTES

    def plain(self, value: Any, depth: int = 0) -> Any:
        """Return `value` as a plain value, or raise `NotPlain`."""
        self._spend(_ITEM_BYTES)
        if depth > limits.VALUE_DEPTH:
            raise NotPlain("oversized")
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if value is None:
            return None
        if isinstance(value, float | bool | np.bool_):
            return float(value) if isinstance(value, float) else bool(value)
        if isinstance(value, numbers.Number | Decimal):
            return _number(value)
        if isinstance(value, str):
            self._spend(len(value))
            return str.__str__(value)
        if isinstance(value, tuple):
            return tuple(self.plain(item, depth + 1) for item in value)
        if isinstance(value, Mapping):
            pairs = [self.plain(pair, depth) for pair in value.items()]
            if not all(key is None or isinstance(key, str | int | float) for key, _ in pairs):
                raise NotPlain("opaque", "dict with compound keys")
            return dict(pairs)
        if hasattr(value, "__array__"):  # such as pandas' objects
            return self._array(np.asarray(value), depth)
        if hasattr(value, "toarray"):  # scipy's sparse matrices
            return self._array(np.asarray(value.toarray()), depth)
        if isinstance(value, Iterable) and not isinstance(value, Set | bytes | type):
            return [self.plain(item, depth + 1) for item in value]
        raise NotPlain("opaque", type(value).__name__[:100])

    def _array(self, array: np.ndarray, depth: int) -> Any:
        self._spend(array.size * 8)
        kind = array.dtype.kind
        if kind not in "biufc":
            return self.plain(array.tolist(), depth + 1)
        if type(array) is not np.ndarray and hasattr(array, "filled"):  # a masked array
            array, kind = np.ma.filled(array.astype(float), np.nan), "f"
        if kind == "c" and not array.imag.any():
            array, kind = array.real, "f"
        dtype = {"b": np.bool_, "f": np.float64, "c": np.complex128}.get(kind, np.int64)
        return np.array(array, dtype=dtype, order="C")

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise NotPlain("oversized")


def _number(value: Any) -> Any:
    if isinstance(value, numbers.Integral) and abs(int(value)) < 1 << 63:
        return int(value)
    try:
        number = complex(value)
    except OverflowError:
        return float("inf") if value > 0 else float("-inf")
    return np.array(number) if number.imag else number.real
