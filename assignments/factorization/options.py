"""The conventions that differ between variants, and the objective that they describe."""

from dataclasses import dataclass

import numpy as np

import reference
from grader.tasks import Option

Array = np.ndarray

ERROR = Option(
    "error",
    sum="The error term is the sum of the squared errors over the known ratings.",
    half="The error term is half the sum of the squared errors over the known ratings.",
)
PENALTY = Option(
    "penalty",
    plain="Each user's and each item's vector `w` adds `lam * sum(w^2)` to the penalty.",
    counted="""Each user's and each item's vector `w` adds `lam * c * sum(w^2)` to the penalty,
    where `c` is the number of known ratings of that user or item.""",
)
ORDER = Option(
    "order",
    users_first="In the returned tuple, `U` comes first, before the items' vectors.",
    users_last="In the returned tuple, `U` comes last, after the items' vectors.",
)
SCORE = Option(
    "score",
    dot="An item's score is the dot product `u . v` of the user's vector and the item's.",
    cosine="An item's score is the cosine `u . v / (|u| |v|)` of the user's vector and the item's.",
    closeness="An item's score is minus the distance `|u - v|` from the user's vector to its own.",
)
VALIDATION = Option(
    "validation",
    squared="The validation error is the sum of the squared errors.",
    absolute="The validation error is the sum of the absolute errors.",
    worst="The validation error is the largest of the absolute errors.",
)

# Float32, and an iterative solver run to its usual tolerance, stay within about 1e-5 of the exact
# vectors. Every mistake moves some entry by more than 1e-2.
RTOL = 1e-4
ATOL = 1e-6  # what such a solver leaves of a vector that should be zero


@dataclass(frozen=True)
class Objective:
    """The loss of one variant, and its exact minimisers."""

    error: str = "sum"
    penalty: str = "plain"

    @property
    def scale(self) -> float:
        """The factor on the sum of squared errors."""
        return 0.5 if self.error == "half" else 1.0

    def counts(self, M: Array) -> Array:
        """Return how many times the vector of each row of `M` is penalised."""
        return np.sum(~np.isnan(M), axis=1) if self.penalty == "counted" else np.ones(len(M))

    def ridges(self, M: Array, lam: float) -> Array:
        """Return what each row of `M` adds to the diagonal of its normal equations."""
        # With no ratings any positive number gives the vector of zeros that is asked for.
        return lam / self.scale * np.maximum(self.counts(M), 1)

    def solve(self, M: Array, V: Array, lam: float) -> Array:
        """Return the best vector for each row of `M`, given those of its columns."""
        return reference.solve_users(M, V, self.ridges(M, lam))

    def fit(self, M: Array, V: Array, lam: float, n_sweeps: int) -> tuple[Array, Array]:
        """Return `(U, V)` after `n_sweeps` sweeps from `V`."""
        for _ in range(n_sweeps):
            U = self.solve(M, V, lam)
            V = self.solve(M.T, U, lam)
        return U, V


def in_order(order: str, U: Array, *items: Array) -> tuple[Array, ...]:
    """Return the factors in the order that a variant asks for."""
    return (U, *items) if order == "users_first" else (*items, U)
