"""Wrong rules for a tree. Each docstring is the hint for a tree that follows them."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from . import cuts
from .rules import Rules

RuleChange = Callable[[Rules], Rules]


def searching(rules: Rules, **changes: Any) -> Rules:
    return replace(rules, search=replace(rules.search, **changes))


def one_level_too_deep(rules: Rules) -> Rules:
    """The tree makes one more level of splits than `max_depth` allows. Check the depth that the
    root starts at, and the comparison that stops the growth."""
    return replace(rules, leaf_depth=rules.leaf_depth - 1)


def one_level_too_shallow(rules: Rules) -> Rules:
    """The tree stops one level before `max_depth`. Check the depth that the root starts at, and
    the comparison that stops the growth."""
    return replace(rules, leaf_depth=rules.leaf_depth + 1)


def max_depth_ignored(rules: Rules) -> Rules:
    """The tree grows until its leaves are pure, whatever `max_depth` is. Is the depth compared
    with it, and does the depth change from a node to its children?"""
    return replace(rules, leaf_depth=-sys.maxsize)


def depth_never_advances(rules: Rules) -> Rules:
    """The tree is a single leaf when it should be, but otherwise grows until its leaves are
    pure. Does the depth change from a node to its children?"""
    return replace(rules, depth_step=0)


def zero_depth_is_no_limit(rules: Rules) -> Rules:
    """With `max_depth=0` the tree grows without limit, as if 0 were None. It should be one leaf.
    Remember that 0 is false in an `if` or an `or`."""
    return replace(rules, zero_is_no_limit=True)


def feature_zero_is_no_split(rules: Rules) -> Rules:
    """A node whose best split is on feature 0 becomes a leaf. Remember that 0 is false in an `if`:
    test with `is None`."""
    return replace(rules, zero_is_no_feature=True)


def close_values_merged(rules: Rules) -> Rules:
    """Values of a feature that are very close are not parted. Compare them exactly, with no
    rounding or tolerance."""
    return searching(rules, candidates=cuts.wide_gaps)


def first_of_identical_rows(rules: Rules) -> Rules:
    """A node of identical rows predicts the `y` of the first. Their `y` may differ, so it should
    predict as any other leaf does."""
    return replace(rules, first_of_identical_rows=True)


def stops_at_zero_gain(rules: Rules) -> Rules:
    """A node becomes a leaf when no split gains anything. Split it all the same: the splits
    below it may gain a lot."""
    return searching(rules, needs_gain=True)


def sides_not_weighted(rules: Rules) -> Rules:
    """In choosing a split the two sides count equally, whatever their sizes, so a tiny pure side
    looks too good. Each side must count in proportion to its rows."""
    return searching(rules, combine=cuts.unweighted)


def worst_split(rules: Rules) -> Rules:
    """Each node takes its worst split. Check the sign of the score, and which way you compare."""
    return searching(rules, combine=cuts.reversed_cost)


def only_the_mean_tried(rules: Rules) -> Rules:
    """Each feature is tried only at its mean. Try every gap between neighbouring values."""
    return searching(rules, candidates=cuts.at_the_mean)


def features_used_once(rules: Rules) -> Rules:
    """A feature is never split again below a node that used it. A numeric feature may be split
    many times, at different thresholds."""
    return replace(rules, reuses_features=False)


def thresholds_from_all_rows(rules: Rules) -> Rules:
    """Thresholds are taken from the values of the whole training set. Take them from the rows
    that reach the node."""
    return replace(rules, gaps_of_all_rows=True)


def threshold_goes_right(rules: Rules) -> Rules:
    """A query that lies exactly on a threshold goes right. The test for going left is `<=`."""
    return replace(rules, goes_left=np.less)


def threshold_at_the_upper_value(rules: Rules) -> Rules:
    """The threshold is the smallest value of the right side, and the test is `<`. Check where
    your handout puts the threshold. The test for going left is `<=`."""
    return replace(rules, place=max, goes_left=np.less)


def branches_swapped(rules: Rules) -> Rules:
    """Queries go down the opposite branch from the training rows. `fit` and `predict` must agree
    that `<=` goes left."""
    return replace(rules, goes_left=np.greater)


def leaf_takes_its_first_row(rules: Rules) -> Rules:
    """A leaf predicts the `y` of its first row. Its rows may differ, and all of them count."""
    return replace(rules, leaves=lambda y: [y[0]])


def leaf_takes_its_smallest(rules: Rules) -> Rules:
    """A leaf predicts the smallest of its `y`. Check what a leaf of this kind of tree predicts."""
    return replace(rules, leaves=lambda y: [min(y)])


def leaf_takes_its_largest(rules: Rules) -> Rules:
    """A leaf predicts its largest label, not its commonest. Compare the counts, not the labels."""
    return replace(rules, leaves=lambda y: [max(y)])


def position_for_label(rules: Rules) -> Rules:
    """A leaf predicts the position of its commonest label among its distinct labels. Look the
    label itself up: labels need not be 0, 1, 2, ..."""
    return replace(
        rules, leaves=lambda y: [sorted(set(y)).index(v) for v in sorted(rules.leaves(y))]
    )


def leaf_averages_labels(rules: Rules) -> Rules:
    """A leaf predicts the mean of its labels, perhaps rounded. Labels are names, not amounts:
    predict the commonest."""

    def means(y: cuts.Values) -> list[float]:
        mean = statistics.fmean(y)
        return [mean, int(mean), round(mean)]

    return replace(rules, leaves=means)


def leaf_takes_its_median(rules: Rules) -> Rules:
    """A leaf predicts the median of its `y`. The least squared error is at their mean."""
    return replace(rules, leaves=lambda y: [statistics.median(y)])


def leaf_takes_its_commonest(rules: Rules) -> Rules:
    """A leaf predicts the commonest of its `y`, as a classifier's does. It should be their mean."""
    return replace(rules, leaves=statistics.multimode)


def sides_weighted_twice(rules: Rules) -> Rules:
    """Each side's total squared error is weighted by its size. A total already grows with the
    rows: add the two totals, or else weight the two variances."""
    return searching(rules, combine=cuts.by_size_twice)


def leaf_takes_its_sum(rules: Rules) -> Rules:
    """A leaf predicts the sum of its `y`, not their mean."""
    return replace(rules, leaves=lambda y: [sum(y)])


def predictions_cut_to_integers(rules: Rules) -> Rules:
    """The predictions have lost their fractions. Are they stored in an array of integers?"""
    return replace(rules, leaves=lambda y: [int(statistics.fmean(y))])


def absolute_error(rules: Rules) -> Rules:
    """Splits are chosen by the absolute errors about each side's mean. Square them."""
    return searching(rules, impurity=cuts.absolute_error)


def deviation_for_variance(rules: Rules) -> Rules:
    """Splits are chosen by each side's standard deviation. Use the squared error, with no root."""
    return searching(rules, impurity=cuts.deviation)


def split_as_if_labels(rules: Rules) -> Rules:
    """Splits are chosen by entropy, as if each value of `y` were a label. A regression tree needs
    its own search, for the least squared error."""
    return searching(rules, impurity=cuts.entropy)


OF_BOTH: list[RuleChange] = [
    one_level_too_deep,
    one_level_too_shallow,
    max_depth_ignored,
    depth_never_advances,
    zero_depth_is_no_limit,
    feature_zero_is_no_split,
    close_values_merged,
    first_of_identical_rows,
    stops_at_zero_gain,
    sides_not_weighted,
    worst_split,
    only_the_mean_tried,
    features_used_once,
    thresholds_from_all_rows,
    threshold_goes_right,
    threshold_at_the_upper_value,
    branches_swapped,
    leaf_takes_its_first_row,
    leaf_takes_its_smallest,
]
OF_CLASSIFIERS: list[RuleChange] = [
    leaf_takes_its_largest,
    position_for_label,
    leaf_averages_labels,
]
OF_REGRESSORS: list[RuleChange] = [
    leaf_takes_its_median,
    leaf_takes_its_commonest,
    leaf_takes_its_sum,
    sides_weighted_twice,
    predictions_cut_to_integers,
    absolute_error,
    deviation_for_variance,
    split_as_if_labels,
]
ONLY_WHEN: dict[RuleChange, dict[str, str]] = {
    # On a value, the first of the thresholds that this mistake chooses among is the right one.
    thresholds_from_all_rows: {"threshold": "midway"},
    zero_depth_is_no_limit: {"depth": "splits"},
}
