"""Borderline answers get one verdict, and one name, whatever the course's secret is."""

import numpy as np
import pytest

import reference
from assignments.descent import geometric_median
from assignments.factorization import choose_rank, solve_users
from assignments.neighbors import nearest_mean, regress, squared_distances
from assignments.regression import fit_slope, least_squares, ridge
from assignments.trees import best_split, entropy
from grader.judging.diagnosis import diagnose
from grader.tasks import Task
from grader.tasks.drawing import PUBLIC, draw_suite, known_mistakes, run


def verdicts(task, answer, secrets):
    found = set()
    for seed in (PUBLIC, *map(str, range(secrets))):
        suite = draw_suite(task, {}, seed)
        outcomes = run(task, answer, {}, suite.inputs)
        named = next(filter(None, diagnose(suite, known_mistakes(task, {}, suite), outcomes)), None)
        found.add(named.name if named else "fails" if suite.failures(outcomes) else "passes")
    return found


def unclipped_root(A, B):
    return np.sqrt((A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T) ** 2


def guarded(guard):
    def weighted_knn_regress(X, y, Q, k):
        rows, distances = reference.nearest_neighbors(X, Q, k)
        return np.average(y[rows], axis=1, weights=1 / (distances + guard))

    return weighted_knn_regress


def unguarded_from_elsewhere(P):
    z = P.mean(axis=0) + 0.1
    for _ in range(200):
        weights = 1 / np.linalg.norm(P - z, axis=1)
        z = weights @ P / weights.sum()
    return z


def ten_sweeps(M, M_valid, starts, lam, n_sweeps):
    return reference.choose_rank(M, M_valid, starts, lam, 10)


def half_the_penalty(M, M_valid, starts, lam, n_sweeps):
    return reference.choose_rank(M, M_valid, starts, lam / 2, n_sweeps)


def diverging(x, y):
    m = 0.0
    for _ in range(2000):
        m += x @ (y - m * x)
    return m


def first_label_against_the_rest(y):
    p = np.mean(y == y.min())
    return 0.0 if p == 1 else -p * np.log2(p) - (1 - p) * np.log2(1 - p)


def counted_and_singular(M, V, lam):
    return reference.solve_users(M, V, lam * np.sum(~np.isnan(M), axis=1))


def wary_least_squares(X, y):
    R = np.linalg.qr(X, mode="r")
    assert np.linalg.matrix_rank(R // np.abs(R).max(axis=0)) == X.shape[1]
    return reference.least_squares(X, y)


def wary_ridge(X, y, lam):
    d = X.shape[1]
    return wary_least_squares(np.vstack([X, lam**0.5 * np.eye(d)]), np.append(y, np.zeros(d)))


def third_of_the_norm(X, y, Q):
    labels, C = reference.class_means(X, y)
    return labels[np.argmax(Q @ C.T - np.sum(C**2, axis=1) / 3, axis=1)]


def floored_half_norm(X, y, Q):
    labels, C = reference.class_means(X, y)
    return labels[np.argmax(Q @ C.T - np.sum(C**2, axis=1) // 2, axis=1)]


def searching(may_cut, threshold):
    def best_split(X, y):
        priced = []
        for feature, column in enumerate(X.T):
            order = column.argsort(kind="stable")
            x, labels = column[order], y[order]
            for i in (i for i in range(len(y) - 1) if may_cut(x, i)):
                cost = sum(
                    len(side) * reference.entropy(side) for side in np.split(labels, [i + 1])
                )
                priced.append((cost, feature, threshold(x[i], x[i + 1])))
        return min(priced)[1:] if priced else None

    return best_split


right_search = searching(lambda x, i: x[i] != x[i + 1], lambda low, high: low)
looks_one_row_back = searching(lambda x, i: x[i - 1] != x[i + 1], lambda low, high: low)
wrong_below_zero = searching(
    lambda x, i: x[i] != x[i + 1], lambda low, high: low / 2 + high if low < 0 else low
)


def divides_by_a_coordinate(P):
    return reference.geometric_median(P) + 0 / P[0]


@pytest.mark.parametrize(
    ("task", "answer", "verdict", "secrets"),
    [
        (squared_distances.task, unclipped_root, "root_of_a_negative", 30),
        (regress.weighted, guarded(1e-5), "exact_match_mishandled", 6),
        (regress.weighted, guarded(1e-6), "passes", 6),
        (geometric_median.task, unguarded_from_elsewhere, "divides_by_zero", 4),
        (choose_rank.task, ten_sweeps, "fails", 3),
        (choose_rank.task, half_the_penalty, "fails", 2),
        (fit_slope.task, diverging, "fails", 4),
        (entropy.task, first_label_against_the_rest, "two_labels_only", 10),
        (solve_users.task, counted_and_singular, "convention:penalty=counted", 4),
        (least_squares.task, wary_least_squares, "fails", 8),
        (ridge.task, wary_ridge, "fails", 8),
        (nearest_mean.task, third_of_the_norm, "fails", 8),
        (nearest_mean.task, floored_half_norm, "fails", 30),
        (best_split.task, right_search, "passes", 2),
        (best_split.task, looks_one_row_back, "fails", 4),
        (best_split.task, wrong_below_zero, "fails", 4),
        (geometric_median.task, divides_by_a_coordinate, "fails", 2),
    ],
)
def test_one_verdict_under_every_secret(task, answer, verdict, secrets):
    assert verdicts(task, answer, secrets) == {verdict}


@pytest.mark.parametrize(
    ("hint", "verdict"), [("You walk uphill.", "fails"), ("The root gives NaN.", "blows_up")]
)
def test_nan_alone_names_only_a_mistake_that_is_about_nan(hint, verdict):
    def blows_up(x):
        return np.nan * x

    blows_up.__doc__ = hint
    task = Task(lambda x: 2 * x, name="double")
    task.case(lambda rng: rng.normal())
    task.mistake(blows_up)
    assert verdicts(task, lambda x: np.sqrt(-abs(x)), 1) == {verdict}
