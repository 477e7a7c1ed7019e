"""From responses to a record. The record keeps them, so that it can be marked again."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...gradebook.decisions import ADJUSTMENTS
from ...judging.records import Check, Outcome, Record, TaskResult
from ..builds import QuizVariant
from ..items import Answer, Earned, Item, Part, plain_words
from .entries import Answered, quoted
from .keys import Keys
from .typed import (
    LONGEST_RESPONSE,
    Unclear,
    is_blank,
    read_blanks,
    read_letters,
    read_number,
    read_truth,
)

_DAY_NUMBERS = range(43_831, 54_789)  # how a spreadsheet stores the dates of 2020 to 2049
_LEAST_LIKENESS = 0.75  # of a word to the key, from which it may be the key misspelt


@dataclass(frozen=True)
class MarkedPart:
    """What a response to a part earns. `share` is None while there is a `doubt`.

    `matched` holds the answers that the response was taken for, in all of the part's `blanks`.
    """

    part: Part
    points: float
    response: str
    share: float | None
    matched: tuple[Answer, ...] = ()
    doubt: str = ""
    blank: bool = False
    blanks: tuple["MarkedPart", ...] = ()

    @property
    def mistakes(self) -> list[Answer]:
        """The wrong choices that were made, or the wrong number that was recognised."""
        return [answer for answer in self.matched if not answer.right]

    @property
    def omissions(self) -> list[Answer]:
        """The right choices that were left out, where several could be chosen."""
        chosen = self.matched if self.part.kind == "multiple" else ()
        return [a for a in self.part.answers if chosen and a.right and a not in chosen]

    @property
    def hints(self) -> list[str]:
        """What the question's author has to say about this response."""
        return list(dict.fromkeys(a.hint for a in self.mistakes + self.omissions if a.hint))

    @property
    def message(self) -> str:
        if self.share is None:
            return "This needs a mark by hand."
        if self.blank:
            return "No response."
        return "Right." if self.share == 1 else "Partly right." if self.share else "Not right."


def verdicts(variant: QuizVariant, responses: Iterable[str]) -> list[MarkedPart]:
    """Mark the response to each part of a variant."""
    item = variant.item
    parts = zip(item.parts, item.shares(variant.points), responses, strict=True)
    return [mark_part(item, part, points, response) for part, points, response in parts]


def mark_part(item: Item, part: Part, points: float, response: str) -> MarkedPart:
    """Mark the response to one part of `item`, or to one blank of a part."""
    try:
        if not all(any(answer.right for answer in field.answers) for field in part.fields):
            raise Unclear("cannot be marked, as the corrected key is none of the choices")
        if response.startswith("?"):
            raise Unclear("could not be read. Type what was meant, or - for no response")
        if is_blank(response) and not (part.kind == "text" and part.mark_text(response).matched):
            return MarkedPart(part, points, response, 0.0, blank=True)
        if part.blanks:
            return _mark_blanks(item, part, points, response)
        credit = _credit(item, part, response)
        return MarkedPart(part, points, response, credit.share, credit.matched)
    except Unclear as error:
        return MarkedPart(part, points, response, None, doubt=str(error))


def score(student: str, answers: Iterable[Answered], keys: Keys, place: str) -> Record:
    """Return the record of one attempt. `place` names its file and row."""
    by_task: dict[str, list[Answered]] = defaultdict(list)
    for answered in answers:
        by_task[answered.task].append(answered)
    tasks = tuple(_task(name, own, keys, place) for name, own in by_task.items())
    doubts = tuple(check.detail for task in tasks for check in task.checks if check.detail)
    return Record(
        student,
        "needs_attention" if doubts else "graded",
        None if doubts else round(sum(task.score or 0.0 for task in tasks), 6),
        round(sum(task.max_score for task in tasks), 6),
        doubts,
        tasks,
        {name: " ".join(answered.code for answered in own) for name, own in by_task.items()},
    )


def answers_in(record: Record, keys: Keys) -> Iterator[Answered]:
    """Yield what `score` was given, for the tasks whose variants are all on record."""
    for task in record.tasks:
        codes = record.variant.get(task.name, "").split()
        responses = (check.response or "" for check in task.checks)
        for code in codes if all(code in keys.variants for code in codes) else ():
            parts = keys.variants[code].item.parts
            yield Answered(task.name, code, tuple(next(responses) for _ in parts))


def marked_variants(
    record: Record, keys: Keys
) -> dict[str, list[tuple[QuizVariant, list[MarkedPart]]]]:
    """Return, for each task in a record, the variants that were asked and their verdicts."""
    found = defaultdict(list)
    for answered in answers_in(record, keys):
        variant = keys.variants[answered.code]
        found[answered.task].append((variant, verdicts(variant, answered.responses)))
    return dict(found)


def _mark_blanks(item: Item, part: Part, points: float, response: str) -> MarkedPart:
    entries = zip(part.blanks, read_blanks(response, part), strict=True)
    each = points / len(part.blanks)
    marked = tuple(mark_part(item, blank, each, entry) for blank, entry in entries)
    for own in marked:
        if own.doubt:
            raise Unclear(f"holds {quoted(own.response)}, which {own.doubt}")
    share = sum(own.share or 0 for own in marked) / len(marked)
    matched = tuple(answer for own in marked for answer in own.matched)
    is_empty = all(own.blank for own in marked)
    return MarkedPart(part, points, response, share, matched, blank=is_empty, blanks=marked)


def _credit(item: Item, part: Part, response: str) -> Earned:
    if part.kind == "number":
        return _mark_number(item, part, response)
    if part.kind == "text":
        return _mark_text(part, response)
    if part.kind == "true_false":
        return part.mark_choices([read_truth(response)])
    positions = read_letters(response, len(part.answers))
    if part.kind == "multiple":
        return part.mark_choices(positions)
    if len(positions) > 1:
        raise Unclear("is more than one choice. Type the one that counts, or - if none does")
    chosen = part.answers[positions[0]]
    return Earned(float(chosen.right), (chosen,))  # a corrected key may make two choices right


def _mark_text(part: Part, response: str) -> Earned:
    credit, typed = part.mark_text(response), plain_words(response[:LONGEST_RESPONSE])
    for key in () if credit.matched else (a.text for a in part.answers if a.right):
        holds_key = re.search(rf"(?<!\w){re.escape(plain_words(key))}(?!\w)", typed)
        likeness = difflib.SequenceMatcher(None, typed, plain_words(key)).ratio()
        if holds_key or likeness >= _LEAST_LIKENESS:
            raise Unclear(f'is nearly "{key}". Type that if it is right, or - if it is not')
    return credit


def _mark_number(item: Item, part: Part, response: str) -> Earned:
    number, *others = read_number(response, part.decimals)
    mark = part.mark_number(number)
    for other in () if mark.share else others:
        if part.mark_number(other).share:
            if "%" in response and item.speaks_of_percent:
                return part.mark_number(other)
            raise Unclear(f"could mean {number:g} or {other:g}. Type the one that was meant")
    is_day = response.isdecimal() and int(response) in _DAY_NUMBERS
    if is_day and not mark.matched and abs(part.answers[0].value or 0) < 1000:
        raise Unclear(
            "looks like the number of a date, which a spreadsheet makes of a fraction. "
            f"Type the fraction after an apostrophe, as in '1/2; or {response}.0 if that was meant"
        )
    return mark


def _task(name: str, answers: list[Answered], keys: Keys, place: str) -> TaskResult:
    marked = [v for a in answers for v in verdicts(keys.variants[a.code], a.responses)]
    earned = round(sum(verdict.points * (verdict.share or 0) for verdict in marked), 6)
    mistakes = [a.mistake for verdict in marked for a in verdict.mistakes if a.mistake]
    return TaskResult(
        name,
        None if any(verdict.doubt for verdict in marked) else earned,
        round(sum(verdict.points for verdict in marked), 6),
        tuple(_check(name, verdict, place) for verdict in marked),
        ", ".join(dict.fromkeys(mistakes)) or None,
    )


def _check(task: str, verdict: MarkedPart, place: str) -> Check:
    response = verdict.response[: LONGEST_RESPONSE + 1]
    if verdict.doubt:
        detail = (
            f"{place}, {task}{verdict.part.label}: {quoted(response)} {verdict.doubt}. "
            f"You can also mark {task} by hand, in {ADJUSTMENTS}."
        )
        return Check("correctness", "error", verdict.message, detail=detail, response=response)
    hint = " ".join(verdict.hints)
    outcome: Outcome = "passed" if verdict.share == 1 else "failed"
    return Check("correctness", outcome, verdict.message, hint, response=response)
