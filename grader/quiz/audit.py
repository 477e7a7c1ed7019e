"""Proving a question sound, by drawing it hundreds of times."""

import re
from collections import Counter
from collections.abc import Sequence

from ..course import Course
from ..errors import CourseError
from .authoring.chance import Flawed
from .drawing import Dealer, drawn_with_draft
from .formats.typesetting import PAGE, check_markup
from .formats.typst_text import PAPER
from .guessing import winning_rules
from .items import Item
from .questions import Question
from .statements import StatementLedger, Survey, masked

DRAWS = 300
# Of a computed question. Half of them are kept for practice, and the rest must go round a class.
FEWEST_VARIANTS = 60
# One of four choices is wrong this many times running once in 5,000 tries.
_SIGHTINGS = 30

_ARRAY = re.compile(r"\$(?:\(|\\begin\{pmatrix\})[-\d.,&\\ ]+(?:\)|end\{pmatrix\})\$")


def audit_question(course: Course, name: str, draws: int = DRAWS) -> list[str]:
    """Return what is wrong with a question, each problem beginning with its file and line.

    The draws do not depend on the course's secret, so every copy of a course gets one verdict.
    Only the proof that practice gives no statement away uses this course's own sides.
    """
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}

    def note(flaw: Flawed) -> None:
        kind = " ".join(str(flaw).split()[:3])  # the place, and how the sentence begins
        counts[kind] += 1
        examples.setdefault(kind, str(flaw))

    try:
        question = Question(course, name)
        drawn = [drawn_with_draft(question, f"audit {i}", on_flaw=note) for i in range(draws)]
        items = [item for _, item in drawn]
        with question.template.blamed():
            for item in items:
                check_markup(item, PAGE, PAPER)
    except CourseError as error:
        return [str(error)]
    flaws = [f"{examples[kind]} (in {count} draws)" for kind, count in counts.items()]
    if len({tuple((part.kind, part.weight) for part in item.parts) for item in items}) > 1:
        return [*flaws, f"{question.place_of_part(0)}: the parts differ from draw to draw"]
    leaks = _leaks(course, question, Survey([draft for draft, _ in drawn], _SIGHTINGS), draws // 5)
    return flaws + _sameness(question, items) + _guessable(question, items) + leaks


def _leaks(course: Course, question: Question, survey: Survey, draws: int) -> list[str]:
    """Deal both sides as a build would, and look for a fixed statement that is on both."""
    if not survey.fixed:
        return []
    ledger = StatementLedger.read(course)
    dealer, seeds = Dealer(question, course.secret, ledger), [f"audit {i}" for i in range(draws)]
    try:
        graded = {text for seed in seeds for text in _statements(dealer.graded(seed))}
        seeds = seeds if dealer.can_practise else []
        practice = {text for seed in seeds for text in _statements(dealer.practice(seed))}
    except CourseError as error:
        return [str(error)]
    both = [fact.text for name, fact in survey.fixed.items() if name in graded & practice]
    problems = [
        f"{question.template.place_of(text)}: this statement's answer never changes, but it is "
        "dealt both for practice and for marks; list it in every draw"
        for text in both
    ]
    return problems + [
        f"{question.template.place_of(text)}: an earlier practice page has shown this statement, "
        "which is still asked for marks; add new statements, and marks will use those instead"
        for text in dealer.division.exposed
    ]


def _statements(item: Item) -> set[str]:
    """Return all that an item states, as a student reads it, with and without its numbers."""
    texts = []
    for part in item.parts:
        texts += [f"{item.stem} {part.prompt}", part.prompt.rpartition("\n\n")[2]]
        texts += [answer.text for answer in part.answers if part.kind in ("single", "multiple")]
        texts += [blank.prompt for blank in part.blanks]
        if part.kind == "ordering":
            texts.append(" / ".join(sorted(answer.text for answer in part.blanks[0].answers)))
    return {*map(masked, texts), *(" ".join(text.split()) for text in texts)}


def _sameness(question: Question, items: Sequence[Item]) -> list[str]:
    keys = [
        [a for part in item.parts for field in part.fields for a in field.answers if a.right]
        for item in items
    ]
    is_computed = any(key.value is not None or _ARRAY.fullmatch(key.text) for key in keys[0])
    variants = len(
        {(item.asked, *sorted(k.text for k in own)) for item, own in zip(items, keys, strict=True)}
    )
    needed = min(FEWEST_VARIANTS, len(items) // 3)
    if not is_computed or variants >= needed:
        return []
    return [
        f"{question.file}:1: too few distinct variants: {variants} in {len(items)} draws, and a "
        f"computed question needs {needed}; draw from wider ranges"
    ]


def _guessable(question: Question, items: Sequence[Item]) -> list[str]:
    problems = []
    for index in range(len(items[0].parts)):
        parts = [item.parts[index] for item in items]
        stem_varies = len({(item.stem, item.parts[index].prompt) for item in items}) > 1
        for sentence in winning_rules(parts, stem_varies):
            problems.append(f"{question.place_of_part(index)}: it can be guessed: {sentence}")
    return problems
