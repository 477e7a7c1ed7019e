"""A question that a person marks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Written:
    """A question that is marked by hand. Only its markers see `scheme` and `solution`."""

    name: str
    prompt: str
    points: float = 1
    scheme: str = ""
    solution: str = ""
