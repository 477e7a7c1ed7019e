"""How a typed number is read: one table, for the marker and for the practice page.

A response is matched against patterns, and never run. The page gets `TABLE` and applies it in the
same steps as `readings`, so the patterns keep to what Python and JavaScript read alike.
"""

import itertools
import math
import re
import unicodedata
from typing import Any

_LETTER = r"a-z_\u00c0-\u1fff"
_MONTHS = "jan|fe|m[aä]|a[pvbuog]|ju|sep|o[ck]t|nov|d[eéi][czs]|ene"
_TIMES_TEN = r" ?[x×*·⋅] ?10 ?(?:\^|\*\*) ?"
_EXPONENT = "(?:e[-+]?[0-9]+)?"
_THOUSANDS = "[1-9][0-9]{0,2}"
_ZEROS = "٠۰०০๐"  # of the Arabic, Persian, Devanagari, Bengali and Thai digits

# What a spreadsheet makes of a fraction.
DATE = (
    r"^(?:[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ t].*)?|0[0-9]/[0-9]{2}|[0-9]{2}/0[0-9]"
    rf"|[0-9]+月[0-9]+日|[0-9]{{1,2}}[-./ ]+(?:{_MONTHS})[{_LETTER}]*[-./ 0-9]*"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./ ]+[0-9][0-9, ]*)$"
)

TABLE: dict[str, Any] = {
    # Replaced before Unicode's normal form, which would turn 1½ into 11/2, and 2² into 22.
    "before": [
        (r"[\u200b-\u200f\u202a-\u202e\u2060\ufeff]", ""),
        ("([¼-¾⅐-⅞])", r" \1"),
        ("([⁺⁻]?[⁰¹²³⁴-⁹]+|[₀-₉]+)", r"^\1"),
    ],
    "characters": {
        **dict.fromkeys("−–—‐‑‒", "-"),
        **dict.fromkeys("⁄∕÷", "/"),
        "’": "'",
        **{chr(ord(zero) + digit): str(digit) for zero in _ZEROS for digit in range(10)},
    },
    # Spreadsheets and Moodle keep a cell as text by writing '-3 or ="-3".
    "quoting": [("^' ?", ""), ('^=" ?(.*?) ?"$', r"\1")],
    # These bring a number to `form`, in turn.
    "rewrites": [
        (rf"^(?:(?:[{_LETTER}][{_LETTER}0-9^]{{0,11}} ?)?[=≈]|~) ?", ""),  # m = 0.5
        (DATE, "a date"),
        (_TIMES_TEN + r"\(([-+]?[0-9]+)\)", r"e\1"),
        (_TIMES_TEN + r"([-+]?[0-9]+)", r"e\1"),
        (r"\( ?([-+][^()/]*?) ?\)", r"\1"),  # (3) is left, as it may be an accountant's -3
        (r"^([-+]?) ?\( ?([^()]*/[^()]*?) ?\)( ?%)?$", r"\1\2\3"),
        (" ?/ ?", "/"),
        (" ([%e])", r"\1"),
        ("(^|/)([-+]) ", r"\1\2"),
    ],
    # A sign, the whole part of a mixed number, a numerator, a signed denominator, per cent.
    "form": r"^([-+]?)(?:([0-9]+) (?=[0-9]+/[0-9]+%?$))?([^/%]+)(?:/([-+]?)([^/%]+))?(%?)$",
    # A pattern, its separator of thousands and its decimal mark. Each that fits gives a reading.
    "notations": [
        (rf"^(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}$", "", "."),
        (rf"^(?:[0-9]+,[0-9]*|,[0-9]+){_EXPONENT}$", "", ","),
        (rf"^{_THOUSANDS}(?:,[0-9]{{3}})+(?:\.[0-9]+)?$", ",", "."),
        (rf"^{_THOUSANDS}(?:\.[0-9]{{3}})+(?:,[0-9]+)?$", ".", ","),
        (rf"^{_THOUSANDS}(?: [0-9]{{3}})+(?:[.,][0-9]+)?$", " ", ","),
        (rf"^{_THOUSANDS}(?:'[0-9]{{3}})+(?:[.,][0-9]+)?$", "'", ","),
    ],
    # For each number of decimals that can be asked for: the commas likelier to mark thousands.
    # Nobody writes 6,000 for 6, unless three decimals are wanted.
    "thousands": [",[0-9]{3}", ",[0-9]{2}0", ",[0-9]{2}0", "^$", ",[0-9]{2}0"],
}

_CHARACTERS = str.maketrans(TABLE["characters"])


def tidied(response: str) -> str:
    """Return a response in lower case, with plain signs and digits, and single spaces."""
    text = unicodedata.normalize("NFKC", _rewritten(response, "before")).translate(_CHARACTERS)
    return _rewritten(" ".join(text.lower().split()), "quoting")


def readings(response: str, decimals: int = 2) -> list[float]:
    """Return the numbers that a response could mean, the likeliest first; none if it is no number.

    Most responses have one reading. `8,944` has two, and so has `50%`: 0.5 and 50. `decimals` is
    how many were asked for.
    """
    form = re.match(TABLE["form"], _rewritten(tidied(response), "rewrites"))
    if not form:
        return []
    sign, whole, above, lower_sign, below, percent = form.groups("")
    found = []
    for top, bottom in itertools.product(_values(above, decimals), _values(below or "1", decimals)):
        if not bottom or (whole and top >= bottom):
            continue
        size = float(whole or 0) + top / bottom
        number = size if (sign == "-") == (lower_sign == "-") else -size
        found += [number / 100, number] if percent else [number]
    return [number for number in found if math.isfinite(number)]


def _rewritten(text: str, step: str) -> str:
    for pattern, replacement in TABLE[step]:
        text = re.sub(pattern, replacement, text)
    return text


def _values(digits: str, decimals: int) -> list[float]:
    values = [
        float(digits.replace(separator, "").replace(mark, "."))
        for pattern, separator, mark in TABLE["notations"]
        if re.match(pattern, digits)
    ]
    return values[::-1] if re.search(TABLE["thousands"][decimals], digits) else values
