"""A quiz's questions as one student had them, for their page."""

import functools
from dataclasses import dataclass

from markupsafe import Markup

from ..gradebook import Grade, Gradebook, Work
from ..quiz.formats.typesetting import PAGE, joined, page_block
from ..quiz.items import LETTERS, Item
from ..quiz.marking import Keys, Verdict, load_keys, marked_variants


@dataclass(frozen=True)
class Choice:
    letter: str
    text: Markup
    right: bool
    chosen: bool
    hint: Markup


@dataclass(frozen=True)
class Reply:
    """One part: what it asked, and what became of the response."""

    prompt: Markup
    verdict: Verdict
    choices: list[Choice]
    hints: list[Markup]  # of a wrong number


@dataclass(frozen=True)
class Asked:
    code: str
    stem: Markup
    replies: list[Reply]
    solution: Markup
    corrected: bool


@functools.lru_cache(maxsize=1)
def keys_of(book: Gradebook, name: str) -> Keys:
    """Return a quiz's keys, which are read once for all the pages from one open gradebook."""
    return load_keys(book.course, name)


def questions_of(book: Gradebook, work: Work, grade: Grade) -> dict[str, list[Asked]]:
    """Return what each task of a quiz asked."""
    if work.kind != "quiz":
        return {}
    keys = keys_of(book, work.name)
    return {
        task: [
            Asked(
                variant.code,
                _block(variant.item.stem, variant.item),
                [_reply(verdict, variant.item) for verdict in verdicts],
                _block(variant.item.solution, variant.item),
                keys.is_corrected(variant.code),
            )
            for variant, verdicts in variants
        ]
        for task, variants in marked_variants(grade.record, keys).items()
    }


def _reply(verdict: Verdict, item: Item) -> Reply:
    part, prompt = verdict.part, _block(joined(verdict.part), item)
    if part.kind == "number":
        return Reply(prompt, verdict, [], [_line(slip.hint) for slip in verdict.slips if slip.hint])
    choices = [
        Choice(
            f"({letter})" * (part.kind != "true_false"),
            _line(answer.text),
            answer.right,
            answer in verdict.matched,
            _line(answer.hint * (answer in verdict.slips or answer in verdict.omissions)),
        )
        for letter, answer in zip(LETTERS, part.answers, strict=False)
    ]
    return Reply(prompt, verdict, choices, [])


def _block(text: str, item: Item) -> Markup:
    return Markup(page_block(text, item))


def _line(text: str) -> Markup:
    return Markup(PAGE.line(text))
