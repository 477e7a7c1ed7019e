"""Finding an assignment or a quiz among an LMS's titles. A wrong guess would replace its grades."""

import math
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from ..course import Course
from ..errors import CourseError
from ..gradebook import Work

BY_WORK = ("names", "out_of")  # the settings of a system that have a line for each piece of work
Key = TypeVar("Key")

# What may stand beside the name: "HW 3: Trees" is ours, and "Trees exam" and "Trees 2" are not.
_BEFORE = re.compile(r"^((homework|hw|assignment|problem set|pset|ps|lab|quiz) ?\d* )+")
_AFTER = re.compile(r" (homework|hw|assignment|quiz)$")


def titled(course: Course, system: str, work: Work, titles: Mapping[Key, str]) -> list[Key]:
    """Return the keys of the titles that are this work's: by `course.toml`, or else by its name."""
    if given := given_title(course, system, work):
        return with_title(given, titles)
    ours = {_words(work.name), _words(work.title)}
    return [
        key
        for key, title in titles.items()
        if ours & _readings(title) and _is_quiz(title) == (work.kind == "quiz")
    ]


def with_title(wanted: str, titles: Mapping[Key, str]) -> list[Key]:
    """Return the keys of this title, with or without a kind before it, as in `Quiz: Week 4`."""
    exact = [key for key, title in titles.items() if _words(title) == _words(wanted)]
    untyped = [
        k for k, title in titles.items() if _words(title.partition(": ")[2]) == _words(wanted)
    ]
    return exact or untyped


def given_title(course: Course, system: str, work: Work) -> str:
    """Return what `course.toml` says the LMS calls this work, or "" if it is silent."""
    title = _setting(course, system, "names").get(work.label, "")
    if not isinstance(title, str):
        raise CourseError(
            f"course.toml, {system}.names.{work.label}: it must be a title in quotes."
        )
    return title


def given_maximum(course: Course, system: str, work: Work) -> float | None:
    """Return what `course.toml` says this work is out of in the LMS, or None if it is silent."""
    points = _setting(course, system, "out_of").get(work.label)
    if points is not None and (type(points) not in (int, float) or not 0 < points < math.inf):
        raise CourseError(f"course.toml, {system}.out_of.{work.label}: it must be above 0.")
    return points


def _setting(course: Course, system: str, key: str) -> dict[str, Any]:
    section = course.settings.get(system, {})
    table = section.get(key, {}) if isinstance(section, dict) else None
    if not isinstance(table, dict):
        raise CourseError(f"course.toml, {system}.{key}: it must be a section, [{system}.{key}].")
    return table


def how_to_name(system: str, work: Work) -> str:
    return f'under [{system}.names] in course.toml, write its title as {work.label} = "Week 4".'


def _readings(title: str) -> set[str]:
    words = _words(title)
    once = re.sub(r"^(assignment|quiz) ", "", words)
    return {words, once, _AFTER.sub("", _BEFORE.sub("", words))}


def _is_quiz(title: str) -> bool:
    return bool(re.search(r"\bquiz(\b|\d)", _words(title)))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
