"""Laying out `handout.md` in the order of the solution file, and finding written questions."""

import ast
import re
import textwrap
from dataclasses import dataclass, field

from ...tasks import Written
from .document import Document, Prose, Step
from .prose import Secrets, as_markdown, as_template, is_disabled_code, sifted
from .roles import Roles

_POINTS = re.compile(r"(?i)\s*[(\[]\s*(\d+(?:\.\d+)?)\s*(?:points?|pts?|marks?)\.?\s*[)\]]")
_SECTION = re.compile(r"(?i)\W*(problem|question|exercise|part|task|q)\s*(\d+|[a-z]\b)")
_WANTS_WORDS = re.compile(
    r"(?:^|[.?!:*)] +)(?:Briefly )?(?i:explain|discuss|justify|comment on)\b"
    r"|(?i:in your own words|written (?:question|answer)|in (?:a|one|two|a few) sentences?\b)"
)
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


def lay_out(document: Document, roles: Roles, secrets: Secrets, title: str) -> Layout:
    """Return the handout. `title` serves if the prose opens without one."""
    writer = _Writer(roles, secrets, Layout(title, withheld=list(document.withheld)))
    for i, item in enumerate(document.items):
        if isinstance(item, Step):
            writer.add_step(item)
        else:
            following = next((s for s in document.items[i:] if isinstance(s, Step)), None)
            writer.add_prose(item, following)
    return writer.finished()


class _Writer:
    def __init__(self, roles: Roles, secrets: Secrets, layout: Layout) -> None:
        self._roles, self._secrets, self._layout = roles, secrets, layout
        self._block: tuple[str, list[Step]] = "", []
        self._last_words = ""  # the paragraph that was added last, if nothing has followed it
        self._has_prose = False
        self._offered: float | None = None  # the points of the question being read
        self._sharing: list[str] = []  # the answers that share them
        self._recent: list[tuple[str, Step]] = []
        self._tests: dict[int, tuple[float, list[str], set[str]]] = {}

    def add_prose(self, prose: Prose, following: Step | None) -> None:
        if prose.is_comment and not self._is_for_students(prose, following):
            self._layout.withheld.append(prose)
            return
        if prose.points and prose.written is None:
            self._offer(prose.points)
        for fate, text in sifted(prose.text, self._secrets):
            if fate == "shown":
                self._add_paragraph(text, prose)
                continue
            self._layout.withheld.append(Prose(text, prose.place))
            if fate == "answer" and prose.written is None and "?" in self._last_words:
                self._ask("", None)
        if prose.written is not None:
            self._ask(prose.written, prose.points)

    def _is_for_students(self, comment: Prose, following: Step | None) -> bool:
        if is_disabled_code(comment.text):
            return False
        if following is None or _SECTION.match(comment.text) or _WANTS_WORDS.search(comment.text):
            return True
        if following in self._roles.given or following in self._roles.answers.values():
            return not re.fullmatch(r"(?i)\W*(given|provided|imports?)\W*", comment.text)
        cell = [step for step in self._roles.variables.values() if step.cell == following.cell]
        leads_up = following in self._roles.kept and not comment.touches_code
        return bool(cell or following.library or leads_up)

    def _add_paragraph(self, text: str, prose: Prose) -> None:
        first, _, rest = text.partition("\n")
        is_first, self._has_prose = not self._has_prose, True
        if is_first and (title := _title(first, rest)):
            self._layout.title = self._markdown(title, prose)
            text = re.sub(r"\A[=-]{3,}\s*", "", rest)
        elif _SECTION.match(first) and first[0].isalpha() and len(first) < 60 and first[-1] != ".":
            text = f"## {first}\n\n{rest}".strip()
        if _SECTION.match(first) or first.startswith("#"):
            self._settle_question()
            if self._sharing:
                self._offer(None)
        if offer := _POINTS.search(text):  # the handout states them, so they cannot go stale
            self._offer(float(offer[1]) or None)
            text = _POINTS.sub("", text, count=1)
        if text.strip():
            self._flush()
            self._layout.parts.append(as_template(self._markdown(text, prose)))
            self._last_words = text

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

    def _settle_question(self) -> None:
        """Make the last paragraph a written question, if it asks for words and no code follows."""
        if _WANTS_WORDS.search(self._last_words):
            self._ask("", None)

    def _ask(self, name: str, points: float | None) -> None:
        written, parts = self._layout.written, self._layout.parts
        if name and written and written[-1].name == _identifier(name):
            return  # a second cell of the same answer
        taken = {*self._roles.answers, *(question.name for question in written)}
        name = _identifier(name) or f"written_{len(written) + 1}"
        while name in taken:
            name += "_written"
        prompt = "Answer the question above."
        if self._last_words and not self._last_words.lstrip().startswith(("#", "```")):
            prompt = as_markdown(self._last_words, [])
            heading, gap, _ = parts.pop().partition("\n\n")
            parts += [heading] * bool(gap and heading.startswith("#"))
        self._flush()
        if not points and self._offered and not self._sharing:
            points, self._offered = self._offered, None
        written.append(Written(name, prompt, points or 1))
        parts.append(f'{{{{ written("{name}") }}}}')
        self._last_words = ""

    def add_step(self, step: Step) -> None:
        roles = self._roles
        names = [name for name, own in roles.answers.items() if own is step]
        if step.points:
            recent = [name for name, own in self._recent if own.cell == self._recent[-1][1].cell]
            test = self._tests.setdefault(step.cell, (step.points, recent * step.is_test, set()))
            test[2].update(step.names.mentions if step.is_test else names)
        kind = "demo" if step in roles.demos else "given" if step in roles.given else ""
        kind = "waiting" if step in roles.dependent else kind
        if names or (kind and kind != self._block[0]):
            self._flush()
        if names or kind:
            self._last_words = ""
        if kind:
            if self._block[1] and self._block[1][-1].cell != step.cell and kind == "demo":
                self._flush()
            self._block = kind, [*self._block[1], step]
        for name in names:
            self._layout.parts.append(f'{{{{ task("{name}") }}}}')
            self._sharing.append(name)
            self._recent.append((name, step))

    def finished(self) -> Layout:
        self._settle_question()
        self._flush()
        self._offer(None)
        earned: dict[str, float] = {}
        for points, recent, mentioned in self._tests.values():
            tested = [name for name in self._roles.answers if name in mentioned]
            names = [name for name in recent if name in tested] or tested or recent
            for name in names:
                earned[name] = earned.get(name, 0) + points / len(names)
        self._layout.points |= earned
        return self._layout

    def _offer(self, points: float | None) -> None:
        for name in self._sharing if self._offered else ():
            self._layout.points[name] = (self._offered or 0) / len(self._sharing)
        self._offered, self._sharing = points, []

    def _flush(self) -> None:
        (kind, steps), self._block = self._block, ("", [])
        if not steps:
            return
        code = joined([self._shown(step) for step in steps], steps)
        if kind == "waiting":
            kind, code = "given", _WAITING.format(textwrap.indent(code, "    "))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", code))])
        self._layout.parts.append(as_template(f"{fence}python {kind}\n{code}\n{fence}"))

    def _shown(self, step: Step) -> str:
        """Return a step's text. Beside a demo, a comment is likely to be its output."""
        if step in self._roles.demos or step in self._roles.dependent:
            return ast.unparse(step.node).replace("__file__", '"."')
        return step.text.replace("__file__", '"handout.py"')  # a notebook has no file


def joined(texts: list[str], steps: list[Step]) -> str:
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
    if first.startswith("# "):
        return first[2:].strip()
    first = first.strip()
    if len(first) >= 80 or _SECTION.match(first):
        return None
    if re.match(
        r"(?i)(lab|hw|homework|assignment|problem set|worksheet) ?#?\d+ ?([-:–—]|$)", first
    ):
        return first.removesuffix(".")
    stands_alone = not rest or re.match(r"={3,}|-{3,}", rest)
    return first if stands_alone and first[:1].isalnum() and first[-1] not in ".?" else None


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
