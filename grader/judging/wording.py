"""Putting values, and the difference between two arrays, into words. Nothing here guesses."""

import ast
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .values import kind_of

_SHOWN_CHARACTERS = 1200
_SHOWN_ITEMS = 40
_STANDARD = ("collections", "datetime", "decimal", "fractions", "zoneinfo")
CODE_NAMES = {
    **{name: f"import {name}" for name in _STANDARD},
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "torch": "import torch",
}


def show(value: Any) -> str:
    """Return a value as a student would type it, shortened if it is long."""
    text = kind_of(value).show(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + " ..."


def show_items(items: Iterable[Any], how: Callable[[Any], str] = show) -> str:
    """Return the first items of a collection, with commas between them."""
    first = list(itertools.islice(items, _SHOWN_ITEMS + 1))
    texts = [how(item) for item in first[:_SHOWN_ITEMS]] + ["..."] * (len(first) > _SHOWN_ITEMS)
    return (",\n " if any("\n" in text for text in texts) else ", ").join(texts)


def as_code(value: Any) -> str:
    """Return an expression that makes an input again. It may use the names in `CODE_NAMES`."""
    return kind_of(value).code(value)


def imports_for(code: str) -> list[str]:
    """Return the import statements that the expressions of `as_code` in `code` need."""
    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    return [statement for name, statement in CODE_NAMES.items() if name in names]


def from_code(code: str) -> Any:
    """Undo `as_code`. This runs `code`, which must therefore come from the course."""
    namespace: dict[str, Any] = {}
    exec("\n".join(imports_for(code)), namespace)
    return eval(code, namespace)


def sort_of(value: Any) -> str:
    """Return what sort of thing a plain value is, as in "got shape (3, 3)"."""
    return kind_of(value).describe(value)


def shape_words(shape: tuple[int, ...]) -> str:
    """Return "a number" or "shape (3,)"."""
    return f"shape {shape}" if shape else "a number"


def wrong_kind(wanted: str, got: Any) -> str:
    """Return the sentence for a value that is not even the right sort of thing."""
    advice = " Does every path through the function end in a return?" if got is None else ""
    return f"expected {wanted}, got {sort_of(got)}.{advice}"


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
