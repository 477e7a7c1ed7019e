"""Deriving keys again from a mended question, for the variants that it still shows unchanged.

A mended key changes which choices a draw would pick. So the question is asked here for all of its
statements, or for its key alone, and the choices that were handed out are looked up by their text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...course import Course
from ...errors import CourseError, NumgradeError, UsageError, unknown
from ..authoring import answers, blanks
from ..authoring.answers import Ask, exact_tolerance
from ..authoring.blanks import choice_of, halves
from ..authoring.chance import Chance, Rejected
from ..authoring.showing import is_number
from ..drafts import Draft
from ..drawing import redraw
from ..formats.typesetting import PAGE, check_markup
from ..items import Answer, Item, Part
from ..questions import ASKS, Question
from .keys import Keys, key_of

_LISTED = 0  # the weight, which no author can give, of a part that holds all its statements


@dataclass(frozen=True)
class Correction:
    """What became of one question's variants. `refused` gives the reason for each code."""

    question: str
    total: int
    changed: int
    refused: dict[str, str]


class _Changed(Exception):
    """The question no longer shows what was handed out."""


def correct_key(course: Course, keys: Keys, name: str) -> tuple[Keys, Correction]:
    """Return the keys with those of the question `name` as its file now gives them."""
    items = {code: v.item for code, v in keys.handed_out.items() if v.item.question == name}
    if not items:
        asked = {variant.item.question for variant in keys.handed_out.values()}
        raise UsageError(unknown(f"question in {keys.quiz}", name, asked))
    question, corrections = _Unabridged(course, name), dict(keys.corrections)
    refused, changed = {}, 0
    for code, item in items.items():
        try:
            corrected = _corrected(item, redraw(question, item.seed))
            with question.template.blamed():
                check_markup(corrected, PAGE)
        except (_Changed, CourseError) as error:
            refused[code] = str(error).rstrip(".")
            continue
        changed += key_of(corrected) != key_of(keys.variants[code].item)
        corrections[code] = corrected
        if corrected == item:
            del corrections[code]
    if len(refused) == len(items):
        raise NumgradeError(
            f"No key of {name} can be corrected: {next(iter(refused.values()))}. Mend only the "
            "key, the hints and the solution until this is done. Nothing was changed."
        )
    return replace(keys, corrections=corrections), Correction(name, len(items), changed, refused)


def _corrected(old: Item, new: Item) -> Item:
    parts = {part.label: part for part in new.parts}
    if old.stem != new.stem or any(part.label not in parts for part in old.parts):
        raise _Changed("its text or its numbers are not those that were handed out")
    corrected = tuple(_corrected_part(part, parts[part.label]) for part in old.parts)
    return replace(old, parts=corrected, solution=new.solution, plots=old.plots | new.plots)


def _corrected_part(old: Part, new: Part) -> Part:
    is_listed = new.weight == _LISTED
    if is_listed and new.kind == "true_false":
        claims = {f"{new.prompt}\n\n{claim.text}".strip(): claim for claim in new.answers}
        if claim := claims.get(old.prompt):
            sides = zip(old.answers, (claim.right, not claim.right), strict=True)
            judged = [
                replace(a, right=right, hint="" if right else claim.hint) for a, right in sides
            ]
            new = replace(new, prompt=old.prompt, answers=tuple(judged))
    if old.is_entry:
        entries = map(new.entry, range(len(new.blanks)))
        new = next((entry for entry in entries if entry.prompt == old.prompt), new)
    if is_listed and new.kind in ("matching", "ordering") and new.kind == old.kind:
        new = replace(new, blanks=_listed_blanks(old, new.answers))
    is_alike = (old.kind, old.prompt, old.instruction) == (new.kind, new.prompt, new.instruction)
    if not is_alike or len(old.blanks) != len(new.blanks):
        raise _Changed("its text or its numbers are not those that were handed out")
    if old.blanks:
        return replace(old, blanks=tuple(map(_corrected_part, old.blanks, new.blanks)))
    if old.kind in ("number", "text"):
        # Older builds allowed a whole unit around an exact key. They keep that with their key.
        keeps = old.answers[0].value == new.answers[0].value and (old.tolerance, new.tolerance) == (
            10.0**-old.decimals,
            exact_tolerance(old.decimals),
        )
        return replace(old, answers=new.answers, tolerance=(old if keeps else new).tolerance)

    now = {answer.text: answer for answer in new.answers}
    shown = {answer.text for answer in old.answers}
    if is_listed and not shown <= now.keys():
        raise _Changed("its choices are not those that were handed out")
    # A number that was not offered is another key. Words that were not may only be reworded.
    if not is_listed and any(
        a.right and a.value is None and a.text not in shown for a in now.values()
    ):
        raise _Changed("its key is not among the choices that were handed out")
    choices = (now.get(answer.text, replace(answer, right=False)) for answer in old.answers)
    return replace(old, answers=tuple(choices))


def _listed_blanks(old: Part, listed: Sequence[Answer]) -> tuple[Part, ...]:
    """Return the blanks of a matching or an ordering, with the keys that its list now gives."""
    if old.kind == "ordering":
        rows = [("", step.text, step.hint) for step in listed]
    else:
        pairs = {halves(pair)[0]: (*halves(pair), pair.hint) for pair in listed}
        rows = [pairs[blank.prompt] for blank in old.blanks if blank.prompt in pairs]
    choices = [answer.text for answer in old.blanks[0].answers]
    if any(key not in choices for _, key, _ in rows):
        raise _Changed("its key is not among the choices that were handed out")
    return tuple(choice_of(prompt, key, choices, hint) for prompt, key, hint in rows)


class _Unabridged(Question):
    """A question whose parts hold all their statements, and that no wrong answer can spoil."""

    def draft(self, rng: np.random.Generator, **replaced: object) -> Draft:
        asks = {ask.__name__: _whole(ask) for ask in ASKS}
        return super().draft(rng, **replaced, **asks)


def _whole(asking: Callable[..., Ask]) -> Callable[..., Ask]:
    def ask(*arguments: Any, **settings: Any) -> Ask:
        usual = asking(*arguments, **settings)

        def make(chance: Chance, listed: Sequence[Answer]) -> Part:
            if usual.listed:
                return Part(usual.kind, "", "", tuple(listed), _LISTED)
            try:
                return usual.make(chance, listed)
            except Rejected:  # a wrong answer now meets the key, but the draw was handed out
                if asking in (answers.number, answers.short_text, blanks.array):
                    return asking(*arguments[:1], **settings).make(chance, listed)
                if asking is blanks.gap:
                    raise
                key = arguments[0] if arguments else settings.pop("key")
                other = key + 1000 if is_number(key) else ""
                return asking(key, other, **{**settings, "show": 2}).make(chance, listed)

        return replace(usual, make=make)

    return ask
