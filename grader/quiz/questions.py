"""A question's file: Python that draws its numbers, then Markdown that Jinja fills in."""

import builtins
import math
import os
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ..course import Course, write_atomically
from ..course.markup import Template
from ..errors import CourseError, UsageError, unknown
from .authoring import answers, blanks, mistakes, showing
from .authoring.chance import Chance, Rejected, require
from .authoring.plots import Plot
from .drafts import Draft, stand_in
from .pictures import read_picture

FOLDER = "quizzes/questions"
LONGEST_NAME = 80
NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST_NAME - 1}}}")
NAME_RULE = f"use at most {LONGEST_NAME} letters, digits, _ and -, and begin with a letter or digit"

ASKS: tuple[Callable[..., answers.Ask], ...] = (
    *(answers.number, answers.single, answers.multiple, answers.true_false, answers.short_text),
    *(blanks.matching, blanks.ordering, blanks.gap, blanks.array),
)

_SETUP = re.compile(r"(\s*(?:<!--.*?-->\s*)?```python[ \t]*\n)(.*?)^```[ \t]*$", re.S | re.M)
_CALL = re.compile(rf"(?<![\w.])(?:{'|'.join(ask.__name__ for ask in ASKS)})\(")
_BUILTINS = "abs all any bool enumerate float int len list max min range round sorted sum tuple zip"
_NAMES = {
    **{name: getattr(builtins, name) for name in _BUILTINS.split()},
    **showing.FUNCTIONS,
    **{ask.__name__: ask for ask in ASKS},
    "np": np,
    "math": math,
    "Plot": Plot,
    "require": require,
    "wrong": mistakes.wrong,
    "apart": mistakes.apart,
}


def question_names(course: Course) -> list[str]:
    """Return the names of all the course's questions."""
    files = (course.root / FOLDER).glob("*.md")
    return sorted(path.stem for path in files if not path.name.startswith("."))


def question_path(course: Course, name: str) -> Path:
    """Return where the question `name` is, or would be."""
    if not NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a question: {NAME_RULE}.")
    return course.root / FOLDER / f"{name}.md"


def create_question(course: Course, name: str) -> Path:
    """Write a working question to edit, which needs nothing else from the course."""
    path = question_path(course, name)
    if path.exists():
        raise UsageError(f"{path} already exists. Choose another name.")
    write_atomically(path, Path(__file__).with_name("example.md").read_bytes())
    return path


class Question:
    """A question, compiled once to be drawn many times."""

    def __init__(self, course: Course, name: str) -> None:
        self.name, self.file = name, f"{FOLDER}/{name}.md"
        path = question_path(course, name)
        self._folder, self._root = path.parent, course.root
        self._pictures: dict[str, tuple[str, str]] = {}
        if not path.is_file():
            raise UsageError(unknown("question", name, question_names(course)))
        try:
            self._source = path.read_text("utf-8-sig")
        except UnicodeDecodeError as error:
            raise CourseError(f"{self.file}: save this file as UTF-8 ({error})") from error
        setup = _SETUP.match(self._source)
        head, code = setup.groups() if setup else ("", "")
        try:
            self._code = compile("\n" * head.count("\n") + code, self.file, "exec")
        except SyntaxError as error:
            raise CourseError(f"{self.file}:{error.lineno}: {error.msg}") from error
        start = setup.end() if setup else 0
        self.template = Template(
            self._source[start:],
            self.file,
            first_line=self._source.count("\n", 0, start) + 1,
            filters=showing.FILTERS,
            finalize=stand_in,
        )
        tasks = mistakes.Tasks(course)
        self._names = {**_NAMES, "solve": tasks.solve, "mistakes": tasks.mistakes}
        self._names["reference"] = course.module("reference")

    def draft(self, rng: np.random.Generator, **replaced: object) -> Draft:
        """Run the set-up and fill in the text, or raise `Rejected`."""
        chance = Chance(rng)
        draws = (chance.integers, chance.numbers, chance.pick, chance.flip)
        names = {**self._names, "rng": rng, **{draw.__name__: draw for draw in draws}, **replaced}
        with self._blamed():
            exec(self._code, names)
        return Draft(self, names, chance)

    def picture(self, link: str) -> tuple[str, str] | None:
        """Return the name and content of the picture file at `link`, if the course has it."""
        if link not in self._pictures:
            path = self._folder / unquote(re.sub(r'^<|>?(\s+".*")?$', "", link))
            if not os.path.isfile(path) or not path.resolve().is_relative_to(self._root.resolve()):
                return None
            try:
                self._pictures[link] = read_picture(path)
            except ValueError as error:
                raise CourseError(f"{self.template.place_of(link)}: {error}") from error
        return self._pictures[link]

    def place_of_part(self, index: int) -> str:
        """Return "file:line" for the call that asks for a part."""
        calls = list(_CALL.finditer(self._source))
        start = calls[min(index, len(calls) - 1)].start() if calls else 0
        return f"{self.file}:{self._source.count(chr(10), 0, start) + 1}"

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == self.file]
            place = f"{self.file}:{lines[-1]}"
            if isinstance(error, Rejected):
                raise Rejected(f"{place}: {error}") from None
            kind = "" if isinstance(error, CourseError) else f"{type(error).__name__}: "
            raise CourseError(f"{place}: {kind}{error}") from error
