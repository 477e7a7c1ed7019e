"""A piece of work that is graded: an assignment or a quiz."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Kind = Literal["assignment", "quiz"]


@dataclass(frozen=True)
class Work:
    """An assignment or a quiz, as it was last graded. The two kinds may share a name."""

    id: int
    kind: Kind
    name: str
    title: str
    points: dict[str, float]  # of each task or question, in order

    @cached_property
    def max_score(self) -> float:
        return round(float(sum(self.points.values())), 6)

    @property
    def label(self) -> str:
        """A name for this work's files, in which an assignment and a quiz do not collide."""
        return self.name if self.kind == "assignment" else f"quiz-{self.name}"

    @property
    def argument(self) -> str:
        """How to name this work to a command such as `report`."""
        return self.name if self.kind == "assignment" else f"{self.name} --quiz"
