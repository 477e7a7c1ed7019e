"""Counting the correct digits of an answer."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .expectations import Close, Expectation, Parts, Whole
from .faults import Fault
from .shapes import as_numbers
from .suites import HardSuite

ALL_DIGITS = 16.0  # what float64 holds


def digits_kept(suite: HardSuite, outcomes: Sequence[Any]) -> float:
    """Return the fewest correct digits among `outcomes`. A fault keeps none."""
    if len(outcomes) != len(suite.truths):
        return 0.0
    pairs = zip(suite.truths, outcomes, strict=True)
    return min(_digits(truth, outcome, suite.entrywise) for truth, outcome in pairs)


def _digits(truth: Expectation, got: Any, entrywise: bool) -> float:
    if isinstance(got, Fault):
        return 0.0
    if isinstance(truth, Parts):
        values = truth.split(got)
        if values is None:
            return 0.0
        pairs = zip(truth.parts, values, strict=True)
        return min(_digits(part, value, entrywise) for part, value in pairs)
    if isinstance(truth, Whole):  # a planted truth, which the answer nears in floats
        truth = Close(as_numbers(truth.value))
    if not isinstance(truth, Close):
        return ALL_DIGITS if truth.accepts(got) else 0.0
    array = truth.read(got)
    if array is None:
        return 0.0
    size = np.abs(truth.centre)
    with np.errstate(all="ignore"):
        errors = np.abs(array - truth.centre)
        if entrywise:
            error = float((errors / np.where(size > 0, size, 1)).max())
        else:
            error = float(errors.max() / (size.max() or 1))
    return -math.log10(max(error, 10**-ALL_DIGITS)) if error < 1 else 0.0
