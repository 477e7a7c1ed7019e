"""From a question's filled-in text to an item: its stem, parts, statements and solution."""

import re
import sys
from dataclasses import replace
from functools import cached_property
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import jinja2

from ..errors import CourseError
from .authoring.answers import Ask
from .authoring.blanks import ARROW, halves
from .authoring.chance import Chance, Flawed, Rejected
from .authoring.plots import Plot
from .authoring.showing import ROUNDED, show
from .facts import Allowed, DraftPart, KeyFact
from .items import LETTERS, Answer, Item, Part
from .pictures import picture_name

if TYPE_CHECKING:
    from .questions import Question

NUMBER = re.compile(r"[-−]?\d+(?:\.\d+)?")

_ASK = "\ue001"  # surrounds the number of an ask, where its call stood
_COLLECTED = "numgrade collected"  # the name under which a template carries its draft
_HEADING = re.compile(r"^#{2,6} +(part|solution)\b[ \t]*(?:\(?\w\)?)?[ \t:.]*$", re.I | re.M)
_PICTURE = re.compile(r"(!\[[^\]]*\]\()([^)]*)\)")
_STATEMENT = (
    re.compile(r"[-*] \[( |x|X|True|False)\] +(\S.*)"),
    "a statement begins with `- [x]`, `- [ ]` or `- [{{ condition }}]`",
)
# For each kind of list: how one of its entries begins, and what to say of a line that does not.
_LISTS = {
    "matching": (re.compile(r"[-*]() +(\S.*)"), f"write a pair as `- left{ARROW}right`"),
    "ordering": (re.compile(r"(?:[-*]|\d+[.)])() +(\S.*)"), "a step begins with `1.` or `-`"),
}


@jinja2.pass_context
def stand_in(context: Any, value: Any) -> Any:
    """Return the text of `{{ value }}`. An ask or a plot is kept aside, and leaves a reference."""
    if isinstance(value, (Ask, Plot)):
        return context[_COLLECTED].collect(value)
    if value is None or (callable(value) and not isinstance(value, jinja2.Undefined)):
        raise ValueError(f"this shows {'None' if value is None else 'a function'}, not a value")
    return show(value)


class Draft:
    """A question's text for one draw. Making its parts costs more, and waits until it is wanted."""

    def __init__(self, question: "Question", names: dict[str, Any], chance: Chance) -> None:
        self._question, self._template, self._chance = question, question.template, chance
        self._place_of_part = question.place_of_part
        self._asks: list[Ask] = []
        self._plots: dict[str, str] = {}
        try:
            text = self._template.render({**names, _COLLECTED: self})
        except CourseError as error:
            if isinstance(error.__cause__, Rejected):
                raise Rejected(str(error)) from None
            raise
        self._split(text)

    def collect(self, value: Ask | Plot) -> str:
        """Keep an ask or a plot, and return what stands for it in the text."""
        if isinstance(value, Ask):
            self._asks.append(value)
            return f"{_ASK}{len(self._asks) - 1}{_ASK}"
        svg = value.svg()
        name = picture_name(svg.encode(), "svg")
        self._plots[name] = svg
        return f"![{' '.join(re.sub(r'[][$]', '', value.alt).split())}]({name})"

    @property
    def data(self) -> tuple[str, ...]:
        """The numbers in the stem and the prompts, which stay the same when the prose is edited."""
        asked = "\n".join([self._stem, *(prompt for prompt, _, _ in self._parts)])
        return tuple(NUMBER.findall(asked))

    @cached_property
    def facts(self) -> list[KeyFact]:
        """All that this draw could ask, with the answers."""
        facts = [fact for section in self._sections for fact in section.facts(self._stem)]
        return [fact for fact in facts if fact.text]

    def fullness(self, allowed: Allowed) -> float:
        """Return how much of its usual choices the allowed facts give the worst part: 0 to 1."""
        shares = []
        for section in self._sections:
            kept, size = section.kept(self._stem, allowed), section.asks[0].size
            if not section.is_pool or kept is None:
                shares.append(float(kept is not None))
            elif section.asks[0].kind == "true_false":  # or the answer would always be the same
                shares.append(float(size(kept) == size(section.listed)))
            else:
                shares.append(size(kept) / (size(section.listed) or 1))
        return min(shares)

    def item(self, allowed: Allowed | None = None) -> Item:
        """Return the finished item, or raise `Rejected`. Its lists keep what is `allowed`."""
        parts = []
        for index, section in enumerate(self._sections):
            listed = (section.kept(self._stem, allowed) if allowed else None) or section.listed
            try:
                part, *gaps = (ask.make(self._chance, listed) for ask in section.asks)
            except Rejected as error:
                raise type(error)(f"{self._place_of_part(index)}: {error}") from None
            except (TypeError, ValueError) as error:
                raise CourseError(f"{self._place_of_part(index)}: {error}") from error
            for gap in gaps:
                weight = max(part.weight, gap.weight)
                part = replace(part, blanks=part.blanks + gap.blanks, weight=weight)
            label = ascii_lowercase[index] if len(self._parts) > 1 else ""
            prompt = self._with_pictures(f"{section.prompt}\n\n{part.prompt}".strip())
            parts.append(self._finished(part, label, prompt))
        stem = self._exact(self._with_pictures(self._stem))
        solution = sys.intern(self._with_pictures(self._solution.replace(ROUNDED, "")))
        return Item(self._question.name, stem, tuple(parts), solution, self._plots)

    @cached_property
    def _sections(self) -> list[DraftPart]:
        return [
            DraftPart(prompt, asks, self._listed(asks[0], below, index))
            for index, (prompt, asks, below) in enumerate(self._parts)
        ]

    def _split(self, text: str) -> None:
        stem, *rest = _HEADING.split(text)
        kinds, bodies = [kind.lower() for kind in rest[::2]], rest[1::2]
        if kinds[-1:] != ["solution"] or kinds.count("solution") > 1 or not bodies[-1].strip():
            raise CourseError(
                f"{self._template.place_of('# Solution')}: a question ends with one "
                "`## Solution`, and the working below it"
            )
        *sections, solution = bodies
        pieces = [section.split(_ASK) for section in sections or [stem]]
        asks = [[self._asks[int(number)] for number in piece[1::2]] for piece in pieces]
        has_gaps = [{ask.kind for ask in own} == {"gaps"} for own in asks]
        stray = _ASK in solution or (sections and _ASK in stem)
        counts = zip(map(len, asks), has_gaps, strict=True)
        is_sound = all(count == 1 or (gaps and count <= len(LETTERS)) for count, gaps in counts)
        if stray or not is_sound or len(pieces) > len(ascii_lowercase):
            raise CourseError(
                f"{self._place_of_part(len(pieces))}: a question has one of number(), single() "
                f"and the like, or up to {len(LETTERS)} of gap(); or it has that under each "
                "`## Part` (at most 26)"
            )
        self._parts = []
        for piece, own, gaps in zip(pieces, asks, has_gaps, strict=True):
            if gaps:
                piece[1::2] = [f"⟦{number + 1}⟧" for number in range(len(own))]
                piece = ["".join(piece), ""]
            self._parts.append((_trimmed(piece[0]), own, piece[-1]))
        self._stem, self._solution = _trimmed(stem) if sections else "", _trimmed(solution)

    def _listed(self, ask: Ask, text: str, index: int) -> list[Answer]:
        """Return the list below an ask. An entry's later lines follow it, as does `> a hint`."""
        opening, advice = _LISTS.get(ask.kind, _STATEMENT)
        if not ask.listed:
            advice = "nothing may follow an answer with a key; move this above it"
        found: list[tuple[bool, list[str], list[str]]] = []
        for line in filter(None, map(str.strip, text.split("\n"))):
            if ask.listed and (start := opening.fullmatch(line)):
                found.append((start[1] not in (" ", "False"), [start[2]], []))
            elif found and not line.startswith(("- [", "* [")):
                words, hint = found[-1][1:]
                (hint if hint or line.startswith(">") else words).append(line.lstrip("> "))
            else:
                raise CourseError(f"{self._template.place_of(line)}: {advice}")
        if ask.listed and not found:
            raise CourseError(f"{self._place_of_part(index)}: give a key, or statements below")
        listed = [Answer(" ".join(words), right, " ".join(hint)) for right, words, hint in found]
        if ask.kind != "matching":
            return listed
        for pair in listed:
            if f" {pair.text}".count(ARROW) != 1:
                raise CourseError(f"{self._template.place_of(pair.text)}: {advice}")
        return [replace(pair, right=bool(halves(pair)[0])) for pair in listed]

    def _with_pictures(self, text: str) -> str:
        """Return `text` with each picture file taken into the item, under its digest."""

        def taken(link: re.Match[str]) -> str:
            picture = None if link[2] in self._plots else self._question.picture(link[2])
            if picture is None:
                return link[0]
            self._plots[picture[0]] = picture[1]
            return f"{link[1]}{picture[0]})"

        return _PICTURE.sub(taken, text) if "![" in text else text

    def _finished(self, part: Part, label: str, prompt: str) -> Part:
        answers = []
        for answer in part.answers:
            self._refuse_picture(answer.text + answer.hint)
            text, hint = self._exact(answer.text), sys.intern(answer.hint.replace(ROUNDED, ""))
            answers.append(Answer(text, answer.right, hint, answer.mistake, answer.value))
        for blank in part.blanks:
            self._refuse_picture(blank.prompt)
        blanks = tuple(self._finished(blank, "", blank.prompt) for blank in part.blanks)
        prompt = self._exact(prompt)
        return replace(part, label=label, prompt=prompt, answers=tuple(answers), blanks=blanks)

    def _refuse_picture(self, text: str) -> None:
        if "![" in text and (picture := _PICTURE.search(text)):
            raise CourseError(
                f"{self._template.place_of(text[: picture.start()])}: a choice or a hint "
                "cannot hold a plot; show titled plots above, and name them in the choices"
            )

    def _exact(self, text: str) -> str:
        if ROUNDED in text:
            line = next(line for line in text.split("\n") if ROUNDED in line)
            number = re.findall(rf"([-−\d.]+){ROUNDED}", line)[0]
            raise Flawed(
                f"{self._template.place_of(line)}: {number} is rounded to be shown, but the key "
                "would come from the unrounded number; round it in the set-up, or use `| fixed`"
            )
        return sys.intern(text)  # thousands of variants hold the same few texts


def _trimmed(text: str) -> str:
    return text.lstrip("\n").rstrip()
