"""The practice page: one file that works offline, and holds its draws with their keys."""

import json
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from ...course.markup import MATH_CSS
from ..items import SLACK, Item, Part
from ..quizzes import Quiz
from .typesetting import PAGE, joined, page_block


def practice_page(quiz: Quiz, pools: Sequence[tuple[float, Sequence[Item]]]) -> bytes:
    """Return the page for some slots, each given as its points and its draws."""
    texts: dict[str, int] = {}  # hints and statements recur, so the page holds each once

    def kept(markup: str) -> int:
        return texts.setdefault(markup, len(texts))

    def block(text: str, item: Item) -> int:
        return kept(page_block(text, item))

    def described(part: Part, item: Item) -> dict[str, Any]:
        return {
            "kind": part.kind,
            "prompt": block(joined(part), item),
            "instruction": kept(part.instruction),
            "weight": part.weight,
            "tolerance": part.tolerance + SLACK,
            "answers": [
                [kept(PAGE.line(a.text)), int(a.right), kept(PAGE.line(a.hint)), a.value]
                for a in part.answers
            ],
        }

    slots = [
        {
            "points": points,
            "items": [
                {
                    "stem": block(item.stem, item),
                    "parts": [described(part, item) for part in item.parts],
                    "solution": block(item.solution, item),
                }
                for item in items
            ],
        }
        for points, items in pools
    ]
    data = json.dumps({"slots": slots, "texts": list(texts)}, separators=(",", ":"))
    page = jinja2.Template(_resource("practice.html"), autoescape=True).render(
        title=quiz.title,
        instructions=Markup(PAGE.block(quiz.instructions)),
        # Only these two can end a script element, or keep it from ending.
        data=Markup(data.replace("</", "<\\/").replace("<!", "\\u003c!")),
        style=Markup(_resource("practice.css") + MATH_CSS),
        script=Markup(_resource("practice.js")),
    )
    return page.encode()


def _resource(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text("utf-8")
