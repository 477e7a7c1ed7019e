"""The practice page: one file that works offline, and holds its draws with their keys."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from importlib import resources
from typing import Any, BinaryIO

import jinja2
from markupsafe import Markup

from ...course.markup import MATH_CSS
from ..items import SLACK, Item, Part
from ..numbers import TABLE
from ..pictures import data_address
from ..quizzes import Quiz
from .lms import options
from .typesetting import PAGE, filled, laid_out, with_plots

Slots = Iterable[tuple[float, Mapping[str, Iterable[Item]]]]  # the points, and draws by question

_SCRIPTS = ("numbers.js", "fields.js", "fitting.js", "practice.js")
_DATA = "\ue006"  # stands in the template where the draws go


def write_page(quiz: Quiz, slots: Slots, file: BinaryIO) -> list[int]:
    """Write the page, one draw at a time. Return how many draws each slot has."""
    page = jinja2.Template(_resource("practice.html"), autoescape=True).render(
        title=quiz.title,
        instructions=Markup(PAGE.block(quiz.instructions)),
        data=_DATA,
        style=Markup(_resource("practice.css") + MATH_CSS),
        script=Markup("\n".join(map(_resource, _SCRIPTS))),
    )
    before, _, after = page.rpartition(_DATA)
    file.write(before.encode() + b'{"texts":[""')
    texts, described, sizes = _Texts(file), [], []
    for points, questions in slots:
        own = {name: [_item(item, texts) for item in items] for name, items in questions.items()}
        sizes.append(sum(map(len, own.values())))
        pool = [{"topic": _topic(name), "items": items} for name, items in own.items()]
        described.append(_json({"points": points, "questions": pool}))
    rest = b"[" + b",".join(described) + b"]"
    # A browser keeps a student's progress under this name, so another build starts afresh.
    name = f"{quiz.name} {hashlib.sha256(rest + b''.join(texts.places)).hexdigest()[:16]}"
    file.write(b'],"name":%s,"numbers":%s,"slots":%s}' % (_json(name), _json(TABLE), rest))
    file.write(after.encode())
    return sizes


class _Texts:
    """Writes each different text once, since hints, statements and pictures recur."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.places: dict[bytes, int] = {}

    def place(self, text: str) -> int:
        """Return where the page finds `text`. The empty text is at 0."""
        digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
        if text and digest not in self.places:
            self.places[digest] = len(self.places) + 1
            self._file.write(b"," + _json(text))
        return self.places.get(digest, 0)

    def with_pictures(self, markup: str, item: Item) -> int:
        """Return the place of some HTML, whose pictures then name their own places."""
        placed = with_plots(markup, lambda n: str(self.place(data_address(n, item.plots[n]))))
        return self.place(placed.replace('<img src="', '<img data-picture="'))


def _item(item: Item, texts: _Texts) -> dict[str, Any]:
    return {
        "stem": texts.with_pictures(PAGE.block(item.stem), item),
        "parts": [_part(part, item, texts) for part in item.parts],
        "solution": texts.with_pictures(PAGE.block(item.solution), item),
    }


def _part(part: Part, item: Item, texts: _Texts) -> dict[str, Any]:
    places = ['<span class="blank"></span>'] * len(part.blanks)
    return {
        "kind": part.kind,
        "prompt": texts.with_pictures(filled(laid_out(part, PAGE), places), item),
        "instruction": texts.place(part.instruction),
        "weight": part.weight,
        "fields": [_field(field, part, item, texts) for field in part.fields],
    }


def _field(field: Part, part: Part, item: Item, texts: _Texts) -> dict[str, Any]:
    """Describe what a student fills in. Only a row of choices has HTML for its answers."""
    if part.blanks and field.kind == "single":
        kind, shown = "list", [answer.text for answer in field.answers]
        if part.kind != "gaps":
            shown = options(part, field)
    elif field.kind in ("number", "text"):
        kind, shown = field.kind, [answer.text for answer in field.answers]
    else:
        kind, shown = field.kind, [PAGE.line(answer.text) for answer in field.answers]
    answers = [
        [texts.place(text), int(answer.right), texts.place(PAGE.line(answer.hint)), answer.value]
        for text, answer in zip(shown, field.answers, strict=True)
    ]
    if part.kind in ("matching", "ordering"):  # the summary quotes what a hint is about
        about = field.prompt or field.right_text
        return {"kind": kind, "answers": answers, "about": texts.place(PAGE.line(about))}
    if kind != "number":
        return {"kind": kind, "answers": answers}
    rules = {"tolerance": field.tolerance + SLACK, "decimals": field.decimals}
    return {"kind": kind, "answers": answers, "percent": item.speaks_of_percent, **rules}


def _topic(question: str) -> str:
    words = re.sub("[_-]+", " ", question)
    return words[0].upper() + words[1:]


def _json(value: Any) -> bytes:
    # Only these two can end a script element, or keep it from ending.
    text = json.dumps(value, separators=(",", ":"))
    return text.replace("</", "<\\/").replace("<!", "\\u003c!").encode()


def _resource(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text("utf-8")
