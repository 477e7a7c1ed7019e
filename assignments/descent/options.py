"""The conventions that differ between variants, and the tolerance that all tasks share."""

from grader.tasks import Option

# Room for float32, finite differences and an optimiser's stopping rule, which err by about 1e-5.
RTOL = ATOL = 1e-4

SQUARED_SCALE = Option(
    "squared_scale",
    sum="The squared loss is `sum((y - X w)^2)`.",
    mean="The squared loss is `sum((y - X w)^2) / n`.",
    half_sum="The squared loss is `sum((y - X w)^2) / 2`.",
    half_mean="The squared loss is `sum((y - X w)^2) / (2 n)`.",
)
ABSOLUTE_SCALE = Option(
    "absolute_scale",
    sum="The absolute loss is `sum(abs(y - X w))`.",
    mean="The absolute loss is `sum(abs(y - X w)) / n`.",
)
ROW_LOSS = Option(
    "row_loss",
    square="Row `i`'s loss is `(y[i] - X[i] w)^2`.",
    half_square="Row `i`'s loss is `(y[i] - X[i] w)^2 / 2`.",
)
_SCHEDULES = {
    "constant": "Every step has the same rate, `step`.",
    "inverse": "Step number `t` has the rate `step / t`, where the first step has `t = 1`.",
    "root": "Step number `t` has the rate `step / sqrt(t)`, where the first step has `t = 1`.",
}
SCHEDULE = Option("schedule", **_SCHEDULES)
SGD_SCHEDULE = Option("sgd_schedule", **_SCHEDULES)
DECAYING = ["inverse", "root"]


def rate(step: float, t: int, schedule: str) -> float:
    """Return the rate of step number `t`, counted from 1."""
    return step / {"constant": 1, "inverse": t, "root": t**0.5}[schedule]
