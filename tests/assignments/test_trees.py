"""Sample answers to `trees`, graded by the real engine, and the forests' chances."""

import functools
import itertools
from collections import Counter

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from assignments.trees import chances, forest_trials, forests
from assignments.trees.configurable_forest import ConfigurableForest
from grader.judging.diagnosis import diagnose
from grader.tasks.drawing import draw_suite, known_mistakes, run
from reference.trees import descend, grow
from tests.assignments.marking import failed, marks, open_engine, reference_module

GAINS = """
import numpy as np
from collections import Counter

def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(p * np.log2(p))

def information_gain(y, left):
    if left.all() or not left.any():
        return 0
    w = left.mean()
    return entropy(y) - w * entropy(y[left]) - (1 - w) * entropy(y[~left])

def search(X, y, features, impurity):
    best, least = None, np.inf
    for j in features:
        values = np.unique(X[:, j])
        for t in (values[:-1] + values[1:]) / 2:
            left = X[:, j] <= t
            cost = left.sum() * impurity(y[left]) + (~left).sum() * impurity(y[~left])
            if cost < least:
                best, least = (j, t), cost
    return best
"""
SPLIT = """
def best_split(X, y):
    return search(X, y, range(X.shape[1]), entropy)
"""
TREES = """
class Base:
    def __init__(self, max_depth, m=None):
        self.max_depth, self.m = max_depth, m
    def fit(self, X, y):
        self.root = self.build(X, y, 0)
    def build(self, X, y, depth):
        if depth >= self.max_depth or len(set(y)) == 1:
            return self.leaf(y)
        d = X.shape[1]
        features = np.random.choice(d, self.m, replace=False) if self.m else range(d)
        split = search(X, y, features, self.impurity)
        if split is None:
            return self.leaf(y)
        j, t = split
        m = X[:, j] <= t
        return j, t, self.build(X[m], y[m], depth + 1), self.build(X[~m], y[~m], depth + 1)
    def predict(self, Q):
        out = []
        for q in Q:
            node = self.root
            while isinstance(node, tuple):
                node = node[2] if q[node[0]] <= node[1] else node[3]
            out.append(node)
        return np.array(out)

class CTree(Base):
    def impurity(self, y): return entropy(y)
    def leaf(self, y): return Counter(y).most_common(1)[0][0]

class RTree(Base):
    def impurity(self, y): return np.var(y)
    def leaf(self, y): return np.mean(y)

class Woods:
    def __init__(self, n_trees, max_depth, n_features):
        self.n_trees, self.max_depth, self.n_features = n_trees, max_depth, n_features
        self.trees = []
    def fit(self, X, y):
        n = len(y)
        for i in range(self.n_trees):
            rows = np.random.choice(n, n, replace=True)
            tree = self.Tree(self.max_depth, self.n_features)
            tree.fit(X[rows], y[rows])
            self.trees.append(tree)
    def votes(self, Q):
        return np.array([tree.predict(Q) for tree in self.trees])
"""
CODE = {
    "entropy": GAINS,
    "information_gain": GAINS,
    "best_split": GAINS + SPLIT,
    "ClassificationTree": GAINS + TREES + "class ClassificationTree(CTree): pass",
    "RegressionTree": GAINS + TREES + "class RegressionTree(RTree): pass",
    "ClassificationForest": GAINS
    + TREES
    + """
class ClassificationForest(Woods):
    Tree = CTree
    def predict(self, Q):
        return [np.bincount(v).argmax() for v in self.votes(Q).T]
""",
    "RegressionForest": GAINS
    + TREES
    + """
class RegressionForest(Woods):
    Tree = RTree
    def predict(self, Q):
        return self.votes(Q).mean(axis=0)
""",
}
FORESTS = ["ClassificationForest", "RegressionForest"]

RUNNING_COUNTS = """
import numpy as np

def H(counts):
    p = counts[counts > 0] / counts.sum()
    return -np.sum(p * np.log2(p))

def best_split(X, y):
    best, least = None, np.inf
    for j, column in enumerate(X.T):
        x, labels = np.sort(column), y[column.argsort()]
        left, right = np.zeros(y.max() + 1), np.bincount(y)
        for i, label in enumerate(labels[:-1]):
            left[label] += 1
            right[label] -= 1
            cost = (i + 1) * H(left) + (len(y) - i - 1) * H(right)
            if x[i] < x[i + 1] and cost < least:
                best, least = (j, x[i]), cost
    return best
"""

# Loops over lists, the last of tied choices, float labels in a matrix, and inputs that are spoilt.
ODD = """
import math, random
import numpy as np

def entropy(labels):
    labels = list(labels)
    return sum(labels.count(c) / len(labels) * -math.log(labels.count(c) / len(labels) + 1e-10, 2)
               for c in set(labels))

def information_gain(labels, mask):
    sides = [[c for c, m in zip(labels, mask) if bool(m) is side] for side in (True, False)]
    return np.array([entropy(labels) - sum(len(s) * entropy(s) for s in sides) / len(labels)])

def error(values):
    return sum((v - sum(values) / len(values)) ** 2 for v in values) / len(values)

def cut(rows, features, impurity):
    found = []
    for j in features:
        xs = sorted({r[j] for r in rows})
        for a, b in zip(xs, xs[1:]):
            sides = [[r[-1] for r in rows if (r[j] <= a) is side] for side in (True, False)]
            found.append((-round(sum(len(s) * impurity(s) for s in sides), 6), j, a, b))
    return max(found)[1:] if found else None

def table(data, targets):
    rows = [[*map(float, x), float(t)] for x, t in zip(data, targets)]
    data[:], targets[:] = 0, 0
    return rows

def best_split(data, labels):
    found = cut(table(data, labels), range(data.shape[1]), entropy)
    return found and [float(found[0]), 0.1 * found[1] + 0.9 * found[2]]

def mode(values): return max(values, key=lambda v: (values.count(v), v))
def mean(values): return sum(values) / len(values)

def grow(rows, depth, impurity, leaf, draw):
    ys, found = [r[-1] for r in rows], None
    while depth and len(set(ys)) > 1 and len({tuple(r[:-1]) for r in rows}) > 1 and not found:
        found = cut(rows, draw(len(rows[0]) - 1), impurity)
    if not found:
        return lambda q: leaf(ys)
    j, t = found[0], (found[1] + found[2]) / 2
    left = grow([r for r in rows if r[j] <= t], depth - 1, impurity, leaf, draw)
    right = grow([r for r in rows if r[j] > t], depth - 1, impurity, leaf, draw)
    return lambda q: right(q) if q[j] > t else left(q)

class ClassificationTree:
    rules = entropy, mode
    def __init__(self, limit): self.limit = limit
    def fit(self, a, b):
        self.answer = grow(table(a, b), self.limit, *self.rules, range)
        return "done"
    def predict(self, queries):
        answers = np.matrix([self.answer(q) for q in queries]).T
        queries[:] = 0
        return answers

class RegressionTree(ClassificationTree):
    rules = error, mean

class ClassificationForest(ClassificationTree):
    def __init__(self, count, limit, m): self.count, self.limit, self.m = count, limit, m
    def fit(self, a, b):
        random.seed(42)
        rows, draw = table(a, b), lambda d: random.sample(range(d), self.m)
        trees = [grow([random.choice(rows) for _ in rows], self.limit, *self.rules, draw)
                 for _ in range(self.count)]
        self.answer = lambda q: self.rules[1]([tree(q) for tree in trees])

class RegressionForest(ClassificationForest):
    rules = error, mean
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with open_engine(tmp_path_factory, "trees") as engine:
        yield functools.partial(marks, engine)


def edited(task, old, new):
    assert old in CODE[task]
    return CODE[task].replace(old, new)


def test_the_reference_earns_full_marks(grade):
    results = grade(reference_module("trees"))
    assert sum(result.score for result in results.values()) == 20


def test_odd_but_legal_answers_are_correct_and_lose_only_the_timing(grade):
    assert list(failed(grade(ODD), "correctness", "timing")) == [("best_split", "timing")]


def test_a_loop_with_a_numpy_gain_at_every_row_earns_the_timing(grade):
    assert grade(RUNNING_COUNTS)["best_split"].score == 4


@pytest.mark.parametrize("task", FORESTS)
@pytest.mark.parametrize("seeding", ["np.random.seed(0)", "np.random.seed(i)"])
def test_a_forest_may_fix_its_seed_for_each_fit_or_vary_it_by_tree(grade, task, seeding):
    line = "            rows =" if "(i)" in seeding else "        n = len(y)"
    indent = line[: -len(line.lstrip())]
    assert grade(edited(task, line, f"{indent}{seeding}\n{line}"))[task].score == 3


MISTAKES = [
    ("entropy", "np.unique(y, return_counts=True)[1]", "np.bincount(y)", "log_of_zero"),
    ("information_gain", "return 0", "return entropy(y)", "empty_side_gains_all"),
    ("information_gain", "w = left.mean()", "w = 0.5", "sides_averaged"),
    ("best_split", "None, np.inf", "None, len(y) * impurity(y) - 1e-9", "none_at_zero_gain"),
    ("best_split", "(values[:-1] + values[1:]) / 2", "values", "empty_side_allowed"),
    ("best_split", "(values[:-1] + values[1:]) / 2", "values[:-2]", "highest_threshold_skipped"),
    ("best_split", "range(X.shape[1])", "[0]", "only_the_first_feature"),
    ("best_split", "np.unique(X[:, j])", "np.unique(X[:, j].round(6))", "close_values_merged"),
    ("best_split", "(values[:-1] + values[1:]) / 2", "values[:-1] + 1e-6", "close_values_merged"),
    (
        "ClassificationTree",
        "depth >= self.max_depth",
        "0 < self.max_depth <= depth",
        "zero_depth_is_no_limit",
    ),
    ("ClassificationTree", "split is None", "not (split and split[0])", "feature_zero_is_no_split"),
    (
        "ClassificationTree",
        "len(set(y)) == 1",
        "len(set(y)) == 1 or len(y) <= 2",
        "two_rows_never_split",
    ),
    (
        "ClassificationTree",
        "None:\n            return self.leaf(y)",
        "None: return y[0]",
        "first_of_identical_rows",
    ),
    ("RegressionTree", "np.var(y)", "np.var(y) * len(y)", "sides_weighted_twice"),
    ("RegressionTree", "np.mean(y)", "Counter(y).most_common(1)[0][0]", "leaf_takes_its_commonest"),
    ("ClassificationTree", "depth >= self", "depth > self", "one_level_too_deep"),
    ("ClassificationTree", "q[node[0]] <=", "q[node[0]] <", "threshold_goes_right"),
    ("ClassificationTree", "split is None", "False", "no_stop_on_identical_rows"),
    ("ClassificationTree", "self.root =", "Base.root =", "tree_shared_between_instances"),
    ("ClassificationTree", "Counter(y).most_common(1)[0][0]", "max(y)", "leaf_takes_its_largest"),
    ("RegressionTree", "None, np.inf", "None, len(y) * impurity(y) - 1e-9", "stops_at_zero_gain"),
    ("RegressionTree", "np.var(y)", "np.var(y) / len(y)", "sides_not_weighted"),
    ("RegressionTree", "np.mean(y)", "np.median(y)", "leaf_takes_its_median"),
    ("RegressionTree", "np.array(out)", "np.array(out, int)", "predictions_cut_to_integers"),
    ("ClassificationForest", "replace=True", "replace=False", "no_bootstrap"),
    ("ClassificationForest", "np.bincount(v).argmax()", "v[-1]", "one_tree"),
    ("ClassificationForest", "np.bincount(v).argmax()", "round(v.mean())", "labels_averaged"),
    ("RegressionForest", " if self.m else", " if False else", "no_random_features"),
    ("RegressionForest", "self.m, replace=False", "self.m", "too_few_features"),
    ("RegressionForest", "  rows = np", "  np.random.seed(0); rows = np", "one_tree"),
    (
        "RegressionForest",
        "np.random.choice(n, n,",
        "np.random.choice(n - 1, n,",
        "last_row_never_drawn",
    ),
    (
        "RegressionForest",
        "np.random.choice(n, n, replace=True)",
        "np.unique(np.random.choice(n, n))",
        "repeats_dropped",
    ),
    ("RegressionForest", ".mean(axis=0)", ".sum(axis=0) / (self.n_trees + 1)", None),
]


@pytest.mark.parametrize(("task", "old", "new", "mistake"), MISTAKES)
def test_a_mistake_earns_nothing_and_gets_its_own_name(grade, task, old, new, mistake):
    result = grade(edited(task, old, new))[task]
    assert (result.score, result.mistake) == (0, mistake)


def test_a_valid_forest_fails_less_than_once_in_100_000_gradings():
    trials = forest_trials.FOR_CLASSIFIERS + forest_trials.FOR_REGRESSORS
    assert sum(trial.risk() for trial in trials) < 1e-5


@pytest.mark.parametrize("threshold", ["midway", "lower"])
@pytest.mark.parametrize("task", [forests.classification_forest, forests.regression_forest])
def test_the_wrong_forests_shortcut_predicts_as_a_grown_tree_does(task, threshold):
    rng = np.random.default_rng(0)
    X, y = rng.integers(12, size=(30, 1)) / 1, rng.integers(3, size=30)
    right, Q = task.solution(1, 30, 1, threshold=threshold), np.arange(-1, 13, 0.25)[:, None]
    shortcut = ConfigurableForest(right, threshold).staircase(X[:, 0], y)
    assert descend(shortcut, Q) == pytest.approx(
        descend(grow(X, y, 30, right.split, right.leaf), Q)
    )


def test_the_chances_agree_with_counting_every_outcome():
    samples = Counter(len(set(rows)) for rows in itertools.product(range(5), repeat=5))
    assert chances.distinct_rows(5) == pytest.approx([samples[k] / 5**5 for k in range(6)])
    votes = list(itertools.product("aaabc", repeat=6))
    upsets = np.mean([each.count("b") >= each.count("a") for each in votes])
    assert chances.overtaken(6, 3 / 5, 1 / 5) == pytest.approx(upsets)


@pytest.mark.parametrize(
    ("task", "Forest", "mistake"),
    [
        (forests.regression_forest, RandomForestRegressor, None),
        (forests.classification_forest, RandomForestClassifier, "shares_for_votes"),
    ],
)
def test_scikit_learns_forests_pass_except_that_it_averages_shares(task, Forest, mistake):
    def forest(n_trees, max_depth, n_features):
        depth = {"max_depth": max_depth} if max_depth else {"min_samples_split": 1000}
        return Forest(n_trees, max_features=n_features, bootstrap=True, random_state=0, **depth)

    suite = draw_suite(task, {}, "a seed")
    outcomes = run(task, forest, {}, suite.inputs)
    named, _ = diagnose(suite, known_mistakes(task, {}, suite), outcomes)
    assert bool(suite.failures(outcomes)) == bool(mistake)
    assert (named and named.name) == mistake
