"""Laying out `handout.md` in the order of the solution file, and dealing out the points."""

import ast
import re
import textwrap
from dataclasses import dataclass, field

from ...tasks import Written
from .document import Document, Prose, SolutionStep
from .prose import (
    Secrets,
    as_markdown,
    as_template,
    is_disabled_code,
    is_heading,
    split_off_answers,
)
from .roles import Roles

_POINTS = re.compile(r"(?i)\s*[(\[]\s*(\d+(?:\.\d+)?)\s*(?:points?|pts?|marks?)\.?\s*[)\]]")
_WAITING = """\
try:
{}
except Exception as error:
    print("Run this cell again when the answers above are finished:", repr(error))"""


@dataclass
class Layout:
    """The template's text, and what was learnt of the questions while writing it."""

    title: str
    parts: list[str] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)
    withheld: list[Prose] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join([as_template(f"# {self.title}"), *self.parts]) + "\n"


@dataclass
class _Offer:
    """A mark such as "(3 points)", and the questions that share those points."""

    points: float
    place: str
    lasts_to_next_heading: bool  # otherwise, to the first prose after a question
    names: list[str] = field(default_factory=list)


def lay_out(document: Document, roles: Roles, secrets: Secrets, title: str) -> Layout:
    """Return the handout. `title` serves if the prose opens without one."""
    writer = _Writer(roles, secrets, Layout(title))
    for i, item in enumerate(document.items):
        if isinstance(item, SolutionStep):
            writer.add_step(item)
        else:
            writer.add_prose(item, next(iter(document.items[i + 1 : i + 2]), None))
    return writer.finished()


class _Writer:
    def __init__(self, roles: Roles, secrets: Secrets, layout: Layout) -> None:
        self._roles, self._secrets, self._layout = roles, secrets, layout
        self._given: list[SolutionStep] = []  # the next cell of given code
        self._last_words = ""  # the paragraph that was added last, if nothing has followed it
        self._has_prose = False
        self._offer: _Offer | None = None

    def add_prose(self, prose: Prose, following: Prose | SolutionStep | None) -> None:
        if prose.is_comment and not self._is_for_students(prose, following):
            self._layout.withheld.append(prose)
            return
        for is_shown, text in split_off_answers(prose.text, self._secrets):
            if is_shown:
                self._add_paragraph(text, prose)
            else:
                self._layout.withheld.append(Prose(text, prose.place))
        if prose.answer is not None:
            self._add_written(prose.answer)

    def add_step(self, step: SolutionStep) -> None:
        roles = self._roles
        names = [name for name, own in roles.answers.items() if own is step]
        if step in roles.given:
            if self._given and (step in roles.dependent) != (self._given[-1] in roles.dependent):
                self._flush()
            self._given.append(step)
            self._last_words = ""
        elif step.is_asked_for and not names and not step.defines:
            self._flush()
            self._add_code("# Your code here.")
        for name in names:
            self._add_question("task", name)

    def finished(self) -> Layout:
        self._flush()
        self._close_offer()
        return self._layout

    def _is_for_students(self, comment: Prose, following: Prose | SolutionStep | None) -> bool:
        """Return False for code in a comment, and for a comment on code that is not shown."""
        if is_heading(comment.text) or _POINTS.search(comment.text):
            return True
        if is_disabled_code(comment.text):
            return False
        if not isinstance(following, SolutionStep) or following.library:
            return True
        return following in self._roles.kept and (
            following in self._roles.given
            or following in self._roles.answers.values()
            or following.is_asked_for
            or not comment.touches_code
        )

    def _add_paragraph(self, text: str, prose: Prose) -> None:
        mark, offer = _POINTS.search(text), self._offer
        if offer and (
            mark or is_heading(text) or (offer.names and not offer.lasts_to_next_heading)
        ):
            self._close_offer()
        if mark:  # the handout states the points, so they cannot go stale
            self._offer = _Offer(float(mark[1]), prose.place, is_heading(text))
            text = _POINTS.sub("", text, count=1)
        first, _, rest = text.partition("\n")
        is_first, self._has_prose = not self._has_prose, True
        if is_first and (title := _title(first, rest)):
            self._layout.title = self._markdown(title, prose)
            text = re.sub(r"\A[=-]{3,}\s*", "", rest)
        if text.strip():
            self._flush()
            self._last_words = self._markdown(text, prose)
            self._layout.parts.append(as_template(self._last_words))

    def _markdown(self, text: str, prose: Prose) -> str:
        broken: list[str] = []
        text = as_markdown(text, broken)
        self._layout.notes += [
            f"{prose.place}: `{latex}` cannot be typeset, so handout.md shows it as code."
            for latex in broken
        ]
        if re.search(r"!\[.*\]\(|<img\b", text):
            self._layout.notes.append(f"{prose.place}: pictures do not travel in a handout.")
        return text

    def _add_written(self, answer: str) -> None:
        """Make the last paragraph a question that is marked by hand."""
        prompt, name = "Answer the question above.", f"written_{len(self._layout.written) + 1}"
        if self._last_words and not self._last_words.lstrip().startswith(("#", "```")):
            prompt = self._last_words
            self._layout.parts.pop()
        self._layout.written.append(Written(name, prompt, solution=answer.strip()))
        self._add_question("written", name)

    def _add_question(self, kind: str, name: str) -> None:
        self._flush()
        self._layout.parts.append(f'{{{{ {kind}("{name}") }}}}')
        self._layout.points[name], self._last_words = 1, ""
        if self._offer:
            self._offer.names.append(name)

    def _close_offer(self) -> None:
        offer, self._offer = self._offer, None
        if offer and not offer.names:
            self._layout.notes.append(
                f"{offer.place}: no question follows these {offer.points:g} points, so they count "
                "for nothing. To mark a written answer, put yours between `BEGIN SOLUTION` and "
                "`END SOLUTION`."
            )
        elif offer:
            self._layout.points |= dict.fromkeys(offer.names, offer.points / len(offer.names))

    def _flush(self) -> None:
        steps, self._given = self._given, []
        if steps and steps[0] in self._roles.dependent:
            # A comment beside such code is likely to be its output.
            code = joined([ast.unparse(step.node) for step in steps], steps)
            self._add_code(_WAITING.format(textwrap.indent(code, "    ")))
        elif steps:
            self._add_code(joined([step.text for step in steps], steps))

    def _add_code(self, code: str) -> None:
        code = code.replace("__file__", '"handout.py"')  # a notebook has no file
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", code))])
        self._layout.parts.append(as_template(f"{fence}python given\n{code}\n{fence}"))


def joined(texts: list[str], steps: list[SolutionStep]) -> str:
    """Return the texts of `steps` as one piece of code, spaced as a person would."""
    code = ""
    for i, (text, step) in enumerate(zip(texts, steps, strict=True)):
        if i and (step.defines or steps[i - 1].defines):
            code += "\n\n"
        elif i and bool(step.library) != bool(steps[i - 1].library):
            code += "\n"
        code += text + "\n"
    return code.rstrip("\n")


def _title(first: str, rest: str) -> str | None:
    """Return the first line of the prose, if it is a heading or stands alone as one."""
    if first.startswith("# "):
        return first[2:].strip()
    first = first.strip()
    stands_alone = len(first) < 80 and (not rest or re.match(r"={3,}|-{3,}", rest))
    return first if stands_alone and first[:1].isalnum() and first[-1] not in ".?:" else None
