"""A quiz's file: a title, and the questions or pools to ask, with their points."""

import difflib
import math
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from ..course import Course, read_toml
from ..errors import CourseError, UsageError, unknown
from .questions import NAME, NAME_RULE, question_names

FORMAT = 1
_SETTINGS = ("format", "title", "instructions", "questions")
_ENTRY = ("name", "pool", "pick", "points")


@dataclass(frozen=True)
class Slot:
    """One place in a quiz. Each student gets one of `questions` there."""

    questions: tuple[str, ...]
    points: float


@dataclass(frozen=True)
class Quiz:
    """What `quizzes/<name>.toml` defines. `instructions` is Markdown."""

    name: str
    title: str
    slots: tuple[Slot, ...]
    instructions: str = ""

    @property
    def questions(self) -> list[str]:
        """The name of every question that the quiz may ask."""
        return [name for slot in self.slots for name in slot.questions]

    @property
    def points(self) -> float:
        return round(sum(slot.points for slot in self.slots), 6)


def quiz_names(course: Course) -> list[str]:
    """Return the names of the course's quizzes."""
    return sorted(p.stem for p in course.root.glob("quizzes/*.toml") if not p.name.startswith("."))


def load_quiz(course: Course, name: str) -> Quiz:
    """Return the quiz `name`, or say what is wrong with its file."""
    if name not in quiz_names(course):
        raise UsageError(unknown("quiz", name, quiz_names(course)))
    if not NAME.fullmatch(name):
        raise CourseError(f"quizzes/{name}.toml:1: rename this file: {NAME_RULE}")
    return _Reader(course, name).quiz()


def quiz_or_question(course: Course, name: str) -> Quiz:
    """Return the quiz `name`, or else a quiz that asks only the question of that name."""
    quizzes, questions = quiz_names(course), question_names(course)
    if name in quizzes:
        return load_quiz(course, name)
    if name in questions:
        return Quiz(name, name.replace("_", " ").capitalize(), (Slot((name,), 1.0),))
    if difflib.get_close_matches(name, questions) and not difflib.get_close_matches(name, quizzes):
        raise UsageError(unknown("quiz or question", name, questions))
    raise UsageError(unknown("quiz", name, quizzes))


class _Reader:
    def __init__(self, course: Course, name: str) -> None:
        self.name, self.file = name, f"quizzes/{name}.toml"
        self.settings = read_toml(course.root / self.file)
        self.lines = (course.root / self.file).read_text("utf-8-sig").split("\n")
        self.known = question_names(course)

    def quiz(self) -> Quiz:
        if self.settings.get("format", FORMAT) != FORMAT:
            self.refuse("format", f"this numgrade reads format {FORMAT} only. Upgrade numgrade.")
        self.check_keys(self.settings, _SETTINGS)
        entries = self.settings.get("questions")
        if not entries or not isinstance(entries, list):
            self.refuse("questions", 'list the questions, as in `questions = ["a", "b"]`')
        for key in ("title", "instructions"):
            if not isinstance(self.settings.get(key, ""), str):
                self.refuse(key, f"{key} must be text, in quotes")
        slots = tuple(slot for entry in entries for slot in self.slots(entry))
        title = " ".join(self.settings.get("title", "").split()) or self.name
        quiz = Quiz(self.name, title, slots, self.settings.get("instructions", "").strip())
        for name in quiz.questions:
            if quiz.questions.count(name) > 1:
                self.refuse(name, f"{name} is listed twice, so a student could be asked it twice")
        return quiz

    def slots(self, entry: Any) -> list[Slot]:
        entry = entry if isinstance(entry, dict) else {"name": entry}
        self.check_keys(entry, _ENTRY)
        pool = entry.get("pool", [entry.get("name")])
        if ("name" in entry) == ("pool" in entry) or not pool or not isinstance(pool, list):
            self.refuse("questions", "each entry needs either a `name` or a `pool` list")
        for name in pool:
            if name not in self.known:
                self.refuse(str(name), unknown("question", str(name), self.known))
        points, pick = entry.get("points", 1), entry.get("pick", 1)
        if type(points) not in (int, float) or not 0 < points < math.inf:
            self.refuse(pool[0], f"points must be a number above 0, not {points!r}")
        if type(pick) is not int or not 1 <= pick <= len(pool):
            self.refuse(pool[0], f"pick must be from 1 to {len(pool)}, not {pick!r}")
        # An LMS draws each slot by itself, so only separate shares keep a question from repeating.
        return [Slot(tuple(pool[i::pick]), float(points)) for i in range(pick)]

    def check_keys(self, table: dict[str, Any], known: tuple[str, ...]) -> None:
        for key in table:
            if key not in known:
                self.refuse(key, unknown("setting", key, known))

    def refuse(self, word: str, reason: str) -> NoReturn:
        pattern = re.compile(rf"[^#]*(?<![\w-]){re.escape(word)}(?![\w-])")
        lines = [number for number, line in enumerate(self.lines, 1) if pattern.match(line)]
        raise CourseError(f"{self.file}:{max(lines, default=1)}: {reason}")
