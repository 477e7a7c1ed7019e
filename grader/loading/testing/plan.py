"""What an imported assignment consists of, whichever tool it was written for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Style = Literal[
    "cell",  # nbgrader: it runs among the student's cells, and its value may be a score
    "output",  # Otter: it runs on a copy of the student's names, and must print `expected`
    "function",  # Otter: it runs on such a copy, and must not raise
    "pytest",  # `code` is pytest's id for the test
]
Role = Literal[
    "given",  # the student's copy of it runs
    "locked",  # the course's copy of it runs
    "answer",
    "test",  # the place where `tests` run
]


@dataclass(frozen=True)
class Test:
    """A piece of the instructor's code that earns `points` towards `question`.

    The names in `protected` mean to it what the statements in `prelude` make of them, whatever
    the student has bound to them. `key` is the same in the whole plan and in its public part.
    """

    __test__ = False  # pytest must not take this class for a test of ours

    key: str
    question: str
    style: Style
    code: str
    points: float
    where: str
    hidden: bool = False  # whether any of it is withheld from students
    expected: str | None = None  # None: whatever the solution prints
    success_message: str = ""
    failure_message: str = ""
    protected: tuple[str, ...] = ()
    prelude: tuple[str, ...] = ()
    out_of: float | None = None  # the points that it was written for, if it has been given others

    @property
    def full(self) -> float:
        """The value with which the test's own code gives full marks."""
        return self.points if self.out_of is None else self.out_of


@dataclass(frozen=True)
class CourseCell:
    """A cell of the instructor's notebook: `text` as written, and `starter` as handed out.

    `starter` is None if students get no such cell. `label` is nbgrader's id for the cell, or the
    name of the Otter question that it checks. `question` is the one that its tests are for, and
    `by_hand` the one that it answers, if a person marks that.
    """

    role: Role
    kind: str
    text: str
    starter: str | None
    where: str
    number: int
    id: str = ""
    label: str = ""
    question: str = ""
    tests: tuple[Test, ...] = ()
    by_hand: str = ""
    stored: dict[str, Any] = field(default_factory=dict)  # metadata and attachments to hand out


@dataclass(frozen=True)
class CourseNotebook:
    """One of the instructor's notebooks. `seeding` is code that runs before each cell."""

    file: str
    cells: tuple[CourseCell, ...]
    seeding: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def tests(self) -> Iterator[Test]:
        return (test for cell in self.cells for test in cell.tests)


@dataclass(frozen=True)
class Trusted:
    """What the tests rely on besides their own names.

    `paths` are the dotted names of the library functions that they use. `patched` are attributes
    that the course itself replaces, and `classes` the classes that it defines.
    """

    paths: tuple[str, ...] = ()
    patched: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    """An assignment's tests, and all that runs with them.

    `files` replace the student's copies. `modules` are the files that students complete, as they
    are handed out. `answers` are the names that the solution defines for the tests. `titles` are
    shown in place of the questions' names that mean nothing to a reader.
    """

    notebooks: tuple[CourseNotebook, ...] = ()
    pytests: tuple[Test, ...] = ()
    files: dict[str, bytes] = field(default_factory=dict)
    modules: dict[str, bytes] = field(default_factory=dict)
    all_or_nothing: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    trusted: Trusted = Trusted()
    titles: dict[str, str] = field(default_factory=dict)

    @property
    def tests(self) -> list[Test]:
        return [*(test for notebook in self.notebooks for test in notebook.tests), *self.pytests]

    @property
    def questions(self) -> dict[str, list[Test]]:
        """The tests of each question, in order."""
        questions: dict[str, list[Test]] = {}
        for test in self.tests:
            questions.setdefault(test.question, []).append(test)
        return questions


def worth(tests: list[Test]) -> float:
    """Return the points of `tests` together."""
    return round(float(sum(test.points for test in tests)), 6)
