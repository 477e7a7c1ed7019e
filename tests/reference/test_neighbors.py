"""The neighbour methods agree with scipy, scikit-learn and exact arithmetic."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestCentroid

import reference


@pytest.fixture
def data():
    """Training rows, labels with gaps, values, and queries of which five are training rows."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 4))
    Q = np.vstack([rng.normal(size=(200, 4)), X[:5]])
    return X, rng.choice([3, 7, 25], 60), rng.normal(size=60), Q


def test_squared_distances_agree_with_scipy(data):
    X, _, _, Q = data
    np.testing.assert_allclose(reference.squared_distances(Q, X), cdist(Q, X, "sqeuclidean"))


def test_squared_distances_are_exact_far_from_the_origin():
    A = 1e9 + np.array([[0.0, 0], [3, 4]])
    assert reference.squared_distances(A, A).tolist() == [[0, 25], [25, 0]]


def test_nearest_mean_agrees_with_scikit_learn(data):
    X, y, _, Q = data
    expected = NearestCentroid(metric="euclidean").fit(X, y).predict(Q)
    np.testing.assert_array_equal(reference.nearest_mean(X, y, Q), expected)


@pytest.mark.parametrize("k", [1, 4, 60])
@pytest.mark.parametrize(
    ("classify", "regress", "weights"),
    [
        (reference.knn_classify, reference.knn_regress, "uniform"),
        (reference.weighted_knn_classify, reference.weighted_knn_regress, "distance"),
    ],
)
def test_neighbours_agree_with_scikit_learn(data, classify, regress, weights, k):
    X, labels, values, Q = data
    settings = {"n_neighbors": k, "weights": weights, "algorithm": "kd_tree", "p": 2}
    expected = KNeighborsClassifier(**settings).fit(X, labels).predict(Q)
    np.testing.assert_array_equal(classify(X, labels, Q, k), expected)
    expected = KNeighborsRegressor(**settings).fit(X, values).predict(Q)
    np.testing.assert_allclose(regress(X, values, Q, k), expected, rtol=1e-12, atol=1e-14)


def test_a_tiny_distance_does_not_overflow_its_weight():
    weights = reference.inverse_distance_weights(np.array([[1e-320, 1.0], [1.0, 3.0]]))
    np.testing.assert_allclose(weights, [[1, 0], [0.75, 0.25]], atol=1e-300)


@pytest.mark.parametrize("k", [0, 61])
def test_an_impossible_k_is_refused(data, k):
    X, y, _, Q = data
    with pytest.raises(ValueError, match="k must be between 1 and 60"):
        reference.knn_classify(X, y, Q, k)
