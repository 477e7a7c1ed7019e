"""The ways to draw each argument of an example, from its value alone."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...judging.values import inherits
from ...judging.wording import as_code
from . import arrays
from .arrays import Draw
from .formulas import Formula
from .leaves import SMALL_COUNT, Leaf, Style, holds, is_power_of_two
from .relations import relations
from .scalars import Scalars
from .trials import Unusable

_LARGEST_SQUARE = 6
_LONGEST = 12  # rows of a table, or items of a list, that a case spells out
_MOST_PARTS = 20  # of a tuple or a dict, whose parts are drawn one by one


class Arguments:
    """How to draw the inputs of one example. Those in `fixed` keep the example's value.

    A case is the lines of `opening`, one of the `draws` of each of `leaves`, and then `closing`.
    """

    def __init__(self, inputs: dict[str, Any], style: Style, fixed: Collection[str]) -> None:
        self._style, self._fixed = style, fixed
        self.closing: list[str] = []  # lines that put drawn parts together
        self.leaves = [leaf for n, v in inputs.items() for leaf in self._split(Leaf(n, n, v, n))]
        self._numbers = [leaf for leaf in self.leaves if leaf.is_number and leaf.name not in fixed]
        self._formulas = [leaf for leaf in self.leaves if isinstance(leaf.value, Formula)]
        self._scalars = Scalars(self.leaves, self._numbers, style)
        varying = [leaf for leaf in self.leaves if leaf.name not in fixed]
        self.relations = list(relations(varying, self._formulas if style.searches else []))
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
        if leaf.is_table:
            return self._table_draws(leaf)
        if leaf.is_sample:
            return self._sample_draws(leaf)
        if type(value) is int and value > 3 and value in self._lengths:
            code, words = self._lengths[value]
            return [Draw((f"{name} = {code}",), f"{words}, the length of an array")]
        try:
            code = as_code(value)
        except TypeError:
            raise _undrawable(leaf) from None
        is_short = len(code) < 40 and "\n" not in code
        about = f"always {code}" if is_short else "always the example's"
        conditions = (f"{leaf.path} == {code}",) if leaf.is_number else ()
        same = Draw((f"{name} = {code}",), about, conditions)
        return [same] if name in self._fixed else [*self._scalars.draws(leaf), same]

    def _split(self, leaf: Leaf) -> list[Leaf]:
        """Return the items of a short tuple, dict or mixed list, or else `leaf` itself."""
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
            elif self._style.new_lengths and is_power_of_two(n) and longest < min(n, 8):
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
            as_list = f"list(map(tuple, {name}.tolist()))" if holds(value, tuple) else None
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
        same = Draw((start,), f"always {about}")
        if not floats and not others:
            return [same]
        return [
            Draw((start, *floats, *others), f"{about}, with new values"),
            Draw((start, *floats), f"{about}, with new floats"),
            same,
        ]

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
        draws = [Draw((f"{leaf.name} = {c}",), f"{formula.about}, {w}") for w, c in changes]
        # Several functions, such as one and its derivative, must change alike.
        same = Draw((f"{leaf.name} = {formula.code()}",), f"always {formula.about}")
        return [*draws, same] if len(self._formulas) == 1 else draws[:1]


def _undrawable(leaf: Leaf) -> Unusable:
    kind = type(leaf.value).__name__
    return Unusable(f"its argument {leaf.path} is a {kind}, which cannot be drawn")


def _either(choices: list[int]) -> str:
    return f"{choices[0]} to {choices[-1]}" if len(choices) > 2 else " or ".join(map(str, choices))
