"""An item: one draw of a question, as plain data. Every format shows it, and marks by its rules."""

import re
import sys
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Kind = Literal[
    "number", "single", "multiple", "true_false", "text", "matching", "ordering", "gaps", "array"
]

# Moodle has a fraction for each of up to ten right choices, and none for eleven.
LETTERS = "ABCDEFGHIJ"
# Canvas keeps four decimals, so keys and tolerances have no more, and all formats mark alike.
DECIMALS = 4
# So that a response exactly at the edge of the tolerance is not lost to binary rounding.
SLACK = 1e-9
# Stands for a part's blank, counted from 1, in text that a format has yet to finish.
BLANK = re.compile(r"⟦(\d+)⟧")

_INSTRUCTIONS = {
    "single": "Choose one.",
    "multiple": "Choose all that apply. A wrong choice cancels a right one.",
    "true_false": "True or false?",
    "text": "Answer in a word or two.",
    "matching": "Choose a letter for each row. A letter may be used more than once, or not at all.",
    "ordering": "Put these in order. Each one in its right place earns a share of the points.",
    "gaps": "Choose what belongs in each gap.",
}


@dataclass(frozen=True, slots=True)
class Answer:
    """A choice, or a number or word that is recognised. `text` and `hint` are Markdown."""

    text: str
    right: bool
    hint: str = ""
    mistake: str | None = None  # the name of the mistake that leads here
    value: float | None = None


@dataclass(frozen=True, slots=True)
class Earned:
    """The share of a part's points that a response earns, and the answers that it matched."""

    share: float
    matched: tuple[Answer, ...] = ()


@dataclass(frozen=True, slots=True)
class Part:
    """One thing to answer.

    `answers` holds the choices in the order of their letters. For a number or a text, it holds
    what is right and then the recognised wrong answers. `label` is "a", "b", ..., or empty in a
    question of one part.

    A matching, an ordering, a sentence with gaps and an array have `blanks` in place of `answers`.
    Each blank is a single choice or a number, and earns an equal share of the part's points. An
    array's blanks run along its rows, `columns` to a row.
    """

    kind: Kind
    label: str
    prompt: str
    answers: tuple[Answer, ...]
    weight: int = 1
    decimals: int = 0
    tolerance: float = 0.0
    blanks: tuple["Part", ...] = ()
    columns: int = 0

    @property
    def fields(self) -> tuple["Part", ...]:
        """What a student fills in: the blanks, or else the part itself."""
        return self.blanks or (self,)

    @property
    def lettered(self) -> list[tuple[str, Answer]]:
        """Each choice, after its letter."""
        return list(zip(LETTERS, self.answers, strict=False))

    @property
    def right_text(self) -> str:
        """The text of the first right answer."""
        return next(answer.text for answer in self.answers if answer.right)

    @property
    def instruction(self) -> str:
        """The sentence that tells a student how to answer."""
        if self.kind in _INSTRUCTIONS:
            return _INSTRUCTIONS[self.kind]
        if not self.decimals:
            return "Give whole numbers." if self.blanks else "Give a whole number."
        return f"Round to {self.decimals} decimal{'s' if self.decimals > 1 else ''}."

    @property
    def key(self) -> str:
        """The right response as a person would write it: `2.08`, `True`, `AC` or `1; -2`."""
        if self.blanks:
            return self.response_from([blank.key for blank in self.blanks])
        if self.kind in ("single", "multiple"):
            return "".join(letter for letter, answer in self.lettered if answer.right)
        return self.right_text

    def response_from(self, entries: Sequence[str]) -> str:
        """Return the part's one response, given what was entered in each of its `fields`.

        An entry that begins with `?` could not be read, and then neither can the response.
        """
        if not self.blanks or not any(entries):
            return entries[0]
        joined = ("; " if self.kind == "array" else "").join(entry or "-" for entry in entries)
        if any(entry.startswith("?") for entry in entries):
            return "? " + joined
        return joined

    def entry(self, index: int) -> "Part":
        """Return one entry of an array as a part of its own, for a format that has no arrays."""
        row, column = divmod(index, self.columns)
        is_vector = self.columns in (1, len(self.blanks))
        which = f"entry {index + 1}"
        if not is_vector:
            which = f"the entry in row {row + 1}, column {column + 1}"
        prompt, blank = f"{self.prompt}\n\nGive only {which}.", self.blanks[index]
        return replace(
            blank, label=self.label, prompt=prompt, weight=self.weight, columns=self.columns
        )

    @property
    def is_entry(self) -> bool:
        """Whether this number was made by `entry`."""
        return self.kind == "number" and self.columns > 0

    def mark_text(self, text: str) -> Earned:
        """Mark a word or a phrase. Capitals and spacing make no difference."""
        for answer in self.answers:
            if plain_words(answer.text) == plain_words(text):
                return Earned(float(answer.right), (answer,))
        return Earned(0.0)

    def mark_number(self, number: float) -> Earned:
        """Mark a number: the first answer within the tolerance decides."""
        for answer in self.answers:
            if answer.value is not None and abs(number - answer.value) <= self.tolerance + SLACK:
                return Earned(float(answer.right), (answer,))
        return Earned(0.0)

    def mark_choices(self, positions: Collection[int]) -> Earned:
        """Mark the choices at `positions`, counted from 0. A wrong one cancels a right one."""
        chosen = tuple(answer for i, answer in enumerate(self.answers) if i in positions)
        balance = sum(1 if answer.right else -1 for answer in chosen)
        return Earned(max(balance, 0) / sum(answer.right for answer in self.answers), chosen)


@dataclass(frozen=True, slots=True)
class Item:
    """A draw of the question `question`.

    Its Markdown refers to `plots` by name. They hold SVG as it is, and other pictures in base64.
    `seed` gives the same numbers again through `drawing.redraw`.
    """

    question: str
    stem: str
    parts: tuple[Part, ...]
    solution: str
    plots: dict[str, str]
    seed: str = field(default="", compare=False)

    @property
    def asked(self) -> str:
        """All that a student is given, apart from the choices. A plot's name is its digest."""
        return "\n".join([self.stem, *(part.prompt for part in self.parts)])

    @property
    def identity(self) -> tuple[str, ...]:
        """A key that is equal for items which differ only in order, or in numerical choices."""
        fields = [field for part in self.parts for field in part.fields]
        choices = [a.text for field in fields for a in field.answers if a.value is None]
        rows = [blank.prompt for part in self.parts for blank in part.blanks]
        return (self.asked, *sorted(choices), *sorted(rows))

    @property
    def speaks_of_percent(self) -> bool:
        """Whether `50%` may stand for 50, as well as for 0.5."""
        return bool(re.search(r"per ?cent|%", self.asked, re.IGNORECASE))

    def shares(self, points: float) -> tuple[float, ...]:
        """Return each part's points, in a question that is worth `points`."""
        total = sum(part.weight for part in self.parts)
        return tuple(points * part.weight / total for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        """Return the item as dicts, lists and scalars."""
        return {**_named(self), "parts": [_part_to_json(part) for part in self.parts]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Item":
        """Return the item that `to_json` described."""
        return cls(**{**data, "parts": tuple(map(_part_from_json, data["parts"]))})


def plain_words(text: str) -> str:
    """Return a text answer as it is compared: in lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _named(instance: Any) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in instance.__slots__}


def _part_to_json(part: Part) -> dict[str, Any]:
    answers, blanks = list(map(_named, part.answers)), list(map(_part_to_json, part.blanks))
    return {**_named(part), "answers": answers, "blanks": blanks}


def _part_from_json(data: dict[str, Any]) -> Part:
    answers = tuple(
        Answer(**{**a, "text": sys.intern(a["text"]), "hint": sys.intern(a["hint"])})
        for a in data["answers"]
    )
    blanks = tuple(map(_part_from_json, data.get("blanks", ())))
    return Part(**{**data, "answers": answers, "blanks": blanks})
