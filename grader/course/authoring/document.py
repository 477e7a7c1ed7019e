"""A solution file as prose and statements in order, and which statements need which."""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ...loading import inert
from ...loading.names import Names, names_of
from ...tasks.sources.names import defined_by

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(eq=False)
class Prose:
    """A passage of Markdown.

    If it has the instructor's `answer`, it is a question that is marked by hand.
    """

    text: str
    place: str
    is_comment: bool = False
    touches_code: bool = False  # a comment with no blank line under it
    answer: str | None = None


@dataclass(eq=False)
class SolutionStep:
    """One top-level statement."""

    node: ast.stmt
    text: str
    place: str
    hidden: frozenset[int] = frozenset()  # the lines of `text`, from 0, marked as the solution
    is_asked_for: bool = False  # it is a `# SOLUTION` line, or the last of a solution block
    is_marked_given: bool = False
    is_guarded: bool = False  # it runs only when the file is the main program
    is_test: bool = False
    changes: set[str] = field(default_factory=set)  # the variables that it was seen to change

    @cached_property
    def names(self) -> Names:
        return names_of(self.node)

    @property
    def defines(self) -> str:
        """The name of the function or the class that it defines, or ""."""
        return defined_by(self.node)

    @property
    def library(self) -> str | None:
        """The library that it imports, if it is an import."""
        if isinstance(self.node, ast.Import):
            return self.node.names[0].name.partition(".")[0]
        if isinstance(self.node, ast.ImportFrom):
            return (self.node.module or ".").partition(".")[0] or "."
        return None

    @property
    def imports_plotting(self) -> bool:
        return self.library in inert.LIBRARIES

    @property
    def sets(self) -> set[str]:
        """The names that it binds or changes."""
        return (self.names.now.binds | self.changes) - {"*"}

    @property
    def reads(self) -> set[str]:
        """The names that it reads as it runs, with those in its annotations."""
        found = self.names.now.reads | (set() if self.library else self.sets - self.names.now.binds)
        for node in ast.walk(self.node):
            if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
                found |= {name.id for name in ast.walk(annotation) if isinstance(name, ast.Name)}
        return found


@dataclass
class Document:
    """A solution file, as its prose and its statements in order.

    Run the file before asking what a step needs, since only the run shows what each step changes.
    """

    items: list[Prose | SolutionStep] = field(default_factory=list)

    @cached_property
    def steps(self) -> list[SolutionStep]:
        return [item for item in self.items if isinstance(item, SolutionStep)]

    def needed_by(
        self, roots: Iterable[SolutionStep], stop_at: Collection[SolutionStep] = ()
    ) -> list[SolutionStep]:
        """Return `roots` and all that they rest on, in order, without looking behind `stop_at`."""
        waiting = list(roots)
        found = set(waiting)
        while waiting:
            step = waiting.pop()
            new = set() if step in stop_at else self.sources(step) - found
            found |= new
            waiting += new
        return sorted(found, key=self._position.__getitem__)

    def resting_on(self, roots: Iterable[SolutionStep]) -> set[SolutionStep]:
        """Return `roots`, and all the steps that need one of them."""
        found = set(roots)
        while new := {s for s in self.steps if s not in found and self.sources(s) & found}:
            found |= new
        return found

    def sources(self, step: SolutionStep) -> set[SolutionStep]:
        """Return the steps that set what `step` reads."""
        return self._sources[step]

    @cached_property
    def _sources(self) -> dict[SolutionStep, set[SolutionStep]]:
        return {step: self._find_sources(step) for step in self.steps}

    def _find_sources(self, step: SolutionStep) -> set[SolutionStep]:
        here, found, reads = self._position[step], set(), step.reads
        for name in reads | step.names.later.reads:
            # What a test changes, as by `assert stack.pop() == 3`, matters only to later tests.
            setters = [s for s in self._setters.get(name, []) if s is not step]
            setters = [s for s in setters if step.is_test or not s.is_test]
            before = [other for other in setters if self._position[other] < here]
            if name not in reads:  # a function's body reads it only when it is called
                definitions = [other for other in setters if other.defines]
                before = definitions[-1:] or before or setters[:1]
            for other in reversed(before):
                found.add(other)
                if _replaces(other, name):
                    break
        return found

    @cached_property
    def _position(self) -> dict[SolutionStep, int]:
        return {step: i for i, step in enumerate(self.steps)}

    @cached_property
    def _setters(self) -> dict[str, list[SolutionStep]]:
        setters: dict[str, list[SolutionStep]] = {}
        for step in self.steps:
            for name in step.sets:
                setters.setdefault(name, []).append(step)
        return setters


def _replaces(step: SolutionStep, name: str) -> bool:
    """Return whether `step` surely gives `name` a new value. `import a.b` only adds to `a`."""
    plain = isinstance(step.node, Definition | ast.Assign | ast.AnnAssign | ast.ImportFrom)
    return plain and name in step.names.now.binds


def returns_a_value(function: ast.FunctionDef) -> bool:
    """Return whether a function yields, or returns anything but None."""
    return any(
        isinstance(node, ast.Yield | ast.YieldFrom) or (isinstance(node, ast.Return) and node.value)
        for node in own_nodes(function.body)
    )


def own_nodes(body: Iterable[ast.AST]) -> list[ast.AST]:
    """Return the nodes of some statements, without those inside a function or a class."""
    nodes = list(body)
    for node in nodes:
        if not isinstance(node, Definition | ast.Lambda):
            nodes += ast.iter_child_nodes(node)
    return nodes
