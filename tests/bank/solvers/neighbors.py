import math
from collections import Counter

import numpy as np

from .methods import best, commonest, distances, least, points


def distance_matrix(q):
    (A, B), (i, j) = q.matrices(), q.index("$D_{#{#}}$")
    return [math.dist(A[i], B[j]) ** 2]


def nearest_class_mean(q):
    labels, query = q.cells("class"), q.vector("query $")
    return [{best(set(labels), lambda c: math.dist(points(q)[labels == c].mean(axis=0), query))}]


def border_between_means(q):
    (a, b), height = q.vectors(), q.number("(t, #)")
    at_0, at_1 = (math.dist((t, height), a) ** 2 - math.dist((t, height), b) ** 2 for t in (0, 1))
    return [at_0 / (at_0 - at_1)]


def neighbor_vote(q):
    return [{commonest(q.cells("class")[least(distances(q), int(q.number("k = #")))])}]


def neighbor_average(q):
    return [q.column("$y$")[least(distances(q), int(q.number("k = #")))].mean()]


def weighted_vote(q):
    labels, far, votes = q.cells("class"), q.column("distance to the query"), Counter()
    for i in least(far, int(q.number("k = #"))):
        votes[labels[i]] += 1 / far[i]
    share = votes[q.word(r"goes to the class (\w+)")] / votes.total()
    return {best(votes, lambda label: -votes[label])}, share


def weighted_average(q):
    rows = least(distances(q), int(q.number("k = #")))
    return [np.average(q.column("$y$")[rows], weights=1 / distances(q)[rows])]


def cost_of_a_prediction(q):
    n, d, classes = q.number("has # rows, # features and # classes")
    return n * d, classes * d
