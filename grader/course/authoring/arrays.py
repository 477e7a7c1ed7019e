"""Code that draws an array like a given one, and the structure that such arrays keep."""

import math
from typing import Any

import numpy as np

# Each is true of an array `{x}` with that structure. The audit's `domain` is made of them.
STRUCTURE = {
    "increasing": "np.all(np.diff({x}) > 0)",
    "sorted": "np.all(np.diff({x}) >= 0)",
    "decreasing": "np.all(np.diff({x}) < 0)",
    "even": "np.allclose(np.diff({x}, 2), 0)",
    "distribution": "np.min({x}) >= 0 and np.allclose(np.sum({x}, axis=-1), 1)",
    "columns": "np.min({x}) >= 0 and np.allclose(np.sum({x}, axis=0), 1)",
    "unit": "np.allclose(np.linalg.norm({x}), 1)",
    "symmetric": "np.allclose({x}, np.transpose({x}))",
    "definite": "np.all(np.linalg.eigvalsh({x}) > 0)",
    "lower": "np.allclose({x}, np.tril({x}))",
    "upper": "np.allclose({x}, np.triu({x}))",
    "dominant": "np.all(2 * np.abs(np.diag({x})) > np.sum(np.abs({x}), axis=1))",
    "orthogonal": "np.allclose(np.dot({x}, np.transpose({x})), np.eye(len({x})))",
}
_OF_VECTORS = ("increasing", "sorted", "decreasing", "even", "distribution", "unit")
_OF_SQUARES = ("distribution", "columns", "symmetric", "lower", "upper", "dominant", "orthogonal")
ORDER = {"increasing", "sorted", "decreasing", "even"}
LARGEST_LITERAL = 200  # entries of an example's array that a case may spell out


def structure(array: np.ndarray) -> set[str]:
    """Return the names in `STRUCTURE` that hold of `array`."""
    if array.dtype.kind not in "iuf" or array.size < 2 or not np.isfinite(array).all():
        return set()
    names = (
        _OF_VECTORS if array.ndim == 1 else _OF_SQUARES if is_square(array) else ("distribution",)
    )

    def holds(name: str) -> bool:
        return bool(eval(STRUCTURE[name].format(x="x"), {"np": np, "x": array}))

    found = set(filter(holds, names))
    if array.ndim == 1 and (len(array) < 3 or np.ptp(array) == 0):
        found -= ORDER
    if "symmetric" in found and holds("definite"):
        found.add("definite")
    if "increasing" in found:
        found.remove("sorted")
    if array.ndim == 1 and (array.dtype.kind != "f" or np.count_nonzero(array) == 1):
        found -= {"distribution", "unit"}
    return found


def is_square(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.shape[0] == array.shape[1] > 1


def labels(array: np.ndarray) -> list[Any] | None:
    """Return the few values that `array` takes, if they look like classes and not like amounts."""
    if array.dtype.kind not in "iuf":
        return list(dict.fromkeys(array.ravel().tolist()))[:8]
    values = np.unique(array)
    if not 2 <= len(values) <= 10 or not np.array_equal(values, np.round(values)):
        return None
    coded = values.tolist() in ([-1, 1], list(range(len(values)))) and len(values) < array.size
    return values.tolist() if coded or 3 * len(values) <= array.size else None


def number(value: float) -> str:
    return repr(float(f"{value:.3g}"))


def literal(value: Any) -> str:
    """Return code for a plain value."""
    if isinstance(value, np.ndarray):
        return f"np.array({literal(value.tolist())})" if value.size else f"np.zeros({value.shape})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("nan", "np.nan").replace("inf", "np.inf")
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in text else text


def fresh(
    name: str, array: np.ndarray, sizes: list[str], kept: set[str], signed: bool
) -> list[str]:
    """Return lines that set `name` to a new array of the kind of `array`, with these `sizes`."""
    size = sizes[0] if array.ndim == 1 else f"({', '.join(sizes)})"
    if array.ndim == 2 and (classes := labels(array)) == [0, 1] and (array.sum(axis=1) == 1).all():
        rows = f"rng.integers({sizes[1]}, size={sizes[0]})"
        return [f"{name} = np.eye({sizes[1]}, dtype={array.dtype.name!r})[{rows}]"]
    if (classes := labels(array)) and "distribution" not in kept:
        lines = [f"{name} = rng.choice({literal(classes)}, size={size})"]
        if array.ndim == 1:
            lines.append(f"{name}[:{len(classes)}] = {literal(classes)}  # each appears")
            lines.append(f"{name} = {'np.sort' if kept & ORDER else 'rng.permutation'}({name})")
        return lines
    finite = array[np.isfinite(array)] if np.isfinite(array).any() else np.zeros(1)
    low, high = float(finite.min()), float(finite.max())
    if "even" in kept:
        start, length = float(array[0]), float(array[-1] - array[0])
        ends = f"{number(start)} + rng.uniform(0.0, {number(length / 10)})"
        ends += f", {number(start + length)} * rng.uniform(0.9, 1.0)"
        return [f"{name} = np.linspace({ends}, {size})"]
    if array.dtype.kind in "iu":
        if array.ndim == 1 and np.array_equal(np.sort(array), np.arange(len(array))) and not kept:
            return [f"{name} = rng.permutation({size})"]
        high = max(high, low + 20)
        first = -int(high) if signed else int(low)
        if kept & {"increasing", "decreasing"}:
            values = f"np.arange({first}, {int(high)} + {size})"
            drawn = f"rng.choice({values}, {size}, replace=False)"
        else:
            drawn = f"rng.integers({first}, {int(high) + 1}, size={size})"
    elif signed or not finite.any():
        drawn = f"rng.normal(0.0, {number(max(abs(low), abs(high)) / 2 or 0.5)}, size={size})"
    elif low >= 0 or high < 0:
        if high - low < abs(high) / 100:  # equal entries would hide a wrong index
            low, high = sorted((0.6 * high, high))
        drawn = f"rng.uniform({number(low or high / 50)}, {number(high)}, size={size})"
    else:
        drawn = f"rng.normal({number(finite.mean())}, {number(finite.std())}, size={size})"
    lines = [f"{name} = {drawn}"]
    if array.ndim == 2 and len(array) > 2 and not kept:
        lines += _columns(name, array, sizes)
    if (
        array.dtype.kind == "f"
        and low == 0 < high
        and array.ndim == 1
        and not (signed or kept & ORDER)
    ):
        lines.append(f"{name}[rng.integers({size})] = 0.0")
    if np.isnan(array).any():
        lines.append(f"{name}.flat[rng.integers({name}.size)] = np.nan")
    return lines + _restored(name, kept)


def _columns(name: str, array: np.ndarray, sizes: list[str]) -> list[str]:
    """Return lines for the columns that are special: an intercept, or a column of classes."""
    lines = []
    for j, column in enumerate(array.T if sizes[1].isdigit() else array.T[:1]):
        if np.ptp(column) == 0 and np.ptp(array) != 0:
            lines.append(f"{name}[:, {j}] = {literal(column[0])}")
        elif len(column) > 5 and (classes := labels(column)):
            lines.append(f"{name}[:, {j}] = rng.permutation(np.resize({classes}, {sizes[0]}))")
    return lines


def near(name: str, array: np.ndarray, kept: set[str], spread: float) -> list[str]:
    """Return lines that move each entry a little. Zeros, signs and classes stay."""
    if "orthogonal" in kept and np.count_nonzero(array) > len(array):
        return [f"{name} = np.linalg.qr(rng.normal(size={array.shape}))[0]"]
    if array.dtype.kind == "f":
        array = np.vectorize(lambda x: float(f"{x:.6g}"), otypes=[float])(array)
    lines = [f"{name} = {literal(array)}"]
    if is_square(array) and labels(array) in ([0, 1], [False, True]):  # a graph, numbered anew
        order = f"{name}_order"
        return [
            *lines,
            f"{order} = rng.permutation({len(array)})",
            f"{name} = {name}[{order}][:, {order}]",
        ]
    if array.dtype.kind not in "iuf" or (
        array.ndim == 1 and (labels(array) or array.dtype.kind != "f")
    ):
        return lines
    size = "" if "even" in kept else f", size={array.shape}"
    lines.append(f"{name} = {name} * rng.uniform({1 - spread:g}, {1 + spread:g}{size})")
    return lines + _restored(name, kept - {"even"})


def _restored(name: str, kept: set[str]) -> list[str]:
    repairs = {
        "increasing": f"np.sort({name})",
        "sorted": f"np.sort({name})",
        "decreasing": f"np.sort({name})[::-1].copy()",
        "symmetric": f"({name} + {name}.T) / 2",
        "distribution": f"{name} / {name}.sum(axis=-1, keepdims=True)",
        "columns": f"{name} / {name}.sum(axis=0)",
        "unit": f"{name} / np.linalg.norm({name})",
    }
    return [f"{name} = {code}" for which, code in repairs.items() if which in kept]
