"""The keys to mark by: those that were frozen with each build, and the instructor's corrections."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from ...course import Course, stored_json, write_atomically
from ..builds import Build, QuizVariant, load_builds, variants_by_code
from ..items import Item
from .entries import Answered

FORMAT = 1


@dataclass(frozen=True)
class Keys:
    """All that was handed out of one quiz. `corrections` holds items by their variant's code."""

    quiz: str
    builds: list[Build]
    corrections: Mapping[str, Item]

    @cached_property
    def handed_out(self) -> dict[str, QuizVariant]:
        return variants_by_code(self.builds)

    @cached_property
    def variants(self) -> dict[str, QuizVariant]:
        """Every variant, with its corrected key if it has one."""
        return {
            code: replace(variant, item=self.corrections.get(code, variant.item))
            for code, variant in self.handed_out.items()
        }

    @cached_property
    def _printed_by(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        names: dict[tuple[str, ...], tuple[str, ...]] = defaultdict(tuple)
        for build in self.builds:
            for variants in {paper.variants for paper in build.papers}:
                names[variants] += (build.name,)
        return dict(names)

    def builds_of(self, answers: Iterable[Answered]) -> tuple[str, ...]:
        """Return the names of the builds that printed a paper. A reprint may hold it too."""
        return self._printed_by.get(tuple(answered.code for answered in answers), ())

    def is_corrected(self, code: str) -> bool:
        """Does this variant now take other responses for right than it did at first?"""
        return key_of(self.variants[code].item) != key_of(self.handed_out[code].item)

    def tasks(self, medium: str) -> dict[str, str]:
        """Return the gradebook's name, such as `q3`, for each variant in a medium's builds."""
        builds = [build for build in self.builds if build.medium == medium]
        return {
            code: names[variant.slot]
            for build, names in zip(builds, map(task_names, builds), strict=True)
            for code, variant in build.variants.items()
        }


class CodeIndex:
    """Some codes, among which the one that was mistyped can be found at once."""

    def __init__(self, codes: Iterable[str]) -> None:
        self._near: dict[str, set[str]] = defaultdict(set)
        for code in codes:
            for shortened in _shortened(code):
                self._near[shortened].add(code)

    def suggestion(self, typed: str) -> str:
        """Return a question that offers the code one keystroke away, if there is just one."""
        near = {code for short in _shortened(typed[:20]) for code in self._near.get(short, ())}
        return f" Is it {near.pop()}?" if len(near) == 1 else ""


def key_of(item: Item) -> list[object]:
    """Return all that decides which responses are right."""
    return [
        ([a.text if a.value is None else a.value for a in own.answers if a.right], own.tolerance)
        for part in item.parts
        for own in part.fields
    ]


def task_names(build: Build) -> list[str]:
    """Return a name for each slot. The parts that Canvas asks apart share their question's."""
    numbers: dict[tuple[str, ...], int] = {}
    return [f"q{numbers.setdefault(slot.questions, len(numbers) + 1)}" for slot in build.slots]


def load_keys(course: Course, quiz: str) -> Keys:
    """Return a quiz's keys. No question's file is read."""
    files = {file: file.stat() for file in _path(course, quiz).parents[1].rglob("[!.]*.json")}
    versions = frozenset((file, s.st_ino, s.st_mtime_ns, s.st_size) for file, s in files.items())
    return _read_keys(course.root, quiz, versions)


@lru_cache(maxsize=1)  # each of a quiz's pages needs them
def _read_keys(root: Path, quiz: str, _versions: object) -> Keys:
    course = Course(root)
    path, corrections = _path(course, quiz), {}
    if path.exists():
        with stored_json(path, FORMAT) as data:
            corrections = {code: Item.from_json(item) for code, item in data["items"].items()}
    return Keys(quiz, load_builds(course, quiz), corrections)


def save_corrections(course: Course, keys: Keys) -> None:
    """Store the corrections beside the builds, which stay as they are."""
    items = {code: item.to_json() for code, item in keys.corrections.items()}
    text = json.dumps({"format": FORMAT, "items": items}, allow_nan=False)
    write_atomically(_path(course, keys.quiz), text.encode())


def _path(course: Course, quiz: str) -> Path:
    return course.private / "quizzes" / quiz / "corrections" / "keys.json"


def _shortened(code: str) -> list[str]:
    return [code, *(code[:place] + code[place + 1 :] for place in range(len(code)))]
