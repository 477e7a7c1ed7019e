"""Factorisation agrees with scikit-learn, the SVD, hand arithmetic and planted factors."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import reference

NAN = np.nan


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sparse_ratings(rng, users, items):
    return np.where(rng.random((users, items)) < 0.6, rng.integers(0, 6, (users, items)), NAN)


def test_the_loss_counts_a_zero_and_skips_a_missing_rating():
    M, U, V = np.array([[0, NAN], [4, 1]]), np.array([[1.0], [2]]), np.array([[3.0], [1]])
    assert reference.factorization_loss(M, U, V, 0.5) == (9 + 4 + 1) + 0.5 * (5 + 10)


def test_each_user_is_a_ridge_regression(rng):
    M, V, lam = sparse_ratings(rng, 8, 12), rng.normal(size=(12, 3)), rng.uniform(0.1, 2, 8)
    for m, u, alpha in zip(M, reference.solve_users(M, V, lam), lam, strict=True):
        rated = ~np.isnan(m)
        ridge = Ridge(alpha=alpha, fit_intercept=False, solver="svd").fit(V[rated], m[rated])
        np.testing.assert_allclose(u, ridge.coef_, rtol=1e-10)


def test_on_a_complete_matrix_als_shrinks_the_singular_values(rng):
    left, right = (np.linalg.qr(rng.normal(size=(n, 3)))[0] for n in (7, 5))
    U, V = reference.als(left * [9, 4, 0.5] @ right.T, rng.normal(size=(5, 3)), 1.0, 200)
    np.testing.assert_allclose(U @ V.T, left * [8, 3, 0] @ right.T, atol=1e-10)


def test_no_sweep_raises_the_loss(rng):
    M, V0 = sparse_ratings(rng, 9, 7), rng.normal(size=(7, 2))
    fits = [reference.als(M, V0, 0.3, n) for n in range(1, 9)]
    assert (np.diff([reference.factorization_loss(M, U, V, 0.3) for U, V in fits]) < 0).all()


def test_no_ratings_give_a_vector_of_zeros(rng):
    M = sparse_ratings(rng, 5, 6)
    M[2] = M[:, 4] = NAN
    U, V = reference.als(M, rng.normal(size=(6, 2)), 0.3, 2)
    assert not U[2].any() and not V[4].any()


def test_als_needs_a_sweep():
    with pytest.raises(ValueError, match="n_sweeps is 0"):
        reference.als(np.ones((2, 2)), np.ones((2, 1)), 1.0, 0)


def test_recommend_ranks_the_unrated_items_only():
    M, U, V = np.array([[0, NAN, NAN, 5, NAN]]), np.ones((1, 1)), np.c_[[9.0, -2, 3, 8, 1]]
    assert reference.recommend(M, U, V, 0, 2).tolist() == [2, 4]
    assert reference.recommend(M, U, V, 0, 9).tolist() == [2, 4, 1]


def test_choose_rank_finds_a_planted_rank(rng):
    R = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 30)) + rng.normal(0, 0.3, (40, 30))
    seen = rng.random(R.shape) < 0.6
    starts = [rng.normal(size=(30, k)) for k in (6, 1, 3, 2)]
    M, M_valid = np.where(seen, R, NAN), np.where(seen, NAN, R)
    assert reference.choose_rank(M, M_valid, starts, 0.1, 20) == 3


def test_joint_als_reaches_a_point_where_the_joint_gradient_is_zero(rng):
    M1, M2, lam = sparse_ratings(rng, 6, 5), sparse_ratings(rng, 6, 4), 1.5
    U, V1, V2 = reference.joint_als(M1, M2, *(rng.normal(size=(n, 2)) for n in (5, 4)), lam, 500)
    E1, E2 = np.nan_to_num(M1 - U @ V1.T), np.nan_to_num(M2 - U @ V2.T)
    for pull, factor in [(E1 @ V1 + E2 @ V2, U), (E1.T @ U, V1), (E2.T @ U, V2)]:
        assert factor.any()
        np.testing.assert_allclose(pull, lam * factor, atol=1e-8)
