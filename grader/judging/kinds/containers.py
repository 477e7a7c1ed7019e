"""Lists, tuples, dicts and sets of other values."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from ..expectations import ChooseAtol, Expectation, Parts, Strictness, expect
from ..faults import NotPlain
from ..shapes import as_numbers
from ..values import Flattener, ValueKind, without_labels
from ..wording import as_code, show, show_items, sort_of, wrong_kind
from .numeric import blurs_integers, expect_numbers

_MOST_COLLISIONS = 500  # the first 30,000 powers of two share 61 hashes, and stay below this


class List(ValueKind):
    """Lists, and anything else that can be iterated over, such as a generator."""

    types = (Iterable,)
    generality = 2

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if isinstance(value, type):  # such as an enumeration
            return super().copy(value, flattener)
        return flattener.each(value)

    def pack(self, value: Any) -> Iterable[Any]:
        return value if isinstance(value, list) else super().pack(value)

    def unpack(self, parts: list[Any]) -> Any:
        return parts

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        is_array = not _holds_labels(value) and as_numbers(value, complex) is not None
        if is_array and not blurs_integers(value, strictness):
            return expect_numbers(value, strictness)
        return Parts(tuple(expect(item, strictness) for item in value))

    def without_labels(self, value: Any) -> Any:
        return list(map(without_labels, value))

    def show(self, value: Any) -> str:
        return f"[{show_items(value)}]" if isinstance(value, list) else repr(value)

    def describe(self, value: Any) -> str:
        array = as_numbers(value, complex)
        return "a list that is not an array of numbers" if array is None else sort_of(array)

    def code(self, value: Any) -> str:
        if isinstance(value, range):
            return repr(value)
        return f"[{_items_as_code(value)}]" if isinstance(value, list) else super().code(value)


class Tuple(ValueKind):
    """Several values, each of which is judged by itself."""

    types = (tuple,)

    def copy(self, value: Any, flattener: Flattener) -> Any:
        return tuple(flattener.each(value))

    def pack(self, value: Any) -> Iterable[Any]:
        return value

    def unpack(self, parts: list[Any]) -> Any:
        return tuple(parts)

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        return Parts(tuple(expect(item, strictness) for item in value))

    def without_labels(self, value: Any) -> Any:
        return tuple(map(without_labels, value))

    def show(self, value: Any) -> str:
        return f"({show_items(value)}{',' * (len(value) == 1)})"

    def describe(self, value: Any) -> str:
        return f"a tuple of {len(value)}"

    def code(self, value: Any) -> str:
        return f"({_items_as_code(value)}{',' * (len(value) == 1)})"


class Dict(ValueKind):
    """Any mapping. The order of its keys does not count."""

    types = (Mapping,)
    noun = "a dict"

    def copy(self, value: Any, flattener: Flattener) -> Any:
        keys = _copied_keys(value.keys(), flattener)
        return dict(zip(keys, flattener.each(value.values()), strict=True))

    def pack(self, value: Any) -> Iterable[Any]:
        return (part for pair in value.items() for part in pair)

    def unpack(self, parts: list[Any]) -> Any:
        return dict(zip(checked_keys(parts[::2]), parts[1::2], strict=True))

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        return Parts(tuple(expect(item, strictness) for item in value.values()), tuple(value))

    def without_labels(self, value: Any) -> Any:
        return {key: without_labels(item) for key, item in value.items()}

    def show(self, value: Any) -> str:
        return "{" + show_items(value.items(), lambda pair: ": ".join(map(show, pair))) + "}"

    def code(self, value: Any) -> str:
        text = "{" + ", ".join(f"{as_code(k)}: {as_code(v)}" for k, v in value.items()) + "}"
        is_special = type(value) in (Counter, OrderedDict)
        return f"collections.{type(value).__name__}({text})" if is_special else text


class FrozenSet(ValueKind):
    """Any set. Its copy is frozen, so that it can be a key or a member of another."""

    types = (Set,)
    noun = "a set"

    def copy(self, value: Any, flattener: Flattener) -> Any:
        return frozenset(_copied_keys(value, flattener))

    def pack(self, value: Any) -> Iterable[Any]:
        return _in_order(value)

    def unpack(self, parts: list[Any]) -> Any:
        return frozenset(checked_keys(parts))

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        members = tuple(_in_order(value))
        return Members(members, tuple(expect(member, strictness) for member in members))

    def show(self, value: Any) -> str:
        return "{" + show_items(_in_order(value)) + "}" if value else "set()"

    def code(self, value: Any) -> str:
        members = "{" + _items_as_code(_in_order(value)) + "}" if value else "set()"
        return f"frozenset({members})" if isinstance(value, frozenset) else members


@dataclass(frozen=True, eq=False)
class Members(Expectation):
    """A set of these `values`. For each, `near` accepts the members that may stand for it."""

    values: tuple[Any, ...]
    near: tuple[Expectation, ...]

    def accepts(self, got: Any) -> bool:
        is_alike = isinstance(got, frozenset) and len(got) == len(self.values)
        return is_alike and not self.objection(got)

    def objection(self, got: Any) -> str:
        if not isinstance(got, frozenset):
            return wrong_kind("a set", got)
        spare = _in_order(got.difference(self.values))
        for value, near in zip(self.values, self.near, strict=True):
            if value not in got:
                found = next((i for i, member in enumerate(spare) if near.accepts(member)), None)
                if found is None:
                    return f"the set lacks {show(value)}."
                del spare[found]
        return f"the set should not hold {show(spare[0])}." if spare else ""

    def with_atol(self, choose: ChooseAtol) -> Expectation:
        return Members(self.values, tuple(near.with_atol(choose) for near in self.near))


def as_label(value: Any) -> Any:
    """Return a plain value in a form that is equal for keys that differ only by rounding.

    NaN, which equals nothing, becomes None.
    """
    if isinstance(value, float) and not value.is_integer():
        return None if value != value else float(f"{value:.12g}")
    return tuple(map(as_label, value)) if isinstance(value, tuple) else value


def checked_keys(keys: Sequence[Any]) -> Sequence[Any]:
    """Return `keys`, or raise if one has no hash, or so many share one that a dict would hang."""
    by_hash: dict[int, list[Any]] = defaultdict(list)
    for key in keys:
        alike = by_hash[hash(key)]
        if key not in alike:
            alike.append(key)
        if len(alike) > _MOST_COLLISIONS:
            raise ValueError("too many keys with one hash")
    return keys


def _copied_keys(keys: Iterable[Hashable], flattener: Flattener) -> list[Any]:
    copies = list(map(as_label, flattener.each(keys)))
    try:
        hash(tuple(copies))
    except TypeError:
        raise NotPlain("opaque", "dict or set whose keys are objects") from None
    return copies


def _in_order(members: Iterable[Any]) -> list[Any]:
    """Return the members of a set in an order that is the same in every process."""
    return sorted(members, key=lambda m: (0, m) if isinstance(m, int | float) else (1, show(m)))


def _holds_labels(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_labels, value))
    return hasattr(value, "labels")


def _items_as_code(items: Iterable[Any]) -> str:
    texts = list(map(as_code, items))
    is_stacked = any("\n" in text for text in texts)
    return ",\n".join(texts).replace("\n", "\n ") if is_stacked else ", ".join(texts)
