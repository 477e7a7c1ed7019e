"""A handout is a list of cells, from which each of its forms is rendered."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "prose",
    "setup",  # makes `self_check`; with a task, shows the student's own conventions for it
    "identity",  # where a student types their id, in the handout for `everyone`
    "given",
    "answer",  # a task's starter
    "check",
    "written",  # where a written answer goes
    "demo",
]


@dataclass(frozen=True)
class HandoutCell:
    """Markdown or Python. `task` names the task or the written question that it belongs to."""

    kind: Kind
    text: str
    task: str | None = None

    @property
    def is_code(self) -> bool:
        return self.kind not in ("prose", "written")

    @property
    def is_machinery(self) -> bool:
        """Whether it is the cell that makes `self_check`, which differs from form to form."""
        return self.kind == "setup" and self.task is None
