import itertools
from collections import Counter

import numpy as np

from ..reading import values
from .methods import best, bits, bits_left, commonest, least, midpoints, points, xy


def entropy_of_labels(q):
    return [bits(Counter(q.word(r"labels: (.*?) What").split(", ")).values())]


def gain_of_a_split(q):
    sides = np.transpose(q.columns("class A", "class B"))
    return [bits(sides.sum(axis=0)) - bits_left(*sides)]


def best_threshold(q):
    x, labels = q.column("$x$"), q.cells("class")

    def left_over(t):
        return bits_left(Counter(labels[x <= t]).values(), Counter(labels[x > t]).values())

    return [best(midpoints(x), left_over)]


def classification_stump(q):
    X, counts = points(q), np.transpose(q.columns("class A", "class B"))
    sides = [[counts[X[:, j] == value].sum(axis=0) for value in (0, 1)] for j in (0, 1)]
    j = best((0, 1), lambda j: bits_left(*sides[j]))
    return {f"$x_{{{j + 1}}}$"}, sum(side[least(side)[0]] for side in sides[j])


def regression_stump(q):
    x, y = xy(q)
    t = best(midpoints(x), lambda t: sum(len(s) * s.var() for s in (y[x <= t], y[x > t])))
    query = q.number("at $x = #")
    assert query != t
    return [y[(x <= t) == (query <= t)].mean()]


def forest_vote(q):
    query, tests = q.vector(), map(values, q.cells("test"))
    passed = [query[int(feature) - 1] <= threshold for feature, threshold in tests]
    return [{commonest(np.where(passed, q.cells("if true"), q.cells("if false")))}]


def forest_average(q):
    (x, y), query, answers = xy(q), q.number("at $x = #"), []
    for sample in q.vectors():
        rows = sorted(set(sample.astype(int) - 1), key=lambda row: x[row])
        assert query not in midpoints(x[rows])
        answers.append(y[rows[sum(query > t for t in midpoints(x[rows]))]])
    return [np.mean(answers)]


def rows_left_out(q):
    n = int(q.number("has # rows"))
    return [q.number("has # trees") * (n - 1) ** n / n**n]


def random_features(q):
    d, strong = map(int, q.number("Of # features, # are"))
    draws = itertools.combinations(range(d), int(q.number("draws # distinct")))
    return [np.mean([min(drawn) < strong for drawn in draws])]


def majority_of_three(q):
    a, b, c = q.number("probabilities #, # and #")
    return [a * b + a * c + b * c - 2 * a * b * c]


def variance_of_a_forest(q):
    n = int(q.number("mean of # trees"))
    correlations = np.where(np.eye(n), 1, q.number("correlation #"))
    return [q.number("the variance #") * correlations.mean()]


def reading_a_tree(q):
    (a, b, c), (x1, x2) = q.number("$a = #$, $b = #$ and $c = #$"), q.vector("= ")
    regions = [x1 <= a and x2 <= b, x1 <= a and x2 > b, x1 > a and x2 <= c, x1 > a and x2 > c]
    return [{f"Leaf {regions.index(True) + 1}"}]
