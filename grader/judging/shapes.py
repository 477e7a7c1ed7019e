"""Reading a returned value as the numbers that were asked for, wherever its meaning is plain."""

from typing import Any

import numpy as np


def as_numbers(value: Any) -> np.ndarray | None:
    """Return `value` as a float array, or None if it is anything but real numbers."""
    if isinstance(value, np.ndarray):
        return None if value.dtype.kind not in "biuf" else value.astype(float, copy=False)
    if isinstance(value, float | int | np.number | np.bool_):
        return np.array(value, dtype=float)
    if not isinstance(value, list | tuple):
        return None
    if all(isinstance(item, float | int) for item in value):
        return np.array(value, dtype=float)
    parts = [part for item in value if (part := as_numbers(item)) is not None]
    if len(parts) < len(value):
        return None
    if len({part.shape for part in parts}) == 1 and parts[0].ndim < 31:
        return np.stack(parts)
    if all(part.size == 1 for part in parts):  # such as [array([1.0]), 2.0]
        return np.array([part.item() for part in parts])
    return None


def as_shape(value: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    """Return `value` as a float array of `shape`, or None if it plainly is not one.

    Axes of length one may be added or dropped, so a column serves for a vector. A matrix that
    has the right number of axes must have them in the right order.
    """
    array = as_numbers(value)
    if array is None or array.shape == shape:
        return array
    if array.size == 0 and 0 in shape:
        return np.empty(shape)
    same_lengths = [n for n in array.shape if n != 1] == [n for n in shape if n != 1]
    return array.reshape(shape) if same_lengths and array.ndim != len(shape) else None


def as_parts(value: Any, count: int) -> list[Any] | None:
    """Return the `count` parts of a tuple, a list or an array, or None."""
    if isinstance(value, np.ndarray) and value.size == count:
        return list(value.ravel())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return list(value) if len(value) == count else None
    return None
