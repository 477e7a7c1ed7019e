"""Inputs that no case draws, made by bending those that the cases do."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..judging.calls import Inputs


def _with_zero(array: np.ndarray) -> np.ndarray:
    array = array.copy()
    array.flat[array.size // 2] = 0
    return array


def _with_repeat(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array[:-1], array[:1]])


_BENDS: dict[type, dict[str, Callable[[Any], Any]]] = {
    np.ndarray: {
        "negated": lambda a: -a,
        "centred": lambda a: a - np.nanmean(a).astype(a.dtype),
        "ten times as large": lambda a: a * 10,
        "a tenth as large": lambda a: (a / 10).astype(a.dtype),
        "rounded to whole numbers": np.round,
        "in reverse order": lambda a: a[::-1].copy(),
        "holding a zero": _with_zero,
        "repeating an entry": _with_repeat,
    },
    int: {
        "one less": lambda n: n - 1,
        "one more": lambda n: n + 1,
        "zero": lambda n: 0,
        "one": lambda n: 1,
        "negated": lambda n: -n,
    },
    float: {
        "negated": lambda x: -x,
        "ten times as large": lambda x: x * 10,
        "a tenth as large": lambda x: x / 10,
        "zero": lambda x: 0.0,
    },
}


def variations(inputs: Inputs, names: Sequence[str]) -> Iterator[tuple[str, Inputs]]:
    """Yield altered copies of `inputs`, each with words for how. Many will not be legal."""
    for i, (name, value) in enumerate(zip(names, inputs, strict=False)):
        for how, bent in _bent(value):
            yield f"{name} {how}", (*inputs[:i], bent, *inputs[i + 1 :])
    lengths = {n for value in inputs if isinstance(value, np.ndarray) for n in value.shape}
    for length in sorted(lengths):
        for shorter in sorted({1, 2, length - 1} & set(range(1, length))):
            for axes, which in ((None, "every axis"), (1, "a first axis")):
                cut = tuple(_cut(value, length, shorter, axes) for value in inputs)
                yield f"{which} of length {length} cut to {shorter}", cut


def _bent(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and all(isinstance(x, int | float) for x in value):
        yield from ((how, bent.tolist()) for how, bent in _bent(np.array(value)))
    elif isinstance(value, np.generic):
        yield from _bent(value.item())
    elif not isinstance(value, np.ndarray) or (
        value.dtype.kind in "if" and value.ndim * value.size
    ):
        yield from ((how, bend(value)) for how, bend in _BENDS.get(type(value), {}).items())


def _cut(value: Any, length: int, shorter: int, axes: int | None) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    return value[tuple(slice(shorter if n == length else None) for n in value.shape[:axes])].copy()
