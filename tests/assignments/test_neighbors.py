"""Sample answers to `neighbors`, graded by the real engine."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from assignments.neighbors import classify, regress
from assignments.neighbors.squared_distances import squared_distances
from tests.assignments.marking import grade, lost, open_engine

USUAL = """
import numpy as np
from collections import Counter

def squared_distances(A, B):
    return ((A[:, None, :] - B[None, :, :]) ** 2).sum(axis=2)

def nearest_mean(X, y, Q):
    classes = np.unique(y)
    means = np.array([X[y == c].mean(axis=0) for c in classes])
    return classes[squared_distances(Q, means).argmin(axis=1)]

def find(X, q, k):
    d = np.sqrt(squared_distances(q[None], X)[0])
    near = np.argsort(d)[:k]
    return near, d[near]

def knn_classify(X, y, Q, k):
    return [Counter(y[find(X, q, k)[0]]).most_common(1)[0][0] for q in Q]

def knn_regress(X, y, Q, k):
    return [np.mean(y[find(X, q, k)[0]]) for q in Q]

def weighted_knn_classify(X, y, Q, k):
    found = [find(X, q, k) for q in Q]
    return [np.bincount(y[near], 1 / (d + 1e-8)).argmax() for near, d in found]

def weighted_knn_regress(X, y, Q, k):
    out = np.zeros(len(Q))
    for i, q in enumerate(Q):
        near, d = find(X, q, k)
        w = 1 / (d + 1e-8)
        out[i] = w @ y[near] / w.sum()
    return out
"""

BEGINNER = """
import math

def squared_distances(first, second):
    return [[sum((p - q) ** 2 for p, q in zip(a, b)) for b in second] for a in first]

def nearest_mean(rows, labels, queries):
    groups = {}
    for row, label in zip(rows, labels):
        groups.setdefault(float(label), []).append(row)
    means = {c: [sum(column) / len(g) for column in zip(*g)] for c, g in groups.items()}
    return [min(reversed(means), key=lambda c: math.dist(q, means[c])) for q in queries]

def closest(rows, answers, q, k):
    pairs = [(math.sqrt(d), a) for d, a in zip(squared_distances([q], rows)[0], answers)]
    return sorted(pairs, key=lambda pair: (pair[0], -pair[1]))[:k]

def knn_classify(rows, labels, queries, k):
    votes = [[label for _, label in closest(rows, labels, q, k)] for q in queries]
    return [max(reversed(some), key=some.count) for some in votes]

def knn_regress(rows, values, queries, k):
    return tuple(sum(v for _, v in closest(rows, values, q, k)) / k for q in queries)

def weighted_knn_classify(rows, labels, queries, k):
    for q in queries:
        near = closest(rows, labels, q, k)
        if near[0][0] == 0:
            yield near[0][1]
        else:
            yield max((sum(1 / d for d, b in near if b == a), a) for _, a in near)[1]

def weighted_knn_regress(rows, values, queries, k):
    answers = []
    for q in queries:
        near = closest(rows, values, q, k)
        exact = [v for d, v in near if d < 1e-12]
        answers.append(exact[0] if exact else
                       sum(v / d for d, v in near) / sum(1 / d for d, _ in near))
    return answers
"""

ODD = """
import numpy as np

def squared_distances(A, B):
    A, B = np.matrix(A), np.matrix(B)
    return np.square(A).sum(1) + np.square(B).sum(1).T - 2 * A * B.T

def nearest_mean(X, y, Q):
    Q -= X.mean(axis=0)
    X -= X.mean(axis=0)
    classes = np.unique(y)[::-1].astype(float)
    return classes[squared_distances(Q, [X[y == c].mean(0) for c in classes]).argmin(1)]

def weights(X, Q, k, weighted):
    D = np.sqrt(np.abs(squared_distances(Q, X).A))
    chosen = np.argsort(np.argsort(D[:, ::-1], 1), 1)[:, ::-1] < k
    W = chosen / np.maximum(D, 1e-12) if weighted else chosen
    return W / W.sum(1, keepdims=True)

def knn_classify(X, y, Q, k, weighted=False):
    return np.matrix(weights(X, Q, k, weighted) @ np.eye(y.max() + 1)[y]).argmax(1)

def knn_regress(X, y, Q, k, weighted=False):
    return weights(X, Q, k, weighted) @ y[:, None]

weighted_knn_classify = lambda *inputs: knn_classify(*inputs, True)
weighted_knn_regress = lambda *inputs: knn_regress(*inputs, True)
"""

KNN = ["knn_classify", "knn_regress", "weighted_knn_classify", "weighted_knn_regress"]
CHOICE = "np.argsort(d)[:k]"
VOTE = "Counter(y[find(X, q, k)[0]]).most_common(1)[0][0]"
DISTANCE = "squared_distances(q[None], X)[0]"

# What is replaced in USUAL, by what, the tasks that it spoils, and the mistake to be named.
MISTAKES = [
    (CHOICE, "np.argsort(d)[: k + 1]", KNN, "one_too_many"),
    (CHOICE, "np.argsort(d)[: k - 1]", KNN, "one_too_few"),
    (CHOICE, "np.argpartition(d, k)[:k]", KNN, "partition_past_the_end"),
    (CHOICE, "np.flatnonzero(d <= np.sort(d)[k - 1])", KNN, "all_tied_rows_used"),
    (CHOICE, "[list(d).index(x) for x in sorted(d)[:k]]", KNN, "first_equal_row_repeated"),
    (
        CHOICE,
        "[i for _, i in sorted({x: i for i, x in enumerate(d)}.items())[:k]]",
        KNN,
        "equal_distances_collapsed",
    ),
    (CHOICE, "[i for i in np.argsort(d) if d[i] > 0][:k]", KNN, "exact_match_mishandled"),
    (DISTANCE, "(X - q).sum(axis=1) ** 2", KNN, "summed_before_squaring"),
    (DISTANCE, "np.abs(X - q).sum(axis=1) ** 2", KNN, "convention:distance=manhattan"),
    (VOTE, "np.unique(y[find(X, q, k)[0]], return_counts=True)[1].argmax()", KNN[:1],
     "position_among_neighbours"),
    (VOTE, "np.median(y[find(X, q, k)[0]])", KNN[:1], "median_label"),
    ("classes[squared", "np.arange(9)[squared", ["nearest_mean"], "position_for_label"),
    ("mean(axis=0)", "sum(axis=0)", ["nearest_mean"], "sum_for_mean"),
    ("np.unique(y)", "np.arange(y.max() + 1)", ["nearest_mean"], "class_without_rows"),
    ("np.bincount(y[near], 1 / (d + 1e-8)).argmax()",
     "max((votes := dict(zip(y[near], 1 / (d + 1e-8)))), key=votes.get)", KNN[2:3],
     "votes_overwritten"),
    ("near, d[near]", "near, d[:k]", KNN[2:], "weights_of_first_rows"),
    ("np.sqrt(", "(", KNN[2:], "root_not_taken"),
    ("d + 1e-8", "d + 1", KNN[2:], "one_added"),
    ("d + 1e-8", "d", KNN[3:], "infinite_weight"),
    ("w.sum()", "k", KNN[3:], "divided_by_k"),
]  # fmt: skip


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with open_engine(tmp_path_factory, "neighbors") as engine:
        yield engine


@pytest.mark.parametrize("source", [USUAL, ODD], ids=["usual", "odd"])
def test_valid_answers_earn_every_point(engine, source):
    assert lost(grade(engine, source)) == {}


def test_the_reference_earns_every_point(engine, pytestconfig):
    tasks = grade(engine, (pytestconfig.rootpath / "reference/neighbors.py").read_text())
    assert sum(task.score for task in tasks.values()) == 20


def test_loops_over_pairs_lose_only_the_timing(engine):
    assert lost(grade(engine, BEGINNER)) == {"squared_distances": "timing", KNN[0]: "timing"}


@pytest.mark.parametrize(("old", "new", "spoilt", "name"), MISTAKES, ids=[s[-1] for s in MISTAKES])
def test_a_mistake_costs_its_tasks_and_is_named(engine, old, new, spoilt, name):
    tasks = grade(engine, USUAL.replace(old, new))
    named = {task.name: task.mistake for task in tasks.values() if task.score == 0}
    assert named == dict.fromkeys(spoilt, name)


@pytest.mark.parametrize(
    ("old", "new", "task"),
    [
        ("np.mean(y[find(X, q, k)[0]])", "np.mean(list(set(y[find(X, q, k)[0]])))", KNN[1]),
        ("    found =", "    i = np.unique(np.c_[X, y], return_index=True, axis=0)[1]\n"
         "    X, y = X[i], y[i]\n    found =", KNN[2]),
    ],
    ids=["values", "rows"],
)  # fmt: skip
def test_dropping_repeats_is_wrong(engine, old, new, task):
    assert lost(grade(engine, USUAL.replace(old, new))) == {task: "correctness"}


def test_the_root_of_a_negative_square_is_caught_where_rounding_makes_one(engine):
    expanded = "(X**2).sum(axis=1) - 2 * X @ q + (q**2).sum()"
    rows = np.random.default_rng(0).normal(size=(99, 3))
    if (np.sum(rows**2, axis=1) >= np.diag(rows @ rows.copy().T)).all():
        pytest.skip("this BLAS rounds products just as numpy's sum does")
    tasks = grade(engine, USUAL.replace(DISTANCE, expanded))
    assert {tasks[name].mistake for name in KNN} == {"exact_match_mishandled"}


def test_a_ready_made_distance_costs_only_the_task_that_it_would_do(engine):
    source = USUAL + "from scipy.spatial.distance import cdist\n"
    source += "def squared_distances(A, B): return cdist(A, B) ** 2\n"
    assert lost(grade(engine, source)) == {"squared_distances": "correctness"}


@pytest.mark.parametrize(
    ("distance", "power"), list(itertools.product(["euclidean", "manhattan", "chebyshev"], [2, 3]))
)
def test_the_variants_solutions_agree_with_other_libraries(distance, power):
    rng = np.random.default_rng(0)
    X, y, Q = rng.normal(size=(30, 3)), rng.integers(0, 3, 30), rng.normal(size=(50, 3))
    D = cdist(Q, X, distance.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(squared_distances(Q, X, distance=distance), D**2)
    weight = {2: "inverse_square", 3: "inverse_cube"}[power]
    settings = {"n_neighbors": 4, "metric": distance, "weights": lambda d: d**-power}
    np.testing.assert_array_equal(
        classify.weighted_knn_classify(X, y, Q, 4, distance=distance, vote_weight=weight),
        KNeighborsClassifier(**settings).fit(X, y).predict(Q),
    )
    np.testing.assert_allclose(
        regress.weighted_knn_regress(X, y, Q, 4, distance=distance, value_weight=weight),
        KNeighborsRegressor(**settings).fit(X, y).predict(Q),
    )
