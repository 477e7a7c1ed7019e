"""Trials that show a forest's draws, whatever its tie rule and wherever its seed comes from.

A trial is a case, the counts that are accepted on it, and a bound on the chance that a valid
forest gives others. No bound takes two fits to be independent, since a forest may fix its seed.
docs/forests.md explains the method. A `y` is a label or a number, as the task needs.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from grader.tasks import Anything, Between
from reference.trees import Array

from .chances import binomial, distinct_rows, overtaken, unusual, usual
from .samples import GRID, Rng

Counts = dict[str, Any]
WHOLE = 1e-3  # how far rounding may take a count that is read from a mean


@dataclass(frozen=True)
class Data:
    """What a trial draws. With `shifts` there is a fit for each, on columns rolled by that many."""

    X: Array
    y: Array
    Q: Array
    shifts: Array | None = None


class Trial:
    """One way to test a forest. A subclass's docstring describes it to the student."""

    name: ClassVar[str]
    n_trees = 1
    splits = 1  # that `max_depth` allows
    n_features = 1

    def draw(self, rng: Rng, regression: bool) -> Data:
        raise NotImplementedError

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts | Anything:
        """Return the accepted counts. Other `splits` are asked for by mistakes in the depth."""
        raise NotImplementedError

    def counted(self, data: Data) -> tuple[str, ...]:
        """Return the names of the counts that are read from a forest's predictions."""
        counts = self.accepted(data, self.splits, "midway")
        assert isinstance(counts, dict)
        return tuple(counts)

    def risk(self) -> float:
        """Return a bound on the chance that a valid forest is not accepted."""
        return 0.0


def _targets(rng: Rng, n: int, regression: bool) -> Array:
    """Return `n` distinct values in increasing order. Of a few, the first lies far below."""
    y = np.sort(rng.choice(150 if n > 3 else 9, n, replace=False))
    if n <= 3:
        y[1:] += 40
    return y + 1.25 if regression else y


def _line(rng: Rng, n: int, regression: bool) -> Data:
    """Return `n` rows of one feature, each with a `y` of its own, which are also the queries."""
    order = rng.permutation(n)
    X = np.cumsum(rng.integers(1, 4, n))[order, None] / 2
    return Data(X, _targets(rng, n, regression)[order], X.copy())


def _within(chances: Array) -> Between:
    return Between(*usual(chances))


class OneSample(Trial):
    """one fully grown tree, which recalls just the rows of its sample: about 63 of 100"""

    name, n, splits = "one_sample", 100, 100

    def draw(self, rng: Rng, regression: bool) -> Data:
        return _line(rng, self.n, regression)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        return {"rows recalled": _within(distinct_rows(self.n))}

    def risk(self) -> float:
        return unusual(distinct_rows(self.n))


class EveryFeature(Trial):
    """one split among all the features, of which only one is of use"""

    name, d, n_features, fits, n = "every_feature", 10, 10, 25, 32

    def draw(self, rng: Rng, regression: bool) -> Data:
        useful, useless = np.divmod(rng.permutation(self.n) % 4, 2)
        values = np.sort(rng.choice(GRID, 2, replace=False))
        X = values[np.column_stack([useful] + [useless] * (self.d - 1))]
        Q = values[np.eye(self.d, dtype=int)[[0, 0]] * [[0], [1]]]
        # The useful column lands anywhere, afresh for each fit. So whether it is drawn is
        # independent from fit to fit, even for a forest that draws the same numbers each time.
        shifts = rng.integers(self.d, size=self.fits)
        return Data(X, _targets(rng, 2, regression)[useful], Q, shifts)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts | Anything:
        found = _within(binomial(self.fits, self.n_features / self.d))
        return {"fits that found the useful feature": found} if splits == 1 else Anything()

    def risk(self) -> float:
        two_kinds_of_row_missing = 6 * 0.5**self.n
        chances = binomial(self.fits, self.n_features / self.d)
        return unusual(chances) + self.fits * two_kinds_of_row_missing


class SomeFeatures(EveryFeature):
    """one split among two of three features, which should find the useful one two times in three"""

    name, d, n_features, fits = "some_features", 3, 2, 48


class EachNode(Trial):
    """one deep tree on six copies of a feature, whose nodes should not all draw the same copy"""

    name, n, d, splits = "each_node", 30, 6, 30

    def draw(self, rng: Rng, regression: bool) -> Data:
        line = _line(rng, self.n, regression)
        X = line.X.repeat(self.d, axis=1)
        # Lowering a copy changes some prediction exactly if a node has split on that copy.
        lowered = [np.where(np.arange(self.d) == j, 0, X) for j in range(self.d)]
        return Data(X, line.y, np.vstack([X, *lowered]))

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        return {"features used": Between(2, self.d)}

    def risk(self) -> float:
        nodes = np.arange(self.n + 1) - 1
        return float(distinct_rows(self.n) @ (1 / self.d) ** np.maximum(nodes - 1, 0))


class SingleLeaf(Trial):
    """a `max_depth` that allows no split"""

    name, n, splits = "single_leaf", 30, 0

    def draw(self, rng: Rng, regression: bool) -> Data:
        return _line(rng, self.n, regression)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        return {"leaves": Between(min(splits + 1, 9), min(2**splits, self.n))}


class TwoLevels(SingleLeaf):
    """a `max_depth` that allows two levels of splits"""

    name, splits = "two_levels", 2

    def risk(self) -> float:
        return float(distinct_rows(self.n)[:3].sum())


class CleanSplit(Trial):
    """a split that any sample makes in the same place, with queries on and near its threshold"""

    name, counts = "clean_split", (48, 16, 16)

    def draw(self, rng: Rng, regression: bool) -> Data:
        # Most rows lie far off, so neither the mean nor the median is a good threshold.
        low = rng.choice(GRID)
        high, far = low + rng.integers(2, 6) / 2, low + rng.choice([-20, 20])
        x = rng.permutation(np.repeat([far, low, high], self.counts))
        Q = np.array([far, low, low + 0.1, (low + high) / 2, (low + high) / 2 + 0.1, high])
        return Data(x[:, None], _targets(rng, 2, regression)[(x > low) * 1], Q[:, None])

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts | Anything:
        left = data.Q[:, 0] <= data.Q[3 if threshold == "midway" else 1, 0]
        return {"predictions": np.where(left, data.y.min(), data.y.max())} if splits else Anything()

    def risk(self) -> float:
        n = sum(self.counts)
        return sum((1 - count / n) ** n for count in self.counts[1:])


class ConstantFeatures(Trial):
    """constant features, and identical rows whose `y` differ"""

    name, n_trees, splits = "constant_features", 9, 30

    def draw(self, rng: Rng, regression: bool) -> Data:
        X = np.tile(rng.choice(GRID, 3), (6, 1))
        X[:3, rng.integers(3)] += 1
        return Data(X, rng.permutation(_targets(rng, 6, regression)), X[[0, -1]])

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        # To stop and to draw again are both right, so any prediction within reason will do.
        return {"predictions": Between(np.full(2, data.y.min() - WHOLE), data.y.max() + WHOLE)}


class VoteOnTwoRows(Trial):
    """a vote on two rows, each of which is in three samples of four"""

    name, n, n_trees, splits = "vote_on_two_rows", 2, 101, 2

    def draw(self, rng: Rng, regression: bool) -> Data:
        return _line(rng, self.n, regression)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        return {"rows recalled": self.n}

    def risk(self) -> float:
        # A tree gives a row the label of one `k` places away only if its sample has that one
        # and lacks the `k` from the row up to it. At most `2 * (n - k)` pairs are so placed.
        lacks = (1 - np.arange(self.n + 1) / self.n) ** self.n
        return sum(
            2 * (self.n - k) * overtaken(self.n_trees, 1 - lacks[1], lacks[k] - lacks[k + 1])
            for k in range(1, self.n)
        )


class ManySamples(VoteOnTwoRows):
    """a vote of many fully grown trees, which together should recall every row"""

    name, n, n_trees, splits = "many_samples", 16, 131, 16


class TiedVotes(Trial):
    """two trees that disagree"""

    name, n_trees, splits = "tied_votes", 2, 30

    def draw(self, rng: Rng, regression: bool) -> Data:
        line = _line(rng, 30, regression)
        return Data(line.X, rng.permutation(line.y), line.Q)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        return {"predictions that are no row's y": 0}


def _copies(rng: Rng, y: Array, high: Array, d: int) -> Data:
    """Return `d` copies of a feature that marks the rows `high`. Query `j` is high in copy `j`."""
    values, order = np.sort(rng.choice(GRID, 2, replace=False)), rng.permutation(len(y))
    return Data(
        values[high[order, None].repeat(d, axis=1) * 1], y[order], values[np.eye(d, dtype=int)]
    )


class VoteOfStumps(Trial):
    """a vote in which three trees of four reach a mixed leaf, and the others a pure one"""

    name, n_trees, d, pure, commonest, rare = "vote_of_stumps", 131, 4, 10, 10, 30

    def draw(self, rng: Rng, regression: bool) -> Data:
        names = _targets(rng, self.rare + 2, regression)[::-1]
        y = np.repeat(names, [self.pure] + [1] * self.rare + [self.commonest])
        return _copies(rng, y, y == y.max(), self.d)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts | Anything:
        counts = {"queries won by the pure leaf": 0, "queries won by the mixed leaf": self.d}
        return counts if splits else Anything()

    def risk(self) -> float:
        n = self.pure + self.commonest + self.rare
        upset = (1 - self.pure / n) ** n + sum(
            chance * min(1, self.rare * binomial(n - k, 1 / (n - self.commonest))[k:].sum())
            for k, chance in enumerate(binomial(n, self.commonest / n))
        )
        for_commonest = binomial(self.n_trees, (1 - 1 / self.d) * (1 - upset))
        return self.d * float(for_commonest[: self.n_trees // 2 + 1].sum())


class MeanOnTwoRows(Trial):
    """the mean of 101 trees on two rows, of which half should have drawn both"""

    name, n_trees, splits = "mean_on_two_rows", 101, 2

    def draw(self, rng: Rng, regression: bool) -> Data:
        return _line(rng, 2, regression)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        one = _within(binomial(self.n_trees, 1 / 4))
        return {
            "trees that drew both rows": _within(binomial(self.n_trees, 1 / 2)),
            "trees that drew only the first": one,
            "trees that drew only the second": one,
            "part of a tree left over": Between(0, WHOLE),
        }

    def risk(self) -> float:
        return sum(unusual(binomial(self.n_trees, p)) for p in (1 / 2, 1 / 4, 1 / 4))


class MeanOnThreeRows(Trial):
    """the mean of trees of which some have drawn a row, and some have not"""

    name, n_trees, splits = "mean_on_three_rows", 51, 3

    def draw(self, rng: Rng, regression: bool) -> Data:
        X = _line(rng, 3, regression).X
        return Data(X, _targets(rng, 3, regression), X[:1])

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts:
        return {"predictions that are no row's y": 1}

    def risk(self) -> float:
        # The other rows' `y` are 41 to 48 above the first's, so a mean that reaches them
        # needs five trees in six to lack it.
        lacking = binomial(self.n_trees, (2 / 3) ** 3)
        return float(lacking[0] + lacking[5 * self.n_trees // 6 :].sum())


class MeanOfStumps(Trial):
    """the mean of 101 trees on four copies of a feature, which they should draw equally often"""

    name, n_trees, n, d = "mean_of_stumps", 101, 32, 4

    def draw(self, rng: Rng, regression: bool) -> Data:
        high = np.arange(self.n) % 2
        return _copies(rng, _targets(rng, 2, regression)[high], high, self.d)

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts | Anything:
        each = _within(binomial(self.n_trees, 1 / self.d))
        counts = {"trees that split on each feature": Between(np.full(self.d, each.low), each.high)}
        return counts if splits else Anything()

    def risk(self) -> float:
        one_kind_of_row = 2 * 0.5**self.n
        return self.d * unusual(binomial(self.n_trees, 1 / self.d)) + self.n_trees * one_kind_of_row


class SampleInDigits(Trial):
    """one leaf on nine rows, whose mean spells out in its digits how often each was drawn"""

    name, splits = "sample_in_digits", 0

    def draw(self, rng: Rng, regression: bool) -> Data:
        X = _line(rng, 9, regression).X
        return Data(X, 9 * 10.0 ** rng.permutation(9), X[:1])

    def accepted(self, data: Data, splits: int, threshold: str) -> Counts | Anything:
        counts = {
            "part of a row left over": Between(0, WHOLE),
            "rows drawn": 9,
            "distinct rows drawn": Between(2, 9),
            "prediction": Anything(),
        }
        return Anything() if splits else counts

    def risk(self) -> float:
        return float(distinct_rows(9)[1])


_SHARED = [
    CleanSplit(),
    SingleLeaf(),
    TwoLevels(),
    ConstantFeatures(),
    OneSample(),
    EveryFeature(),
    SomeFeatures(),
    EachNode(),
]
FOR_CLASSIFIERS: list[Trial] = [
    *_SHARED,
    VoteOnTwoRows(),
    ManySamples(),
    TiedVotes(),
    VoteOfStumps(),
]
FOR_REGRESSORS: list[Trial] = [
    *_SHARED,
    MeanOnTwoRows(),
    MeanOnThreeRows(),
    MeanOfStumps(),
    SampleInDigits(),
]
TRIALS = {trial.name: trial for trial in FOR_CLASSIFIERS + FOR_REGRESSORS}
