"""The ways in which the Gaussian's formula is miscopied. Two tasks are built on it.

Each function takes the deviations `r = x - mu` and the variance, and returns natural logarithms.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray as Array

Formula = Callable[[Array, float], Any]


def deviation_for_variance(r: Array, var: float) -> Array:
    """You treat var as a standard deviation, and square it. It is already the variance."""
    return -0.5 * np.log(2 * np.pi * var**2) - r**2 / (2 * var**2)


def root_for_variance(r: Array, var: float) -> Array:
    """You use the square root of var wherever the variance belongs."""
    return -0.5 * np.log(2 * np.pi * var**0.5) - r**2 / (2 * var**0.5)


def difference_not_squared(r: Array, var: float) -> Array:
    """The difference from the mean is not squared, as some copies of the lecture misprint it. The
    density must fall on both sides of the mean."""
    return -0.5 * np.log(2 * np.pi * var) - r / (2 * var)


def exponent_not_halved(r: Array, var: float) -> Array:
    """Your squared term is twice too large: the exponent has a factor of one half."""
    return -0.5 * np.log(2 * np.pi * var) - r**2 / var


def exponent_times_variance(r: Array, var: float) -> Array:
    """Your squared term is multiplied by var, where it should be divided. `a / 2 * var` does
    that: check your brackets."""
    return -0.5 * np.log(2 * np.pi * var) - r**2 / 2 * var


def exponent_over_deviation(r: Array, var: float) -> Array:
    """Your squared term is divided by the standard deviation. It needs the variance."""
    return -0.5 * np.log(2 * np.pi * var) - r**2 / (2 * var**0.5)


def exponent_over_squared_variance(r: Array, var: float) -> Array:
    """Your squared term is divided by var twice. If you standardise before squaring, divide by
    the standard deviation."""
    return -0.5 * np.log(2 * np.pi * var) - r**2 / (2 * var**2)


def exponent_without_variance(r: Array, var: float) -> Array:
    """Your squared term is not divided by var. A wider Gaussian forgives more."""
    return -0.5 * np.log(2 * np.pi * var) - r**2 / 2


def exponent_sign(r: Array, var: float) -> Array:
    """Your squared term has the wrong sign, so the density grows away from the mean."""
    return -0.5 * np.log(2 * np.pi * var) + r**2 / (2 * var)


def no_normaliser(r: Array, var: float) -> Array:
    """This is the exponent alone. The factor in front, which makes the area 1, has a logarithm
    too."""
    return -(r**2) / (2 * var)


def normaliser_without_root(r: Array, var: float) -> Array:
    """The logarithm of your normaliser is twice too large. 2 pi var stands under a square root."""
    return -np.log(2 * np.pi * var) - r**2 / (2 * var)


def variance_outside_the_root(r: Array, var: float) -> Array:
    """Your normaliser has var outside the square root, where the standard deviation belongs."""
    return -np.log(var * np.sqrt(2 * np.pi)) - r**2 / (2 * var)


def normaliser_without_variance(r: Array, var: float) -> Array:
    """Your normaliser does not depend on var. A wider Gaussian is lower, to keep its area 1."""
    return -0.5 * np.log(2 * np.pi) - r**2 / (2 * var)


def normaliser_without_two_pi(r: Array, var: float) -> Array:
    """The 2 pi is missing from your normaliser. It may be dropped when maximising, but here the
    value itself is asked for."""
    return -0.5 * np.log(var) - r**2 / (2 * var)


def normaliser_sign(r: Array, var: float) -> Array:
    """The logarithm of your normaliser has the wrong sign. The density is divided by the root of
    2 pi var."""
    return 0.5 * np.log(2 * np.pi * var) - r**2 / (2 * var)


def negated(r: Array, var: float) -> Array:
    """This is the negative of the logarithm, as a loss would be. Return the logarithm itself."""
    return 0.5 * np.log(2 * np.pi * var) + r**2 / (2 * var)


MISCOPIED: list[Formula] = [
    deviation_for_variance,
    root_for_variance,
    difference_not_squared,
    exponent_not_halved,
    exponent_times_variance,
    exponent_over_deviation,
    exponent_over_squared_variance,
    exponent_without_variance,
    exponent_sign,
    no_normaliser,
    normaliser_without_root,
    variance_outside_the_root,
    normaliser_without_variance,
    normaliser_without_two_pi,
    normaliser_sign,
    negated,
]
