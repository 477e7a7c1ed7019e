"""Reading a response as its writer meant it. It is matched against patterns, and never run."""

import re

from ..items import LETTERS, Part
from ..numbers import DATE, readings, tidied

LONGEST_RESPONSE = 200  # characters

_BLANKS = {"", "-", "--", "n/a", "blank", "no answer", "idk"}
# Spreadsheets and Moodle write these two words in their own language.
_TRUE = "true t yes y 1 wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda"
_FALSE = "false f no n 0 falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda"
_TRUTHS = dict.fromkeys(_TRUE.split(), 0) | dict.fromkeys(_FALSE.split(), 1)
# Between an array's entries. A comma comes last, as it may be a decimal mark.
_SEPARATORS = (";", r",?[; ]+", "[,; ]+")


class Unclear(ValueError):
    """A response that a person must read. The message follows it, and says what to type."""


def is_blank(response: str) -> bool:
    """Does this say that there was no response?"""
    return len(response) <= LONGEST_RESPONSE and tidied(response) in _BLANKS


def read_number(response: str, decimals: int = 2) -> list[float]:
    """Return what `0,5`, `1/2`, `50%` or the like could mean, the likeliest reading first."""
    if re.match(DATE, _limited(response)):
        raise Unclear(
            "looks like a date, which a spreadsheet makes of a fraction. "
            "Type it again after an apostrophe, as in '1/2"
        )
    if not (numbers := readings(response, decimals)):
        raise Unclear("is not one number. Type the number that it means, or - if it means none")
    return numbers


def read_letters(response: str, count: int) -> list[int]:
    """Return the positions in `B`, `(b)`, `AC` or `a and c`, among `count` choices."""
    letters = re.sub(r"\band\b|[ ,;.+&()\[\]]", "", _limited(response)).upper()
    known = LETTERS[:count]
    if not letters or len(set(letters)) < len(letters) or not set(letters) <= set(known):
        raise Unclear(f"is not a choice. Type letters from A to {known[-1]}, or - for none")
    return sorted(map(known.index, letters))


def read_truth(response: str) -> int:
    """Return the position of the choice: 0 for True, and 1 for False."""
    if (position := _TRUTHS.get(_limited(response).removesuffix("."))) is None:
        raise Unclear("is neither True nor False. Type one of those, or - for none")
    return position


def read_blanks(response: str, part: Part) -> list[str]:
    """Return the response to each of a part's blanks, from `CA-B` or `1; -2.5; 4`."""
    _limited(response)
    count = len(part.blanks)
    if part.kind == "array":
        text = " ".join(re.sub(r"[\[\]]|^'?\s*\((.*)\)\s*$", r" \1 ", response).split())
        for separator in _SEPARATORS:
            if len(entries := re.split(separator, text)) == count:
                return [entry.strip() for entry in entries]
        raise Unclear(
            f"is not {count} numbers. Type them row by row with ; between, and - for an empty one"
        )
    letters = re.sub(r"[ ,;.>→()\[\]]", "", tidied(response).replace("->", "")).upper()
    if len(letters) == 2 * count - 1 and set(letters[1::2]) == {"-"}:  # C-A-B
        letters = letters[::2]
    if len(letters) != count:
        raise Unclear(f"is not {count} letters. Type one for each box, and - for an empty one")
    return list(letters)


def _limited(response: str) -> str:
    if len(response) > LONGEST_RESPONSE:
        raise Unclear(f"has more than {LONGEST_RESPONSE} characters. Type only the answer")
    return tidied(response)
