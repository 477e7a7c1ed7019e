"""From responses to a record. The record keeps them, so that it can be marked again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...gradebook.adjustments import FILE_NAME
from ...judging.records import Check, Outcome, Record, TaskResult
from ..builds import Variant
from ..items import Answer, Item, Mark, Part
from .entries import Answered, quoted
from .keys import Keys
from .typed import (
    LONGEST_RESPONSE,
    Unclear,
    is_blank,
    other_reading,
    read_letters,
    read_number,
    read_truth,
)

_DAY_NUMBERS = range(43_831, 54_789)  # how a spreadsheet stores the dates of 2020 to 2049
_PERCENTAGE = re.compile(r"per ?cent|%", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    """What a response to a part earns. `share` is None while there is a `doubt`."""

    part: Part
    points: float
    response: str
    share: float | None
    matched: tuple[Answer, ...] = ()
    doubt: str = ""
    blank: bool = False

    @property
    def slips(self) -> list[Answer]:
        """The wrong choices that were made, or the wrong number that was recognised."""
        return [answer for answer in self.matched if not answer.right]

    @property
    def omissions(self) -> list[Answer]:
        """The right choices that were left out, where several could be chosen."""
        chosen = self.matched if self.part.kind == "multiple" else ()
        return [a for a in self.part.answers if chosen and a.right and a not in chosen]

    @property
    def message(self) -> str:
        if self.share is None:
            return "This needs a mark by hand."
        if self.blank:
            return "No response."
        return "Right." if self.share == 1 else "Partly right." if self.share else "Not right."


def verdicts(variant: Variant, responses: Iterable[str]) -> list[Verdict]:
    """Mark the response to each part of a variant."""
    item, found = variant.item, []
    for part, points, text in zip(item.parts, item.shares(variant.points), responses, strict=True):
        try:
            if not any(answer.right for answer in part.answers):
                raise Unclear("cannot be marked, as the corrected key is none of the choices")
            blank = is_blank(text)
            mark = Mark(0.0) if blank else _mark(item, part, text)
            found.append(Verdict(part, points, text, mark.share, mark.matched, blank=blank))
        except Unclear as error:
            found.append(Verdict(part, points, text, None, doubt=str(error)))
    return found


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


def marked_variants(record: Record, keys: Keys) -> dict[str, list[tuple[Variant, list[Verdict]]]]:
    """Return, for each task in a record, the variants that were asked and their verdicts."""
    found = defaultdict(list)
    for answered in answers_in(record, keys):
        variant = keys.variants[answered.code]
        found[answered.task].append((variant, verdicts(variant, answered.responses)))
    return dict(found)


def _mark(item: Item, part: Part, response: str) -> Mark:
    if part.kind == "number":
        return _mark_number(item, part, response)
    if part.kind == "true_false":
        return part.mark_choices([read_truth(response)])
    positions = read_letters(response, len(part.answers))
    if part.kind == "multiple":
        return part.mark_choices(positions)
    if len(positions) > 1:
        raise Unclear("is more than one choice. Type the one that counts, or - if none does")
    chosen = part.answers[positions[0]]
    return Mark(float(chosen.right), (chosen,))  # a corrected key may make two choices right


def _mark_number(item: Item, part: Part, response: str) -> Mark:
    number, other = read_number(response), other_reading(response)
    mark = part.mark_number(number)
    if not mark.share and other is not None and part.mark_number(other).share:
        if "%" in response and _PERCENTAGE.search(item.stem + part.prompt):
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
    mistakes = [slip.mistake for verdict in marked for slip in verdict.slips if slip.mistake]
    return TaskResult(
        name,
        None if any(verdict.doubt for verdict in marked) else earned,
        round(sum(verdict.points for verdict in marked), 6),
        tuple(_check(name, verdict, place) for verdict in marked),
        ", ".join(dict.fromkeys(mistakes)) or None,
    )


def _check(task: str, verdict: Verdict, place: str) -> Check:
    response = verdict.response[: LONGEST_RESPONSE + 1]
    if verdict.doubt:
        detail = (
            f"{place}, {task}{verdict.part.label}: {quoted(response)} {verdict.doubt}. "
            f"You can also mark {task} by hand, in {FILE_NAME}."
        )
        return Check("correctness", "error", verdict.message, detail=detail, response=response)
    hint = " ".join(filter(None, (a.hint for a in verdict.slips + verdict.omissions)))
    outcome: Outcome = "passed" if verdict.share == 1 else "failed"
    return Check("correctness", outcome, verdict.message, hint, response=response)
