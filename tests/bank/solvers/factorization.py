import numpy as np

from .methods import bottom, fit, lam, least


def factor_shapes(q):
    k = int(q.number("k = #"))
    rows = {"U": int(q.number("of # users")), "V": int(q.number("of # films"))}
    asked = q.word(r"shape of \$(.)")
    return {f"{rows[asked]} by {k}"}, sum(rows.values()) * k


def predicted_rating(q):
    (U, V), (i, j) = q.matrices(), q.index("user # and film #")
    return [(U @ V.T)[i, j]]


def factorization_loss(q):
    M, u, v = q.matrices()
    return [np.nansum((M - np.outer(u, v)) ** 2) + lam(q) * (u @ u + v @ v)]


def user_from_ratings(q):
    return fit(*q.columns("$v_j$", "rating $m_j$"), lam(q))


def film_as_regression(q):
    return [fit(*q.columns("$u_i$", "rating $m_i$"), lam(q))[q.index("What is $v_{#}")]]


def films_and_books(q):
    return fit(*q.columns("$v_j$", "rating"), lam(q))


def one_sweep(q):
    (M,) = q.matrices()

    def loss(u, v):
        return np.nansum((M - np.outer(u, v)) ** 2) + lam(q) * (u @ u + v @ v)

    u = bottom(lambda u: loss(u, q.vector()), 2)
    return [bottom(lambda v: loss(u, v), 2)[q.index("What is $v_{#}")]]


def what_to_recommend(q):
    V, ratings = q.columns("$v_j$", "rating")
    costs = np.where(np.isnan(ratings), -V @ q.vector("u = "), np.inf)
    return [{f"Film {name}" for name in q.cells("film")[least(costs, 2)]}]


def choosing_the_rank(q):
    errors = np.sum((q.column("predictions") - q.vector("these are $")) ** 2, axis=1)
    return [{f"$k = {q.cells('$k$')[least(errors)[0]]}$"}]
