"""Every best way to part a node's rows, found from the definitions, and the ways to get it wrong.

The reference returns one best split. Judges need all that tie, for right and wrong searches alike.
"""

import functools
import math
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from reference.trees import Array

Values = Sequence[float]
Impurity = Callable[[Values], float]

# Costs per row this close are tied: a guard inside a logarithm, or float32, could reorder them.
TIED = 1e-5


class Cut(NamedTuple):
    """Any threshold from `low` up to, but not at, `high`. If they are equal, that one."""

    feature: int
    low: float
    high: float


def entropy(y: Values) -> float:
    return -sum(count / len(y) * math.log2(count / len(y)) for count in Counter(y).values())


def gini(y: Values) -> float:
    return 1 - sum((count / len(y)) ** 2 for count in Counter(y).values())


def error_rate(y: Values) -> float:
    return 1 - max(Counter(y).values()) / len(y)


def variance(y: Values) -> float:
    mean = sum(y) / len(y)
    return sum((value - mean) ** 2 for value in y) / len(y)


def deviation(y: Values) -> float:
    return variance(y) ** 0.5


def absolute_error(y: Values) -> float:
    mean = sum(y) / len(y)
    return sum(abs(value - mean) for value in y) / len(y)


IMPURITIES: dict[str, Impurity] = {"entropy": entropy, "gini": gini, "squared": variance}


def every_gap(X: Array) -> list[Cut]:
    columns = enumerate(X.T.tolist())
    return [Cut(j, *gap) for j, column in columns for gap in pairwise(sorted(set(column)))]


def wide_gaps(X: Array) -> list[Cut]:
    return [cut for cut in every_gap(X) if cut.high - cut.low > 1e-8]


def at_the_mean(X: Array) -> list[Cut]:
    return _only_at(statistics.fmean, X)


def at_the_median(X: Array) -> list[Cut]:
    return _only_at(statistics.median, X)


def _only_at(middle: Callable[[Values], float], X: Array) -> list[Cut]:
    columns = enumerate(X.T.tolist())
    return [Cut(j, middle(x), middle(x)) for j, x in columns if middle(x) < max(x)]


def by_size(share: float, left: float, right: float) -> float:
    return share * left + (1 - share) * right


def unweighted(share: float, left: float, right: float) -> float:
    return left + right


def by_size_twice(share: float, left: float, right: float) -> float:
    return share**2 * left + (1 - share) ** 2 * right


def reversed_cost(share: float, left: float, right: float) -> float:
    return -by_size(share, left, right)


@dataclass(frozen=True)
class Search:
    """A way to choose a split. The defaults are the right ones."""

    impurity: Impurity
    candidates: Callable[[Array], list[Cut]] = every_gap
    combine: Callable[[float, float, float], float] = by_size
    needs_gain: bool = False

    def best(self, X: Array, y: Array, without: Iterable[int] = ()) -> list[Cut]:
        """Return all the cuts that tie for the least cost, on features other than `without`."""
        columns, values = tuple(map(tuple, X.T.tolist())), tuple(y.tolist())
        cuts = [cut for cut in self.candidates(X) if cut.feature not in without]
        sides = (_sides(self.impurity, columns[cut.feature], values, cut.low) for cut in cuts)
        costs = [self.combine(*each) for each in sides]
        least = min(costs, default=math.inf)
        if self.needs_gain and least > self.impurity(values) - TIED:
            return []
        return [cut for cut, cost in zip(cuts, costs, strict=True) if cost <= least + TIED]


@functools.lru_cache(1 << 12)  # most mistakes meet the same nodes
def _sides(
    impurity: Impurity, column: Values, y: Values, threshold: float
) -> tuple[float, float, float]:
    """Return the left side's share of the rows, and the impurity of each side."""
    left = [value for x, value in zip(column, y, strict=True) if x <= threshold]
    right = [value for x, value in zip(column, y, strict=True) if x > threshold]
    return len(left) / len(y), impurity(left), impurity(right)
