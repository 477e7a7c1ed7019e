"""An item: one draw of a question, as plain data. Every format shows it, and marks by its rules."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["number", "single", "multiple", "true_false"]

# Moodle has a fraction for each of up to ten right choices, and none for eleven.
LETTERS = "ABCDEFGHIJ"
# Canvas keeps four decimals, so keys and tolerances have no more, and all formats mark alike.
DECIMALS = 4
# So that a response exactly at the edge of the tolerance is not lost to binary rounding.
SLACK = 1e-9


@dataclass(frozen=True)
class Answer:
    """A choice, or a number that is recognised. `text` and `hint` are Markdown."""

    text: str
    right: bool
    hint: str = ""
    mistake: str | None = None  # the name of the slip that leads here
    value: float | None = None


@dataclass(frozen=True)
class Mark:
    """The share of a part's points that a response earns, and the answers that it matched."""

    share: float
    matched: tuple[Answer, ...] = ()


@dataclass(frozen=True)
class Part:
    """One thing to answer.

    `answers` holds the choices in the order of their letters; for a number, it holds the key and
    then the recognised wrong numbers. `label` is "a", "b", ..., or empty in a question of one part.
    """

    kind: Kind
    label: str
    prompt: str
    answers: tuple[Answer, ...]
    weight: int = 1
    decimals: int = 0
    tolerance: float = 0.0

    @property
    def instruction(self) -> str:
        """The sentence that tells a student how to answer."""
        if self.kind == "number":
            fewest = {0: "Give a whole number.", 1: "Round to 1 decimal."}
            return fewest.get(self.decimals, f"Round to {self.decimals} decimals.")
        return {
            "single": "Choose one.",
            "multiple": "Choose all that apply. A wrong choice cancels a right one.",
            "true_false": "True or false?",
        }[self.kind]

    @property
    def key(self) -> str:
        """The right response as a person would write it: `2.08`, `True`, `B` or `AC`."""
        if self.kind in ("number", "true_false"):
            return next(answer.text for answer in self.answers if answer.right)
        return "".join(LETTERS[i] for i, answer in enumerate(self.answers) if answer.right)

    def mark_number(self, number: float) -> Mark:
        """Mark a number: the first answer within the tolerance decides."""
        for answer in self.answers:
            if answer.value is not None and abs(number - answer.value) <= self.tolerance + SLACK:
                return Mark(float(answer.right), (answer,))
        return Mark(0.0)

    def mark_choices(self, positions: Collection[int]) -> Mark:
        """Mark the choices at `positions`, counted from 0. A wrong one cancels a right one."""
        chosen = tuple(answer for i, answer in enumerate(self.answers) if i in positions)
        balance = sum(1 if answer.right else -1 for answer in chosen)
        return Mark(max(balance, 0) / sum(answer.right for answer in self.answers), chosen)


@dataclass(frozen=True)
class Item:
    """A draw of the question `question`. Its Markdown refers to the SVG in `plots` by name.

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
        """What is equal in two items that differ only by order, or by numbers to choose from."""
        answers = [answer for part in self.parts for answer in part.answers]
        return (self.asked, *sorted(answer.text for answer in answers if answer.value is None))

    def shares(self, points: float) -> tuple[float, ...]:
        """Return each part's points, in a question that is worth `points`."""
        total = sum(part.weight for part in self.parts)
        return tuple(points * part.weight / total for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        """Return the item as dicts, lists and scalars."""
        parts = [{**vars(p), "answers": [vars(a) for a in p.answers]} for p in self.parts]
        return {**vars(self), "parts": parts}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Item":
        """Return the item that `to_json` described."""
        parts = tuple(
            Part(**{**part, "answers": tuple(Answer(**answer) for answer in part["answers"])})
            for part in data["parts"]
        )
        return cls(**{**data, "parts": parts})
