"""The ways in which the Gaussian's formula is miscopied. Two tasks are built on it.

Each formula takes the deviations `r = x - mu` and the variance, and returns natural logarithms.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray as Array

from ..tables import Table

Formula = Callable[[Array, float], Any]


MISCOPIED: Table = {
    "deviation_for_variance": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var**2) - r**2 / (2 * var**2),
        "You treat var as a standard deviation, and square it. It is already the variance.",
    ),
    "root_for_variance": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var**0.5) - r**2 / (2 * var**0.5),
        "You use the square root of var wherever the variance belongs.",
    ),
    "difference_not_squared": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) - r / (2 * var),
        """The difference from the mean is not squared, as some copies of the lecture misprint it.
        The density must fall on both sides of the mean.""",
    ),
    "exponent_not_halved": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) - r**2 / var,
        "Your squared term is twice too large: the exponent has a factor of one half.",
    ),
    "exponent_times_variance": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) - r**2 / 2 * var,
        """Your squared term is multiplied by var, where it should be divided. `a / 2 * var` does
        that: check your brackets.""",
    ),
    "exponent_over_deviation": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) - r**2 / (2 * var**0.5),
        "Your squared term is divided by the standard deviation. It needs the variance.",
    ),
    "exponent_over_squared_variance": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) - r**2 / (2 * var**2),
        """Your squared term is divided by var twice. If you standardise before squaring, divide by
        the standard deviation.""",
    ),
    "exponent_without_variance": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) - r**2 / 2,
        "Your squared term is not divided by var. A wider Gaussian forgives more.",
    ),
    "exponent_sign": (
        lambda r, var: -0.5 * np.log(2 * np.pi * var) + r**2 / (2 * var),
        "Your squared term has the wrong sign, so the density grows away from the mean.",
    ),
    "no_normaliser": (
        lambda r, var: -(r**2) / (2 * var),
        """This is the exponent alone. The factor in front, which makes the area 1, has a logarithm
        too.""",
    ),
    "normaliser_without_root": (
        lambda r, var: -np.log(2 * np.pi * var) - r**2 / (2 * var),
        "The logarithm of your normaliser is twice too large. 2 pi var stands under a square root.",
    ),
    "variance_outside_the_root": (
        lambda r, var: -np.log(var * np.sqrt(2 * np.pi)) - r**2 / (2 * var),
        "Your normaliser has var outside the square root, where the standard deviation belongs.",
    ),
    "normaliser_without_variance": (
        lambda r, var: -0.5 * np.log(2 * np.pi) - r**2 / (2 * var),
        "Your normaliser does not depend on var. A wider Gaussian is lower, to keep its area 1.",
    ),
    "normaliser_without_two_pi": (
        lambda r, var: -0.5 * np.log(var) - r**2 / (2 * var),
        """The 2 pi is missing from your normaliser. It may be dropped when maximising, but here
        the value itself is asked for.""",
    ),
    "normaliser_sign": (
        lambda r, var: 0.5 * np.log(2 * np.pi * var) - r**2 / (2 * var),
        """The logarithm of your normaliser has the wrong sign. The density is divided by the root
        of 2 pi var.""",
    ),
    "negated": (
        lambda r, var: 0.5 * np.log(2 * np.pi * var) + r**2 / (2 * var),
        "This is the negative of the logarithm, as a loss would be. Return the logarithm itself.",
    ),
}
