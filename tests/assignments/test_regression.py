"""Sample answers to `regression`. Verdicts on time are left to the audit and the benchmarks."""

import pytest

from tests.assignments.marking import failed, marks, open_engine, reference_module

IN_LISTS = """
def solve(A, b):
    rows = [list(row) + [value] for row, value in zip(A, b)]
    for i in range(len(rows)):
        rows[i] = [entry / rows[i][i] for entry in rows[i]]
        for j in range(len(rows)):
            if j != i:
                rows[j] = [p - rows[j][i] * q for p, q in zip(rows[j], rows[i])]
    return [row[-1] for row in rows]

def dot(a, b):
    return sum(p * q for p, q in zip(a, b))

def fit_slope(xs, ys):
    return dot(xs, ys) / dot(xs, xs)

def fit_line(xs, ys):
    mx, my = sum(xs) / len(xs), sum(ys) / len(ys)
    m = fit_slope([x - mx for x in xs], [y - my for y in ys])
    return [m, my - m * mx]

def ridge(data, targets, alpha):
    columns = list(zip(*data))
    A = [[dot(a, b) + alpha * (a is b) for b in columns] for a in columns]
    return solve(A, [dot(a, targets) for a in columns])

def least_squares(data, targets):
    return ridge(data, targets, 0)

def cross_validate(data, targets, alpha, k):
    n, start, scores = len(targets), 0, []
    for fold in range(k):
        stop = start + n // k + (fold < n % k)
        rest = [i for i in range(n) if not start <= i < stop]
        w = ridge([data[i] for i in rest], [targets[i] for i in rest], alpha)
        errors = [(targets[i] - dot(data[i], w)) ** 2 for i in range(start, stop)]
        scores.append(sum(errors) / len(errors))
        start = stop
    return sum(scores) / k
"""

IN_MATRICES = """
def fit_slope(x, y):
    return np.matrix(x) * np.matrix(y).T / (np.matrix(x) * np.matrix(x).T)

def fit_line(x, y):
    centre = x.mean()
    x -= centre
    m = fit_slope(x, y)
    return m, y.mean() - m * centre

def least_squares(X, y):
    return np.matrix(X).I * np.matrix(y).T

def ridge(X, y, lam):
    X = np.matrix(X)
    return (X.T * X + lam * np.identity(X.shape[1])).I * X.T * np.matrix(y).T

def cross_validate(X, y, lam, n_folds):
    total = 0
    for test in np.array_split(range(len(y)), n_folds):
        w = ridge(np.delete(X, test, 0), np.delete(y, test), lam)
        errors = X[test] * w - y[test, None]
        total += errors.T * errors / len(test)
    return total / n_folds
"""

WITH_SCIPY = """
from scipy import linalg, stats

fit_line = lambda x, y: stats.linregress(x, y)[:2]
least_squares = lambda X, y: linalg.lstsq(X, y)[0]

def ridge(X, y, lam):
    factor = linalg.cho_factor(X.T @ X + lam * np.eye(X.shape[1]))
    return np.matrix(linalg.cho_solve(factor, X.T @ y)).T
"""

# Written from the handout's sentences, with every option away from its plain value.
FAR_VARIANT = {
    "errors": "horizontal",
    "line_order": "intercept_first",
    "data_term": "mean",
    "penalty": "free_first",
    "folds": "dealt",
    "score": "absolute",
}
FAR_ANSWERS = """
fit_slope = lambda x, y: (y @ y) / (x @ y)
fit_line = lambda x, y: np.polyfit(x, y, 1)[::-1]
least_squares = lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0]

def ridge(X, y, lam):
    D = np.eye(X.shape[1])
    D[0, 0] = 0
    return np.linalg.solve(X.T @ X / len(y) + lam * D, X.T @ y / len(y))

def cross_validate(X, y, lam, k):
    tests = [np.arange(len(y)) % k == fold for fold in range(k)]
    return np.mean([abs(y[t] - X[t] @ ridge(X[~t], y[~t], lam)).mean() for t in tests])
"""

HELPERS = """
from numpy.linalg import inv, solve
eye = lambda X: np.eye(X.shape[1])
def score(X, y, lam, test):
    A, b = np.delete(X, test, 0), np.delete(y, test)
    return np.mean((y[test] - X[test] @ solve(A.T @ A + lam * eye(A), A.T @ b)) ** 2)
"""
MISTAKES = [
    ("fit_slope", "x, y: np.polyfit(x, y, 1)[0]", "line_with_intercept"),
    ("fit_slope", "x, y: np.mean(y / x)", "mean_of_ratios"),
    ("fit_slope", "x, y: y.mean() / x.mean()", "ratio_of_sums"),
    ("fit_slope", "x, y: abs(x @ y) / (x @ x)", None),
    ("fit_line", "x, y: np.polyfit(x, y, 1)[::-1]", "order_swapped"),
    ("fit_line", "x, y: np.polyfit(y, x, 1)", "x_and_y_swapped"),
    ("least_squares", "X, y: solve(X, y)", "solved_as_if_square"),
    ("least_squares", "X, y: np.linalg.lstsq(X, y, rcond=None)", "all_of_lstsq_returned"),
    (
        "least_squares",
        "X, y: (f := np.linalg.svd(X, False))[2] @ np.diag(1 / f[1]) @ f[0].T @ y",
        "svd_factor_not_transposed",
    ),
    ("least_squares", "X, y: inv(X) @ y", "solved_as_if_square"),
    ("least_squares", "X, y: (X.T @ X) ** -1 @ X.T @ y", "entrywise_inverse"),
    (
        "least_squares",
        "X, y: inv((Z := np.c_[X, np.ones(len(y))]).T @ Z) @ Z.T @ y",
        "intercept_added",
    ),
    ("ridge", "X, y, lam: inv(X.T @ X + lam) @ X.T @ y", "ones_for_identity"),
    ("ridge", "X, y, lam: inv(X.T @ X) @ X.T @ y", "no_penalty"),
    ("ridge", "X, y, lam: inv(X.T @ X + lam * np.eye(len(X))) @ X.T @ y", "identity_sized_by_rows"),
    (
        "ridge",
        "X, y, lam: solve(X.T @ X / len(y) + lam * eye(X), X.T @ y / len(y))",
        "lam_times_rows",
    ),
    ("ridge", "X, y, lam: (inv(X.T @ X) + lam * eye(X)) @ X.T @ y", "penalty_after_inverse"),
    (
        "ridge",
        "X, y, lam: solve(X.T @ X + lam * np.diag(np.arange(X.shape[1]) > 0), X.T @ y)",
        "convention:penalty=free_first",
    ),
    (
        "cross_validate",
        "X, y, lam, k: np.mean([score(X, y, lam, np.arange(len(y) // k) + i * (len(y) // k))"
        " for i in range(k)])",
        "remainder_dropped",
    ),
    (
        "cross_validate",
        "X, y, lam, k: np.mean([score(X, y, lam, np.arange(i, len(y), k)) for i in range(k)])",
        "convention:folds=dealt",
    ),
    (
        "cross_validate",
        "X, y, lam, k: np.mean([score(X, y, lam, np.arange(i * len(y) // k, (i + 1) * len(y) // k))"
        " for i in range(k)])",
        "other_folds_larger",
    ),
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with open_engine(tmp_path_factory, "regression") as made:
        yield made


@pytest.mark.parametrize(
    "code", [reference_module("regression"), IN_MATRICES], ids=["ours", "matrix"]
)
def test_stable_answers_are_correct_and_accurate(engine, code):
    assert not failed(marks(engine, code), "correctness", "accuracy")


def test_scipys_solvers_are_correct_and_accurate(engine):
    assert not failed(marks(engine, IN_MATRICES + WITH_SCIPY), "correctness", "accuracy")


def test_normal_equations_in_lists_are_correct_and_lose_one_accuracy_check(engine):
    lost = failed(marks(engine, IN_LISTS), "correctness", "accuracy")
    assert list(lost) == [("least_squares", "accuracy")]


def test_answers_to_another_variant_fit_only_that_variant(engine):
    assert not failed(marks(engine, FAR_ANSWERS, **FAR_VARIANT), "correctness", "accuracy")
    results = marks(engine, FAR_ANSWERS)
    assert [name for name, task in results.items() if not task.convention] == ["least_squares"]


@pytest.mark.parametrize(("task", "code", "mistake"), MISTAKES)
def test_a_mistake_earns_nothing_and_gets_its_name(engine, task, code, mistake):
    result = marks(engine, f"{HELPERS}\n{task} = lambda {code}")[task]
    assert (result.score, result.mistake) == (0, mistake)
