"""Sample answers to `factorization`, graded by the real engine."""

import numpy as np
import pytest
from scipy.optimize import minimize

from assignments.factorization.loss import factorization_loss
from assignments.factorization.solve_users import solve_users
from tests.assignments.marking import grade, lost, open_engine

USUAL = """
import numpy as np

def factorization_loss(M, U, V, lam):
    return np.nansum((M - U @ V.T) ** 2) + lam * (np.sum(U**2) + np.sum(V**2))

def solve_users(M, V, lam):
    U = np.zeros((len(M), V.shape[1]))
    for i in range(len(M)):
        rated = ~np.isnan(M[i])
        if rated.any():
            W = V[rated]
            U[i] = np.linalg.solve(W.T @ W + lam * np.eye(V.shape[1]), W.T @ M[i, rated])
    return U

def als(M, V0, lam, n_sweeps):
    V = V0
    for _ in range(n_sweeps):
        U = solve_users(M, V, lam)
        V = solve_users(M.T, U, lam)
    return U, V

def recommend(M, U, V, user, n):
    scores = V @ U[user]
    return [j for j in np.argsort(-scores) if np.isnan(M[user, j])][:n]

def choose_rank(M, M_valid, starts, lam, n_sweeps):
    errors = [factorization_loss(M_valid, *als(M, V0, lam, n_sweeps), 0) for V0 in starts]
    return starts[np.argmin(errors)].shape[1]

def joint_als(M1, M2, V1, V2, lam, n_sweeps):
    for _ in range(n_sweeps):
        U = solve_users(np.hstack([M1, M2]), np.vstack([V1, V2]), lam)
        V1, V2 = solve_users(M1.T, U, lam), solve_users(M2.T, U, lam)
    return U, V1, V2
"""

BEGINNER = """
import math

def dot(a, b):
    return sum(p * q for p, q in zip(a, b))

def factorization_loss(ratings, users, items, penalty):
    total = penalty * sum(dot(w, w) for w in list(users) + list(items))
    for row, u in zip(ratings, users):
        total += sum((r - dot(u, v)) ** 2 for r, v in zip(row, items) if not math.isnan(r))
    return total

def solve_users(ratings, items, penalty):
    k, users = len(items[0]), []
    for row in ratings:
        A = [[penalty * (a == b) for b in range(k + 1)] for a in range(k)]
        for r, v in zip(row, items):
            if not math.isnan(r):
                for a in range(k):
                    A[a] = [x + v[a] * z for x, z in zip(A[a], list(v) + [r])]
        for a in range(k):
            pivot = [x / A[a][a] for x in A[a]]
            A = [[x - line[a] * p for x, p in zip(line, pivot)] for line in A]
            A[a] = pivot
        users.append([line[k] for line in A])
    return users

def als(ratings, items, penalty, rounds):
    while rounds:
        users = solve_users(ratings, items, penalty)
        items = solve_users(list(zip(*ratings)), users, penalty)
        rounds -= 1
    return [users, items]

def recommend(ratings, users, items, i, n):
    pairs = [(dot(users[i], v), j) for j, v in enumerate(items) if math.isnan(ratings[i][j])]
    return [j for _, j in sorted(pairs, reverse=True)[:n]]

def choose_rank(ratings, held_back, starts, penalty, rounds):
    def error(start):
        return factorization_loss(held_back, *als(ratings, start, penalty, rounds), 0)
    return len(min(starts, key=error)[0])

def joint_als(films, books, V1, V2, penalty, rounds):
    both = [list(f) + list(b) for f, b in zip(films, books)]
    users, items = als(both, list(V1) + list(V2), penalty, rounds)
    return users, items[:len(V1)], items[len(V1):]
"""

ODD = """
import numpy as np

def factorization_loss(M, U, V, lam):
    M -= U @ V.T
    E = np.matrix(M[M == M])
    return E * E.T + lam * np.trace(U.T @ U + V.T @ V)

def solve_users(M, V, lam):
    V = np.matrix(V)
    return np.hstack([
        (V[m == m].T * V[m == m] + lam * np.eye(V.shape[1])).I * V.T * np.nan_to_num(m)[:, None]
        for m in M
    ]).T

def als(M, V, lam, n_sweeps):
    for _ in range(n_sweeps):
        U = solve_users(M, V, lam)
        V[:] = solve_users(M.T, U, lam)
    return U, V

def recommend(M, U, V, user, n):
    scores = np.ma.array(V @ U[user], mask=M[user] == M[user])
    return scores.argsort(endwith=False)[::-1][: min(n, scores.count())].astype(float)

def choose_rank(M, M_valid, starts, lam, n_sweeps):
    fits = [als(M, starts.pop(), lam, n_sweeps) for _ in range(len(starts))]
    U, _ = min(fits, key=lambda fit: np.nanmean((M_valid - fit[0].A @ fit[1].T) ** 2))
    return float(U.shape[1])

def joint_als(M1, M2, V1, V2, lam, n_sweeps):
    U, V = als(np.c_[M1, M2], np.r_[V1, V2], lam, n_sweeps)
    return [U, *np.split(V, [len(V1)])]
"""

FITS = ["solve_users", "als", "joint_als"]
RIDGE = "lam * np.eye(V.shape[1])"
RANKING = "[j for j in np.argsort(-scores) if np.isnan(M[user, j])][:n]"
ERROR = "factorization_loss(M_valid, *als(M, V0, lam, n_sweeps), 0)"

# What is replaced in USUAL, by what, the tasks that it spoils, and the mistake to be named.
MISTAKES = [
    ("~np.isnan(M[i])", "M[i] > 0", FITS, "zero_rating_dropped"),
    ("W.T @ W", "V.T @ V", FITS, "missing_as_zeros"),
    (RIDGE, "lam", FITS, "ones_for_identity"),
    (RIDGE, "0", FITS, "no_penalty"),
    (RIDGE, f"rated.sum() * {RIDGE}", FITS, "convention:penalty=counted"),
    ("U = np.zeros", "U = np.ones", FITS[:1], "unrated_user_not_zero"),
    ("U = np.zeros", "U = np.ones", FITS[1:], None),
    ("rated.any()", "rated.sum() >= V.shape[1]", FITS[:1], "few_ratings_skipped"),
    ("np.sum(U**2) + np.sum(V**2)", "np.linalg.norm(U, 2) ** 2 + np.linalg.norm(V, 2) ** 2",
     ["factorization_loss"], "spectral_norms"),
    ("        V = solve_users(M.T, U, lam)\n",
     "        V, old = solve_users(M.T, U, lam), V\n"
     "        if np.abs(V - old).max() < 1e-3: break\n", ["als"], "stopped_early"),
    (ERROR, ERROR.replace("als(M,", "als(M_valid,"), ["choose_rank"], "fitted_to_validation"),
    ("np.isnan(M[user, j])", "np.isnan(M[user, j]) and scores[j] > 0", ["recommend"],
     "negative_scores_dropped"),
    ("    return U, V\n", "        return U, V\n", ["als", "choose_rank"], "one_sweep_only"),
    ("range(n_sweeps)", "range(n_sweeps + 1)", ["als", "choose_rank", "joint_als"],
     "sweep_too_many"),
    ("V = solve_users(M.T, U, lam)",
     "V = np.where(np.isnan(M).all(axis=0)[:, None], V, solve_users(M.T, U, lam))",
     ["als"], "unrated_item_keeps_start"),
    ("np.vstack([V1, V2]), lam", "np.vstack([V1, V2]), 2 * lam", ["joint_als"],
     "users_penalised_twice"),
    ("np.isnan(M[user, j])", "not M[user, j] > 0", ["recommend"], "zero_rating_as_unrated"),
    (RANKING, "np.argsort(-np.where(np.isnan(M[user]), scores, -np.inf))[:n]", ["recommend"],
     "padded_with_rated_items"),
    (RANKING, "np.argsort(-scores[np.isnan(M[user])])[:n]", ["recommend"],
     "position_among_unrated"),
    (ERROR, ERROR.replace(", 0)", ", lam)"), ["choose_rank"], "penalty_included"),
    (ERROR, ERROR.replace("M_valid", "M"), ["choose_rank"], "training_error"),
    ("starts[np.argmin(errors)].shape[1]", "np.argmin(errors)", ["choose_rank"],
     "position_for_rank"),
]  # fmt: skip


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with open_engine(tmp_path_factory, "factorization") as engine:
        yield engine


@pytest.mark.parametrize("source", [USUAL, ODD], ids=["usual", "odd"])
def test_valid_answers_earn_every_point(engine, source):
    assert lost(grade(engine, source)) == {}


def test_the_reference_earns_every_point(engine, pytestconfig):
    tasks = grade(engine, (pytestconfig.rootpath / "reference/factorization.py").read_text())
    assert sum(task.score for task in tasks.values()) == 20


def test_a_loop_over_ratings_loses_only_the_timing(engine):
    assert lost(grade(engine, BEGINNER)) == {"solve_users": "timing"}


def test_float32_loses_only_the_accuracy(engine):
    source = USUAL.replace("W = V[rated]", "W = V[rated].astype(np.float32)")
    assert lost(grade(engine, source)) == {"solve_users": "accuracy"}


@pytest.mark.parametrize(("old", "new", "spoilt", "name"), MISTAKES, ids=[s[-1] for s in MISTAKES])
def test_a_mistake_costs_its_tasks_and_is_named(engine, old, new, spoilt, name):
    tasks = grade(engine, USUAL.replace(old, new))
    assert [(tasks[task].score, tasks[task].mistake) for task in spoilt] == [(0, name)] * len(
        spoilt
    )


@pytest.mark.parametrize("error", ["sum", "half"])
@pytest.mark.parametrize("penalty", ["plain", "counted"])
def test_in_every_variant_the_users_minimise_that_variants_loss(error, penalty):
    rng, variant = np.random.default_rng(0), {"error": error, "penalty": penalty}
    M, V = (
        np.where(rng.random((3, 6)) < 0.6, rng.integers(0, 6, (3, 6)), np.nan),
        rng.random((6, 2)),
    )
    found = minimize(
        lambda U: factorization_loss(M, U.reshape(3, 2), V, 0.7, **variant), np.ones(6)
    )
    np.testing.assert_allclose(solve_users(M, V, 0.7, **variant).ravel(), found.x, atol=1e-4)
