"""The record of each graded build: what was handed out, frozen with its keys.

Marking reads these records and never the questions, so an edit cannot change a paper's marks.
A record is written once, under `.numgrade/quizzes/<quiz>/`, and is never rewritten.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from ..course import Course, stored_json, write_atomically
from ..tasks.drawing import stable_number
from .items import Item
from .quizzes import Slot

FORMAT = 1

# No 0, 1, I, L or O, which are mistaken for each other. Eight of them hold 39 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


@dataclass(frozen=True)
class Variant:
    """An item as it was handed out, in the slot at index `slot`, for `points` in all.

    Canvas has no questions with parts, so there each part is a variant, which keeps its label.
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
    """One run of `quiz build`. `medium` is "pdf", "moodle" or "canvas"."""

    quiz: str
    title: str
    medium: str
    seed: str
    slots: tuple[Slot, ...]
    variants: dict[str, Variant]
    papers: tuple[Paper, ...] = ()
    instructions: str = ""
    path: Path | None = field(default=None, compare=False)  # of the record, once it is read

    @property
    def points(self) -> float:
        return round(sum(slot.points for slot in self.slots), 6)

    def pool(self, slot: int) -> list[Variant]:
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
    """Store a build, unless the very same one is stored already."""
    data: dict[str, Any] = {"format": FORMAT, **vars(build)}
    del data["path"]
    data["slots"] = [vars(slot) for slot in build.slots]
    data["papers"] = [vars(paper) for paper in build.papers]
    data["variants"] = [{**vars(v), "item": v.item.to_json()} for v in build.variants.values()]
    text = json.dumps(data, allow_nan=False)
    name = f"{build.medium}-{make_code('B', course.secret, text)[2:]}.json"
    path = _folder(course, build.quiz) / name
    if not path.exists() or path.read_bytes() != text.encode():
        write_atomically(path, text.encode())
    return path


def load_builds(course: Course, quiz: str) -> list[Build]:
    """Return every graded build of a quiz. The quiz's own file need no longer exist."""
    return [_read(path) for path in sorted(_folder(course, quiz).glob("[!.]*.json"))]


def variants_by_code(builds: Iterable[Build]) -> dict[str, Variant]:
    """Return all the variants of some builds. Equal codes mean equal items, slots and points."""
    return {code: variant for build in builds for code, variant in build.variants.items()}


def _folder(course: Course, quiz: str) -> Path:
    return course.private / "quizzes" / quiz


def _read(path: Path) -> Build:
    with stored_json(path, FORMAT) as data:
        variants = [Variant(**{**v, "item": Item.from_json(v["item"])}) for v in data["variants"]]
        return replace(
            Build(**data),
            slots=tuple(Slot(tuple(slot["questions"]), slot["points"]) for slot in data["slots"]),
            variants={variant.code: variant for variant in variants},
            papers=tuple(Paper(**{**p, "variants": tuple(p["variants"])}) for p in data["papers"]),
            path=path,
        )
