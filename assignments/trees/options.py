"""The conventions that differ between students: 64 combinations."""

from grader.tasks import Option

UNIT = Option(
    "unit",
    bits="Entropy is in bits: logarithms are to base 2.",
    nats="Entropy is in nats: logarithms are natural.",
)
CRITERION = Option(
    "criterion",
    entropy="Choose splits by entropy, in any unit.",
    gini="Choose splits by Gini impurity: `1 - sum(p**2)` over the labels' shares `p`.",
)
SCALE = Option(
    "scale",
    per_row="Return the gain per row: the fall in entropy itself.",
    total="Return the total gain: the fall in entropy times `len(y)`.",
)
ORDER = Option(
    "order",
    feature_first="Return a split as `(feature, threshold)`.",
    threshold_first="Return a split as `(threshold, feature)`.",
)
THRESHOLD = Option(
    "threshold",
    midway="Between a node's neighbouring values `a < b`, the threshold is `(a + b) / 2`.",
    lower="Between a node's neighbouring values `a < b`, the threshold is `a`.",
)
DEPTH = Option(
    "depth",
    splits="Depth counts splits: `max_depth=0` gives a single leaf, and 1 allows one split.",
    levels="Depth counts levels: `max_depth=1` gives a single leaf, and 2 allows one split.",
)

LEAF_DEPTH = {"splits": 0, "levels": 1}  # the depth of a tree that is a single leaf
READY_MADE = ("scipy.stats.entropy", "scipy.special.entr")
