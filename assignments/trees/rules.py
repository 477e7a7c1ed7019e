"""All that a tree may predict, however it breaks ties, under the right rules or wrong ones."""

import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reference.trees import Array

from .cuts import IMPURITIES, Cut, Search, Values
from .options import LEAF_DEPTH


@dataclass(frozen=True)
class Rules:
    """How a tree grows and predicts. `rules_for` gives the right ones; a mistake changes one."""

    search: Search
    leaves: Callable[[Values], list[float]]  # all that a leaf may predict
    place: Callable[[float, float], float]  # the threshold between two neighbouring values
    leaf_depth: int
    goes_left: Callable[[Array, float], Array] = np.less_equal  # for a query
    depth_step: int = 1
    reuses_features: bool = True
    gaps_of_all_rows: bool = False
    fewest_rows: int = 2  # in a node that is split
    zero_is_no_limit: bool = False
    zero_is_no_feature: bool = False
    first_of_identical_rows: bool = False


def rules_for(criterion: str, threshold: str, depth: str) -> Rules:
    """Return a variant's rules. The criterion "squared" gives those of a regression tree."""
    return Rules(
        Search(IMPURITIES[criterion]),
        (lambda y: [statistics.fmean(y)]) if criterion == "squared" else statistics.multimode,
        (lambda a, b: (a + b) / 2) if threshold == "midway" else min,
        LEAF_DEPTH[depth],
    )


def predictions(rules: Rules, max_depth: int, X: Array, y: Array, Q: Array) -> list[list[float]]:
    """Return all that may be predicted for each query. The first of each come from one tree."""
    limit = math.inf if rules.zero_is_no_limit and not max_depth else max_depth
    found: list[dict[float, None]] = [{} for _ in Q]

    def thresholds(cut: Cut) -> Iterator[float]:
        if not rules.gaps_of_all_rows:
            yield rules.place(cut.low, cut.high)
            return
        values = [x for x in np.unique(X[:, cut.feature]) if cut.low <= x <= cut.high]
        yield from (rules.place(a, b) for a, b in pairwise(values))

    def visit(rows: Array, queries: Array, depth: int, used: tuple[int, ...]) -> None:
        values = y[rows].tolist()
        may_split = depth < limit and len(set(values)) > 1 and len(rows) >= rules.fewest_rows
        best = rules.search.best(X[rows], y[rows], used) if may_split else []
        chosen = [cut for cut in best if cut.feature or not rules.zero_is_no_feature]
        if not best or chosen != best:
            takes_first = may_split and rules.first_of_identical_rows
            leaves = dict.fromkeys(values[:1] if takes_first else rules.leaves(values))
            for query in queries:
                found[query].update(leaves)
        for cut in chosen:
            below = used if rules.reuses_features else (*used, cut.feature)
            left = X[rows, cut.feature] <= cut.low
            for threshold in thresholds(cut):
                sent = rules.goes_left(Q[queries, cut.feature], threshold)
                for side, arriving in ((rows[left], queries[sent]), (rows[~left], queries[~sent])):
                    if len(arriving):
                        visit(side, arriving, depth + rules.depth_step, below)

    visit(np.arange(len(y)), np.arange(len(Q)), rules.leaf_depth, ())
    return [list(values) for values in found]


class RuledTree:
    """The tree that follows `rules`, and takes the first of tied choices."""

    def __init__(self, rules: Rules, max_depth: int) -> None:
        self.rules, self.max_depth = rules, max_depth

    def fit(self, X: Array, y: Array) -> None:
        self.data = X, y

    def predict(self, Q: Array) -> list[float]:
        return [values[0] for values in predictions(self.rules, self.max_depth, *self.data, Q)]
