"""`least_squares` against the certified values of NIST's Statistical Reference Datasets."""

import re
from pathlib import Path

import numpy as np
import pytest

import reference

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "nist"

# The digits that exact arithmetic keeps, once the data have been rounded to float64.
ATTAINABLE = {
    "Norris": 14.1,
    "Pontius": 13.5,
    "NoInt1": 14.7,
    "NoInt2": 15.0,
    "Filip": 7.6,
    "Longley": 14.6,
    "Wampler1": 15.0,
    "Wampler2": 13.2,
    "Wampler3": 15.0,
    "Wampler4": 15.0,
    "Wampler5": 15.0,
}


def read_problem(name):
    """Return X, y and the certified weights. With one predictor, the weight Bk is for x^k."""
    text = (FOLDER / f"{name}.dat").read_text()
    certified = re.findall(r"^\s+B(\d+)\s+(\S+)\s+\S+\s*$", text, re.MULTILINE)
    data = np.loadtxt(text.splitlines()[60:])
    y, x = data[:, 0], data[:, 1:]
    powers = [int(k) for k, _ in certified]
    X = x**powers if x.shape[1] == 1 else np.column_stack([np.ones(len(y)), x])
    return X, y, np.array([float(value) for _, value in certified])


@pytest.mark.skipif(not FOLDER.is_dir(), reason="NIST's data sets are not beside the repository")
@pytest.mark.parametrize("name", ATTAINABLE)
def test_least_squares_is_within_half_a_digit_of_exact_arithmetic(name):
    X, y, certified = read_problem(name)
    error = np.max(np.abs(reference.least_squares(X, y) / certified - 1))
    assert error <= 10 ** -(ATTAINABLE[name] - 0.5)
