"""How an example's arguments stand to each other, as code that every draw must make true."""

import datetime
import itertools
from collections.abc import Iterator

import numpy as np

from . import arrays
from .formulas import Formula
from .leaves import SMALL_COUNT, Leaf


def relations(leaves: list[Leaf], functions: list[Leaf]) -> Iterator[str]:
    """Yield the relations among `leaves`. Each of `functions` keeps a root between two ends."""
    for a, b in itertools.pairwise(leaves):
        are_siblings = a.argument == b.argument or (a.name, b.name) == (a.argument, b.argument)
        if isinstance(a.value, datetime.date) and type(a.value) is type(b.value):
            yield f"{a.path} {'<=' if a.value <= b.value else '>'} {b.path}"
        elif are_siblings and a.is_number and b.is_number and _are_comparable(a.value, b.value):
            yield f"{a.path} {'<' if a.value < b.value else '>'} {b.path}"
            for f in (f for f in functions if _changes_sign(f.value, a.value, b.value)):
                yield f"eval({f.path})({a.path}) * eval({f.path})({b.path}) < 0"
    for leaf, other in itertools.permutations(leaves, 2):
        if other.shape:
            yield from _relations_to_array(leaf, other)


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
    if not is_numeric or leaf.shape == other.shape or not np.size(value):
        return
    if arrays.is_ordered(array) and array.min() <= np.min(value) <= np.max(value) <= array.max():
        yield f"min({other.path}) <= np.min({path}) <= np.max({path}) <= max({other.path})"
