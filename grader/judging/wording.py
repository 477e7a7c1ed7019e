"""Putting values, and the difference between two arrays, into words. Nothing here guesses."""

from typing import Any

import numpy as np

from .shapes import as_numbers

_SHOWN_CHARACTERS = 1200


def show(value: Any) -> str:
    """Return a plain value as a student would type it, shortened if it is long."""
    if isinstance(value, np.ndarray) and value.size:
        formatter: Any = {"float_kind": _show_float}
        text = np.array2string(value, 88, separator=", ", threshold=80, formatter=formatter)
    elif isinstance(value, list | tuple | np.ndarray):
        items = [show(item) for item in value[:40]] + ["..."] * (len(value) > 40)
        inner = (",\n " if any("\n" in item for item in items) else ", ").join(items)
        text = f"({inner})" if isinstance(value, tuple) else f"[{inner}]"
    elif isinstance(value, dict):
        pairs = list(value.items())[:40]
        text = "{" + ", ".join(f"{key!r}: {show(item)}" for key, item in pairs) + "}"
    elif isinstance(value, np.generic):
        text = show(value.item())
    else:
        text = _show_float(value) if isinstance(value, float) else repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + " ..."


def _show_float(number: float) -> str:
    return repr(float(f"{number:.6g}"))


def kind_of(value: Any) -> str:
    """Return what sort of thing `value` is, as in "got shape (3, 3)"."""
    if value is None:
        return "None"
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if (array := as_numbers(value)) is not None:
        return shape_words(array.shape)
    if isinstance(value, np.ndarray):
        return "complex numbers"
    if isinstance(value, list):
        return "a list that is not an array of numbers"
    return "a string" if isinstance(value, str) else "a dict"


def shape_words(shape: tuple[int, ...]) -> str:
    """Return "a number" or "shape (3,)"."""
    return f"shape {shape}" if shape else "a number"


def wrong_kind(wanted: str, got: Any) -> str:
    """Return the sentence for a value that is not even the right sort of thing."""
    advice = " Does every path through the function end in a return?" if got is None else ""
    return f"expected {wanted}, got {kind_of(got)}.{advice}"


def entry_words(index: tuple[int, ...]) -> str:
    """Return "entry [1, 2]", or "the value" for a single number."""
    return f"entry [{', '.join(map(str, index))}]" if index else "the value"


def first_of(wrong: np.ndarray) -> tuple[int, ...]:
    """Return the index of the greatest entry of `wrong`: for a mask, the first true one."""
    return tuple(int(i) for i in np.unravel_index(np.argmax(wrong), wrong.shape))


def difference(got: np.ndarray, expected: np.ndarray, wrong: np.ndarray) -> str:
    """Return what can be seen when `got` differs from `expected` at the entries `wrong`."""
    for test, name in ((np.isnan, "NaN"), (np.isinf, "infinite")):
        if (bad := test(got) & wrong).any():
            others = f" ({bad.sum()} of {bad.size} entries are)" if bad.sum() > 1 else ""
            return f"{entry_words(first_of(bad))} is {name}{others}."
    if got.size > 2 and np.allclose(np.sort(got, None), np.sort(expected, None), 1e-9, 0):
        return "these are the expected numbers in another order."
    with np.errstate(all="ignore"):
        worst = first_of(np.where(wrong, np.abs(got - expected), -1))
    gap = abs(got[worst] - expected[worst])
    values = f"expected {show(expected[worst])}, got {show(got[worst])}"
    if gap < 1e-4 * abs(expected[worst]):  # too close for six digits to show
        values += f", which is off by {gap:.1g}"
    if not worst:
        return f"{values}."
    return (
        f"{wrong.sum()} of {wrong.size} entries differ, most of all {entry_words(worst)}: {values}."
    )


def common_error(got: np.ndarray, expected: np.ndarray) -> str | None:
    """Return the factor or the shift that turns all of `expected` into `got`, if there is one."""
    if np.unique(expected).size < 3:  # two values fit some pattern by chance
        return None
    with np.errstate(all="ignore"):
        factor = np.sum(got * expected) / np.sum(expected * expected)
        shift = np.mean(got - expected)
        if abs(factor - 1) > 1e-3 and np.allclose(got, factor * expected, rtol=1e-6, atol=0):
            return f"{factor:.6g} times the expected one" if factor else "zero"
        if shift and np.allclose(got - expected, shift, rtol=1e-6, atol=0):
            return f"off by the same amount, {shift:.6g}"
    return None
