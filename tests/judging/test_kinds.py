"""Each kind of value accepts what means the same, and says what is wrong with the rest."""

import datetime
import math
import sys
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch

from grader.judging.calls import Target, call_all
from grader.judging.codec import Garbled, decode, encode
from grader.judging.expectations import Strictness, expectation
from grader.judging.values import Flattener
from grader.judging.wording import as_code, from_code

DAY = datetime.date(2024, 2, 29)
TOTALS = pd.Series({"Bath": 20.0, "Hull": 7.0, "York": 3.0})
RAIN = pd.DataFrame({"town": ["York", "Bath", "York"], "mm": [1.5, 20.0, np.nan], "n": [1, 2, 3]})
YEARS = pd.DataFrame({"year": [2023, 2024], "mm": [1.5, 2.5]})
BY_TOWN = RAIN.set_index("town")


def objection(expected, got, **strictness):
    """Return what is said of `got` once it has crossed the channel, or None if it is accepted."""
    wanted = expectation(expected, Strictness(**strictness))
    got = decode(encode(Flattener().plain(got)))
    return None if wanted.accepts(got) else wanted.objection(got)


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (120, 120.0),
        (25, np.linalg.norm([3, 4.0]) ** 2 + 4e-15),
        (math.factorial(200), math.factorial(200)),
        (2**70, 2.0**70),
        ([2**63 + 1, 1], np.array([2**63 + 1, 1], dtype=np.uint64)),
        (np.array([True, False]), [1, 0]),
        (np.fft.fft([1.0, 2, 3]), [6, -1.5 + 0.866025404j, -1.5 - 0.866025404j]),
        (np.fft.fft([1.0, 1]), [2 + 1e-17j, 0]),
        (1 + 2j, np.complex64(1 + 2j)),
        ({1, (2, "a"), 0.3}, frozenset({0.1 + 0.2, np.int64(1), (2, "a")})),
        ({frozenset({1, 2})}, {frozenset({2, 1}): 0}.keys()),
        ({(0, 1): 2, (1, 0): 3}, Counter({(np.int64(1), 0): 3, (0, 1): 2})),
        (DAY, pd.Timestamp("2024-02-29")),
        ([DAY, None], np.array(["2024-02-29", "NaT"], dtype="datetime64[ns]")),
        (datetime.timedelta(hours=36), np.timedelta64(36, "h")),
        (pd.Timestamp("2024-01-01 12:00+01:00"), pd.Timestamp("2024-01-01 11:00", tz="UTC")),
        (np.ones(2), torch.ones(2, requires_grad=True) * 1),
        (np.ones(2), torch.ones(2, dtype=torch.bfloat16)),
        (np.eye(2), torch.eye(2).to_sparse()),
        (np.eye(2), scipy.sparse.eye(2)),
        (torch.tensor([0.1] * 1000).cumsum(0), np.cumsum(np.full(1000, 0.1, np.float32))),
        ((1.0, [2.0]), (torch.tensor(1.0, requires_grad=True), [torch.tensor(2.0)])),
        (TOTALS, TOTALS[::-1].rename("other")),
        (TOTALS, TOTALS.to_dict()),
        (TOTALS, TOTALS.to_frame()),
        (RAIN["mm"], RAIN["mm"].to_numpy()),
        (RAIN["mm"], RAIN["mm"].astype("Float64")),
        (RAIN["town"], ["York", "Bath", "York"]),
        (RAIN, RAIN[["n", "mm", "town"]].astype({"town": "category", "n": float})),
        (RAIN, RAIN[::-1].reset_index(drop=True)),
        (BY_TOWN, BY_TOWN[::-1]),
        (RAIN.set_index(["town", "n"]), RAIN[::-1].set_index(["town", "n"])),
        (pd.Series([1], index=[0.3]), pd.Series([1], index=[0.1 + 0.2])),
        (TOTALS.to_numpy(), TOTALS),
        (RAIN["mm"], [1.5, 20.0, None]),
        (BY_TOWN.assign(mm=0.0), BY_TOWN.assign(mm=[1e-17, 0, -1e-17])),
        (YEARS, YEARS[::-1].reset_index(drop=True)),
        (pd.Series([1], [pd.Interval(0, 3)]), pd.Series([1], [pd.Interval(0.0, 3.0)])),
        (pd.Series([1j, 2]), np.array([1j, 2])),
        (np.arange(7.0), np.fft.ifft(np.fft.fft(np.arange(7.0)) * np.exp(2j * np.pi))),
        ({0.3: 1, np.nan: 2}, {0.1 + 0.2: 1, float("nan"): 2}),
        ({1.5, np.nan}, {1.5, float("nan")}),
        (datetime.timedelta(seconds=2) / 3, pd.Timedelta(2 * 10**9 // 3)),
        ([[10**7, 0.3], [0, 0.5]], np.array([[1e7, 0.1 + 0.2], [1e-13, 0.5]])),
        (np.cumsum(np.full(1000, 0.1, np.float32)), 0.1 * np.arange(1, 1001)),
    ],
)
def test_what_means_the_same_is_accepted(expected, got):
    assert objection(expected, got) is None


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (math.factorial(12), math.factorial(12) + 1, "got 479001601, which is off by 1."),
        (math.factorial(30), math.factorial(30) + 1, "off by 1."),
        (math.factorial(30), float(math.factorial(30)), "a float, which cannot hold"),
        (10**7, 10**7 + 0.5, "off by 0.5"),
        ([10**9, 5], [10**9, 6], "For entry [1], expected exactly 5, got 6."),
        ((0.5, 10**7), (0.5, 10**7 + 1), "in value 2 of 2, expected exactly"),
        ([math.factorial(22), 0.5], [math.factorial(22) + 1, 0.5], "off by 1."),
        ([[3, 2.5e7], [4, 1.5e7]], [[3, 2.5e7], [5, 1.5e7]], "expected exactly 4, got 5."),
        ([10**9, 0.25], [10**9, 0.5], "expected 0.25, got 0.5"),
        (np.ones(2, np.float32), [1, 1.001], "entry [1]"),
        ({"n": 10**8}, {"n": 10**8 - 1}, "off by -1"),
        (True, False, "expected exactly True, got False."),
        ("Yes", "yes", "expected 'Yes', got 'yes'."),
        (1 + 2j, 1 - 2j, "expected (1+2j), got (1-2j)."),
        (np.array([1j, 2]), np.array([0.0, 2]), "entry [0]"),
        (np.ones(2), np.array([1, 1 + 1j]), "got complex numbers"),
        ({1, 2}, {1, 3}, "the set lacks 2."),
        ({1, 2}, {1, 2, 3}, "should not hold 3."),
        ({1, 2}, [1, 2], "expected a set"),
        ({(0, 1): 2}, {(1, 0): 2}, "the key (0, 1) is missing."),
        (DAY, datetime.datetime(2024, 2, 29, 1), "expected 2024-02-29, got 2024-02-29 01:00:00."),
        (DAY, "2024-02-29", "got '2024-02-29'"),
        (TOTALS, pd.Series(TOTALS.to_numpy(), TOTALS.index[::-1]), "'York', expected 3.0, got 20"),
        (TOTALS, TOTALS.rename({"Hull": "hull"}), "'Hull' is missing, and the row 'hull' is not"),
        (TOTALS, TOTALS[:2], "the row 'York' is missing."),
        (TOTALS, pd.concat([TOTALS, TOTALS[:1]]), "the row 'Bath' is not expected."),
        (TOTALS, TOTALS.to_numpy(), "expected a Series, got shape (3,)."),
        (RAIN, RAIN.drop(columns="mm"), "the column 'mm' is missing."),
        (RAIN, RAIN.assign(extra=1), "the column 'extra' is not expected."),
        (RAIN, RAIN.fillna(0), "in the row 2, column 'mm', expected nan, got 0.0."),
        (RAIN, RAIN.set_axis([3, 4, 5]), "should be numbered from 0"),
        (RAIN, RAIN[:2], "too few rows"),
        (RAIN, RAIN.assign(n=["1", "2", "3"]), "expected 1, got '1'"),
        (RAIN["n"], RAIN["n"][::-1].reset_index(drop=True), "in the row 0, expected 1, got 3."),
        (RAIN[["n"]], RAIN[["n"]][::-1].reset_index(drop=True), "in the row 0"),
        (pd.Series([10**9, None], dtype="Int64"), [10**9 + 1, None], "got 1000000001"),
        (BY_TOWN, BY_TOWN.assign(n=[3, 2, 1]), "in the row 'York'"),
        (YEARS, YEARS.assign(mm=[2.5, 1.5]), "column 'mm'"),
        (datetime.timedelta(1), datetime.timedelta(1, milliseconds=1), "0:00:00.001000"),
        ([TOTALS], [TOTALS.set_axis(["a", "b", "c"])], "'Bath' is missing"),
    ],
)
def test_what_differs_is_rejected_and_named(expected, got, words):
    assert words in objection(expected, got)


def test_an_integer_too_long_to_print_is_still_judged():
    assert "an integer of about 5000 digits" in objection(3, 10**5000)


def test_a_task_that_widens_the_tolerance_asks_for_an_estimate():
    assert objection(1000, 1010, rtol=0.05) is None
    assert objection(1000, 1001, atol=1) is None
    assert objection(True, False, rtol=5, atol=5)


def test_an_exact_shape_refuses_a_vector_for_a_column():
    column = np.ones((3, 1))
    assert objection(column, np.ones(3)) is None
    assert objection(column, column.tolist(), exact_shape=True) is None
    assert "(3, 1), got shape (3,)" in objection((1, column), (1, np.ones(3)), exact_shape=True)
    assert "expected a Series" in objection(TOTALS, TOTALS.to_frame(), exact_shape=True)


def test_a_clue_gives_no_expected_value_away():
    wanted, plain = expectation(TOTALS), Flattener().plain
    assert wanted.clue(plain(TOTALS + 1)) == "the first wrong value is in the row 'Bath'."
    assert "York" not in wanted.clue(plain(TOTALS[:2]))


@pytest.mark.parametrize(
    "value",
    [
        {1: {2, 3}, (1, 2): [DAY, np.nan, 1j, b"a", range(3)]},
        np.array([[1, 2]], dtype=np.uint8),
        np.array(["2024-01-01"], dtype="datetime64[D]"),
        np.array(["a", "bc"]),
        [Counter("aab"), Fraction(1, 3), Decimal("0.10"), torch.zeros(0, 3)],
        datetime.datetime(2024, 1, 1, tzinfo=ZoneInfo("Europe/Berlin")),
        torch.ones(2, 2, requires_grad=True),
        RAIN.astype({"town": "category", "n": "Int64"}),
        RAIN.set_index(["town", "n"]),
        pd.Series([1, 2], index=pd.to_datetime(["2024-01-01", "2024-03-01"]), name="n"),
    ],
)
def test_an_input_written_as_code_is_the_same_input(value):
    assert repr(from_code(as_code(value))) == repr(value)


def test_keys_that_would_hang_a_dict_are_refused():
    colliding = [i * sys.hash_info.modulus for i in range(10, 2000)]
    with pytest.raises(Garbled):
        decode(encode(colliding).replace(b'"List"', b'"Dict"'))


def test_an_error_in_our_conversion_is_told_from_one_in_a_lazy_answer():
    def outcome(answer):
        return call_all(answer, Target("answer"), [()])[0].kind

    assert outcome(lambda: (1, torch.ones(2, device="meta"))) == "unconverted"
    assert outcome(lambda: (1, map(int, ["a"]))) == "raised"
    assert outcome(object) == "opaque"
