"""The reference's trees and forests agree with scipy, scikit-learn and exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
import scipy.stats
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import reference

SEEDS = range(10)


def noisy_data(seed, n=300):
    """Return rows that float32 holds exactly, since scikit-learn's trees work in it."""
    rng = np.random.default_rng(seed)
    X, Q = rng.integers(-4000, 4000, (2, n, 3)) / 1024
    values = X[:, 0] + np.sin(X[:, 1]) + rng.normal(size=n)
    return X, values, np.array([3, 7, 9])[np.digitize(values, [-1, 1])], Q


@pytest.mark.parametrize("seed", SEEDS)
def test_entropy_and_gain_agree_with_scipy_and_scikit_learn(seed):
    X, _, y, _ = noisy_data(seed, 30)
    left = X[:, 0] < 1
    assert reference.entropy(y) == pytest.approx(scipy.stats.entropy(np.bincount(y), base=2))
    assert reference.information_gain(y, left) == pytest.approx(
        mutual_info_score(y, left) / np.log(2)
    )


def test_gini_and_the_edges_have_their_exact_values():
    y = np.array([3, 3, 7, 9])
    assert reference.gini(y) == 5 / 8
    assert reference.entropy(y[:2]) == 0
    assert reference.information_gain(y, y < 0) == reference.information_gain(y, y > 0) == 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("search", "impurity"),
    [(reference.best_split, reference.entropy), (reference.best_gini_split, reference.gini)],
)
def test_no_threshold_gains_more_than_the_best_split_when_values_repeat(seed, search, impurity):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(4, size=(15, 3)) / 2, rng.choice([0, 4, 5], 15)
    feature, threshold = search(X, y)
    most = max(reference.gain(y, x <= value, impurity) for x in X.T for value in x)
    assert reference.gain(y, X[:, feature] <= threshold, impurity) == pytest.approx(most)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_regression_split_is_the_exact_best_under_a_large_mean(seed):
    x, y = np.arange(20.0), 1e9 + np.random.default_rng(seed).normal(size=20)

    def error(side):
        exact = [Fraction(value) for value in side]
        return sum(value**2 for value in exact) - sum(exact) ** 2 / len(exact)

    best = min(range(1, 20), key=lambda i: error(y[:i]) + error(y[i:]))
    assert reference.best_regression_split(x[:, None], y) == (0, best - 0.5)


def test_identical_rows_have_no_split_and_adjacent_floats_have_one():
    y = np.array([3, 7])
    assert reference.best_split(np.ones((2, 3)), y) is None
    X = np.array([[np.nextafter(1, 0)], [1]])
    assert list(reference.ClassificationTree(1).fit(X, y).predict(X)) == [3, 7]


def test_a_tree_splits_at_zero_gain():
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([3, 7, 7, 3])
    assert list(reference.ClassificationTree(2).fit(X, y).predict(X)) == list(y)


@pytest.mark.parametrize("seed", SEEDS)
def test_shallow_trees_agree_with_scikit_learn(seed):
    X, values, labels, Q = noisy_data(seed)
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=2, random_state=0)
    ours = reference.ClassificationTree(2)
    assert np.array_equal(ours.fit(X, labels).predict(Q), theirs.fit(X, labels).predict(Q))
    theirs = DecisionTreeRegressor(criterion="squared_error", max_depth=2, random_state=0)
    ours = reference.RegressionTree(2)
    assert ours.fit(X, values).predict(Q) == pytest.approx(theirs.fit(X, values).predict(Q))


def test_a_regression_forest_is_within_sampling_error_of_scikit_learns():
    X, y, _, Q = noisy_data(0, 120)
    theirs = RandomForestRegressor(
        300, criterion="squared_error", max_depth=3, max_features=2, bootstrap=True, random_state=0
    ).fit(X, y)
    spread = np.std([tree.predict(Q) for tree in theirs.estimators_], axis=0)
    ours = reference.RegressionForest(300, 3, 2, rng=0).fit(X, y)
    assert np.all(np.abs(ours.predict(Q) - theirs.predict(Q)) < 5 * spread * np.sqrt(2 / 300))


def test_a_classification_forest_agrees_wherever_scikit_learns_vote_is_clear():
    X, _, y, Q = noisy_data(0, 120)
    # With pure leaves, scikit-learn's mean of shares is a vote.
    theirs = RandomForestClassifier(
        100, criterion="entropy", max_depth=None, max_features=2, bootstrap=True, random_state=0
    ).fit(X, y)
    clear = Q[theirs.predict_proba(Q).max(axis=1) > 0.75]
    ours = reference.ClassificationForest(100, 50, 2, rng=0).fit(X, y)
    assert len(clear) > 40
    assert np.array_equal(ours.predict(clear), theirs.predict(clear))
