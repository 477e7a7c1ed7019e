"""The record of each graded build: what was handed out, frozen with its keys.

Marking reads these records and never the questions, so an edit cannot change a paper's marks.
A record is written once, under `.numgrade/quizzes/<quiz>/`, and is never rewritten. It is
JSON with a variant on each line, so that a large one can be written and read a piece at a time.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from ..course import Course, replacing
from ..errors import NumgradeError, other_format
from ..tasks.drawing import stable_number
from .items import Item
from .quizzes import Slot

FORMAT = 2

# No 0, 1, I, L or O, which are mistaken for each other. Eight of them hold 39 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


@dataclass(frozen=True, slots=True)
class QuizVariant:
    """An item as it was handed out, in the slot at index `slot`, for `points` in all.

    In an LMS that has no questions with parts, each part is a variant, which keeps its label.
    """

    code: str
    slot: int
    points: float
    item: Item


@dataclass(frozen=True)
class Paper:
    """A printed paper: a variant's code for each slot. Without a roster, it names no student."""

    code: str
    variants: tuple[str, ...]
    student: str = ""
    name: str = ""


@dataclass(frozen=True)
class Build:
    """One run of `quiz build`. `medium` is "pdf", or the name of an LMS."""

    quiz: str
    title: str
    medium: str
    seed: str
    slots: tuple[Slot, ...]
    variants: dict[str, QuizVariant]
    papers: tuple[Paper, ...] = ()
    instructions: str = ""
    path: Path | None = field(default=None, compare=False)  # of the record, once it is read
    format: int = FORMAT

    @property
    def name(self) -> str:
        """What tells a stored build from the quiz's others."""
        return self.path.stem if self.path else ""

    @property
    def points(self) -> float:
        return round(sum(slot.points for slot in self.slots), 6)

    def pool(self, slot: int) -> list[QuizVariant]:
        """Return the variants of the slot at index `slot`."""
        return [variant for variant in self.variants.values() if variant.slot == slot]

    def columns(self) -> list[list[str]]:
        """Return each slot's headings in the sheet of responses: `["1"]`, or `["2a", "2b"]`.

        A variant's parts fill its slot's columns from the left.
        """
        counts = [max(len(v.item.parts) for v in self.pool(i)) for i in range(len(self.slots))]
        return [
            [f"{number}{letter * (count > 1)}" for letter in ascii_lowercase[:count]]
            for number, count in enumerate(counts, 1)
        ]


def make_code(letter: str, secret: str, *content: object) -> str:
    """Return a code that changes with `content`, and tells nothing of it without the secret."""
    number, base = stable_number(secret, *content), len(_ALPHABET)
    return f"{letter}-" + "".join(_ALPHABET[number // base**place % base] for place in range(8))


def save_build(course: Course, build: Build) -> Path:
    """Store a build, under a name that only the very same build would get."""
    content = build.title, build.instructions, build.seed, build.papers, list(build.variants)
    name = f"{build.medium}-{make_code('B', course.secret, content)[2:]}.json"
    path = _folder(course, build.quiz) / name
    head = dict(vars(build))
    del head["path"], head["variants"]
    head["slots"] = [vars(slot) for slot in build.slots]
    head["papers"] = [vars(paper) for paper in build.papers]
    written: set[str] = set()  # a picture is stored with the first variant that shows it
    with replacing(path) as file:
        file.write(json.dumps({**head, "variants": []}).removesuffix("]}").encode())
        for place, variant in enumerate(build.variants.values()):
            item = variant.item.to_json()
            item["plots"] = {n: None if n in written else p for n, p in item["plots"].items()}
            written.update(item["plots"])
            data = {"code": variant.code, "slot": variant.slot, "points": variant.points}
            line = json.dumps({**data, "item": item}, allow_nan=False)
            file.write((",\n" if place else "\n").encode() + line.encode())
        file.write(b"\n]}\n")
    return path


def load_builds(course: Course, quiz: str) -> list[Build]:
    """Return every graded build of a quiz. The quiz's own file need no longer exist."""
    return [
        replace(build, variants={variant.code: variant for variant in variants})
        for build, variants in stored_builds(course, quiz)
    ]


def stored_builds(course: Course, quiz: str) -> Iterator[tuple[Build, Iterator[QuizVariant]]]:
    """Yield each build of a quiz with no variants, and beside it its variants, one at a time."""
    for path in sorted(_folder(course, quiz).glob("[!.]*.json")):
        with _reading(path), path.open(encoding="utf-8") as file:
            first = file.readline().rstrip()
            head = json.loads(first + "]}" if first.endswith("[") else first + file.read())
            if (found := head.pop("format")) not in (1, FORMAT):
                raise NumgradeError(other_format(path, found, FORMAT))
            slots = tuple(Slot(tuple(slot["questions"]), slot["points"]) for slot in head["slots"])
            papers = tuple(Paper(**{**p, "variants": tuple(p["variants"])}) for p in head["papers"])
            build = Build(**{**head, "slots": slots, "papers": papers, "variants": {}}, path=path)
            lines = _lines(file) if first.endswith("[") else head["variants"]
            yield replace(build, format=found), _variants(path, lines)


def variants_by_code(builds: Iterable[Build]) -> dict[str, QuizVariant]:
    """Return all the variants of some builds. Equal codes mean equal items, slots and points."""
    return {code: variant for build in builds for code, variant in build.variants.items()}


def _folder(course: Course, quiz: str) -> Path:
    return course.private / "quizzes" / quiz


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NumgradeError(f"{path} is damaged ({error!r}). Restore your backup.") from error


def _lines(file: Iterable[str]) -> Iterator[dict[str, Any]]:
    for line in file:
        if line.strip() == "]}":
            return
        yield json.loads(line.rstrip().removesuffix(","))
    raise ValueError("its end is missing")


def _variants(path: Path, stored: Iterable[dict[str, Any]]) -> Iterator[QuizVariant]:
    plots: dict[str, str] = {}
    with _reading(path):
        for data in stored:
            item = data["item"]
            plots.update({name: plot for name, plot in item["plots"].items() if plot is not None})
            item["plots"] = {name: plots[name] for name in item["plots"]}
            yield QuizVariant(**{**data, "item": Item.from_json(item)})
