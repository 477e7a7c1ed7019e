"""The conventions that differ between variants, and the tolerance that all tasks share."""

from grader.tasks import Option

# On these cases float32 errs by up to 1e-5, and that is a matter for the accuracy checks.
# Every mistake is off by more than 1e-2.
RTOL = 1e-4

ERRORS = Option(
    "errors",
    vertical="Errors are measured along the y axis: minimise `sum((y - m x)^2)`.",
    horizontal="Errors are measured along the x axis: minimise `sum((x - y / m)^2)`.",
)
LINE_ORDER = Option(
    "line_order",
    slope_first="Return `(slope, intercept)`.",
    intercept_first="Return `(intercept, slope)`.",
)
DATA_TERM = Option(
    "data_term",
    sum="Ridge's data term is `sum((y - X w)^2)`.",
    mean="Ridge's data term is `mean((y - X w)^2)`, over the rows being fitted.",
)
PENALTY = Option(
    "penalty",
    all_weights="Ridge's penalty is `lam * sum(w^2)`: it covers every weight.",
    free_first="Ridge's penalty is `lam * sum(w[1:]^2)`: the first weight is left free.",
)
FOLDS = Option(
    "folds",
    blocks="""The folds are blocks of consecutive rows, as from `np.array_split`: where they are
    unequal, the first folds have one row more.""",
    dealt="The rows are dealt into folds like cards: row `i` belongs to fold `i % n_folds`.",
)
SCORE = Option(
    "score",
    squared="A fold's score is the mean of its squared errors.",
    absolute="A fold's score is the mean of its absolute errors.",
)
