import itertools

import numpy as np

from .methods import best, fit, lam, xy


def slope_through_origin(q):
    return fit(*xy(q))


def line_of_best_fit(q):
    return np.polyfit(*xy(q), 1)


def least_squares_weight(q):
    return [fit(*q.matrices())[q.index("What is $w_{#}")]]


def ridge_weights(q):
    return [fit(*q.matrices(), lam(q))]


def ridge_shrinkage(q):
    wanted = fit(*xy(q))[0] / q.number("to $1/#$")
    found = best(range(200), lambda penalty: abs(fit(*xy(q), penalty)[0] - wanted))
    return fit(*xy(q), lam(q))[0], found


def cross_validation_score(q):
    x, y = xy(q)
    folds = itertools.permutations([[0, 1], [2, 3]])
    return [np.mean([(y[a] - x[a] * fit(x[b], y[b], lam(q))) ** 2 for a, b in folds])]


def reading_weights(q):
    _, area, age = q.polynomial(r"price\} = (.*?)\$\$", "", r"\cdot\text{area}", r"\cdot\text{age}")
    years = 10 if "decades" in q.text else q.number("units of # years")
    return area * q.number("is # square") + age * q.number("and # years older"), age * years


def dependent_columns(q):
    (X,) = q.matrices()
    (t,) = (t for t in range(-40, 41) if np.linalg.matrix_rank(np.nan_to_num(X, nan=t)) < 3)
    return [t]


def condition_number(q):
    return [np.linalg.cond(q.matrices()[0] + lam(q) * np.eye(2))]


def residuals_in_a_plot(q):
    m, c = q.polynomial(r"line \$y = (.*?)\$", "x", "")
    return [sum((y - m * x - c) ** 2 for x, y in q.vectors())]


def ridge_system(q):
    (X,) = q.matrices()
    rows = np.vstack([X, lam(q) ** 0.5 * np.eye(2)])  # ridge is least squares with these added
    return [sum(np.outer(row, row) for row in rows)]
