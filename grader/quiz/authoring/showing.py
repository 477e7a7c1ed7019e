"""Numbers, arrays and tables as text."""

import math
from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ..items import DECIMALS

# Follows a number that had to be rounded. In what is asked, that would part the key from the data.
ROUNDED = "\ue000"


def is_number(value: Any) -> bool:
    """Return whether `value` is one real number, and not a truth value."""
    if isinstance(value, np.ndarray):
        return value.ndim == 0 and value.dtype.kind in "iuf"
    kinds = (float, int, np.integer, np.floating, Fraction)
    return isinstance(value, kinds) and not isinstance(value, bool)


def show(value: Any) -> str:
    """Return what `{{ value }}` shows: `2.5`, `(1, 2)` for a vector, and LaTeX for a matrix."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray):
        if value.ndim == 2:
            return matrix(value)
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        return "(" + ", ".join(map(show, value)) + ")"
    if not is_number(value):
        return str(value)
    number = float(value)
    if number.is_integer():
        return str(int(number))
    if not math.isfinite(number):
        return "?" if math.isnan(number) else "-∞" if number < 0 else "∞"
    text = f"{number:.{DECIMALS}f}".rstrip("0").rstrip(".")
    exact = abs(float(text) - number) < 1e-9
    return ("0" if text == "-0" else text) + ("" if exact else ROUNDED)


def fixed(value: Any, decimals: int = 2) -> str:
    """Return a number or an array with exactly `decimals` decimals, halves rounded as by hand."""
    if not is_number(value):
        array = np.asarray(value, dtype=float)
        cells = [fixed(entry, decimals) for entry in array.ravel().tolist()]
        return show(np.array(cells, dtype=object).reshape(array.shape))
    if not abs(value) < 1e15:
        return show(value)
    rounded = Decimal(f"{float(value):.11f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    return f"{rounded + 0:f}"  # adding zero drops the sign of -0.00


def paren(value: Any) -> str:
    """Return a number, in parentheses if it is negative."""
    text = show(value)
    return f"({text})" if text.startswith("-") else text


def signed(value: Any) -> str:
    """Return a number as a later term of a sum: `+ 3` or `- 3`."""
    text = show(value)
    return f"- {text[1:]}" if text.startswith("-") else f"+ {text}"


def fraction(value: Any) -> str:
    """Return LaTeX for a number as a fraction in lowest terms, or as decimals if it is none."""
    ratio = Fraction(float(value)).limit_denominator(10_000)
    if ratio.denominator == 1 or abs(ratio - value) > 1e-12:
        return show(value)
    return "-" * (ratio < 0) + rf"\frac{{{abs(ratio.numerator)}}}{{{ratio.denominator}}}"


def terms(values: Iterable[Any], names: Iterable[str] | None = None) -> str:
    """Return the sum `1 - 4 + 9`; or with `names`, one such as `2 x_1 - x_2 + 3`."""
    texts = [show(value) for value in values]
    if names is not None:
        named = [(text, name) for text, name in zip(texts, names, strict=True) if text != "0"]
        texts = [
            text[:-1] + name if name and text in ("1", "-1") else f"{text} {name}".rstrip()
            for text, name in named
        ]
    return " ".join([*texts[:1], *map(signed, texts[1:])]) or "0"


def products(left: Iterable[Any], right: Iterable[Any]) -> str:
    """Return LaTeX for a dot product, written out."""
    return " + ".join(rf"{paren(a)} \cdot {paren(b)}" for a, b in zip(left, right, strict=True))


def squares(values: Iterable[Any]) -> str:
    """Return LaTeX for a sum of squares, written out."""
    return " + ".join(f"{paren(value)}^2" for value in values)


def matrix(values: Any) -> str:
    """Return LaTeX for a matrix. A vector is shown as a column."""
    rows = np.asarray(values, dtype=object).reshape(len(values), -1).tolist()
    body = r" \\ ".join(" & ".join(map(show, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def table(columns: Mapping[str, Iterable[Any]], across: bool = False) -> str:
    """Return a Markdown table with a column for each heading, or with `across` a row for each."""
    lines = [[_cell(name), *map(_cell, values)] for name, values in columns.items()]
    if len({len(line) for line in lines}) != 1:
        raise ValueError("a table needs columns, and all of one length")
    rows = lines if across else [list(row) for row in zip(*lines, strict=True)]
    rows.insert(1, [":-:"] * len(rows[0]))
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else show(value).replace("-", "−")


FILTERS = {f.__name__: f for f in (show, fixed, paren, signed, fraction, terms, squares, matrix)}
FUNCTIONS = {**FILTERS, "products": products, "table": table}
