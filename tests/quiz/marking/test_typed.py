"""Responses as people type them."""

import math
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.quiz.builds import QuizVariant
from grader.quiz.items import Answer, Item, Part
from grader.quiz.marking.scoring import verdicts
from grader.quiz.marking.typed import (
    LONGEST_RESPONSE,
    Unclear,
    read_letters,
    read_number,
    read_truth,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
minus = st.sampled_from(["-", "−", "–", "- ", "'-"])


@pytest.mark.parametrize(
    ("number", "responses"),
    [
        (0.5, "0.5|0,5|.5|,5|1/2|1 / 2|5e-1|5E−1|50%|50 %|½|1⁄2|=1/2|'1/2|m = 0.5|≈0.50|０．５"),
        (0.5, '5×10^-1|5*10**(-1)|5 x 10⁻¹|+0.5|="0.5"|-1/-2|0,500|5,000E-01|\u200e0.5'),
        (-3, "-3|−3|– 3|(-3)|'-3|-3.|6/-2|-300%"),
        (3.2, "(16/5)|32*10^-1|+(16/5)|(-16)/(-5)|٣.٢"),
        (-1.5, "-1 1/2|−1½|-1,50"),
        (1234.5, "1,234.5|1.234,5|1 234,5|1'234.5|1234,500"),
        (1234567, "1,234,567|1.234.567|1\u202f234\u202f567"),
    ],
)
def test_a_number_is_read_as_it_was_meant(number, responses):
    assert {text: read_number(text)[0] for text in responses.split("|")} == dict.fromkeys(
        responses.split("|"), number
    )


@pytest.mark.parametrize(
    ("reason", "responses"),
    [
        ("a date", "2-Jan|Jan-02|1/2/2027|2027-01-02|02.01.2027|02. Jan|01/02|3-Mär|1月2日"),
        ("not one number", "1+1|2²|2**3|sqrt(2)|1/0|1e999|nan|inf|1_0|0x10|1 2|(3)|3-|--3|?|1,2,3"),
        ("not one number", "__import__('os').getpid()|{{ 7*7 }}|=SUM(A1)|0.5 or 0.6|1 3/2|#VALUE!"),
        ("more than", "1" * (LONGEST_RESPONSE + 1)),
    ],
)
def test_what_is_not_plainly_one_number_is_asked_about(reason, responses):
    for text in responses.split("|"):
        with pytest.raises(Unclear, match=reason):
            read_number(text)


@seeded
@given(st.integers(0, 10**9), st.integers(0, 6), st.sampled_from(".,"), st.none() | minus)
def test_a_decimal_is_read_exactly_or_is_one_that_could_be_thousands(digits, places, mark, sign):
    exact = Decimal(digits).scaleb(-places)
    text = (sign or "") + f"{exact:f}".replace(".", mark)
    if mark == "," and places == 3 and 1 <= exact < 1000:
        assert sorted(map(abs, read_number(text))) == [float(exact), digits]
    else:
        assert read_number(text)[0] == float(-exact if sign else exact)


@seeded
@given(st.integers(0, 9999), st.integers(1, 9999), st.sampled_from(["/", " / ", "⁄", "÷"]), minus)
def test_a_fraction_is_its_quotient(top, bottom, slash, sign):
    assert read_number(f"{top}{slash}{bottom}")[0] == top / bottom
    assert read_number(f"{sign}{top}{slash}{bottom}")[0] == -top / bottom


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["{!r}", "{:.17E}"]))
def test_what_a_computer_prints_is_read_back(number, style):
    assert read_number(style.format(number))[0] == number


@settings(seeded, max_examples=500)
@given(st.text() | st.text("0123456789 .,/-+e%()x^'=½²", max_size=12))
def test_any_text_is_a_finite_number_or_a_question(text):
    (verdict,) = verdicts(asking(0.5), [text])
    assert (verdict.share is None) == bool(verdict.doubt)
    with suppress(Unclear):
        assert all(map(math.isfinite, read_number(text)))


@seeded
@given(st.permutations("ABCDEF"), st.integers(1, 6), st.sampled_from(["", " ", ", ", " and "]))
def test_letters_are_read_in_any_order_and_case(letters, count, separator):
    typed, positions = separator.join(letters[:count]), sorted(map("ABCDEF".index, letters[:count]))
    assert read_letters(typed, 6) == read_letters(f"({typed.lower()})", 6) == positions


@pytest.mark.parametrize("text", ["E", "2", "AA", "A or B", "A-C", "?", "()"])
def test_what_is_no_choice_is_asked_about(text):
    with pytest.raises(Unclear, match="from A to D"):
        read_letters(text, 4)


def test_truth_is_read_as_spreadsheets_write_it():
    assert [read_truth(text) for text in ("TRUE", "t", "WAHR", "f", "Faux")] == [0, 0, 0, 1, 1]
    with pytest.raises(Unclear):
        read_truth("A")


def asking(key, prompt="How much?", decimals=2):
    part = Part("number", "", prompt, (Answer(str(key), True, value=key),), 1, decimals, 0.01)
    return QuizVariant("V", 0, 1, Item("q", "", (part,), "", {}))


@pytest.mark.parametrize(
    ("variant", "text", "share"),
    [
        (asking(0.5), "50%", 1),
        (asking(50, "What percentage?"), "50%", 1),
        (asking(0.5), "0.5%", None),
        (asking(1234), "1.234", None),
        (asking(1.23), "1.234", 1),
        (asking(7), "1.234", 0),
        (asking(7), "1,234", 0),
        (asking(8.944, decimals=3), "8,944", 1),
        (asking(8.94), "8,944", 1),
        (asking(6000, decimals=0), "6,000", 1),
        (asking(6000), "6,000", 1),
        (asking(6, decimals=0), "6,000", None),
        (asking(1.5, decimals=1), "1,500", None),  # grams, perhaps, where kilograms were wanted
        (asking(8944, decimals=3), "8,944", None),
        (asking(0.5), "46389", None),  # 2 January 2027, shown as a number
        (asking(0.5), "46389.0", 0),
        (asking(46389), "46389", 1),
        (asking(0), "-", 0),
        (asking(0), "0", 1),
    ],
)
def test_a_second_reading_that_would_be_right_is_never_a_zero(variant, text, share):
    assert verdicts(variant, [text])[0].share == share
