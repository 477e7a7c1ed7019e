"""Asking for several things in one part: a matching, an ordering, gaps in a sentence, an array.

Each is a row of blanks, and a blank is a single choice or a number. So every format shows and
marks these by the rules that it has for those two.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..items import LETTERS, Answer, Part
from .answers import Ask, empty_part, number, text_choices
from .chance import Chance, Flawed, Rejected
from .mistakes import wrongs_in

ARROW = " -> "  # between the two halves of a pair
MOST_ENTRIES = 16  # of an array


def matching(*, show: int = 4, weight: int = 1) -> Ask:
    """Ask which right half goes with each of `show` left halves, from the pairs in the list."""
    part = empty_part("matching", weight, show=show)

    def make(chance: Chance, listed: Sequence[Answer]) -> Part:
        pairs = [pair for pair in listed if pair.right]
        lefts = [halves(pair)[0] for pair in pairs]
        if len(set(lefts)) < len(lefts):
            raise Flawed(f"two pairs begin alike: {max(lefts, key=lefts.count)}")
        rows = chance.pick(pairs, min(show, len(pairs)))
        rights = list(dict.fromkeys(halves(pair)[1] for pair in rows))
        if len(rights) < 2:
            raise Rejected("a matching needs pairs with at least two different right halves")
        spares = (halves(spare)[1] for spare in listed if not spare.right)
        choices = list(dict.fromkeys([*rights, *spares]))[: len(LETTERS)]
        choices = chance.pick(choices, len(choices))
        blanks = [choice_of(*halves(pair), choices, pair.hint) for pair in rows]
        return replace(part, blanks=tuple(blanks))

    return Ask("matching", make, show=show)


def ordering(*, weight: int = 1) -> Ask:
    """Ask for the order of the steps in the list, which gives them in their right order."""
    part = empty_part("ordering", weight)

    def make(chance: Chance, listed: Sequence[Answer]) -> Part:
        steps = [step.text for step in listed]
        if not 2 <= len(steps) <= len(LETTERS):
            raise ValueError(f"an ordering has from 2 to {len(LETTERS)} steps, not {len(steps)}")
        if len(set(steps)) < len(steps):
            raise Flawed(f"two steps are equal: {max(steps, key=steps.count)}")
        choices = chance.pick(steps, len(steps))
        while choices == steps and len(steps) > 2:
            choices = chance.pick(steps, len(steps))
        blanks = [choice_of("", step.text, choices, step.hint) for step in listed]
        return replace(part, blanks=tuple(blanks))

    return Ask("ordering", make)


def gap(key: str, *wrongs: Any, weight: int = 1) -> Ask:
    """Ask which words belong at this place in a sentence. All the gaps of a part are one answer."""
    texts = [key, *(wrong.value for wrong in wrongs_in(wrongs))]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError("a gap's choices must be text; write a number as show(x)")
    if not 2 <= len(texts) <= len(LETTERS):
        raise ValueError(f"a gap has from 2 to {len(LETTERS)} choices, not {len(texts)}")
    if not all(map(is_plain, texts)):
        raise ValueError("a drop-down list shows only plain text; for formulas, use single()")
    part = empty_part("gaps", weight)

    def make(chance: Chance, _listed: Sequence[Answer]) -> Part:
        choices = text_choices(key, wrongs, 0)
        blank = Part("single", "", "", tuple(chance.pick(choices, len(choices))))
        return replace(part, blanks=(blank,))

    return Ask("gaps", make, key)


def array(
    key: Any, *wrongs: Any, decimals: int = 2, tolerance: float | None = None, weight: int = 1
) -> Ask:
    """Ask for a vector or a matrix. Each entry is marked as `number` marks one."""
    entries = np.asarray(key)
    if entries.dtype.kind not in "iuf" or entries.ndim not in (1, 2):
        raise ValueError(f"the key must be a vector or a matrix of numbers, not {key}")
    if not 2 <= entries.size <= MOST_ENTRIES:
        raise ValueError(f"an array has from 2 to {MOST_ENTRIES} entries, not {entries.size}")
    part = empty_part("array", weight, decimals)

    def make(chance: Chance, _listed: Sequence[Answer]) -> Part:
        mistakes = []
        for mistake in wrongs_in(wrongs):
            if np.shape(mistake.value) == entries.shape:
                mistakes.append(mistake)
            elif not mistake.optional:
                raise Flawed(f"a wrong answer does not have the key's shape, {entries.shape}")
        blanks = []
        for place, entry in enumerate(entries.ravel().tolist()):
            # A mistake may leave some entries right, so at each entry it is optional.
            own = [replace(m, value=np.ravel(m.value)[place], optional=True) for m in mistakes]
            blanks.append(
                number(entry, own, decimals=decimals, tolerance=tolerance).make(chance, ())
            )
        for mistake in mistakes:
            values = zip(blanks, np.ravel(mistake.value).tolist(), strict=True)
            if not mistake.optional and all(blank.mark_number(v).share for blank, v in values):
                raise Flawed(
                    f"the distractor {mistake.name or mistake.value} is within the tolerance of "
                    "the key; reject such draws with require(apart(key, ...))"
                )
        return replace(part, blanks=tuple(blanks), columns=entries.shape[-1])

    return Ask("array", make, entries.tolist())


def halves(pair: Answer) -> tuple[str, str]:
    """Return the two halves of a listed pair. A spare choice has no left half."""
    left, _, right = f" {pair.text}".partition(ARROW)
    return left.strip(), right.strip()


def choice_of(prompt: str, key: str, choices: Sequence[str], hint: str) -> Part:
    """Return a blank in which `key` is right, and any other of `choices` gets `hint`."""
    answers = [Answer(text, text == key, "" if text == key else hint) for text in choices]
    return Part("single", "", prompt, tuple(answers))


def is_plain(text: str) -> bool:
    """Return whether some Markdown reads the same as plain text, as in a drop-down list."""
    return not any(sign in text for sign in ("$", "`", "*", "\\", "]("))
