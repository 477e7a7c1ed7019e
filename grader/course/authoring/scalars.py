"""The ways to draw a number, a text, a date or a set like an example's."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from ...judging.wording import as_code
from .arrays import Draw, number
from .leaves import SMALL_COUNT, Leaf, Style, is_power_of_two


class Scalars:
    """Draws the single values among `leaves`. `numbers` are those of them that are to vary."""

    def __init__(self, leaves: list[Leaf], numbers: list[Leaf], style: Style) -> None:
        self._leaves, self._numbers, self._style = leaves, numbers, style

    def draws(self, leaf: Leaf) -> Iterator[Draw]:
        """Yield the ways to draw `leaf`, from the boldest to the safest."""
        value = leaf.value
        if isinstance(value, bool):
            yield _draw(leaf, "bool(rng.integers(2))", "True or False")
        elif isinstance(value, str) and (names := self._columns_like(value)):
            yield _draw(leaf, f"str(rng.choice({names}))", " or ".join(map(repr, names)))
        elif isinstance(value, str) and len(set(value)) > 1:
            gap = " " if " " in value else ""
            pieces = (value.split() if gap else list(value))[:30]
            code = f'"{gap}".join(rng.choice({as_code(pieces)}, {len(pieces)}))'
            yield _draw(leaf, code, f"text made of the example's {'words' if gap else 'letters'}")
        elif isinstance(value, set | frozenset) and len(value) > 1:
            members = f"m for m in sorted({as_code(value)}) if rng.random() < 0.7"
            yield _draw(leaf, f"{type(value).__name__}({members})", "a subset")
        elif isinstance(value, complex):
            code = f"complex(*rng.normal(0, {number(abs(value) or 1)}, size=2))"
            yield _draw(leaf, code, f"a complex number about as large as {value}")
        elif isinstance(value, datetime.date):
            code = f"{as_code(value)} + datetime.timedelta(int(rng.integers(60)))"
            yield _draw(leaf, code, f"up to 60 days after {value}")
        elif leaf.is_number:
            if type(value) is float or (value == 0 and self._next_to_a_float(leaf)):
                yield from self._reals(leaf)
            if type(value) is int:
                yield from self._integers(leaf)

    def _columns_like(self, name: str) -> list[str]:
        """Return the columns of a table that have the dtype of the one called `name`."""
        for table in (leaf.value for leaf in self._leaves if leaf.is_table):
            if table.ndim == 2 and name in table.columns:
                kinds = {str(k): dtype.kind.replace("i", "f") for k, dtype in table.dtypes.items()}
                return [key for key in kinds if kinds[key] == kinds[name]]
        return []

    def _next_to_a_float(self, leaf: Leaf) -> bool:
        """Return whether `leaf` is like the 0 in `(0, np.pi)`, which need not be whole."""
        return any(a is leaf and type(b.value) is float for a, b in pairwise(self._leaves))

    def _integers(self, leaf: Leaf) -> Iterator[Draw]:
        value = leaf.value
        if value > SMALL_COUNT and is_power_of_two(value):
            top = 4 if self._style.small_counts else value.bit_length() - 1
            code = f"2 ** int(rng.integers({top - 2}, {top + 1}))"
            about = f"a power of two from {2 ** (top - 2)} to {2**top}"
            yield _draw(leaf, code, about, " >= 2", ".bit_count() == 1")
        for values in self._ranges(value):
            least = f" >= {min(2, values[0])}" if value >= 0 else " < 0"
            parity = [f" % 2 == {value % 2}"] if values.step == 2 else []
            yield _draw(leaf, f"int(rng.choice({values}))", _words_for(values), least, *parity)

    def _ranges(self, value: int) -> list[range]:
        """Return ranges for an integer. They keep its sign and, from 2 on, its parity."""
        if value < 0:
            return [range(-r[-1], 1 - r[0], r.step) for r in self._ranges(-value) if r[0]]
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

    def _reals(self, leaf: Leaf) -> Iterator[Draw]:
        """Yield the ways to draw a number near the example's, and of its sign."""
        value = leaf.value
        sign = " > 0" if value > 0 else " < 0" if value < 0 else " >= 0"
        if self._step and _is_multiple(value, self._step.value):
            yield self._in_whole_steps(leaf, self._step, sign)
            return
        ranges = [(0.7, 1.3), (0.7, 1), (1, 1.3), (0.98, 1.02)]
        for low, high in (sorted((a * value, b * value)) for a, b in ranges):
            if value == 0:  # with a start at zero, an answer could forget the start
                low, high = 0.05, 0.3
            elif 0 < value <= 1:  # it may be a probability
                high = min(high, (1 + value) / 2)
            if number(low) != number(high):
                code = f"rng.uniform({number(low)}, {number(high)})"
                yield _draw(leaf, code, f"{low:.3g} to {high:.3g}", sign)

    def _in_whole_steps(self, leaf: Leaf, step: Leaf, sign: str) -> Draw:
        """Draw the step as a power of two, or a number that it divides as a multiple of that.

        Those are exact in binary, so every way of counting the steps agrees.
        """
        shortest = min(self._spans(step))
        coarse = min(16 * step.value, shortest / 4, 0.5) if self._style.small_counts else 0
        unit = 2.0 ** math.floor(math.log2(max(step.value, coarse)))
        if leaf is step:
            code, about = f"float(rng.choice([{unit}, {unit / 2}]))", f"{unit} or {unit / 2}"
            draw = _draw(leaf, code, about, sign)
            spans = (a for a in self._numbers if _is_multiple(a.value, step.value))
            divides = tuple(f"{a.path} % {step.path} == 0" for a in spans if a is not step)
            return replace(draw, conditions=draw.conditions + divides)
        middle = round(abs(leaf.value) / unit)
        low, high = max(1, round(0.7 * middle)), round(1.3 * middle) + 1
        unit = math.copysign(unit, leaf.value)
        about = f"a multiple of {abs(unit)} from {low * unit:g} to {high * unit:g}"
        return _draw(leaf, f"{unit} * int(rng.integers({low}, {high + 1}))", about, sign)

    @cached_property
    def _step(self) -> Leaf | None:
        """The smallest fraction among the numbers, if it divides another of them."""
        fractions = [leaf for leaf in self._numbers if leaf.value > 0 and leaf.value % 1]
        step = min(fractions, key=lambda leaf: leaf.value, default=None)
        return step if step and self._spans(step) else None

    def _spans(self, step: Leaf) -> list[float]:
        """Return the sizes of the numbers that are two or more whole steps."""
        sizes = (abs(leaf.value) for leaf in self._numbers)
        return [size for size in sizes if size >= 2 * step.value and _is_multiple(size, step.value)]


def _draw(leaf: Leaf, code: str, about: str, *conditions: str) -> Draw:
    """Each of `conditions` is the code that follows the value, such as " > 0"."""
    return Draw((f"{leaf.name} = {code}",), about, tuple(leaf.path + c for c in conditions))


def _is_multiple(value: float, step: float) -> bool:
    return abs(value / step) < 1e5 and abs(value / step - round(value / step)) < 1e-9


def _words_for(values: range) -> str:
    kind = ("an even number", "an odd number")[values[0] % 2] if values.step == 2 else "an integer"
    return f"{kind} from {values[0]} to {values[-1]}"
