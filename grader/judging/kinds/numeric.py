"""Numbers, and arrays of them. Integers and booleans are exact, and other numbers are close."""

import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from ..expectations import ROUNDING, RTOL, RTOL_OF, Close, Expectation, Strictness, Whole
from ..shapes import as_numbers
from ..values import Flattener, ValueKind
from ..wording import as_code, shape_words, show, show_items

_SINGLE = (np.float32, np.complex64)
_SHOWN_BITS = 3000  # Python refuses to print much longer integers


class Number(ValueKind):
    """Python's and numpy's numbers, fractions and decimals, as bool, int, float or complex."""

    noun = "a number"

    def holds(self, cls: type) -> bool:
        is_number = issubclass(cls, (numbers.Number, Decimal, np.bool_))
        return is_number and not issubclass(cls, np.timedelta64)

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral) or getattr(value, "denominator", None) == 1:
            flattener.spend(int(value).bit_length() // 4)
            return int(value)
        if isinstance(value, complex | np.complexfloating):
            return complex(value)
        try:
            number = complex(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf
        return number if number.imag else number.real

    def pack(self, value: Any) -> Iterable[Any]:
        return [value.real, value.imag] if isinstance(value, complex) else [hex(value)]

    def unpack(self, parts: list[Any]) -> Any:
        match parts:
            case [str(digits)]:
                return int(digits, 16)
            case [float(real), float(imaginary)]:
                return complex(real, imaginary)
        raise ValueError("not a number")

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        return expect_numbers(value, strictness)

    def without_labels(self, value: Any) -> Any:
        return value.real if isinstance(value, complex) and not value.imag else value

    def show(self, value: Any) -> str:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, complex):
            return repr(complex(float(show(value.real)), float(show(value.imag))))
        if isinstance(value, int) and value.bit_length() > _SHOWN_BITS:
            return f"an integer of about {value.bit_length() * math.log10(2):.0f} digits"
        return repr(float(f"{value:.6g}") if isinstance(value, float) else value)

    def describe(self, value: Any) -> str:
        return "a complex number" if as_numbers(value) is None else self.noun

    def code(self, value: Any) -> str:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, complex) and not np.isfinite(value):
            return f"complex({as_code(value.real)}, {as_code(value.imag)})"
        if isinstance(value, float):
            return repr(value).replace("nan", "np.nan").replace("inf", "np.inf")
        if type(value).__module__ in ("decimal", "fractions"):
            return f"{type(value).__module__}.{value!r}"
        return repr(value) if isinstance(value, int | complex) else super().code(value)


class Array(ValueKind):
    """numpy's arrays, scipy's sparse ones, and whatever else numpy can read as an array."""

    generality = 1

    def holds(self, cls: type) -> bool:
        return hasattr(cls, "__array__") or hasattr(cls, "toarray")

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if hasattr(value, "toarray"):
            flattener.spend(math.prod(value.shape) * 8)
            array = np.asarray(value.toarray())
        else:
            array = value if isinstance(value, np.ndarray) else np.asarray(value)
            flattener.spend(array.size * 8)
        kind = array.dtype.kind
        if kind in "mM":  # in finer units, `tolist` would give integers
            array = array.astype(f"{kind}8[us]")
        if kind not in "biufc" or (kind == "u" and array.size and array.max() >= 1 << 63):
            return flattener.plain(array.tolist())
        if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
            array, kind = np.ma.filled(array.astype(float), np.nan), "f"
        dtype = {"b": np.bool_, "f": np.float64, "c": np.complex128}.get(kind, np.int64)
        # Single precision is kept, since it needs a wider tolerance.
        return np.array(array, dtype=array.dtype if array.dtype in _SINGLE else dtype, order="C")

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        return expect_numbers(value, strictness)

    def without_labels(self, value: Any) -> Any:
        return value.real if value.dtype.kind == "c" and not value.imag.any() else value

    def show(self, value: Any) -> str:
        if not isinstance(value, np.ndarray):
            return repr(value)
        if not value.size:
            return f"[{show_items(value)}]"
        formatter: Any = {"float_kind": show, "complex_kind": show}
        return np.array2string(value, 88, separator=", ", threshold=80, formatter=formatter)

    def describe(self, value: Any) -> str:
        if as_numbers(value) is None:
            return f"complex numbers of shape {value.shape}"
        return shape_words(value.shape)

    def code(self, value: Any) -> str:
        if not isinstance(value, np.ndarray):
            return super().code(value)
        if not value.size:
            return f"np.zeros({value.shape}, dtype='{value.dtype}')"
        rows = value.astype(str).tolist() if value.dtype.kind in "mM" else value.tolist()
        inner = as_code(rows)
        if value.ndim > 1:
            inner = "[" + ",\n          ".join(map(as_code, rows)) + "]"
        is_usual = value.dtype.kind == "U" or value.dtype in (bool, np.int64, float, complex)
        return f"np.array({inner})" if is_usual else f"np.array({inner}, dtype='{value.dtype}')"


def expect_numbers(value: Any, strictness: Strictness) -> Close | Whole:
    """Return what accepts a number, an array, or a list that can be read as an array."""
    kinds = _dtypes(value)
    rtol, atol, exact_shape = strictness.rtol, strictness.atol, strictness.exact_shape
    if kinds == {"b"}:
        return Whole(value, exact_shape=exact_shape)
    # A task that widens `rtol` asks for an estimate, even if it is a whole number.
    if kinds and kinds <= {"b", "i"} and rtol <= RTOL:
        return Whole(value, rtol, atol, exact_shape)
    if rtol == RTOL:
        rtol = max(strictness.inputs_rtol, RTOL_OF["float32"] if "single" in kinds else RTOL)
    return Close(as_numbers(value, complex if "c" in kinds else float), rtol, atol, exact_shape)


def blurs_integers(value: Any, strictness: Strictness) -> bool:
    """Return whether a list mixes integers and floats that are too large to share a tolerance."""
    kinds = _dtypes(value)
    if "i" not in kinds or kinds <= {"b", "i"} or strictness.rtol > RTOL:
        return False
    sizes = np.abs(np.asarray(as_numbers(value, complex)))
    return bool(np.any(strictness.rtol * sizes > ROUNDING))


def _dtypes(value: Any) -> set[str]:
    """Return numpy's letters for the kinds of number in `value`, with "single" for float32."""
    if isinstance(value, list | tuple):
        return set().union(*map(_dtypes, value))
    if isinstance(value, np.ndarray):
        return {value.dtype.kind, "single"} if value.dtype in _SINGLE else {value.dtype.kind}
    return {{bool: "b", int: "i", complex: "c"}.get(type(value), "f")}
