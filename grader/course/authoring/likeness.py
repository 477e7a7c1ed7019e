"""Code that draws inputs like an example's: of the same kinds, and with the same structure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import arrays, kinds, reals
from .arrays import literal
from .kinds import Formula, Unusable, pandas_kind
from .reals import Real

_LARGEST_SQUARE = 6
_SMALL = 12  # a count up to this is drawn near itself
_SORTED_BY_CHANCE = 5  # the longest such example, as in [1, 2, 3, 4, 5]
_MOST_PARTS = 20  # of a tuple or a dict, whose parts are drawn one by one


@dataclass(frozen=True)
class Style:
    """How far from the example to go. Without a `length`, arrays are its own, moved a little."""

    length: int | None
    spread: float
    shrinks_counts: bool = True
    parity: int | None = None
    signed: bool = False
    wider: bool = False  # a few columns become a few more
    inward: bool = False  # an interval only shrinks, for a function that ends where it does


@dataclass(frozen=True)
class Traits:
    """What the solution shows of the inputs that it is meant for."""

    real: frozenset[str]  # whole numbers in the example, which need not be
    ignores_order: bool
    mentions_order: bool
    needs_even_spacing: bool
    needs_parity: bool
    indexes_by_number: bool
    counts_steps: bool  # it divides a length by a step
    searches: bool  # for a root or a minimum, to a tolerance


class Likeness:
    """The lines of one case, and `conditions`: code that is true of the example and of its like."""

    def __init__(self, inputs: dict[str, Any], traits: Traits, style: Style) -> None:
        self._inputs, self._traits, self._style = inputs, traits, style
        self._formulas = {name: v for name, v in inputs.items() if isinstance(v, Formula)}
        self._arrays = [array for item in inputs.items() for array in kinds.arrays_in(*item)]
        self.lines: list[str] = []
        self.conditions: list[str] = []
        self._reals: list[Real] = []
        self._gathering: list[str] = []  # lines that put drawn parts together
        self._lengths: dict[int, str] = {}
        if style.length:
            self._choose_lengths(style.length)
        for name, value in inputs.items():
            if name not in self._formulas:
                self._draw(name, name, value)
        self._draw_reals()
        self.lines += self._gathering
        if style.length and not any("rng." in line for line in self.lines):
            self._draw_texts()

    def _choose_lengths(self, longest: int) -> None:
        """Name each length that may change. Arrays that shared a length still do."""
        fixed = {len(array) for array in self._arrays if arrays.is_square(array)}
        self._lengths = {n: str(min(n, _LARGEST_SQUARE)) for n in fixed}
        narrow = {n for array in self._arrays for n in array.shape[1:] if n <= 4} - fixed
        self._lengths |= {n: str(n + 2) for n in narrow - {0, 1} if self._style.wider}
        fixed |= {0, 1, *narrow}
        fixed |= {2, 3} if self._traits.indexes_by_number else set()
        fixed |= {n for f in self._formulas.values() for s in f.shapes for n in s if "[" in f.body}
        counts = [v for v in self._inputs.values() if type(v) is int and v <= _SMALL]
        classes = [len(arrays.labels(a) or ()) for a in self._arrays if a.ndim == 1 and a.size]
        least = max([4, *(count + 3 for count in counts), *(count + 2 for count in classes)])
        for n in sorted({n for array in self._arrays for n in array.shape} - fixed):
            if self._lengths.get(n - 1, "").startswith("length"):  # such as bins and their edges
                self._lengths[n] = f"{self._lengths[n - 1]} + 1"
                continue
            name = f"length{len(self._lengths) + 1}" if self._lengths else "length"
            name += "_" * (name in self._inputs)
            below = max(min(k, _LARGEST_SQUARE) for k in fixed if k < n)
            low = max(least, min(n, longest), below + 3 + 2 * self._style.wider)
            parity = n % 2 if self._traits.needs_parity else self._style.parity
            drawn = f"int(rng.integers({low}, {low + 3}))"
            if parity is not None:
                drawn = f"int(rng.choice({[k for k in range(low, low + 4) if k % 2 == parity]}))"
            self.lines.append(f"{name} = {drawn}")
            self._lengths[n], least = name, low + 4

    def _draw(self, name: str, path: str, value: Any) -> None:
        """Add lines that set `name`, which conditions know as `path`."""
        value = value.item() if isinstance(value, np.generic) else value
        is_number = isinstance(value, int | float)
        if pandas_kind(value) == "DataFrame":
            self._parts(name, path, {key: value[key] for key in value.columns})
        elif pandas_kind(value):
            column = kinds.column(value)
            self._array(name, path, column, as_list=column.dtype.kind == "U")
        elif (
            value is None or isinstance(value, str) or (is_number and kinds.SETTING.fullmatch(name))
        ):
            self.lines.append(f"{name} = {literal(value)}")
            self.conditions += [f"{path} == {literal(value)}"] * is_number
        elif isinstance(value, bool):
            self.lines.append(f"{name} = bool(rng.integers(2))")
        elif isinstance(value, int) and name not in self._traits.real:
            self._count(name, path, value)
        elif is_number:
            self._reals.append(Real(name, path, float(value)))
        elif (array := kinds.as_array(name, value)) is not None:
            self._array(name, path, array, as_list=not isinstance(value, np.ndarray))
        elif isinstance(value, list | tuple | dict) and len(value) <= _MOST_PARTS:
            self._parts(name, path, value)
        else:
            raise Unusable(
                f"its argument {name} is a {type(value).__name__}, which cannot be drawn"
            )

    def _parts(self, name: str, path: str, value: Any) -> None:
        keys = list(value) if isinstance(value, dict) else list(range(len(value)))
        parts = [f"{name}_{i}" for i in range(len(keys))]
        is_real = name in self._traits.real or kinds.INTERVAL.fullmatch(name)
        for key, part in zip(keys, parts, strict=True):
            item = float(value[key]) if is_real and type(value[key]) is int else value[key]
            self._draw(part, f"{path}[{literal(key)}]", item)
        if isinstance(value, dict):
            pairs = (f"{literal(key)}: {part}" for key, part in zip(keys, parts, strict=True))
            self._gathering.append(f"{name} = {{{', '.join(pairs)}}}")
        elif isinstance(value, list):
            self._gathering.append(f"{name} = [{', '.join(parts)}]")
        else:
            self._gathering.append(f"{name} = ({', '.join(parts)}{',' * (len(parts) == 1)})")

    def _array(self, name: str, path: str, array: np.ndarray, as_list: bool) -> None:
        traits, style = self._traits, self._style
        if name in traits.real and not arrays.labels(array):
            array = array.astype(float)
        kept = arrays.structure(array)
        if traits.ignores_order or (len(array) <= _SORTED_BY_CHANCE and not traits.mentions_order):
            kept -= arrays.ORDER
        if not traits.needs_even_spacing:
            kept.discard("even")
        if arrays.is_square(array) and style.length:  # a corner has the structure of the whole
            array = array[:_LARGEST_SQUARE, :_LARGEST_SQUARE]
        if array.size == 0:
            self.lines.append(f"{name} = {literal(array)}")
        elif style.length and not arrays.is_square(array):
            sizes = [self._lengths.get(n, str(n)) for n in array.shape]
            self.lines += arrays.fresh(name, array, sizes, kept, style.signed and not kept)
        elif array.size <= arrays.LARGEST_LITERAL:
            self.lines += arrays.near(name, array, kept, style.spread)
        else:
            raise Unusable(f"its example's {name} is too large to write out")
        self.lines += [f"{name} = {name}.tolist()"] * as_list
        self.conditions += [c.format(x=path) for k, c in arrays.STRUCTURE.items() if k in kept]
        if array.ndim == 2 and array.shape[1] > 1 and not arrays.is_square(array):
            self.conditions.append(f"np.shape({path})[1] >= 2")
        is_fraction = array.dtype.kind == "f" and np.all((array >= 0) & (array <= 1))
        if is_fraction and array.size and kinds.PROBABILITY.fullmatch(name):
            below = "<" if array.min() > 0 and array.max() < 1 else "<="
            self.conditions.append(f"0 {below} np.min({path}) <= np.max({path}) {below} 1")
        if array.dtype.kind in "iuf" and (classes := arrays.labels(array)) in ([0, 1], [-1, 1]):
            self.conditions.append(f"np.all(np.isin({path}, {classes}))")

    def _count(self, name: str, path: str, value: int) -> None:
        lengths = [n for array in self._arrays for n in array.shape]
        if value in lengths and value > 3:
            drawn = self._lengths.get(value, str(value))
        elif value < 2:
            drawn = str(value)
        else:
            low, high = max(2, value - 2), value + (2 if len(self._inputs) > 1 else 8)
            if kinds.ITERATIONS.fullmatch(name):  # with far fewer, right answers would differ
                low, high = value - value // 5, value + 2
            elif value > _SMALL:
                small = (2, 4) if lengths else (2, 10)
                low, high = small if self._style.shrinks_counts else (value // 2, value)
            above = (self._lengths.get(n, str(n)) for n in lengths if n >= value)
            high = min([high, *(int(n) for n in above if n.isdigit())])
            drawn = f"int(rng.integers({min(low, high)}, {high + 1}))"
            if self._traits.needs_parity and not lengths:
                drawn = f"int(rng.choice(range({low + (low - value) % 2}, {high + 1}, 2)))"
                self.conditions.append(f"{path} % 2 == {value % 2}")
        self.lines.append(f"{name} = {drawn}")
        self.conditions += [f"{path} >= {least}" for least in (0, 1, 2) if value >= least]

    def _draw_reals(self) -> None:
        """Keep signs, the order of an interval's ends, a root between them and a step that fits."""
        style, searches = self._style, self._traits.searches
        code = {real.name: reals.drawn_near(real.value, style.spread) for real in self._reals}
        positive = [real for real in self._reals if real.value > 0]
        if style.signed and positive and positive[0].name == next(iter(self._inputs)):
            first = positive.pop(0)  # the others are likely to be parameters, such as a scale
            code[first.name] = f"rng.normal(0.0, {arrays.number(2 * first.value)})"
        self.conditions += [f"{real.path} > 0" for real in positive]
        for a, b in reals.intervals(self._reals):
            self.conditions.append(f"{a.path} < {b.path}")
            if style.inward:
                code |= reals.drawn_inside(a, b, style.spread)
            for name in (n for n, f in self._formulas.items() if reals.brackets(f, a, b)):
                self.conditions.append(f"eval({name})({a.path}) * eval({name})({b.path}) < 0")
        steps = reals.whole_steps(self._reals, style.shrinks_counts)
        if steps and self._traits.counts_steps:
            code = {name: text for name, text in code.items() if name not in steps[0]} | steps[0]
            self.conditions.append(steps[1])
        self.lines += reals.function_lines(self._formulas, style.spread, keep_shape=searches)
        self.lines += [f"{name} = {text}" for name, text in code.items()]

    def _draw_texts(self) -> None:
        """Draw the strings anew from their own words or letters, since nothing else varies."""
        for name, value in self._inputs.items():
            if isinstance(value, str) and len(set(value)) > 1:
                gap = " " * (" " in value)
                pieces = value.split() if gap else list(value)
                drawn = f"rng.choice({literal(sorted(set(pieces))[:30])}, {min(len(pieces), 30)})"
                self.lines.remove(f"{name} = {literal(value)}")
                self.lines.append(f'{name} = "{gap}".join({drawn})')
