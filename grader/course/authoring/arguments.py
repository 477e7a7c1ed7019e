"""The ways to draw each argument of an example, from its value alone."""

import datetime
import itertools
import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...judging.values import inherits
from ...judging.wording import as_code
from . import arrays
from .arrays import Draw, number
from .formulas import Formula
from .trials import Unusable

SMALL_COUNT = 12  # an integer up to this is drawn near itself
_LARGEST_SQUARE = 6
_LONGEST = 12  # rows of a table, or items of a list, that a case spells out
_MOST_PARTS = 20  # of a tuple or a dict, whose parts are drawn one by one


@dataclass(frozen=True)
class Style:
    """The choices that hold for all the arguments of one case."""

    new_lengths: bool = True
    small_counts: bool = True  # and coarse steps, with which a wrong method shows
    keeps_parity: bool = True  # of counts and of lengths
    searches: bool = False  # for a root or a minimum, so its function must keep its shape


@dataclass(frozen=True, eq=False)
class Leaf:
    """An argument, or a part of one. A case calls it `name`, and a condition `path`."""

    name: str
    path: str
    value: Any
    argument: str

    @cached_property
    def array(self) -> np.ndarray | None:
        """Its numbers, if it is an array, a tensor or a list that can be drawn anew."""
        value = self.value
        if inherits(type(value), "torch", "Tensor"):
            return value.detach().numpy() if value.ndim else None
        if not isinstance(value, np.ndarray | list | range):
            return None
        try:
            array = np.asarray(value)
        except ValueError:  # rows of different lengths
            return None
        # Whole numbers in tuples, or in lists inside an argument, are likely to name things.
        is_inner = isinstance(value, list) and (self.name != self.argument or _holds(value, tuple))
        kinds = "fc" if is_inner else "biufc"
        return array if array.ndim and array.dtype.kind in kinds else None

    @property
    def is_number(self) -> bool:
        return type(self.value) in (int, float) and math.isfinite(self.value)

    @property
    def is_table(self) -> bool:
        return inherits(type(self.value), "pandas", "Series", "DataFrame")

    @property
    def is_sample(self) -> bool:
        """Whether it is a list of things that cannot be invented, so that we pick among them."""
        value = self.value
        is_list = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim == 1)
        is_whole = is_list and self.array is None and self.name == self.argument
        return is_whole and _holds(list(value), (str, tuple, datetime.date))

    @property
    def shape(self) -> tuple[int, ...]:
        if self.is_table or self.is_sample:
            return (len(self.value),)
        return () if self.array is None else self.array.shape


class Arguments:
    """How to draw the inputs of one example. Those in `fixed` keep the example's value."""

    def __init__(self, inputs: dict[str, Any], style: Style, fixed: Collection[str]) -> None:
        self._style, self._fixed = style, fixed
        self.closing: list[str] = []  # lines that put drawn parts together
        self.leaves = [leaf for n, v in inputs.items() for leaf in self._split(Leaf(n, n, v, n))]
        self._numbers = [leaf for leaf in self.leaves if leaf.is_number and leaf.name not in fixed]
        self._formulas = [leaf for leaf in self.leaves if isinstance(leaf.value, Formula)]
        self._lengths: dict[int, tuple[str, str]] = {}  # the code and the words for each
        self.opening = self._choose_lengths()
        if self._formulas:
            self.opening.append("scale_ = round(rng.uniform(0.7, 1.3), 3)")
            self.opening.append("shift_ = round(rng.uniform(0.1, 0.3), 3)")

    def draws(self, leaf: Leaf) -> list[Draw]:
        """Return the ways to draw `leaf`, from the boldest to the safest."""
        name, value = leaf.name, leaf.value
        if isinstance(value, Formula):
            return self._formula_draws(leaf)
        if leaf.array is not None:
            return self._array_draws(leaf)
        if leaf.is_table or leaf.is_sample:
            return self._table_draws(leaf) if leaf.is_table else self._sample_draws(leaf)
        try:
            code = as_code(value)
        except TypeError:
            raise _undrawable(leaf) from None
        is_short = len(code) < 40 and "\n" not in code
        about = f"always {code}" if is_short else "always the example's"
        same = Draw((f"{name} = {code}",), about, (f"{leaf.path} == {code}",) * leaf.is_number)
        if type(value) is int and value > 3 and value in self._lengths:
            code, words = self._lengths[value]
            return [Draw((f"{name} = {code}",), f"{words}, the length of an array")]
        return [same] if name in self._fixed else [*self._scalar_draws(leaf), same]

    @cached_property
    def relations(self) -> list[str]:
        """Code for how the example's arguments stand to each other, which draws must keep."""
        found = []
        for a, b in itertools.pairwise(self.leaves):
            are_siblings = a.argument == b.argument or (a.name, b.name) == (a.argument, b.argument)
            if all(isinstance(leaf.value, datetime.date) for leaf in (a, b)) and type(
                a.value
            ) is type(b.value):
                found.append(f"{a.path} {'<=' if a.value <= b.value else '>'} {b.path}")
            are_numbers = a in self._numbers and b in self._numbers
            if are_siblings and are_numbers and _are_comparable(a.value, b.value):
                found.append(f"{a.path} {'<' if a.value < b.value else '>'} {b.path}")
                found += [
                    f"eval({f.path})({a.path}) * eval({f.path})({b.path}) < 0"
                    for f in self._formulas
                    if self._style.searches and _changes_sign(f.value, a.value, b.value)
                ]
        for leaf, other in itertools.permutations(self.leaves, 2):
            if other.shape and leaf.name not in self._fixed:
                found += _relations_to_array(leaf, other)
        return found

    def _split(self, leaf: Leaf) -> list[Leaf]:
        value = leaf.value
        if isinstance(value, list | tuple | dict) and type(value) not in (list, tuple, dict):
            raise _undrawable(leaf)
        has_parts = isinstance(value, list | tuple | dict) and len(value) <= _MOST_PARTS
        is_inner_list = isinstance(value, list) and leaf.name != leaf.argument
        if not has_parts or not value or leaf.shape or is_inner_list:
            return [leaf]
        keys = list(value) if isinstance(value, dict) else range(len(value))
        parts = [
            Leaf(f"{leaf.name}_{i}", f"{leaf.path}[{as_code(key)}]", value[key], leaf.argument)
            for i, key in enumerate(keys)
        ]
        leaves = [inner for part in parts for inner in self._split(part)]
        items = ", ".join(part.name for part in parts)
        whole = f"[{items}]" if isinstance(value, list) else f"({items},)"
        if isinstance(value, dict):
            whole = f"dict(zip({as_code(keys)}, {whole}))"
        self.closing.append(f"{leaf.name} = {whole}")
        return leaves

    def _choose_lengths(self) -> list[str]:
        """Return lines that draw the lengths. Equal lengths stay equal, and longer ones longer."""
        shapes = [leaf.shape for leaf in self.leaves]
        squares = {s[0] for s in shapes if len(s) == 2 and s[0] == s[1]}
        # Up to three numbers may be a point in space, and a few columns each have a meaning.
        same = {0, 1, 2, 3, *(n for shape in shapes for n in shape[1:] if n <= 4)}
        spelt = {leaf.shape[0] for leaf in self.leaves if leaf.is_table or leaf.is_sample}
        counts = [a.value for a in self._numbers if type(a.value) is int and a.value <= SMALL_COUNT]
        classes = [len(arrays.labels(a.array) or ()) for a in self.leaves if a.array is not None]
        lines: list[str] = []
        longest = 0
        for n in sorted({n for shape in shapes for n in shape}):
            name = f"length{len(lines) + 1}_"
            if n in same or n in squares:
                choices = [min(n, _LARGEST_SQUARE)]
            elif n in spelt:
                top = min(n, _LONGEST - n % 2)
                fewer = top - 1 - self._style.keeps_parity
                choices = [fewer, top] if fewer >= 3 and self._style.new_lengths else [top]
            elif (before := self._lengths.get(n - 1)) and not before[0].isdigit():
                self._lengths[n] = f"{before[0]} + 1", f"one more than {before[1]}"
                longest += 1
                continue
            elif self._style.new_lengths and _is_power_of_two(n) and longest < min(n, 8):
                choices = [min(n, 8), 2 * min(n, 8)]
            elif self._style.new_lengths:
                low = max(min(n, 8), longest + 2, *(k + 2 for k in [0, *counts, *classes] if k < n))
                low += (low - n) % 2 if self._style.keeps_parity else 0
                choices = [low, low + 2] if self._style.keeps_parity else [low, low + 1, low + 2]
            else:
                choices = [min(n, max(30 - n % 2, longest + 2))]
            code = name if len(choices) > 1 else str(choices[0])
            self._lengths[n], longest = (code, _either(choices)), choices[-1]
            lines += [f"{name} = int(rng.choice({choices}))"] if len(choices) > 1 else []
        return lines

    def _array_draws(self, leaf: Leaf) -> list[Draw]:
        name, value, array = leaf.name, leaf.value, leaf.array
        assert array is not None
        sizes, words = zip(*(self._lengths[n] for n in array.shape), strict=True)
        path, ending = leaf.path, []
        if inherits(type(value), "torch", "Tensor"):
            path = f"{path}.detach().numpy()"
            ending = [f"{name} = torch.tensor({name}, requires_grad={value.requires_grad})"]
        elif not isinstance(value, np.ndarray):
            as_list = f"list(map(tuple, {name}.tolist()))" if _holds(value, tuple) else None
            ending = [f"{name} = {as_list or f'{name}.tolist()'}"]
        size = f"length {words[0]}" if array.ndim == 1 else f"shape ({', '.join(words)})"
        return [
            replace(draw, lines=(*draw.lines, *ending), about=f"{size}: {draw.about}")
            for draw in arrays.array_draws(name, path, array, list(sizes))
        ]

    def _table_draws(self, leaf: Leaf) -> list[Draw]:
        """Take evenly spread rows, draw their numbers anew, and shuffle their unsorted text."""
        name, table = leaf.name, leaf.value
        length, words = self._lengths[len(table)]
        rows = table.iloc[:: max(1, len(table) // _LONGEST)].iloc[:_LONGEST]
        if table.index.tolist() == list(range(len(table))):
            rows = rows.reset_index(drop=True)
        start = f"{name} = {as_code(rows)}.iloc[:{length}].copy()"
        floats: list[str] = []
        others: list[str] = []
        for key, column in table.items() if table.ndim == 2 else [(slice(None), table)]:
            place = f"{name}[{as_code(key)}]" if table.ndim == 2 else f"{name}.iloc[:]"
            if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf" and len(column):
                draw = arrays.array_draws("column_", "", column.to_numpy(), [length])[0]
                lines = [*draw.lines, f"{place} = column_"]
                (floats if column.dtype.kind == "f" else others).extend(lines)
            elif not column.dropna().is_monotonic_increasing:
                others.append(f"{place} = {place}.array[rng.permutation({length})]")
        about = f"{words} of the example's rows"
        return [
            Draw((start, *floats, *others), f"{about}, with new values"),
            Draw((start, *floats), f"{about}, with new floats"),
            Draw((start,), f"always {about}"),
        ][:: 1 if floats or others else -1]

    def _sample_draws(self, leaf: Leaf) -> list[Draw]:
        name, items = leaf.name, list(leaf.value)
        length, words = self._lengths[len(items)]
        spread = leaf.value[:: max(1, len(items) // _LONGEST)][:_LONGEST]
        picks = f"rng.permutation({len(spread)})[:{length}]"
        with suppress(TypeError):  # they may have no order
            picks = f"sorted({picks})" if items == sorted(items) else picks
        picked = f"{name}[{picks}]"
        if isinstance(spread, list):
            picked = f"[{name}[i] for i in {picks}]"
        start = f"{name} = {as_code(spread)}"
        return [
            Draw((start, f"{name} = {picked}"), f"{words} of the example's items"),
            Draw((f"{start}[:{length}]",), "always the example's"),
        ]

    def _formula_draws(self, leaf: Leaf) -> list[Draw]:
        formula, changes = leaf.value, []
        if len(self._formulas) == 1 and not self._style.searches:
            changes.append(("scaled and bent", formula.code(scale=True, bend=True)))
        if all(len(other.value.parameters) == 1 for other in self._formulas):
            changes.append(("scaled and shifted", formula.code(scale=True, shift=True)))
        changes.append(("scaled", formula.code(scale=True)))
        draws = [Draw((f"{leaf.name} = {c}",), f"the example's function, {w}") for w, c in changes]
        # Several functions, such as one and its derivative, must change alike.
        same = Draw((f"{leaf.name} = {formula.code()}",), "always the example's function")
        return [*draws, same] if len(self._formulas) == 1 else draws[:1]

    def _scalar_draws(self, leaf: Leaf) -> Iterator[Draw]:
        name, value = leaf.name, leaf.value

        def draw(code: str, about: str, *conditions: str) -> Draw:
            return Draw((f"{name} = {code}",), about, tuple(leaf.path + c for c in conditions))

        if isinstance(value, bool):
            yield draw("bool(rng.integers(2))", "True or False")
        elif isinstance(value, str) and (names := self._columns_like(value)):
            yield draw(f"str(rng.choice({names}))", " or ".join(map(repr, names)))
        elif isinstance(value, str) and len(set(value)) > 1:
            gap = " " if " " in value else ""
            pieces = (value.split() if gap else list(value))[:30]
            code = f'"{gap}".join(rng.choice({as_code(pieces)}, {len(pieces)}))'
            yield draw(code, f"text made of the example's {'words' if gap else 'letters'}")
        elif isinstance(value, set | frozenset) and len(value) > 1:
            code = f"{type(value).__name__}(m for m in {as_code(value)} if rng.random() < 0.7)"
            yield draw(code.replace(" in ", " in sorted(", 1).replace(" if ", ") if "), "a subset")
        elif isinstance(value, complex):
            code = f"complex(*rng.normal(0, {number(abs(value) or 1)}, size=2))"
            yield draw(code, f"a complex number about as large as {value}")
        elif isinstance(value, datetime.date):
            code = f"{as_code(value)} + datetime.timedelta(int(rng.integers(60)))"
            yield draw(code, f"up to 60 days after {value}")
        elif leaf.is_number:
            sign = " > 0" if value > 0 else " < 0" if value < 0 else " >= 0"
            if type(value) is float or (value == 0 and self._next_to_a_float(leaf)):
                found = [draw(*code_and_words, sign) for code_and_words in self._reals(leaf)]
                if self._step and leaf is self._step[0]:
                    spans = (
                        a for a in self._numbers if a is not leaf and _is_multiple(a.value, value)
                    )
                    divides = tuple(f"{span.path} % {leaf.path} == 0" for span in spans)
                    found = [replace(d, conditions=d.conditions + divides) for d in found]
                yield from found
            if type(value) is int and value > SMALL_COUNT and _is_power_of_two(value):
                top = 4 if self._style.small_counts else value.bit_length() - 1
                about = f"a power of two from {2 ** (top - 2)} to {2**top}"
                yield draw(
                    f"2 ** int(rng.integers({top - 2}, {top + 1}))",
                    about,
                    " >= 2",
                    ".bit_count() == 1",
                )
            for values in self._integers(value) if type(value) is int else ():
                parity = [f" % 2 == {value % 2}"] if values.step == 2 else []
                least = f" >= {min(2, values[0])}" if value >= 0 else sign
                yield draw(f"int(rng.choice({values}))", _words_for(values), least, *parity)

    def _columns_like(self, name: str) -> list[str]:
        """Return the columns of a table that have the dtype of the one called `name`."""
        for table in (leaf.value for leaf in self.leaves if leaf.is_table and leaf.value.ndim == 2):
            if name in table.columns:
                kinds = {
                    str(key): dtype.kind.replace("i", "f") for key, dtype in table.dtypes.items()
                }
                return [key for key in kinds if kinds[key] == kinds[name]]
        return []

    def _next_to_a_float(self, leaf: Leaf) -> bool:
        """Return whether `leaf` is like the 0 in `(0, np.pi)`, which need not be whole."""
        return type(next(iter(self.leaves[self.leaves.index(leaf) + 1 :]), leaf).value) is float

    def _integers(self, value: int) -> list[range]:
        """Return ranges for an integer. They keep its sign and, from 2 on, its parity."""
        if value < 0:
            return [range(-r[-1], 1 - r[0], r.step) for r in self._integers(-value) if r[0]]
        if value < 2:
            return [range(value, value + 3), range(2)]
        step = 2 if self._style.keeps_parity else 1

        def between(low: int, high: int) -> range:
            low = max(low, 2)
            return range(low + (low - value) % step, high + 1, step)

        if value <= SMALL_COUNT:
            found = [between(value - 4, value + 4), between(2, value), between(value, value + 4)]
        else:
            found = [between(2, 11), between(value // 2, value)]
            found = found if self._style.small_counts else found[::-1]
        return [values for values in found if values.stop < 1 << 62 and len(values) > 1]

    def _reals(self, leaf: Leaf) -> Iterator[tuple[str, str]]:
        """Yield code and words for a number near the example's, and of its sign."""
        value = leaf.value
        if self._step and (leaf is self._step[0] or _is_multiple(value, self._step[0].value)):
            unit = self._step[1]
            if leaf is self._step[0]:
                yield f"float(rng.choice([{unit}, {unit / 2}]))", f"{unit} or {unit / 2}"
            else:
                middle = round(abs(value) / unit)
                low, high = max(1, round(0.7 * middle)), round(1.3 * middle) + 1
                unit = math.copysign(unit, value)
                about = f"a multiple of {abs(unit)} from {low * unit:g} to {high * unit:g}"
                yield f"{unit} * int(rng.integers({low}, {high + 1}))", about
            return
        ranges = [(0.7, 1.3), (0.7, 1), (1, 1.3), (0.98, 1.02)]
        for low, high in (sorted((a * value, b * value)) for a, b in ranges):
            if value == 0:  # with a start at zero, an answer could forget the start
                low, high = 0.05, 0.3
            elif 0 < value <= 1:  # it may be a probability
                high = min(high, (1 + value) / 2)
            if number(low) != number(high):
                yield f"rng.uniform({number(low)}, {number(high)})", f"{low:.3g} to {high:.3g}"

    @cached_property
    def _step(self) -> tuple[Leaf, float] | None:
        """The fraction that divides another number, if one does, and a power of two for it.

        Multiples of that are exact in binary, so every way of counting the steps agrees.
        """
        fractions = [leaf for leaf in self._numbers if leaf.value > 0 and leaf.value % 1]
        if not fractions:
            return None
        step = min(fractions, key=lambda leaf: leaf.value)
        spans = [abs(a.value) for a in self._numbers if abs(a.value) >= 2 * step.value]
        if not (spans := [span for span in spans if _is_multiple(span, step.value)]):
            return None
        coarse = min(16 * step.value, min(spans) / 4, 0.5) if self._style.small_counts else 0
        return step, 2.0 ** math.floor(math.log2(max(step.value, coarse)))


def _undrawable(leaf: Leaf) -> Unusable:
    kind = type(leaf.value).__name__
    return Unusable(f"its argument {leaf.path} is a {kind}, which cannot be drawn")


def _holds(items: Any, kinds: Any) -> bool:
    return len(items) > 0 and all(isinstance(item, kinds) for item in items)


def _is_power_of_two(n: int) -> bool:
    return n.bit_count() == 1


def _is_multiple(value: float, step: float) -> bool:
    return abs(value / step) < 1e5 and abs(value / step - round(value / step)) < 1e-9


def _are_comparable(a: float, b: float) -> bool:
    """Return whether two neighbours differ, and are alike enough for their order to matter."""
    small, large = sorted((abs(a), abs(b)))
    is_far = small < large / 1000 if small else large < 0.5
    return (a < b or (a > b and type(a) is type(b))) and not is_far


def _changes_sign(formula: Formula, low: float, high: float) -> bool:
    if formula.shapes != ((),) or formula.output != ():
        return False
    return bool((formula.at(low) or 0) * (formula.at(high) or 0) < 0)


def _relations_to_array(leaf: Leaf, other: Leaf) -> Iterator[str]:
    """Yield how a number, or an array, stands to the length and the range of `other`."""
    value, array, path = leaf.value, other.array, leaf.path
    if type(value) is int:
        shorter = (axis for axis, n in enumerate(other.shape) if 0 <= value <= n)
        for axis in shorter:
            length = f"np.shape({other.path})[{axis}]" if axis else f"len({other.path})"
            yield f"{path} {'<' if value < other.shape[axis] else '<='} {length}"
    if not isinstance(other.value, np.ndarray | list) or array is None or not array.size:
        return
    if type(value) is int and array.dtype.kind in "iu" and array.ndim == 1:
        if array.max() < value <= 2 * array.max() + 2:  # as a number of classes is
            yield f"{path} > np.max({other.path})"
        elif value in array and value > SMALL_COUNT:
            yield f"{path} in {other.path}"
    is_numeric = leaf.is_number or (isinstance(value, np.ndarray | list) and leaf.array is not None)
    is_other = (
        is_numeric and leaf.shape != other.shape and np.size(value) and arrays.is_ordered(array)
    )
    if is_other and array.min() <= np.min(value) and np.max(value) <= array.max():
        yield f"min({other.path}) <= np.min({path}) <= np.max({path}) <= max({other.path})"


def _either(choices: list[int]) -> str:
    return f"{choices[0]} to {choices[-1]}" if len(choices) > 2 else " or ".join(map(str, choices))


def _words_for(values: range) -> str:
    kind = ("an even number", "an odd number")[values[0] % 2] if values.step == 2 else "an integer"
    return f"{kind} from {values[0]} to {values[-1]}"
