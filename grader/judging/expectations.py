"""What a case accepts, as data.

A judge runs once, on the course's side, and returns one of these. Since they hold no code, the
self-check can carry them without carrying anything that computes an answer.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .shapes import as_numbers, as_parts, as_shape
from .wording import difference, entry_words, first_of, kind_of, shape_words, show, wrong_kind

# Rounding in well-conditioned float64 work is near 1e-13, and real mistakes are above 1e-3.
RTOL = 1e-6
ATOL = 1e-9


class Expectation:
    """Accepts some plain values, and can say what is wrong with the others."""

    def accepts(self, got: Any) -> bool:
        raise NotImplementedError

    def objection(self, got: Any) -> str:
        """Return what is wrong with a value that is not accepted."""
        raise NotImplementedError


class _Entrywise(Expectation):
    """An expectation of an array, each of whose entries is right or wrong by itself."""

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def _right(self, got: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _wanted(self, index: tuple[int, ...]) -> str:
        raise NotImplementedError

    def _describe(self, got: np.ndarray, wrong: np.ndarray) -> str:
        index = first_of(wrong)
        count = f"{wrong.sum()} of {wrong.size} entries are wrong. For " if index else ""
        where = f"{count}{entry_words(index)}, " if index else ""
        return f"{where}expected {self._wanted(index)}, got {show(got[index])}."

    def accepts(self, got: Any) -> bool:
        array = as_shape(got, self.shape)
        return array is not None and bool(self._right(array).all())

    def objection(self, got: Any) -> str:
        array = as_shape(got, self.shape)
        if array is None:
            return wrong_kind(shape_words(self.shape), got)
        return self._describe(array, ~self._right(array))


@dataclass(frozen=True, eq=False)
class Close(_Entrywise):
    """Numbers near `value`: each within `atol + rtol * (its size + the mean size)`.

    The mean size is there because rounding in a large entry spills into the small ones.
    """

    value: Any
    rtol: float = RTOL
    atol: float = ATOL

    @cached_property
    def _bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        value = np.asarray(self.value, dtype=float)
        size = np.where(np.isfinite(value), np.abs(value), 0)
        with np.errstate(over="ignore"):
            room = self.atol + self.rtol * (size + (size / max(size.size, 1)).sum())
            return value - room, value + room, np.isnan(value) if np.isnan(value).any() else None

    @property
    def shape(self) -> tuple[int, ...]:
        return self._bounds[0].shape

    def _right(self, got: np.ndarray) -> np.ndarray:
        low, high, nan = self._bounds
        right = (low <= got) & (got <= high)
        return right if nan is None else right | (nan & np.isnan(got))

    def _describe(self, got: np.ndarray, wrong: np.ndarray) -> str:
        return difference(got, np.asarray(self.value, dtype=float), wrong)


@dataclass(frozen=True, eq=False)
class Between(_Entrywise):
    """Numbers with `low <= got <= high` in every entry. Either bound may be infinite."""

    low: Any
    high: Any

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast(self.low, self.high).shape

    def _right(self, got: np.ndarray) -> np.ndarray:
        return (self.low <= got) & (got <= self.high)

    def _wanted(self, index: tuple[int, ...]) -> str:
        low, high = (np.broadcast_to(bound, self.shape)[index] for bound in (self.low, self.high))
        if np.isinf(low) or np.isinf(high):
            return f"at most {show(high)}" if np.isinf(low) else f"at least {show(low)}"
        return show(low) if show(low) == show(high) else f"between {show(low)} and {show(high)}"


@dataclass(frozen=True, eq=False)
class EachIn(_Entrywise):
    """A vector whose entry `i` is near one of the numbers `choices[i]`: for tied answers."""

    choices: Any
    rtol: float = RTOL
    atol: float = ATOL

    @cached_property
    def _table(self) -> np.ndarray:
        table = np.full((len(self.choices), max(map(len, self.choices), default=0)), np.nan)
        for row, choices in zip(table, self.choices, strict=True):
            row[: len(choices)] = list(choices)
        return table

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.choices),)

    def _right(self, got: np.ndarray) -> np.ndarray:
        room = self.atol + self.rtol * np.abs(self._table)
        return np.any(np.abs(self._table - got[:, None]) <= room, axis=1)

    def _wanted(self, index: tuple[int, ...]) -> str:
        return " or ".join(map(show, self.choices[index[0]]))


@dataclass(frozen=True, eq=False)
class AnyOf(Expectation):
    """Whatever one of `choices` accepts. A choice is an expectation or a plain value."""

    choices: Any

    def accepts(self, got: Any) -> bool:
        return any(choice.accepts(got) for choice in self.choices)

    def objection(self, got: Any) -> str:
        first = self.choices[0].objection(got)
        if len(self.choices) == 1:
            return first
        return f"it is none of the {len(self.choices)} accepted answers. Against the first, {first}"


@dataclass(frozen=True, eq=False)
class Parts(Expectation):
    """Several values returned together: a tuple, or with `keys` a dict."""

    parts: tuple[Expectation, ...]
    keys: tuple[Any, ...] | None = None

    def split(self, got: Any) -> list[Any] | None:
        """Return the parts of `got` in order, or None if it does not have these parts."""
        if self.keys is None:
            return as_parts(got, len(self.parts))
        matches = isinstance(got, dict) and set(got) == set(self.keys)
        return [got[key] for key in self.keys] if matches else None

    def accepts(self, got: Any) -> bool:
        values = self.split(got)
        return values is not None and all(
            part.accepts(value) for part, value in zip(self.parts, values, strict=True)
        )

    def objection(self, got: Any) -> str:
        values = self.split(got)
        if values is None and self.keys is None:
            return wrong_kind(f"{len(self.parts)} values", got)
        if values is None:
            return wrong_kind(f"a dict with the keys {show(self.keys)}", got)
        i = next(i for i, value in enumerate(values) if not self.parts[i].accepts(value))
        name = f"value {i + 1} of {len(values)}" if self.keys is None else repr(self.keys[i])
        return f"in {name}, {self.parts[i].objection(values[i])}"


@dataclass(frozen=True, eq=False)
class Exactly(Expectation):
    """This very string, or None."""

    value: str | None

    def accepts(self, got: Any) -> bool:
        return type(got) is type(self.value) and got == self.value

    def objection(self, got: Any) -> str:
        shown = show(got) if isinstance(got, str) else kind_of(got)
        return f"expected {show(self.value)}, got {shown}."


@dataclass(frozen=True, eq=False)
class Anything(Expectation):
    """Any value: for a part that a check does not look at."""

    def accepts(self, got: Any) -> bool:
        return True


def expectation(value: Any, rtol: float = RTOL, atol: float = ATOL) -> Expectation:
    """Return `value` as an expectation, in which plain numbers stand for "close to these"."""
    if isinstance(value, AnyOf):
        return AnyOf(tuple(expectation(choice, rtol, atol) for choice in value.choices))
    if isinstance(value, Expectation):
        return value
    if value is None or isinstance(value, str):
        return Exactly(value)
    if isinstance(value, dict):
        return Parts(tuple(expectation(item, rtol, atol) for item in value.values()), tuple(value))
    if not isinstance(value, tuple) and (array := as_numbers(value)) is not None:
        return Close(array, rtol, atol)
    if isinstance(value, list | tuple):
        return Parts(tuple(expectation(item, rtol, atol) for item in value))
    raise TypeError(f"only real numbers, strings and None can be judged, not {show(value)}")
