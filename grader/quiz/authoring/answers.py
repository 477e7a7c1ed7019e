"""Asking for one thing: a number, a choice, or a word. `blanks.py` asks for several at once.

An author's call checks its arguments, so that an error names its line, and returns an `Ask`. Once
the text is filled in, and the list of statements below the call is known, the ask makes the part.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..items import DECIMALS, LETTERS, SLACK, Answer, Kind, Part, plain_words
from .chance import Chance, Flawed, Rejected
from .mistakes import Wrong, wrongs_in
from .showing import ROUNDED, fixed, is_number

# Beyond this a float no longer holds four decimals, and nobody works the number by hand.
LARGEST_KEY = 1e11
LARGEST_WEIGHT = 100
LONGEST_TEXT = 60  # characters


@dataclass(frozen=True)
class Ask:
    """How to make a part: from its `key`, or without one from the list below the call."""

    kind: Kind
    make: Callable[[Chance, Sequence[Answer]], Part]
    key: object = None
    show: int = 0  # how many of the listed statements or pairs a student sees

    @property
    def listed(self) -> bool:
        return self.key is None

    def size(self, listed: Sequence[Answer]) -> int:
        """Return how much of a question these statements make, or 0 if they make none."""
        true = sum(statement.right for statement in listed)
        false = len(listed) - true
        if self.kind == "true_false":
            return bool(true) + bool(false)
        if self.kind == "matching":  # where only the spare choices are not right
            return min(self.show, true) if true > 1 else 0
        if not true or not false:
            return 0
        return min(self.show, false + (1 if self.kind == "single" else true))


def number(
    key: float, *wrongs: Any, decimals: int = 2, tolerance: float | None = None, weight: int = 1
) -> Ask:
    """Ask for a number.

    By default, a key that has to be rounded may be missed by one unit in the last decimal. One
    that is exact may be missed by only half of that, so that its neighbours are wrong.
    """
    if not is_number(key):
        raise ValueError(f"the key must be one number, not {key}")
    blank = empty_part("number", weight, decimals)
    unit = 10.0**-decimals
    allowed = (unit if decimals else 0.0) if tolerance is None else round(tolerance, DECIMALS)
    if not (unit / 2 if decimals else 0) <= allowed < math.inf:
        raise ValueError(f"the tolerance {tolerance} refuses a key rounded to {decimals} decimals")

    def make(_chance: Chance, _listed: Sequence[Answer]) -> Part:
        answers = _numbers(key, wrongs, decimals, 2 * allowed)
        is_exact = tolerance is None and abs(key - float(answers[0].text)) < unit / 1000
        within = exact_tolerance(decimals) if is_exact else allowed
        part = replace(blank, answers=tuple(answers), tolerance=within)
        if not part.mark_number(float(part.key)).share:
            raise Flawed(f"the key {key} is not a whole number; ask for decimals")
        return part

    return Ask("number", make, key)


def exact_tolerance(decimals: int) -> float:
    """Return the tolerance of a key that needs no rounding: it admits what rounds to the key."""
    return round(10.0**-decimals / 2, DECIMALS) if 0 < decimals < DECIMALS else 0.0


def single(key: Any = None, *wrongs: Any, show: int = 4, decimals: int = 2, weight: int = 1) -> Ask:
    """Ask for one of `show` choices: `key` and some of `wrongs`, or statements from the list."""
    blank = empty_part("single", weight, decimals, show)

    def make(chance: Chance, listed: Sequence[Answer]) -> Part:
        if is_number(key):
            right, *others = _numbers(key, wrongs, decimals, 10.0**-decimals * bool(decimals))
            chosen = [replace(a, text=f"${a.text}$") for a in _around(chance, right, others, show)]
        else:
            rights, others = _sides(listed if key is None else text_choices(key, wrongs, decimals))
            if not rights or not others:
                raise Flawed("a single choice needs a right choice and a wrong one")
            chosen = [chance.pick(rights), *chance.pick(others, min(show - 1, len(others)))]
        return replace(blank, answers=tuple(chance.pick(chosen, len(chosen))))

    return Ask("single", make, key, show)


def multiple(*, show: int = 4, weight: int = 1) -> Ask:
    """Ask which of `show` statements from the list are true. Some are, and some are not."""
    blank = empty_part("multiple", weight, show=show)

    def make(chance: Chance, listed: Sequence[Answer]) -> Part:
        rights, others = _sides(listed)
        if not rights or not others:
            raise Rejected("the statements are all true, or all false")
        count = min(show, len(listed))
        true = chance.integers(max(1, count - len(others)), min(count - 1, len(rights)))
        chosen = chance.pick(rights, true) + chance.pick(others, count - true)
        return replace(blank, answers=tuple(chance.pick(chosen, count)))

    return Ask("multiple", make, show=show)


def true_false(truth: Any = None, hint: str = "", *, weight: int = 1) -> Ask:
    """Ask whether the text above is true, or else whether a statement from the list is."""
    if truth is not None and not isinstance(truth, (bool, np.bool_)):
        raise ValueError(f"the key must be True or False, not {truth}")
    blank = empty_part("true_false", weight)

    def make(chance: Chance, listed: Sequence[Answer]) -> Part:
        claim = Answer("", bool(truth), hint)
        if truth is None:
            claim = chance.pick(chance.pick(filter(None, _sides(listed))))
        answers = tuple(
            Answer(str(said), said == claim.right, claim.hint * (said != claim.right))
            for said in (True, False)
        )
        return replace(blank, prompt=claim.text, answers=answers)

    return Ask("true_false", make, truth)


def short_text(key: Any, *wrongs: Any, weight: int = 1) -> Ask:
    """Ask for a word or a short phrase. `key` is the right one, or a list of all that are right."""
    keys = list(key) if isinstance(key, (list, tuple)) else [key]
    given = [*(Wrong(text) for text in keys), *wrongs_in(wrongs)]
    if not keys or not all(isinstance(one.value, str) and one.value.strip() for one in given):
        raise ValueError("the key and the wrong answers must be text; for a number, use number()")
    if any(len(one.value) > LONGEST_TEXT for one in given):
        raise ValueError(f"a text answer has at most {LONGEST_TEXT} characters")
    if any("<" in text for text in keys):
        raise ValueError("an LMS's export cuts a text answer short at <, so use single() or gap()")
    blank = empty_part("text", weight)

    def make(_chance: Chance, _listed: Sequence[Answer]) -> Part:
        answers = [
            Answer(" ".join(one.value.split()), place < len(keys), one.hint, one.name)
            for place, one in enumerate(given)
        ]
        right = {plain_words(text) for text in keys}
        for answer in answers[len(keys) :]:
            if plain_words(answer.text) in right:
                raise Flawed(f"the wrong answer {answer.text} is also a right one")
        return replace(blank, answers=tuple(answers))

    return Ask("text", make, keys[0])


def empty_part(kind: Kind, weight: int, decimals: int = 0, show: int = 2) -> Part:
    """Return a part with no text or answers yet, once its settings are checked."""
    ranges = {
        "weight": (weight, 1, LARGEST_WEIGHT),
        "decimals": (decimals, 0, DECIMALS),
        "show": (show, 2, len(LETTERS)),
    }
    for name, (value, least, most) in ranges.items():
        if value not in range(least, most + 1):
            raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return Part(kind, "", "", (), int(weight), int(decimals))


def _numbers(key: float, wrongs: Sequence[Any], decimals: int, gap: float) -> list[Answer]:
    """Return the key, then the wrong numbers, all more than `gap` apart."""
    if not abs(key) < LARGEST_KEY:
        raise Flawed(
            f"the key is {key}, which is not finite or is too large (from {LARGEST_KEY:g})"
        )
    answers = [Answer(fixed(key, decimals), True, value=round(float(key), DECIMALS) + 0.0)]
    mistakes = list(wrongs_in(wrongs))
    # One mistake may give another shape. If the author's own value does, or all do, that is a flaw.
    odd = [mistake for mistake in mistakes if not is_number(mistake.value)]
    if odd and (len(odd) == len(mistakes) > 1 or any(mistake.name is None for mistake in odd)):
        raise Flawed(f"a wrong answer is {odd[0].value!r}, not one number; does it need `take`?")
    for mistake in mistakes:
        if not is_number(mistake.value) or not abs(mistake.value) < LARGEST_KEY:
            continue
        value = round(float(mistake.value), DECIMALS) + 0.0
        answer = Answer(fixed(mistake.value, decimals), False, mistake.hint, mistake.name, value)
        near = [abs(value - (other.value or 0)) <= gap + SLACK for other in answers]
        _add(answers, answer, mistake, near)
    return answers


def text_choices(key: Any, wrongs: Sequence[Any], decimals: int) -> list[Answer]:
    """Return the key, then the wrong choices that differ from it and from each other."""

    def text(value: Any) -> str:
        if isinstance(value, str):
            return " ".join(value.split())
        whole = np.asarray(value).dtype.kind in "iu"
        return f"${fixed(value, 0 if whole else decimals)}$"

    def is_like_key(value: Any) -> bool:
        try:
            return np.shape(value) == np.shape(key) and bool(np.isfinite(value).all())
        except (TypeError, ValueError):
            return False

    if not isinstance(key, str) and not is_like_key(key):
        raise Flawed(f"the key is {key!r}, which is not finite")
    answers = [Answer(text(key), True)]
    for mistake in wrongs_in(wrongs):
        if isinstance(mistake.value, str) or (
            not isinstance(key, str) and is_like_key(mistake.value)
        ):
            alike = (
                mistake.value if isinstance(mistake.value, str) else _typed_as(key, mistake.value)
            )
            answer = Answer(text(alike), False, mistake.hint, mistake.name)
            _add(answers, answer, mistake, [other.text == answer.text for other in answers])
    return answers


def _typed_as(key: Any, value: Any) -> Any:
    # A choice that is written with more or fewer decimals than the others would stand out.
    whole = np.asarray(key).dtype.kind in "iu" and not np.any(np.asarray(value) % 1)
    return np.asarray(value, dtype=int if whole else float)


def _add(answers: list[Answer], answer: Answer, mistake: Wrong, near: Sequence[bool]) -> None:
    """Add a wrong answer. Two mistakes with one result become one answer, with both hints."""
    same = [is_near or a.text == answer.text for a, is_near in zip(answers, near, strict=True)]
    if same[0] and not mistake.optional:
        raise Flawed(
            f"the distractor {mistake.name or answer.text} is within the tolerance of the key "
            f"{answers[0].text}; reject such draws with require(apart(key, ...))"
        )
    if not any(same):
        answers.append(answer)
    elif not same[0]:
        first = answers[same.index(True)]
        hints = dict.fromkeys(filter(None, [first.hint, answer.hint]))
        names = dict.fromkeys(filter(None, [first.mistake, answer.mistake]))
        merged = replace(first, hint=" Or: ".join(hints), mistake=" or ".join(names) or None)
        answers[same.index(True)] = merged


def _around(chance: Chance, key: Answer, others: Sequence[Answer], show: int) -> list[Answer]:
    """Return `show` numbers, among which the key's rank is as random as `others` allow."""
    if len(others) < show - 1:
        raise Rejected(f"{show} choices need {show - 1} different wrong numbers")
    below = [other for other in others if (other.value or 0) < (key.value or 0)]
    above = [other for other in others if other not in below]
    rank = chance.integers(max(0, show - 1 - len(above)), min(show - 1, len(below)))
    return [key, *chance.pick(below, rank), *chance.pick(above, show - 1 - rank)]


def _sides(choices: Sequence[Answer]) -> tuple[list[Answer], list[Answer]]:
    texts = [choice.text.replace(ROUNDED, "") for choice in choices]
    if len(set(texts)) < len(texts):
        raise Flawed(f"two choices are equal: {max(texts, key=texts.count)}")
    return [c for c in choices if c.right], [c for c in choices if not c.right]
