"""What a case accepts, as data.

A judge runs once, on the course's side, and returns one of these. Since they hold no code, the
self-check can carry them without carrying anything that computes an answer.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .faults import Fault
from .shapes import as_numbers, as_parts, as_shape
from .values import Flattener, kind_of
from .wording import difference, entry_words, first_of, shape_words, show, sort_of, wrong_kind

# Rounding in well-conditioned float64 work is near 1e-13, and real mistakes are above 1e-3.
RTOL = 1e-6
# Each step rounds by 1e-7 in float32, and by 1e-3 in half precision.
RTOL_OF = {"float32": 1e-4, "float16": 1e-2, "bfloat16": 5e-2}
ATOL = 1e-9  # where none is given. `tasks/rounding.py` gives small values a better one.
ROUNDING = 1e-3  # the most by which a float may miss the integer that it stands for
_EXACT_FLOATS = 2**53  # above this, a float cannot hold every integer
_FEW = 20  # entries

ChooseAtol = Callable[[np.ndarray], float]


@dataclass(frozen=True)
class Strictness:
    """How near an answer must be to a plain value.

    `ranking` is asked about each table, and returns None unless the order of its rows counts.
    `inputs_rtol` replaces the default `rtol` where the inputs have fewer digits than float64.
    """

    rtol: float = RTOL
    atol: float | None = None
    exact_shape: bool = False
    ranking: Callable[[Any], Any] | None = None
    inputs_rtol: float = RTOL


class Expectation:
    """Accepts some plain values, and can say what is wrong with the others."""

    def accepts(self, got: Any) -> bool:
        raise NotImplementedError

    def objection(self, got: Any) -> str:
        """Return what is wrong with a value that is not accepted."""
        raise NotImplementedError

    def clue(self, got: Any) -> str:
        """Return what can be said of a value that is not accepted, without giving the answer."""
        return ""

    def right_parts(self, got: Any) -> list[bool]:
        """Return whether each of several returned values is right, or [] if there are none."""
        return []

    def with_atol(self, choose: ChooseAtol) -> "Expectation":
        """Return this with `choose(numbers)` as the `atol` of all floats that have none."""
        return self


class Entrywise(Expectation):
    """An expectation of an array, each of whose entries is right or wrong by itself.

    Unless `exact_shape` is set, axes of length one may be added or dropped.
    """

    exact_shape: bool

    @property
    def dtype(self) -> type:
        return float

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def right(self, got: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _wanted(self, index: tuple[int, ...]) -> str:
        raise NotImplementedError

    def _describe(self, got: np.ndarray, wrong: np.ndarray) -> str:
        index = first_of(wrong)
        count = f"{wrong.sum()} of {wrong.size} entries are wrong. For " if index else ""
        where = f"{count}{entry_words(index)}, " if index else ""
        return f"{where}expected {self._wanted(index)}, got {show(got[index])}."

    def read(self, got: Any) -> np.ndarray | None:
        """Return `got` as an array of this shape, or None if it is not one."""
        if not self.exact_shape:
            return as_shape(got, self.shape, self.dtype)
        array = as_numbers(got, self.dtype)
        return array if array is not None and array.shape == self.shape else None

    def accepts(self, got: Any) -> bool:
        array = self.read(got)
        return array is not None and bool(self.right(array).all())

    def objection(self, got: Any) -> str:
        array = self.read(got)
        if array is None:
            return wrong_kind(shape_words(self.shape), got)
        return self._describe(array, ~self.right(array))


@dataclass(frozen=True, eq=False)
class Close(Entrywise):
    """Real or complex numbers near `value`: each within `atol + rtol * (size + mean size)`.

    The mean size is there because rounding in a large entry spills into the small ones.
    """

    value: Any
    rtol: float = RTOL
    atol: float | None = None
    exact_shape: bool = False

    @cached_property
    def dtype(self) -> type:
        return complex if np.iscomplexobj(self.value) else float

    @cached_property
    def centre(self) -> np.ndarray:
        return np.asarray(self.value, dtype=self.dtype)

    @cached_property
    def _room(self) -> np.ndarray:
        size = np.where(np.isfinite(self.centre), np.abs(self.centre), 0)
        with np.errstate(over="ignore"):
            return _or_default(self.atol) + self.rtol * (size + (size / max(size.size, 1)).sum())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.centre.shape

    @cached_property
    def _bounds(self) -> list[tuple[float, float]] | None:
        if self.dtype is complex or self.centre.size > _FEW:
            return None
        pairs = zip(self.centre.ravel().tolist(), np.ravel(self._room).tolist(), strict=True)
        return [(centre - room, centre + room) for centre, room in pairs]

    def accepts(self, got: Any) -> bool:
        # Most answers are right and have a few entries, which Python compares faster than numpy.
        if (bounds := self._bounds) and getattr(got, "shape", ()) == self.centre.shape:
            values = got.ravel().tolist() if type(got) is np.ndarray else [got]
            pairs = zip(values, bounds, strict=False)
            if all(type(x) is float and low <= x <= high for x, (low, high) in pairs):
                return True
        return super().accepts(got)

    def right(self, got: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            near = np.abs(got - self.centre) <= self._room
        if near.all():
            return near
        return near | (got == self.centre) | (np.isnan(got) & np.isnan(self.centre))

    def _describe(self, got: np.ndarray, wrong: np.ndarray) -> str:
        return difference(got, self.centre, wrong)

    def with_atol(self, choose: ChooseAtol) -> Expectation:
        return replace(self, atol=choose(self.centre)) if self.atol is None else self


@dataclass(frozen=True, eq=False)
class Whole(Entrywise):
    """These very integers or booleans. A float may stand for one, and be off by its rounding."""

    value: Any
    rtol: float = RTOL
    atol: float | None = None
    exact_shape: bool = False

    @cached_property
    def _floats(self) -> Close:
        return Close(as_numbers(self.value), self.rtol, self.atol)

    @cached_property
    def _exact(self) -> Any:
        return as_numbers(self.value, object)

    @cached_property
    def dtype(self) -> type:
        return float if np.all(np.abs(self._floats.centre) < _EXACT_FLOATS) else object

    @property
    def shape(self) -> tuple[int, ...]:
        return self._floats.shape

    def right(self, got: np.ndarray) -> np.ndarray:
        if self.dtype is object:
            return np.asarray(got == self._exact, dtype=bool)
        is_rounding = np.abs(got - self._floats.centre) <= _or_default(self.atol) + ROUNDING
        return is_rounding & self._floats.right(got)

    def objection(self, got: Any) -> str:
        array, exact = self.read(got), as_shape(got, self.shape, object)
        if array is None or exact is None:
            return wrong_kind(shape_words(self.shape), got)
        if exact.size > 2 and sorted(exact.flat) == sorted(self._exact.flat):
            return "these are the expected numbers in another order."
        wrong = ~self.right(array)
        index = first_of(wrong)
        wanted, given = self._exact[index], exact[index]
        text = f"expected exactly {show(wanted)}, got {show(given)}"
        if isinstance(given, float) and self.dtype is object:
            text += ", a float, which cannot hold all those digits"
        elif abs(given - wanted) * 10_000 < abs(wanted):  # too close to see at a glance
            text += f", which is off by {show(given - wanted)}"
        if not index:
            return f"{text}."
        return f"{wrong.sum()} of {wrong.size} entries differ. For {entry_words(index)}, {text}."


@dataclass(frozen=True, eq=False)
class Between(Entrywise):
    """Numbers with `low <= got <= high` in every entry. Either bound may be infinite."""

    low: Any
    high: Any
    exact_shape: bool = False

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast(self.low, self.high).shape

    def right(self, got: np.ndarray) -> np.ndarray:
        return (self.low <= got) & (got <= self.high)

    def _wanted(self, index: tuple[int, ...]) -> str:
        low, high = (np.broadcast_to(bound, self.shape)[index] for bound in (self.low, self.high))
        if np.isinf(low) or np.isinf(high):
            return f"at most {show(high)}" if np.isinf(low) else f"at least {show(low)}"
        return show(low) if show(low) == show(high) else f"between {show(low)} and {show(high)}"


@dataclass(frozen=True, eq=False)
class EachIn(Entrywise):
    """A vector whose entry `i` is near one of the numbers `choices[i]`: for tied answers."""

    choices: Any
    rtol: float = RTOL
    atol: float | None = None
    exact_shape: bool = False

    @cached_property
    def _table(self) -> np.ndarray:
        table = np.full((len(self.choices), max(map(len, self.choices), default=0)), np.nan)
        for row, choices in zip(table, self.choices, strict=True):
            row[: len(choices)] = list(choices)
        return table

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.choices),)

    def right(self, got: np.ndarray) -> np.ndarray:
        room = _or_default(self.atol) + self.rtol * np.abs(self._table)
        return np.any(np.abs(self._table - got[:, None]) <= room, axis=1)

    def _wanted(self, index: tuple[int, ...]) -> str:
        return " or ".join(map(show, self.choices[index[0]]))

    def with_atol(self, choose: ChooseAtol) -> Expectation:
        return replace(self, atol=choose(self._table)) if self.atol is None else self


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

    def right_parts(self, got: Any) -> list[bool]:
        return max((choice.right_parts(got) for choice in self.choices), key=sum)

    def with_atol(self, choose: ChooseAtol) -> Expectation:
        return AnyOf(tuple(choice.with_atol(choose) for choice in self.choices))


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

    def right_parts(self, got: Any) -> list[bool]:
        if self.keys is None or not isinstance(got, dict):
            values = self.split(got) or ()
            return [part.accepts(value) for part, value in zip(self.parts, values, strict=False)]
        pairs = zip(self.parts, self.keys, strict=True)
        right = [key in got and part.accepts(got[key]) for part, key in pairs]
        return right if self.accepts(got) or not all(right) else []  # a key too many

    def objection(self, got: Any) -> str:
        if (values := self.split(got)) is not None:
            name, part, value = self._first_wrong(values)
            return f"in {name}, {part.objection(value)}"
        if self.keys is None:
            return wrong_kind(f"{len(self.parts)} values", got)
        if not isinstance(got, dict):
            return wrong_kind(f"a dict with the keys {show(self.keys)}", got)
        if missing := [key for key in self.keys if key not in got]:
            return f"the key {show(missing[0])} is missing."
        known = set(self.keys)
        return f"the key {show(next(key for key in got if key not in known))} is not expected."

    def clue(self, got: Any) -> str:
        if (values := self.split(got)) is None:
            return ""
        name, part, value = self._first_wrong(values)
        return f"in {name}, {clue}" if (clue := part.clue(value)) else ""

    def with_atol(self, choose: ChooseAtol) -> Expectation:
        return replace(self, parts=tuple(part.with_atol(choose) for part in self.parts))

    def _first_wrong(self, values: list[Any]) -> tuple[str, Expectation, Any]:
        i = next(i for i, value in enumerate(values) if not self.parts[i].accepts(value))
        name = f"value {i + 1} of {len(values)}" if self.keys is None else show(self.keys[i])
        return name, self.parts[i], values[i]


@dataclass(frozen=True, eq=False)
class Exactly(Expectation):
    """This very value, such as a string, a date or None."""

    value: Any

    def accepts(self, got: Any) -> bool:
        return type(got) is type(self.value) and got == self.value

    def objection(self, got: Any) -> str:
        alike = kind_of(got) is kind_of(self.value) or isinstance(got, str)
        return f"expected {show(self.value)}, got {show(got) if alike else sort_of(got)}."


@dataclass(frozen=True, eq=False, repr=False)
class Raises(Expectation):
    """No value, but the error called `name` or a subclass of it."""

    name: str

    def accepts(self, got: Any) -> bool:
        return isinstance(got, Fault) and got.kind == "raised" and self.name in got.classes

    def objection(self, got: Any) -> str:
        return f"it should raise {self.name} on this input, but it returned {sort_of(got)}."

    def __repr__(self) -> str:
        return f"raise {self.name}"


@dataclass(frozen=True, eq=False)
class Anything(Expectation):
    """Any value: for a part that a check does not look at."""

    def accepts(self, got: Any) -> bool:
        return True


def expectation(value: Any, strictness: Strictness | None = None) -> Expectation:
    """Return what accepts `value`, which may hold expectations among its parts."""
    return expect(Flattener(keep=(Expectation,)).plain(value), strictness or Strictness())


def expect(value: Any, strictness: Strictness) -> Expectation:
    """Return what accepts a value that is plain already."""
    if isinstance(value, AnyOf):
        return AnyOf(tuple(expectation(choice, strictness) for choice in value.choices))
    if isinstance(value, Close | Between | EachIn) and strictness.exact_shape:
        return replace(value, exact_shape=True)
    return value if isinstance(value, Expectation) else kind_of(value).expect(value, strictness)


def _or_default(atol: float | None) -> float:
    return ATOL if atol is None else atol
