"""Code that draws an array like a given one, with the properties that its values have."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...judging.wording import as_code

# Each is true of an array `x` with that property. The summary shows the names.
_ORDERS = {
    "increasing": "np.all(np.diff(x) > 0)",
    "decreasing": "np.all(np.diff(x) < 0)",
    "never falling": "np.all(np.diff(x) >= 0)",
    "never rising": "np.all(np.diff(x) <= 0)",
}
_OF_VECTORS = _ORDERS | {
    "evenly spaced": "np.allclose(np.diff(x) / (x[1] - x[0]), 1)",
    "distinct": "len(np.unique(x)) == np.size(x)",
    "of norm 1": "np.allclose(np.linalg.norm(x), 1)",
}
_BOUNDS = {
    "positive": "np.nanmin(x) > 0",
    "negative": "np.nanmax(x) < 0",
    "never negative": "np.nanmin(x) >= 0",
    "at most 1": "np.nanmax(x) <= 1",
    "below 1": "np.nanmax(x) < 1",
}
_SUMS = {
    "summing to 1": "np.allclose(np.sum(x, axis=-1), 1)",
    "summing to 0": "np.all(np.abs(np.sum(x, axis=-1)) < 1e-9 * np.max(np.abs(x)))",
}
_OF_SQUARES = {
    "with columns that sum to 1": "np.allclose(np.sum(x, axis=0), 1)",
    "symmetric": "np.allclose(x, np.transpose(x))",
    "positive definite": "np.allclose(x, np.transpose(x)) and np.linalg.eigvalsh(x)[0] > 1e-9",
    "lower triangular": "np.allclose(x, np.tril(x))",
    "upper triangular": "np.allclose(x, np.triu(x))",
    "diagonally dominant": "np.all(2 * np.abs(np.diag(x)) > np.sum(np.abs(x), axis=1))",
    "orthogonal": "np.allclose(np.dot(x, np.transpose(x)), np.eye(len(x)))",
    "invertible": "np.linalg.cond(x) < 1e6",
    "singular": "np.linalg.matrix_rank(x) < len(x)",
}
_IMPLIED = {
    "increasing": ("never falling", "distinct"),
    "decreasing": ("never rising", "distinct"),
    "positive": ("never negative",),
    "below 1": ("at most 1",),
    "positive definite": ("invertible",),
}
_REPAIRS = {
    **dict.fromkeys(("increasing", "never falling"), "np.sort(x)"),
    **dict.fromkeys(("decreasing", "never rising"), "np.sort(x)[::-1].copy()"),
    "symmetric": "np.triu(x) + np.triu(x, 1).T",
    "summing to 1": "x / x.sum(axis=-1, keepdims=True)",
    "with columns that sum to 1": "x / x.sum(axis=0)",
    "of norm 1": "x / np.linalg.norm(x)",
}
_LARGEST_LITERAL = 1000  # entries of an example's array that a case may spell out

_Kept = Collection[str]  # the names of the properties that a draw must have


@dataclass(frozen=True)
class Draw:
    """One way to draw a value: `lines` set it, and `about` says what it varies over.

    `conditions` are true of the example. A draw on which one is false is made again.
    """

    lines: tuple[str, ...]
    about: str
    conditions: tuple[str, ...] = ()


def properties(array: np.ndarray) -> dict[str, str]:
    """Return the name and the test of each simple property that `array` has."""
    # Zeros are where one starts, and say nothing of other values.
    if array.dtype.kind not in "iuf" or np.isnan(array).all() or not array.any():
        return {}
    varies = np.isfinite(array).all() and np.ptp(array) > 0
    tests = (_OF_VECTORS if varies and array.ndim == 1 else {}) | _BOUNDS
    if array.size > 1 and (array.dtype.kind == "f" or is_square(array)):
        tests |= _SUMS
    if varies and is_square(array):
        tests |= _OF_SQUARES
    with np.errstate(all="ignore"):
        found = [name for name in tests if eval(tests[name], {"np": np, "x": array.astype(float)})]
    dropped = {name for other in found for name in _IMPLIED.get(other, ())}
    if np.nanmin(array) < 0 or array.dtype.kind != "f":
        dropped |= {"at most 1", "below 1"}
    if len(array) < 3:
        dropped.add("evenly spaced")
    if np.count_nonzero(array) == 1:
        dropped.add("of norm 1")
    return {name: tests[name] for name in found if name not in dropped}


def is_ordered(array: np.ndarray) -> bool:
    return any(name in _ORDERS for name in properties(array))


def is_square(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.shape[0] == array.shape[1] > 1


def labels(array: np.ndarray) -> list[Any] | None:
    """Return the few values that `array` takes, if they repeat as classes do."""
    if array.dtype.kind == "b":
        return [False, True]
    values = np.unique(array)
    if not 2 <= len(values) <= 10 or not np.array_equal(values, np.round(values.real)):
        return None
    coded = values.tolist() in ([-1, 1], list(range(len(values)))) and len(values) < array.size
    return values.tolist() if coded or 3 * len(values) <= array.size else None


def number(value: float) -> str:
    return repr(float(f"{value:.3g}"))


def array_draws(name: str, path: str, array: np.ndarray, sizes: list[str]) -> list[Draw]:
    """Return the ways to draw an array of these `sizes`, from the boldest to the example itself."""
    kept = properties(array)
    conditions = tuple(_with(test, path) for test in kept.values())
    classes = labels(array)
    if classes and array.dtype.kind != "b":
        conditions += (f"np.all(np.isin({path}, {classes}))",)
    # Floats are distinct without being asked, and a draw's range shows their sign.
    plain = {*_BOUNDS, "distinct"} if array.dtype.kind == "f" else set(_BOUNDS)
    words = "".join(f", {w}" for w in kept if w not in plain or is_square(array))

    def draw(lines: list[str], about: str) -> Draw:
        if array.dtype not in (bool, np.int64, float, complex):
            lines = [*lines, f'{name} = {name}.astype("{array.dtype}")']
        return Draw(tuple(lines), about + words, conditions)

    draws = []
    if array.size and not (is_square(array) and array.any()):
        draws.append(draw(*_fresh(name, array, sizes, kept)))
    if not all(size.isdigit() for size in sizes):
        return draws
    corner = array[tuple(slice(int(size)) for size in sizes)]
    if corner.size > _LARGEST_LITERAL:
        return draws
    start = f"{name} = {as_code(corner)}"
    if is_square(array) and (classes or "orthogonal" in kept):  # such as a graph, numbered anew
        lines = [f"order_ = rng.permutation({len(corner)})", f"{name} = {name}[order_][:, order_]"]
        draws.append(draw([start, *lines], "the example's, with its rows and columns shuffled"))
    elif array.size and not classes:
        for moved, about in _moves(name, corner):
            repairs = _repairs(name, kept)
            draws.append(draw([start, f"{name} = {moved}", *repairs], f"the example's, {about}"))
    return [*draws, Draw((start,), "always the example's")]


def _fresh(name: str, array: np.ndarray, sizes: list[str], kept: _Kept) -> tuple[list[str], str]:
    """Return lines that set `name` to new values in the range of `array`, and words for them."""
    size = sizes[0] if array.ndim == 1 else f"({', '.join(sizes)})"
    classes = labels(array)
    if classes == [0, 1] and array.ndim == 2 and (array.sum(axis=1) == 1).all():
        rows = f"rng.integers({sizes[1]}, size={sizes[0]})"
        return [f'{name} = np.eye({sizes[1]}, dtype="{array.dtype}")[{rows}]'], "one-hot rows"
    if classes and "summing to 1" not in kept:
        lines = [f"{name} = rng.choice({classes}, size={size})"]
        if array.ndim == 1 and len(array) > len(classes):
            lines.append(f"{name}[:{len(classes)}] = {classes}  # each appears")
            lines.append(f"{name} = rng.permutation({name})")
        return lines + _repairs(name, kept), f"values among {classes}"
    if array.dtype.kind == "c":
        part = f"rng.normal(0, {number(np.abs(array).max() or 1)}, size={size})"
        return [f"{name} = {part} + 1j * {part}"], "complex numbers"
    if "evenly spaced" in kept:
        return _grid(name, array, size)
    drawn, about = (_integers if array.dtype.kind in "iu" else _reals)(array, size, kept)
    lines = [f"{name} = {drawn}"]
    if array.ndim == 2 and len(array) > 2 and not set(kept) & set(_REPAIRS):
        lines += _special_columns(name, array, sizes)
    is_in_order = bool(set(kept) & set(_ORDERS))
    if array.ndim == 1 and "never negative" in kept and array.dtype.kind == "f":
        lines.append(f"{name}[{0 if is_in_order else f'rng.integers({size})'}] = 0")
    if "summing to 0" in kept:
        lines.append(f"{name} -= {name}.mean(axis=-1, keepdims=True)")
    if np.isnan(array).any():
        lines.append(f"{name}.flat[rng.integers({name}.size)] = np.nan")
        about += ", with a NaN"
    return lines + _repairs(name, kept), about


def _grid(name: str, array: np.ndarray, size: str) -> tuple[list[str], str]:
    """Return lines for evenly spaced values. A grid that starts at zero still does."""
    first, last = array[0].item(), array[-1].item()
    if isinstance(first, int):
        step = abs(last - first) // (len(array) - 1)
        steps = f"rng.integers({step}, {step + 3}) * np.arange({size})"
        if last < first:
            return [f"{name} = ({last} + {steps})[::-1].copy()"], f"integers down to {last}"
        return [f"{name} = {first} + {steps}"], f"integers from {first}"
    inward = number((last - first) / 5)
    start = f"{number(first)} + {inward} * rng.random()" if first else "0"
    line = f"{name} = np.linspace({start}, {number(last)} - {inward} * rng.random(), {size})"
    return [line], f"numbers from about {number(first)} to about {number(last)}"


def _integers(array: np.ndarray, size: str, kept: _Kept) -> tuple[str, str]:
    low, high = int(array.min()), int(array.max())
    if "distinct" in kept and (low, high) == (0, len(array) - 1):
        return f"rng.permutation({size})", "a permutation"
    is_distinct = bool({"distinct", "increasing", "decreasing"} & set(kept))
    room = max(0, (20 if is_distinct else 5 if low == high else 0) - (high - low))
    low, high = (low - room, high) if "negative" in kept else (low, high + room)
    drawn = f"rng.integers({low}, {high + 1}, size={size})"
    if is_distinct:
        drawn = f"{low} + rng.choice({high - low + 1}, {size}, replace=False)"
    return drawn, f"integers from {low} to {high}"


def _reals(array: np.ndarray, size: str, kept: _Kept) -> tuple[str, str]:
    finite = array[np.isfinite(array)]
    low, high = (float(finite.min()), float(finite.max())) if finite.any() else (-1.0, 1.0)
    if low == high:  # equal entries would hide a wrong index
        low, high = sorted((0.6 * high, high))
    digits = 2 - int(np.floor(np.log10(high - low)))
    ends = round(low, digits) or low, round(high, digits) or high
    about = "numbers from {:.6g} to {:.6g}".format(*(round(end, digits) for end in ends))
    return f"rng.uniform({ends[0]:.12g}, {ends[1]:.12g}, size={size})", about


def _special_columns(name: str, array: np.ndarray, sizes: list[str]) -> list[str]:
    """Return lines for the columns that are constant, as an intercept is, or hold classes."""
    lines = []
    for j, column in enumerate(array.T if sizes[1] == str(array.shape[1]) else array.T[:1]):
        if np.ptp(column) == 0 and np.ptp(array) != 0:
            lines.append(f"{name}[:, {j}] = {as_code(column[0])}")
        elif len(column) > 5 and (classes := labels(column)):
            lines.append(f"{name}[:, {j}] = rng.permutation(np.resize({classes}, {sizes[0]}))")
    return lines


def _moves(name: str, array: np.ndarray) -> list[tuple[str, str]]:
    """Return expressions that change an array and keep its zeros and its signs."""
    if array.dtype.kind in "iu":
        added = f"{name} + np.sign({name}) * rng.integers(3, size={array.shape})"
        return [(added, "with each entry moved"), (f"{name} * rng.integers(1, 4)", "scaled")]
    moved = [f"{name} * rng.uniform({1 - s:g}, {1 + s:g}, size={array.shape})" for s in (0.3, 0.03)]
    scaled = f"{name} * rng.uniform(0.7, 1.3)"
    return [*((code, "with each entry moved") for code in moved), (scaled, "scaled")]


def _repairs(name: str, kept: _Kept) -> list[str]:
    return [f"{name} = {_with(code, name)}" for which, code in _REPAIRS.items() if which in kept]


def _with(code: str, name: str) -> str:
    return re.sub(r"\bx\b", lambda _: name, code)
