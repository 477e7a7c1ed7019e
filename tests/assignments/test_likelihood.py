"""Sample answers to `likelihood`."""

import pytest

from tests.assignments.marking import failed, marks, open_engine, reference_module

# The textbook's formulas as they stand: correct, and accurate in no check.
LITERAL = """
from math import exp, log, pi, prod, sqrt

density = lambda v, m, s2: exp(-((v - m) ** 2) / (2 * s2)) / sqrt(2 * pi * s2)
bernoulli_mle = lambda tosses: list(tosses).count(1) / len(tosses)
gaussian_log_pdf = lambda values, m, s2: [log(density(v, m, s2)) for v in values]

def gaussian_mle(values):
    m = sum(values) / len(values)
    return [m, sum(v * v for v in values) / len(values) - m * m]

def multivariate_log_pdf(rows, m, S):
    front = 1 / np.sqrt((2 * pi) ** len(m) * np.linalg.det(S))
    return [np.log(front * np.exp(-(x - m) @ np.linalg.inv(S) @ (x - m) / 2)) for x in rows]

def regression_log_likelihood(theta, s2, rows, targets):
    return log(prod(density(t, sum(row * theta), s2) for row, t in zip(rows, targets)))

def regression_mle(X, y):
    X, y = np.matrix(X), np.matrix(y).T
    w = (X.T * X).I * X.T * y
    return w, (y - X * w).T * (y - X * w) / len(y)

def regression_map(X, y, s2, t2):
    X /= sqrt(s2)
    y /= sqrt(s2)
    return np.linalg.inv(X.T @ X + np.eye(X.shape[1]) / t2) @ X.T @ y[:, None]
"""

# Written from the handout's sentences, with every option away from its plain value.
FAR_VARIANT = {
    "outcome": "zero",
    "base": "two",
    "total": "mean",
    "spread": "deviation",
    "pair_order": "spread_first",
    "prior": "flat_first",
}
FAR_ANSWERS = """
bernoulli_mle = lambda x: np.mean(x == 0)
gaussian_mle = lambda x: (x.std(), x.mean())
regression_log_likelihood = lambda w, var, X, y: gaussian_log_pdf(y - X @ w, 0, var).mean()

def gaussian_log_pdf(x, mu, var):
    return -np.log2(2 * np.pi * var) / 2 - (x - mu) ** 2 / (2 * var) * np.log2(np.e)

def multivariate_log_pdf(X, mu, cov):
    squares = np.einsum("ij,ji->i", X - mu, np.linalg.solve(cov, (X - mu).T))
    return -(np.linalg.slogdet(2 * np.pi * cov)[1] + squares) / np.log(4)

def regression_mle(X, y):
    w, squares, *_ = np.linalg.lstsq(X, y, rcond=None)
    return np.sqrt(squares / len(y)), w

def regression_map(X, y, var, prior_var):
    D = np.diag(np.arange(X.shape[1]) > 0)
    return np.linalg.solve(X.T @ X + var / prior_var * D, X.T @ y)
"""

HELPERS = """
from numpy import log, pi, sqrt
from numpy.linalg import det, inv, pinv
forms = lambda R, A: np.array([r @ A @ r for r in R])
"""
MISTAKES = [
    ("bernoulli_mle", "x: np.unique(x, return_counts=True)[1][1] / len(x)", "all_alike_mishandled"),
    ("bernoulli_mle", "x: np.bincount(x)[-1] / len(x)", "all_alike_mishandled"),
    ("bernoulli_mle", "x: np.median(x)", "likelier_outcome"),
    (
        "gaussian_log_pdf",
        "x, mu, var: log(np.exp(-(x - mu) / (2 * var)) / sqrt(2 * pi * var))",
        "difference_not_squared",
    ),
    (
        "gaussian_log_pdf",
        "x, mu, var: -log(var * sqrt(2 * pi)) - ((x - mu) / var) ** 2 / 2",
        "deviation_for_variance",
    ),
    (
        "bernoulli_mle",
        "x: (p := x.mean()) ** sum(x) * (1 - p) ** sum(1 - x)",
        "likelihood_returned",
    ),
    (
        "multivariate_log_pdf",
        "X, mu, S: -(log(det(2 * pi * S)) + ((X - mu) @ inv(S) @ (X - mu).T).sum(1)) / 2",
        "pairs_of_rows_summed",
    ),
    ("gaussian_mle", "x: (x.mean(), np.cov(x))", "divided_by_one_less"),
    ("gaussian_mle", "x: (x.mean(), x.std())", "deviation_for_variance"),
    (
        "multivariate_log_pdf",
        "X, mu, S: -(len(X) * log(2 * pi) + log(det(S)) + forms(X - mu, inv(S))) / 2",
        "rows_for_dimension",
    ),
    (
        "multivariate_log_pdf",
        "X, mu, S: -log(sqrt(2 * pi * det(S))) - forms(X - mu, inv(S)) / 2",
        "constant_without_dimension",
    ),
    (
        "regression_log_likelihood",
        "w, var, X, y: -log(2 * pi * var) / 2 - sum((y - X @ w) ** 2) / 2 / var",
        "normaliser_counted_once",
    ),
    (
        "regression_log_likelihood",
        "w, var, X, y: sum(-log(2 * pi * var) / 2 - (X @ w - y) / 2 / var)",
        "difference_not_squared",
    ),
    ("regression_mle", "X, y: (w := pinv(X) @ y, np.var(y - X @ w))", "residuals_centred"),
    (
        "regression_map",
        "X, y, var, t: inv(X.T @ X + t / var * np.eye(X.shape[1])) @ X.T @ y",
        "ratio_upside_down",
    ),
    ("regression_map", "X, y, var, t: inv(X.T @ X) @ X.T @ y", "prior_ignored"),
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with open_engine(tmp_path_factory, "likelihood") as made:
        yield made


def test_the_reference_passes_every_check(engine):
    assert not failed(marks(engine, reference_module("likelihood")), "correctness", "accuracy")


def test_literal_formulas_are_correct_and_lose_every_accuracy_check(engine):
    lost = failed(marks(engine, LITERAL), "correctness", "accuracy")
    assert [kind for _, kind in lost] == ["accuracy"] * 4


def test_answers_to_another_variant_fit_only_that_variant(engine):
    assert not failed(marks(engine, FAR_ANSWERS, **FAR_VARIANT), "correctness", "accuracy")
    assert all(task.convention for task in marks(engine, FAR_ANSWERS).values())


def test_a_ready_made_density_is_refused(engine):
    code = "from scipy.stats import norm\ngaussian_log_pdf = norm.logpdf"
    result = marks(engine, code)["gaussian_log_pdf"]
    assert result.score == 0
    assert "scipy.stats.norm would do this task" in result.checks[0].message


@pytest.mark.parametrize(("task", "code", "mistake"), MISTAKES)
def test_a_mistake_earns_nothing_and_gets_its_name(engine, task, code, mistake):
    result = marks(engine, f"{HELPERS}\n{task} = lambda {code}")[task]
    assert (result.score, result.mistake) == (0, mistake)
