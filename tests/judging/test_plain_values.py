"""Plain values cross the channel whole, and are accepted wherever their meaning is plain."""

import subprocess
import sys
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader import limits
from grader.judging.codec import Garbled, decode, encode
from grader.judging.diagnosis import fingerprint
from grader.judging.expectations import AnyOf, Between, EachIn, expectation
from grader.judging.faults import NotPlain
from grader.judging.values import Flattener
from grader.judging.wording import show

KEYS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.integers(2**64, 2**1100)
    | st.text(max_size=5)
    | st.binary(max_size=2)
    | st.dates()
    | st.datetimes().map(lambda when: when.replace(fold=0))
    | st.timedeltas()
)
SCALARS = KEYS | st.floats() | st.complex_numbers() | st.frozensets(st.integers(0, 7), max_size=3)
TABLES = st.sampled_from(
    [
        pd.Series([1.5, 2.0], index=["a", "b"]),
        pd.Series([[1], {"a": np.ones(2)}]),
        pd.DataFrame({"a": ["x", None], "b": [1, 2]}),
        pd.DataFrame({"b": [np.nan, 2], "a": [np.ones(2), "x"]}),
        pd.DataFrame(index=[0, 1]),
        pd.DataFrame(),
    ]
).map(lambda table: Flattener().plain(table))
ARRAYS = arrays.arrays(
    st.sampled_from([bool, np.int64, float, complex]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
PLAIN = st.recursive(
    SCALARS | ARRAYS | TABLES,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(KEYS | st.tuples(KEYS, KEYS), inner, max_size=2)
    ),
    max_leaves=8,
)
EXPECTATIONS = [
    expectation(value)
    for value in (
        1.0,
        [1.0, 2.0],
        np.eye(2),
        (1.0, [2.0]),
        {"a": 1},
        "a",
        None,
        [],
        3,
        10**400,
        [True, False],
        1j,
        {1, 2.5},
        date(2020, 1, 1),
        pd.Series([1, 2]),
        pd.Series([1.5, 3.0], index=["a", "b"]),
        pd.DataFrame({"a": ["x", "y"], "b": [1, 2]}),
        AnyOf([None, (0, Between(0, 1))]),
        EachIn([[1, 2], [3]]),
    )
]
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@seeded
@given(PLAIN)
def test_a_plain_value_survives_the_channel(value):
    assert repr(decode(encode(value))) == repr(value)


@seeded
@given(PLAIN, st.data())
def test_damaged_bytes_give_a_plain_value_or_a_refusal(value, data):
    damaged = bytearray(encode(value))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    try:
        decoded = decode(damaged)
    except Garbled:
        return
    assert repr(decode(encode(decoded))) == repr(decoded)


@seeded
@given(PLAIN)
def test_any_plain_value_gets_a_verdict_in_words(value):
    assert show(value) and fingerprint([value])
    for expected in EXPECTATIONS:
        assert expected.accepts(value) or expected.objection(value).endswith((".", "?"))


@pytest.mark.parametrize(
    "header",
    [
        b'["array","f",4294967295,4294967295]',
        b'["array","O",1]',
        b'{"a":1}',
        b'["Dict",["List"],1]',
        b'["Frame",3,["Tuple","a"],["Tuple",["List",1]],true,0]',
        b'["Frame",["Tuple",1,2],["Tuple","a"],["Tuple",["List",1]],true]',
        b'["Date","datetime","yesterday"]',
        b'["List",' * 99 + b"1" + b"]" * 99,
    ],
)
def test_a_forged_message_is_refused(header):
    with pytest.raises(Garbled):
        decode(len(header).to_bytes(4, "little") + header)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_numbers_are_accepted_in_any_plain_form():
    forms = [
        [3, 0.5],
        (np.float32(3), Fraction(1, 2)),
        [np.array([3.0]), Decimal("0.5")],
        np.matrix([[3], [0.5]]),
        np.array([[3, 0.5]]),
        np.array([3, 0.5], dtype=object),
        np.array([3 + 0j, 0.5]),
        pd.Series([3, 0.5]),
        (value for value in (3, 0.5)),
    ]
    for form in map(Flattener().plain, forms):
        assert expectation(np.array([3, 0.5])).accepts(form), form
        assert expectation((3, 0.5)).accepts(form), form


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (np.ones(3), 1.0),
        (np.ones(3), np.ones((3, 3))),
        (np.ones((1, 3)), np.ones((3, 1))),
        (np.ones((2, 3)), np.ones(6)),
        (1.0, "1.0"),
        (1.0, np.nan),
        (1.0, np.array(1 + 1j)),
        (0.0, None),
        (0.0, []),
        (None, 0.0),
        (np.inf, 1e308),
    ],
)
def test_what_is_not_plainly_the_same_is_rejected(expected, got):
    assert not expectation(expected).accepts(got)


def test_values_past_the_limits_are_refused():
    deep = 0
    for _ in range(limits.VALUE_DEPTH):
        deep = [deep]
    assert decode(encode(Flattener().plain(deep))) == deep
    for value in ([deep], np.empty(limits.VALUE_BYTES // 8 + 1)):
        with pytest.raises(NotPlain):
            Flattener().plain(value)


def test_judging_and_loading_need_neither_linux_nor_other_libraries():
    absent = "resource fcntl termios py_landlock pyseccomp click rich jinja2 scipy"
    code = (
        f"import sys, os; sys.modules.update(dict.fromkeys({absent!r}.split())); del os.fork; "
        "import grader.loading.program, grader.judging.verdicts, grader.judging.text"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
