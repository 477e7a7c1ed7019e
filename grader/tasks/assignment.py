"""An assignment: tasks in order, and the rules that their answers share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import limits
from ..loading.rules import Rules
from .options import Option
from .sources.names import library_paths, parsed
from .task import Task
from .written import Written

if TYPE_CHECKING:
    from .sources.source import Source


@dataclass(frozen=True, eq=False)
class Assignment:
    """What `assignments/<name>/tasks.py` defines as `assignment`.

    Answers may use the standard library and `libraries`. They may read `data`: paths relative to
    the assignment's folder, which are copied beside the answer under the same paths. `memory_mb`
    is the memory that they may use, on top of what Python and the libraries take.

    A `source` brings the tests and the questions of an nbgrader, Otter or pytest assignment. Its
    questions that are marked by hand join `written`, and what it imports joins `libraries`.
    """

    title: str
    tasks: Sequence[Task] = ()
    written: Sequence[Written] = ()
    libraries: Sequence[str] = ("numpy", "scipy")
    data: Sequence[str] = ()
    memory_mb: int = limits.MEMORY_BYTES // limits.MB
    source: "Source | None" = None

    def __post_init__(self) -> None:
        if source := self.source:
            vars(self)["written"] = tuple(dict.fromkeys((*source.written, *self.written)))
            vars(self)["libraries"] = tuple(dict.fromkeys((*self.libraries, *source.libraries)))
        names = Counter([task.name for task in self.tasks] + [w.name for w in self.written])
        names.update(list(source.plan.questions) if source else [])
        if not names:
            raise ValueError("an assignment needs at least one task")
        if not isinstance(self.memory_mb, int) or not 16 <= self.memory_mb <= 1 << 20:
            raise ValueError("memory_mb must be a whole number of MB, from 16 to 1,048,576")
        for name, count in names.items():
            if count > 1:
                raise ValueError(f"{count} tasks are called {name!r}")
        options = self.options
        for task in self.tasks:
            for option in task.options:
                if option.values != options[option.name].values:
                    raise ValueError(f"two different options are called {option.name!r}")

    @property
    def options(self) -> dict[str, Option]:
        """Every option of every task, by name."""
        return {option.name: option for task in self.tasks for option in task.options}

    @property
    def plain(self) -> dict[str, str]:
        """The variant in which each option takes its first value."""
        return {name: option.plain for name, option in self.options.items()}

    @property
    def rules(self) -> Rules:
        """What the loader is told, in the grader and in the self-check."""
        return Rules(
            tuple(task.name for task in self.tasks if not task.variable),
            tuple(task.name for task in self.tasks if task.variable),
            tuple(dict.fromkeys(("numpy", *self.libraries))),
            max([limits.STATEMENT_SECONDS, *(t.seconds for t in self.tasks if t.variable)]),
            tuple(sorted({path for t in self.tasks if t.tests for path in _relied_on(t)})),
        )

    @property
    def answer_names(self) -> list[str]:
        """The names that a submission is to define."""
        imported = self.source.plan.answers if self.source else ()
        return list(dict.fromkeys((*imported, *(task.name for task in self.tasks))))

    @property
    def points_by_name(self) -> dict[str, float]:
        """What each question of the source is worth, then each task and each other question."""
        imported = self.source.points_by_name if self.source else {}
        return (
            imported
            | {t.name: t.points for t in self.tasks}
            | {w.name: w.points for w in self.written}
        )

    @property
    def points(self) -> float:
        return round(float(sum(self.points_by_name.values())), 6)


def _relied_on(task: Task) -> list[str]:
    """Return the dotted names of the library functions that the tests of `task` use."""
    nodes = parsed(f"import math, numpy as np\n{task.tests_source}")
    return ["builtins", *library_paths(nodes, nodes)]
