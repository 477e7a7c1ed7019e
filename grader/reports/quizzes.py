"""A quiz's questions as one student had them, for their page."""

import itertools
from dataclasses import dataclass

from markupsafe import Markup

from ..gradebook import Grade, Gradebook, Work
from ..quiz.formats.typesetting import PAGE, filled, laid_out, with_own_plots
from ..quiz.items import Item, Part
from ..quiz.marking import MarkedPart, load_keys, marked_variants


@dataclass(frozen=True)
class ShownChoice:
    letter: str
    text: Markup
    right: bool
    chosen: bool
    hint: Markup


@dataclass(frozen=True)
class ShownPart:
    """One part: what it asked, and what became of the response."""

    prompt: Markup
    verdict: MarkedPart
    choices: list[ShownChoice]
    hints: list[Markup]  # of whatever is not among `choices`


@dataclass(frozen=True)
class ShownVariant:
    code: str
    stem: Markup
    replies: list[ShownPart]
    solution: Markup
    corrected: bool


def questions_of(book: Gradebook, work: Work, grade: Grade) -> dict[str, list[ShownVariant]]:
    """Return what each task of a quiz asked."""
    if work.kind != "quiz":
        return {}
    keys = load_keys(book.course, work.name)
    return {
        task: [
            ShownVariant(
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


def shown_question(item: Item, part: Part) -> Markup:
    """Return one part as it was asked, with its stem and its choices, for the class report."""
    numbers = [f"<b>({number + 1})</b>" for number in range(len(part.blanks))]
    markup = with_own_plots(PAGE.block(item.stem), item) + _prompt(part, item, numbers)
    for field in part.fields if part.kind in ("single", "multiple", "gaps") else ():
        choices = (f"({letter}) {PAGE.line(answer.text)}" for letter, answer in field.lettered)
        markup += f"<p>{'<br>'.join(choices)}</p>"
    return Markup(markup)


def _prompt(part: Part, item: Item, blanks: list[str]) -> str:
    return with_own_plots(filled(laid_out(part, PAGE), blanks), item)


def _filled_in(part: Part, blank: Part, marked: MarkedPart | None) -> Markup:
    """Return what a student put in a blank, and what belongs there if that differs."""
    given, key = marked.response if marked and not marked.blank else "–", blank.key
    if part.kind == "gaps":
        given = marked.matched[0].text if marked and marked.matched else given
        key = " or ".join(answer.text for answer in blank.answers if answer.right)
    if marked and marked.share:
        return Markup('<b class="passed">✓ {}</b>').format(given)
    return Markup('<b class="failed">✗ {}</b> <span class="soft">(right: {})</span>').format(
        given, key
    )


def _reply(verdict: MarkedPart, item: Item) -> ShownPart:
    part = verdict.part
    marked = itertools.zip_longest(part.blanks, verdict.blanks)
    prompt = Markup(_prompt(part, item, [_filled_in(part, blank, own) for blank, own in marked]))
    if part.kind in ("matching", "ordering"):
        rows = enumerate(verdict.blanks, 1)
        hints = [_line(f"Row {number}: {hint}") for number, own in rows for hint in own.hints]
        return ShownPart(prompt, verdict, [], hints)
    if part.kind not in ("single", "multiple", "true_false"):
        return ShownPart(prompt, verdict, [], list(map(_line, verdict.hints)))
    choices = [
        ShownChoice(
            f"({letter})" * (part.kind != "true_false"),
            _line(answer.text),
            answer.right,
            answer in verdict.matched,
            _line(answer.hint * (answer in verdict.mistakes or answer in verdict.omissions)),
        )
        for letter, answer in part.lettered
    ]
    return ShownPart(prompt, verdict, choices, [])


def _block(text: str, item: Item) -> Markup:
    return Markup(with_own_plots(PAGE.block(text), item))


def _line(text: str) -> Markup:
    return Markup(PAGE.line(text))
