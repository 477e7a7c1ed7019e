"""The tasks `knn_classify` and `weighted_knn_classify`."""

from collections import Counter
from dataclasses import replace
from functools import partial
from heapq import nsmallest

import numpy as np

import reference
from grader.tasks import Task, Variant

from .knn import Combine, Knn, last_of_equals, neighbours
from .knn_cases import Inputs, add_cases
from .options import DISTANCE, NORM, POWER, TREES, VOTE_WEIGHT, Array
from .points import Rng, labels, queries, rows, scattered_labels
from .squared_distances import broadcasting, pairs_of_arrays, pairs_of_lists, row_by_row
from .stages import Neighbours, leaders, mean, median, totals, winners
from .wrong_stages import one_too_few, one_too_many, weighted_by_closeness


def knn_classify(X: Array, y: Array, Q: Array, k: int, *, distance: str = "euclidean") -> Array:
    """Return, for each row of Q, the commonest label of its k nearest rows."""
    nearest, _ = neighbours(X, Q, k, distance)
    return reference.vote(y[nearest])


def weighted_knn_classify(
    X: Array,
    y: Array,
    Q: Array,
    k: int,
    *,
    distance: str = "euclidean",
    vote_weight: str = "inverse",
) -> Array:
    """Return, for each row of Q, the label of greatest total weight among its k nearest rows."""
    nearest, D = neighbours(X, Q, k, distance)
    return reference.vote(y[nearest], reference.inverse_distance_weights(D ** POWER[vote_weight]))


def position_for_label(near: Neighbours) -> Array:
    """This is the position of the winning class among the sorted labels, not its label. The two
    agree only when the labels are 0, 1, 2 and so on."""
    return leaders(totals(near), np.arange(len(np.unique(near.y))))


def position_among_neighbours(near: Neighbours) -> Array:
    """This is the winner's position among the neighbours' distinct labels, not its label. An argmax
    gives a position: look that up in the labels that you counted."""
    return leaders(totals(near), np.cumsum(totals(near) > 0, axis=1) - 1)


def count_for_label(near: Neighbours) -> Array:
    """This is the number of votes that the winner got, not its label."""
    return totals(near).max(axis=1)


def fewest_votes(near: Neighbours) -> Array:
    """Among the neighbours' labels, the one with the least support wins. It should be the most."""
    support = totals(near)
    return leaders(1 / np.where(support > 0, support, np.inf), np.unique(near.y))


def largest_label(near: Neighbours) -> Array:
    """This is the largest of the neighbours' labels, whatever the votes. Does a max compare the
    labels themselves where it should compare their votes?"""
    return np.fmax.reduce(np.where(near.counts > 0, near.y, np.nan), axis=1)


def labels_averaged(near: Neighbours) -> Array:
    """The labels are averaged and rounded. Labels are names, so the class between two others is no
    compromise between them: count the votes for each."""
    return np.column_stack([np.round(mean(near) + nudge) for nudge in (-1e-9, 1e-9)])


def median_label(near: Neighbours) -> Array:
    """This is the median of the labels. With more than two classes that need not be the commonest:
    count the votes for each."""
    return np.column_stack([median(near), np.floor(median(near))])


def tie_goes_to_nearest_row(near: Neighbours) -> Array:
    """A tied vote is settled by the nearest row, even when its label is not one of those that tied.
    Choose among the tied labels only."""
    tied = np.sum(~np.isnan(winners(near)), axis=1, keepdims=True) > 1
    nearest = near.distances == near.distances.min(axis=1, keepdims=True)
    return np.hstack(
        [np.where(tied, np.nan, winners(near)), np.where(tied & nearest, near.y, np.nan)]
    )


def votes_overwritten(near: Neighbours) -> Array:
    """Each label keeps the weight of just one of its neighbours, the farthest. Add the weights up:
    `=` overwrites, and `totals[labels] += weights` also counts a repeated label only once."""
    members = (near.counts > 0)[:, :, None] & (near.y[:, None] == np.unique(near.y))
    each = near.weights / np.maximum(near.counts, 1)
    last = np.where(members, each[:, :, None], np.inf).min(axis=1)
    return leaders(np.where(members.any(axis=1), last, 0), np.unique(near.y))


def votes_averaged(near: Neighbours) -> Array:
    """Each label's weights are averaged, so more neighbours bring it no more support. Add them
    up."""
    sizes = totals(replace(near, weights=near.counts))
    return leaders(totals(near) / np.maximum(sizes, 1), np.unique(near.y))


def _ties_to_least_total_distance(near: Neighbours) -> Array:
    lengths = totals(replace(near, weights=near.counts * near.distances))
    return np.unique(near.y)[np.where(np.isnan(winners(near)), np.inf, lengths).argmin(axis=1)]


def classifier(task: Task, *own: Combine) -> Knn:
    """Give `task` what both classifiers share, and mistakes of its `own`."""
    mistakes = [position_among_neighbours, fewest_votes, largest_label, labels_averaged, *own]
    knn = Knn(task, winners, mistakes)
    knn.add_wrong_stage("combine", position_for_label)
    add_cases(knn, partial(labels, classes=4), candidates=150)

    @task.example
    def example() -> Inputs:
        X = np.array([[1.0, 0], [0, 4], [5, 0], [9, 9]])
        return X, np.array([3, 7, 7, 3]), np.array([[0.0, 0], [3, 3], [9, 9]]), 3

    @task.case(draws=1)
    def labels_with_gaps(rng: Rng) -> Inputs:
        """labels such as 3, 7 and 25"""
        X, y = rows(rng, 8, 2), scattered_labels(rng, 8, 3)
        return X, y, queries(rng, X, 6), 3

    return knn


plain = Task(knn_classify, points=4, options=[DISTANCE], forbid=TREES)
weighted = Task(weighted_knn_classify, points=4, options=[DISTANCE, VOTE_WEIGHT], forbid=TREES)
_knn = classifier(plain)
classifier(weighted, votes_overwritten, votes_averaged)
_knn.add_wrong_stage("combine", count_for_label)
_WITHOUT_A_MAJORITY = [
    _knn.add_wrong_stage("combine", s) for s in (median_label, tie_goes_to_nearest_row)
]


def _changing_leader(k: int, rng: Rng) -> Inputs:
    # The rows are almost equally far, so under every weighting the lead changes at 3 and at 5.
    Q, gaps = rng.uniform(-3, 3, (1, 2)).round(2), rng.uniform(2, 3) + 0.03 * np.arange(7)
    X = (Q + np.outer(gaps * rng.choice([-1, 1], 7), [1, 0])).round(2)
    y, order = rng.permutation(4)[[0, 1, 1, 0, 0, 2, 3]], rng.permutation(7)
    return X[order], y[order], Q, k


for _k in (3, 5):
    _about = f"a vote whose leader changes at neighbour {_k}"
    weighted.case(partial(_changing_leader, _k), name=f"leader_at_{_k}", about=_about, draws=1)


@plain.case(draws=1)
@_knn.in_variant
def no_majority(variant: Variant, rng: Rng) -> Inputs:
    """votes that tie, or that no label wins by a majority"""

    def draw() -> Inputs:
        X = rows(rng, 10, 2)
        return X, labels(rng, 10, 4), queries(rng, X, 40), 5

    # Weights settle most ties as the nearest row would, so the two need telling apart here.
    mistakes = [*_WITHOUT_A_MAJORITY, {"weigh": weighted_by_closeness}]
    # Ties settled by total distance mostly undo a miscounted k.
    miscounts = [
        _knn.method(variant, choose=choose, combine=_ties_to_least_total_distance)
        for choose in (one_too_many, one_too_few)
    ]
    return _knn.telling(variant, draw, mistakes, miscounts)


@plain.alternative
def query_by_query(X: Array, y: Array, Q: Array, k: int, *, distance: str = "euclidean") -> Array:
    nearest = [np.argsort(np.linalg.norm(X - q, NORM[distance], axis=1))[:k] for q in Q]
    return np.array([Counter(y[some]).most_common(1)[0][0] for some in nearest])


@plain.alternative
def opposite_ties(X: Array, y: Array, Q: Array, k: int, *, distance: str) -> list[float]:
    counts = [Counter(y[last_of_equals(X, q, k, distance)[0]].tolist()) for q in Q]
    return [float(max((n, label) for label, n in count.items())[1]) for count in counts]


@plain.alternative
def whole_matrix_sorted(X: Array, y: Array, Q: Array, k: int, *, distance: str) -> Array:
    nearest = np.argsort(broadcasting(Q, X, distance=distance), axis=1, kind="stable")[:, :k]
    return np.apply_along_axis(lambda votes: np.bincount(votes).argmax(), 1, y[nearest])


@plain.alternative
def training_row_by_row(X: Array, y: Array, Q: Array, k: int, *, distance: str) -> Array:
    nearest, _ = reference.k_smallest(row_by_row(X, Q, distance=distance).T, k)
    return reference.vote(y[nearest])


@plain.timing(
    limit=8,
    rival=query_by_query,
    hint="""A Python loop over pairs of a query and a row pays for the interpreter at every pair.
    Let numpy find a query's distances to all the rows at once, and let it pick the k least.""",
)
def many_rows(rng: Rng) -> Inputs:
    """30 queries against 1,500 rows with 16 features. Finding the distances and the nearest rows in
    numpy is fast enough, even one query at a time, and a loop over pairs seldom is"""
    # Enough rows to dwarf a slow vote for each query, and enough queries for a loop over the rows.
    return rng.normal(size=(1500, 16)), labels(rng, 1500, 3), rng.normal(size=(30, 16)), 5


def _votes_in_python(D: Array | list[list[float]], y: Array, k: int) -> list[int]:
    nearest = [nsmallest(k, zip(row, y.tolist(), strict=True)) for row in D]
    return [Counter(label for _, label in some).most_common(1)[0][0] for some in nearest]


@plain.slow
def loop_over_lists(X: Array, y: Array, Q: Array, k: int, *, distance: str) -> list[int]:
    return _votes_in_python(pairs_of_lists(Q, X, distance=distance), y, k)


@plain.slow
def loop_over_arrays(X: Array, y: Array, Q: Array, k: int, *, distance: str) -> list[int]:
    return _votes_in_python(pairs_of_arrays(Q, X, distance=distance), y, k)


@weighted.alternative
def guarded(X: Array, y: Array, Q: Array, k: int, *, distance: str, vote_weight: str) -> list[int]:
    found = [last_of_equals(X, q, k, distance) for q in Q]
    votes = [np.bincount(y[some], 1 / (D + 1e-8) ** POWER[vote_weight]) for some, D in found]
    return [len(tally) - 1 - int(tally[::-1].argmax()) for tally in votes]


@weighted.alternative
def infinite_weight_wins(
    X: Array, y: Array, Q: Array, k: int, *, distance: str, vote_weight: str
) -> list[int]:
    answers = []
    for q in Q:
        D = np.linalg.norm(X - q, NORM[distance], axis=1)
        votes = dict.fromkeys(y.tolist(), 0.0)
        for i in np.argsort(D)[:k]:
            votes[y[i]] += 1 / D[i] ** POWER[vote_weight]
        answers.append(max(votes, key=votes.__getitem__))
    return answers
