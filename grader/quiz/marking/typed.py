"""Reading a response as its writer meant it. It is matched against patterns, and never run."""

import math
import re
import unicodedata

from ..items import LETTERS

LONGEST_RESPONSE = 200  # characters

_BLANKS = {"", "-", "--", "n/a", "blank", "no answer", "idk"}
_SIGNS = str.maketrans({**dict.fromkeys("−–—‐‑‒", "-"), **dict.fromkeys("⁄∕÷", "/"), "’": "'"})
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_LEAD = re.compile(r"(?:[^\W\d]\w{0,11} ?)?[=≈] ?|~ ?")  # as in `m = 0.5`
_PLAIN = re.compile(r"\d+(?:[.,]\d*)?|[.,]\d+")
_GROUPED = re.compile(r"([1-9]\d{0,2}([ ,.'])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_SCALED = re.compile(r"(.+?) ?(?:e|[x×*·⋅] ?10 ?(?:\^|\*\*) ?)([-+]?\d+|\([-+]?\d+\))")
_MIXED = re.compile(r"(\d+) (\d+) ?/ ?(\d+)")
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ t].*)?|0\d/\d\d|\d\d/0\d|\d+月\d+日"
    r"|\d{1,2}[-./ ]+(?:jan|fe|m[aä]|a[pvbuog]|ju|sep|o[ck]t|nov|d[eéi][czs]|ene)\w*\.?[-./ \d]*"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./ ]+\d[\d, ]*"
)
# Spreadsheets and Moodle write these two words in their own language.
_TRUE = "true t yes y 1 wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda"
_FALSE = "false f no n 0 falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda"
_TRUTHS = dict.fromkeys(_TRUE.split(), 0) | dict.fromkeys(_FALSE.split(), 1)


class Unclear(ValueError):
    """A response that a person must read. The message follows it, and says what to type."""


def is_blank(response: str) -> bool:
    """Does this say that there was no response?"""
    return len(response) <= LONGEST_RESPONSE and _tidied(response) in _BLANKS


def read_number(response: str) -> float:
    """Return the number in `0,5`, `1/2`, `5e-1`, `50%` or the like, or raise `Unclear`."""
    text = _tidied(response)
    if lead := _LEAD.match(text):
        text = text[lead.end() :]
    if _DATE.fullmatch(text):
        raise Unclear(
            "looks like a date, which a spreadsheet makes of a fraction. "
            "Type it again after an apostrophe, as in '1/2"
        )
    try:
        number = _quotient(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
    except ArithmeticError:
        number = math.nan
    if not math.isfinite(number):
        raise Unclear("is not one number. Type the number that it means, or - if it means none")
    return number


def other_reading(response: str) -> float | None:
    """Return what a response could mean instead: 50 for `50%`, and 1234 for `1.234`."""
    text = _tidied(response)
    if text.endswith("%"):
        return read_number(response) * 100
    return float(text.replace(".", "")) if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else None


def read_letters(response: str, count: int) -> list[int]:
    """Return the positions in `B`, `(b)`, `AC` or `a and c`, among `count` choices."""
    letters = re.sub(r"\band\b|[ ,;.+&()\[\]]", "", _tidied(response)).upper()
    known = LETTERS[:count]
    if not letters or len(set(letters)) < len(letters) or not set(letters) <= set(known):
        raise Unclear(f"is not a choice. Type letters from A to {known[-1]}, or - for none")
    return sorted(map(known.index, letters))


def read_truth(response: str) -> int:
    """Return the position of the choice: 0 for True, and 1 for False."""
    if (position := _TRUTHS.get(_tidied(response).removesuffix("."))) is None:
        raise Unclear("is neither True nor False. Type one of those, or - for none")
    return position


def _tidied(response: str) -> str:
    if len(response) > LONGEST_RESPONSE:
        raise Unclear(f"has more than {LONGEST_RESPONSE} characters. Type only the answer")
    # Normalising alone would turn 1½ into 11/2, and 2² into 22.
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", _INVISIBLE.sub("", response))
    text = re.sub("[⁺⁻]?[⁰¹²³⁴-⁹]+|[₀-₉]+", r"^\g<0>", text)
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).casefold().split())
    # Spreadsheets and Moodle keep a cell as text by writing '-3 or ="-3".
    return re.sub(r'^="(.*)"$', r"\1", text.removeprefix("'")).strip()


def _quotient(text: str) -> float:
    sign, unsigned = _signed(text)
    if mixed := _MIXED.fullmatch(unsigned):
        whole, top, bottom = map(float, mixed.groups())
        return sign * (whole + top / bottom) if top < bottom else math.nan
    above, slash, below = unsigned.partition("/")
    if not slash:
        return sign * _decimal(unsigned)
    lower_sign, below = _signed(below.strip())
    return sign * lower_sign * _decimal(above.strip()) / _decimal(below)


def _signed(text: str) -> tuple[int, str]:
    if re.fullmatch(r"\([-+][^()]*\)", text):  # without a sign, brackets may be an accountant's
        text = text[1:-1]
    return -1 if text.startswith("-") else 1, re.sub(r"^[-+] ?", "", text)


def _decimal(text: str) -> float:
    """Return a number that has no sign, or NaN."""
    scaled = _SCALED.fullmatch(text)
    digits, power = (scaled[1], scaled[2].strip("()")) if scaled else (text, "0")
    if not scaled and re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        readings = digits.replace(",", "."), digits.replace(",", "")
        raise Unclear("could mean {} or {}. Type the one that was meant".format(*readings))
    if _PLAIN.fullmatch(digits):
        return float(f"{digits.replace(',', '.')}e{power}")
    if grouped := _GROUPED.fullmatch(digits):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}e{power}")
    return math.nan
