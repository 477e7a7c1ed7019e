"""The conventions that differ between variants, and what else all tasks share."""

from typing import Any

import numpy as np

from grader.tasks import Option

# Room for float32, a guard such as `var + 1e-8`, and an optimiser's stopping rule.
RTOL = ATOL = 1e-4
# What underflows or cancels keeps about one digit at best, and every sound method more than seven.
DIGITS = 5

READY_MADE_DENSITIES = ["scipy.stats.norm", "scipy.stats.Normal", "scipy.stats.multivariate_normal"]

OUTCOME = Option(
    "outcome",
    one="`p` is the probability of a 1.",
    zero="`p` is the probability of a 0.",
)
BASE = Option(
    "base",
    e="Logarithms are natural, to the base e.",
    two="Logarithms are to the base 2.",
)
TOTAL = Option(
    "total",
    sum="Return the total of the rows' log densities.",
    mean="Return the mean of the rows' log densities: their total divided by `n`.",
)
SPREAD = Option(
    "spread",
    variance="Report the spread as a variance.",
    deviation="Report the spread as a standard deviation, the square root of the variance.",
)
PAIR_ORDER = Option(
    "pair_order",
    spread_last="The spread comes second in the pair that you return.",
    spread_first="The spread comes first in the pair that you return.",
)
PRIOR = Option(
    "prior",
    all_weights="Every weight has the prior `N(0, prior_var)`.",
    flat_first="""Every weight but the first has the prior `N(0, prior_var)`. The first has a flat
    prior, which adds nothing to the objective.""",
)


def in_base(natural_log: Any, base: str) -> Any:
    return natural_log if base == "e" else natural_log / np.log(2)


def as_pair(centre: Any, var: Any, spread: str, pair_order: str) -> tuple[Any, Any]:
    """Return a fitted mean, or fitted weights, and a variance in the variant's form."""
    width = var if spread == "variance" else np.sqrt(var)
    return (centre, width) if pair_order == "spread_last" else (width, centre)
