"""Reading a returned value as the numbers that were asked for, wherever its meaning is plain."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from .values import without_labels

_LAST_PLACES = 100  # the rounding error of a long calculation


def as_numbers(value: Any, dtype: type = float) -> np.ndarray | None:
    """Return `value` as an array of `dtype`, or None if it is anything but such numbers.

    `dtype` is float, complex, or object, which is real too and keeps every digit of an integer.
    """
    if type(value) is np.ndarray and value.dtype == dtype:
        return value
    if isinstance(value, np.ndarray | complex | np.number | np.bool_):
        array = np.asarray(value)
        if array.dtype.kind == "c" and dtype is not complex and _is_nearly_real(array):
            array = array.real
        kinds = "biufc" if dtype is complex else "biuf"
        return array.astype(dtype, copy=False) if array.dtype.kind in kinds else None
    if isinstance(value, float | int):
        try:
            return np.array(value, dtype=dtype)
        except OverflowError:
            return np.array(math.inf if value > 0 else -math.inf, dtype=dtype)
    if not isinstance(value, list | tuple):
        bare = without_labels(value)
        return as_numbers(bare, dtype) if isinstance(bare, np.ndarray | list) else None
    if all(isinstance(item, float | int) for item in value):
        with suppress(OverflowError):
            return np.array(value, dtype=dtype)
    if all(isinstance(item, complex) for item in value):
        return as_numbers(np.array(value), dtype)
    parts = [part for item in value if (part := as_numbers(item, dtype)) is not None]
    if len(parts) < len(value):
        return None
    if len({part.shape for part in parts}) == 1 and parts[0].ndim < 31:
        return np.stack(parts)
    if all(part.size == 1 for part in parts):  # such as [array([1.0]), 2.0]
        return np.array([part.item() for part in parts], dtype=dtype)
    return None


def _is_nearly_real(numbers: np.ndarray) -> bool:
    """Return whether the imaginary parts are only rounding errors, as after an inverse FFT."""
    rounding = _LAST_PLACES * np.finfo(numbers.dtype).eps
    size = np.abs(numbers.real[np.isfinite(numbers)]).max(initial=0)
    return bool(np.all(np.abs(numbers.imag) <= rounding * size))


def as_shape(value: Any, shape: tuple[int, ...], dtype: type = float) -> np.ndarray | None:
    """Return `value` as an array of `shape`, or None if it plainly is not one.

    Axes of length one may be added or dropped, so a column serves for a vector. A matrix that
    has the right number of axes must have them in the right order.
    """
    array = as_numbers(value, dtype)
    if array is None or array.shape == shape:
        return array
    if array.size == 0 and 0 in shape:
        return np.empty(shape, dtype)
    same_lengths = [n for n in array.shape if n != 1] == [n for n in shape if n != 1]
    return array.reshape(shape) if same_lengths and array.ndim != len(shape) else None


def as_parts(value: Any, count: int) -> list[Any] | None:
    """Return the `count` parts of a tuple, a list or an array, or None."""
    if not isinstance(value, list | tuple):
        value = without_labels(value)
    if isinstance(value, np.ndarray) and value.size == count:
        return list(value.ravel())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return list(value) if len(value) == count else None
    return None
