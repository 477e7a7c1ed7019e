"""Plain values: copies of what an answer returns, which hold data and no code.

Everything that depends on the type of a value is asked of its `ValueKind`. To add a kind, add a
module to `kinds/`.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .. import limits
from .faults import NotPlain, fault_from

if TYPE_CHECKING:
    from .expectations import Expectation, Strictness

# What one Python object counts towards the size limit: about what it takes in memory.
_ITEM_BYTES = 32


class ValueKind:
    """How one kind of value is copied, sent, compared and shown.

    A subclass registers itself. This base class serves the values that no subclass holds, which
    can be shown and cannot be judged.
    """

    types: tuple[type, ...] = ()
    # Where several kinds hold a type, as when a DataFrame is also iterable, the lowest wins.
    generality = 0
    noun = "an object"

    def __init_subclass__(cls) -> None:
        KINDS[cls.__name__] = cls()

    def holds(self, cls: type) -> bool:
        """Return whether values of this type are of this kind, before or after they are copied."""
        return issubclass(cls, self.types)

    def copy(self, value: Any, flattener: Flattener) -> Any:
        """Return `value` as a plain value, which may be of another kind."""
        raise NotPlain("opaque", type(value).__name__[:100])

    def pack(self, value: Any) -> Iterable[Any]:
        """Return the simpler plain values as which a plain value is sent."""
        raise TypeError(f"a {type(value).__name__} is not a plain value")

    def unpack(self, parts: list[Any]) -> Any:
        """Undo `pack`. A student's code may have made `parts`: raise ValueError if they are bad."""
        raise ValueError("not a plain value")

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        """Return what accepts the answers that are as good as this plain value."""
        raise TypeError(f"a {type(value).__name__} cannot be judged")

    def without_labels(self, value: Any) -> Any:
        """Return a plain value with an array in place of each table."""
        return value

    def show(self, value: Any) -> str:
        """Return the value as a student would like to read it."""
        return repr(value)

    def describe(self, value: Any) -> str:
        """Return what sort of thing a plain value is, without its contents."""
        return self.noun

    def code(self, value: Any) -> str:
        """Return an expression that makes an input again, to all its digits."""
        raise TypeError(f"a {type(value).__name__} cannot be written as code")


KINDS: dict[str, ValueKind] = {}


def kind_of(value: Any) -> ValueKind:
    """Return the kind that holds `value`."""
    return _kind_of_type(type(value))  # type: ignore[arg-type]


@functools.lru_cache(maxsize=1024)
def _kind_of_type(cls: type) -> ValueKind:
    holders = (kind for kind in KINDS.values() if kind.holds(cls))
    return min(holders, key=lambda kind: kind.generality, default=ValueKind())


def inherits(cls: type, library: str, *names: str) -> bool:
    """Return whether `cls` is one of a library's classes, without importing that library."""
    return any(
        base.__name__ in names and str(base.__module__).partition(".")[0] == library
        for base in cls.__mro__
    )


def without_labels(value: Any) -> Any:
    """Return a plain value with an array in place of each table."""
    return kind_of(value).without_labels(value)


class Flattener:
    """Copies returned values into plain ones, within one size limit for them all.

    A copy has no methods of the student's, so nothing in it can claim to equal everything,
    and a later call cannot change it. Instances of `keep` are left as they are.
    """

    def __init__(self, keep: tuple[type, ...] = ()) -> None:
        self._keep = keep
        self._room = limits.VALUE_BYTES
        self._depth = 0
        self._answers_error: Exception | None = None

    def plain(self, value: Any) -> Any:
        """Return `value` as a plain value, or raise `NotPlain`."""
        self.spend(_ITEM_BYTES)
        if type(value) is float or isinstance(value, self._keep):
            return value
        if self._depth > limits.VALUE_DEPTH:
            raise NotPlain("oversized")
        self._depth += 1
        try:
            return kind_of(value).copy(value, self)
        except (NotPlain, MemoryError, RecursionError):
            raise
        except Exception as error:
            if error is self._answers_error or fault_from(error).frames:
                raise
            raise NotPlain("unconverted", type(value).__name__[:100]) from error
        finally:
            self._depth -= 1

    def each(self, values: Iterable[Any]) -> list[Any]:
        """Return a plain copy of each of `values`."""
        return [self.plain(value) for value in self._produced(values)]

    def spend(self, size: int) -> None:
        """Count `size` bytes towards the limit, before they are copied."""
        self._room -= size
        if self._room < 0:
            raise NotPlain("oversized")

    def _produced(self, values: Iterable[Any]) -> Iterator[Any]:
        """Yield `values`. An error in a lazy one, such as `map(int, words)`, is the answer's."""
        try:
            yield from values
        except Exception as error:
            self._answers_error = error
            raise
