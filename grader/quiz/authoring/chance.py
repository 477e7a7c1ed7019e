"""Drawing numbers that can be worked by hand, and rejecting a draw."""

from collections.abc import Iterable
from typing import Any

import numpy as np


class Rejected(Exception):
    """This draw will not do, and another is to be made."""


class Flawed(Rejected):
    """A draw that must never be handed out, and that the author should have rejected."""


def require(condition: Any) -> None:
    """Reject this draw unless `condition` holds: everywhere, if it is an array."""
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise Rejected("this condition is not met")


class Chance:
    """The random choices of one draw."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def integers(
        self, low: int, high: int, size: Any = None, *, distinct: bool = False, zero: bool = True
    ) -> Any:
        """Return integers from `low` to `high`, both included: one, or an array of shape `size`."""
        skips = not zero and low <= 0 <= high
        count = high - low + 1 - skips
        if distinct and size is not None:
            drawn = self.rng.choice(count, size, replace=False) + low
        else:
            drawn = self.rng.integers(low, low + count, size)
        if skips:
            drawn = drawn + (drawn >= 0)
        return int(drawn) if size is None else drawn

    def numbers(
        self, low: float, high: float, size: Any = None, *, step: float = 1, **kinds: bool
    ) -> Any:
        """Return floats as `integers` does, but multiples of `step`."""
        first, last = np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9)
        drawn = self.integers(int(first), int(last), size, **kinds) * float(step)
        return round(drawn, 10) if size is None else drawn.round(10)

    def pick(self, values: Iterable[Any], count: int | None = None) -> Any:
        """Return one of `values`, or a list of `count` different ones in random order."""
        values = list(values)
        if count is None:
            return values[self.rng.integers(len(values))]
        if count > len(values):
            raise ValueError(f"cannot pick {count} of {len(values)} values")
        return [values[i] for i in self.rng.permutation(len(values))[:count].tolist()]

    def flip(self) -> bool:
        """Return True or False, with equal chance."""
        return self.rng.random() < 0.5
