"""From a question's filled-in text to an item: its stem, parts, statements and solution."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import jinja2

from ..course.markup import Template
from ..errors import CourseError
from .authoring.answers import Ask
from .authoring.chance import Chance, Flawed, Rejected
from .authoring.plots import Plot
from .authoring.showing import ROUNDED, show
from .items import Answer, Item, Part

_ASK = "\ue001"  # surrounds the number of an ask, where its call stood
_COLLECTED = "numgrade collected"  # the name under which a template carries its draft
_HEADING = re.compile(r"^#{2,6} +(part|solution)\b[ \t]*(?:\(?\w\)?)?[ \t:.]*$", re.I | re.M)
_STATEMENT = re.compile(r"[-*] \[( |x|X|True|False)\] +(\S.*)")
_NUMBER = re.compile(r"[-−]?\d+(?:\.\d+)?")
_PLOT = re.compile(r"!\[[^\]]*\]\(([^)]*)\)")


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

    def __init__(
        self,
        name: str,
        template: Template,
        names: dict[str, Any],
        chance: Chance,
        place_of_part: Callable[[int], str],
    ) -> None:
        self._name, self._template, self._chance = name, template, chance
        self._place_of_part = place_of_part
        self._asks: list[Ask] = []
        self._plots: dict[str, str] = {}
        try:
            text = template.render({**names, _COLLECTED: self})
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
        name = f"plot-{int(hashlib.sha256(svg.encode()).hexdigest()[:14], 16)}.svg"
        self._plots[name] = svg
        return f"![{' '.join(re.sub(r'[][$]', '', value.alt).split())}]({name})"

    @property
    def data(self) -> tuple[str, ...]:
        """The numbers in the stem and the prompts, which stay the same when the prose is edited."""
        asked = "\n".join([self._stem, *(prompt for prompt, _, _ in self._parts)])
        return tuple(_NUMBER.findall(asked))

    def item(self) -> Item:
        """Return the finished item, or raise `Rejected`."""
        parts = []
        for index, (prompt, ask, below) in enumerate(self._parts):
            try:
                part = ask.make(self._chance, self._statements(ask, below, index))
            except Rejected as error:
                raise type(error)(f"{self._place_of_part(index)}: {error}") from None
            except (TypeError, ValueError) as error:
                raise CourseError(f"{self._place_of_part(index)}: {error}") from error
            label = ascii_lowercase[index] if len(self._parts) > 1 else ""
            parts.append(self._finished(part, label, f"{prompt}\n\n{part.prompt}".strip()))
        solution = self._solution.replace(ROUNDED, "")
        return Item(self._name, self._exact(self._stem), tuple(parts), solution, self._plots)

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
        stray = _ASK in solution or (sections and _ASK in stem)
        if stray or any(len(piece) != 3 for piece in pieces) or len(pieces) > len(ascii_lowercase):
            raise CourseError(
                f"{self._place_of_part(len(pieces))}: a question has one of number(), single(), "
                "multiple() and true_false(), or one under each `## Part` (at most 26)"
            )
        self._parts = [(_trimmed(above), self._asks[int(i)], below) for above, i, below in pieces]
        self._stem, self._solution = _trimmed(stem) if sections else "", _trimmed(solution)

    def _statements(self, ask: Ask, text: str, index: int) -> list[Answer]:
        """Return the list below an ask. A statement's later lines follow it, as does `> a hint`."""
        found: list[tuple[bool, list[str], list[str]]] = []
        for line in filter(None, map(str.strip, text.split("\n"))):
            if ask.listed and (start := _STATEMENT.fullmatch(line)):
                found.append((start[1] in ("x", "X", "True"), [start[2]], []))
            elif found and not line.startswith(("- [", "* [")):
                words, hint = found[-1][1:]
                (hint if hint or line.startswith(">") else words).append(line.lstrip("> "))
            else:
                advice = (
                    "a statement begins with `- [x]`, `- [ ]` or `- [{{ condition }}]`"
                    if ask.listed
                    else "nothing may follow an answer with a key; move this above it"
                )
                raise CourseError(f"{self._template.place_of(line)}: {advice}")
        if ask.listed and not found:
            raise CourseError(f"{self._place_of_part(index)}: give a key, or statements below")
        return [Answer(" ".join(words), right, " ".join(hint)) for right, words, hint in found]

    def _finished(self, part: Part, label: str, prompt: str) -> Part:
        answers = []
        for answer in part.answers:
            if plot := _PLOT.search(answer.text + answer.hint):
                raise CourseError(
                    f"{self._template.place_of(answer.text[: plot.start()])}: a choice or a hint "
                    "cannot hold a plot; show titled plots above, and name them in the choices"
                )
            if ROUNDED in answer.text or ROUNDED in answer.hint:
                hint = answer.hint.replace(ROUNDED, "")
                answer = replace(answer, text=self._exact(answer.text), hint=hint)
            answers.append(answer)
        return replace(part, label=label, prompt=self._exact(prompt), answers=tuple(answers))

    def _exact(self, text: str) -> str:
        if ROUNDED in text:
            line = next(line for line in text.split("\n") if ROUNDED in line)
            number = re.findall(rf"([-−\d.]+){ROUNDED}", line)[0]
            raise Flawed(
                f"{self._template.place_of(line)}: {number} is rounded to be shown, but the key "
                "would come from the unrounded number; round it in the set-up, or use `| fixed`"
            )
        return text


def _trimmed(text: str) -> str:
    return text.lstrip("\n").rstrip()
