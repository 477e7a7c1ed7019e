"""The parts of an example that are drawn one by one, and the choices that hold for them all."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...judging.values import inherits

SMALL_COUNT = 12  # an integer up to this is drawn near itself


@dataclass(frozen=True)
class Style:
    """The choices that hold for all the arguments of one case."""

    searches: bool  # the solution seeks a root or a minimum, which its function must still have
    small_counts: bool  # counts are small and steps coarse, so that a wrong method shows
    keeps_parity: bool  # an even count or length stays even, and an odd one odd
    new_lengths: bool = True  # arrays may be longer or shorter than the example's


@dataclass(frozen=True, eq=False)
class Leaf:
    """An argument, or one item of an argument that is a tuple or a dict.

    `name` is the variable that holds it in a case, such as `point_0`. `path` is the code that
    takes it from the `argument`, such as `point[0]`.
    """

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
        is_inner = isinstance(value, list) and (self.name != self.argument or holds(value, tuple))
        kinds = "fc" if is_inner else "biufc"
        return array if array.ndim and array.dtype.kind in kinds else None

    @property
    def is_number(self) -> bool:
        """Whether it is an integer or a float that can be scaled without overflow."""
        return type(self.value) in (int, float) and abs(self.value) < 1e300

    @property
    def is_table(self) -> bool:
        return inherits(type(self.value), "pandas", "Series", "DataFrame")

    @property
    def is_sample(self) -> bool:
        """Whether it is a list of things that cannot be invented, so that we pick among them."""
        value = self.value
        is_list = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim == 1)
        is_whole = is_list and self.array is None and self.name == self.argument
        return is_whole and holds(list(value), (str, tuple, datetime.date))

    @property
    def shape(self) -> tuple[int, ...]:
        if self.is_table or self.is_sample:
            return (len(self.value),)
        return () if self.array is None else self.array.shape


def holds(items: Any, kinds: Any) -> bool:
    return len(items) > 0 and all(isinstance(item, kinds) for item in items)


def is_power_of_two(n: int) -> bool:
    return n.bit_count() == 1
