"""The section `[term]` of `course.toml`: categories, extra credit and letter grades."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from ...errors import unknown
from ...judging.text import points
from ..book import Gradebook
from ..policy import known_names, section, setting_error, term_settings, whole_number


@dataclass(frozen=True)
class Category:
    """Some of the work, whose points together make `weight` percent of the total."""

    name: str
    weight: float
    labels: frozenset[str]
    drop_lowest: int = 0
    is_extra: bool = False  # all of it is extra credit, so its weight comes on top of the 100


@dataclass(frozen=True)
class TermRules:
    """How grades make a total. Work is named by its label, as in `regression` and `quiz-trees`."""

    categories: tuple[Category, ...] = ()
    extra_credit: frozenset[str] = frozenset()
    letters: dict[str, float] = field(default_factory=dict)  # the least percent, highest first

    def letter(self, percent: float) -> str:
        return next((letter for letter, least in self.letters.items() if percent >= least), "")


def read_term_rules(book: Gradebook, graded: list[str]) -> TermRules:
    """Return the rules for the work with the labels `graded`, or say which setting is wrong."""
    settings, names = term_settings(book.course.settings), known_names(book)
    labels = names["assignment"] | {f"quiz-{name}" for name in names["quiz"]}
    extra = _labels(settings.get("extra_credit", []), labels, "term.extra_credit")
    tables = section(settings, "categories", None, "category", "term.")
    categories = tuple(_category(tables, name, labels, extra) for name in tables)
    if categories:
        _check_together(categories, graded)
    return TermRules(categories, extra, _letters(section(settings, "letters", None, "", "term.")))


def _category(
    tables: dict[str, Any], name: str, labels: Collection[str], extra: frozenset[str]
) -> Category:
    where = f"term.categories.{name}"
    table = section(tables, name, ("weight", "work", "drop_lowest"), "setting", "term.categories.")
    if "weight" not in table or not table.get("work"):
        raise setting_error(where, 'it needs both, as in `weight = 40` and `work = ["quiz-*"]`.')
    own = _labels(table["work"], labels, f"{where}.work")
    drop = whole_number(table.get("drop_lowest", 0), f"{where}.drop_lowest")
    return Category(name, _percent(table["weight"], f"{where}.weight"), own, drop, own <= extra)


def _labels(patterns: Any, labels: Collection[str], where: str) -> frozenset[str]:
    if not isinstance(patterns, list) or not all(isinstance(each, str) for each in patterns):
        raise setting_error(where, 'it must be a list of names, as in ["regression", "quiz-*"].')
    found: set[str] = set()
    for pattern in patterns:
        matching = {label for label in labels if label == pattern or fnmatchcase(label, pattern)}
        if not matching:
            raise setting_error(where, unknown("assignment or quiz", pattern, labels))
        found |= matching
    return frozenset(found)


def _check_together(categories: tuple[Category, ...], graded: list[str]) -> None:
    total = sum(category.weight for category in categories if not category.is_extra)
    if not math.isclose(total, 100, abs_tol=0.1):  # which allows for three of 33.3
        raise setting_error("term.categories", f"the weights add up to {points(total)}, not 100.")
    for label in graded:
        names = [category.name for category in categories if label in category.labels]
        if len(names) > 1:
            raise setting_error("term.categories", f"{label} is in both {names[0]} and {names[1]}.")
        if not names:
            raise setting_error(
                "term.categories",
                f"{label} is in none of them. If it does not count, put it in one of weight 0.",
            )


def _letters(table: dict[str, Any]) -> dict[str, float]:
    least = {letter: _percent(value, f"term.letters.{letter}") for letter, value in table.items()}
    if len(set(least.values())) < len(least):
        raise setting_error("term.letters", "two letters begin at the same percentage.")
    if least and min(least.values()) > 0:
        raise setting_error("term.letters", "the lowest letter must begin at 0, as in `F = 0`.")
    return dict(sorted(least.items(), key=lambda pair: -pair[1]))


def _percent(value: Any, where: str) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 100:
        raise setting_error(where, f"it must be a percentage from 0 to 100, not {value!r}.")
    return value
