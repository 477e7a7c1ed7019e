"""A solution file as prose and statements in order, and which statements need which."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ...loading import inert
from ...loading.names import Names, names_of, root_name

Definition = ast.FunctionDef | ast.ClassDef

_CHANGE_THEIR_OWNER = {
    *("add", "append", "clear", "extend", "fill", "fit", "insert", "partial_fit", "pop"),
    *("remove", "reverse", "setdefault", "sort", "train", "update"),
}
_CHANGE_THEIR_ARGUMENT = {"shuffle", "fill_diagonal", "heappush", "heapify"}


@dataclass(eq=False)
class Prose:
    """Markdown. With `written`, it asks the written question of that name, or "" for any name."""

    text: str
    place: str
    is_comment: bool = False
    touches_code: bool = False  # a comment with no blank line under it
    written: str | None = None
    points: float | None = None


@dataclass(eq=False)
class Step:
    """One top-level statement. The steps of a script share a `cell` until prose parts them."""

    node: ast.stmt
    text: str
    place: str
    cell: int
    comment: str = ""  # the lines right above it
    hidden: frozenset[int] = frozenset()  # the lines of `text`, from 0, marked as the solution
    is_test: bool = False
    is_guarded: bool = False
    points: float | None = None  # of its whole cell, in nbgrader

    @cached_property
    def names(self) -> Names:
        return names_of(self.node)

    @property
    def defines(self) -> str | None:
        return self.node.name if isinstance(self.node, Definition) else None

    @property
    def library(self) -> str | None:
        """The library that it imports, if it is an import."""
        if isinstance(self.node, ast.Import):
            return self.node.names[0].name.partition(".")[0]
        if isinstance(self.node, ast.ImportFrom):
            return (self.node.module or ".").partition(".")[0]
        return None

    @property
    def imports_plotting(self) -> bool:
        return self.library in inert.LIBRARIES

    @cached_property
    def sets(self) -> set[str]:
        """The names that it binds or plainly changes. `print(table.head())` changes nothing."""
        found = self.names.now.binds | self.names.now.stores_into
        for node in () if self.defines else ast.walk(self.node):
            match node:
                case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments, keywords)):
                    if method in _CHANGE_THEIR_ARGUMENT and arguments:
                        found.add(root_name(arguments[0]) or "")
                    elif method in _CHANGE_THEIR_OWNER or "inplace" in [k.arg for k in keywords]:
                        found.add(root_name(owner) or "")
        return found - {""}

    @cached_property
    def reads(self) -> set[str]:
        """The names that it reads as it runs, with those in its annotations."""
        found = self.names.now.reads | (self.sets - self.names.now.binds)
        for node in ast.walk(self.node):
            if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
                found |= {name.id for name in ast.walk(annotation) if isinstance(name, ast.Name)}
        return found


@dataclass
class Document:
    """`is_marked` says that the file shows by markers which functions are the solution."""

    items: list[Prose | Step] = field(default_factory=list)
    withheld: list[Prose] = field(default_factory=list)  # text that students must not see
    is_marked: bool = False

    @cached_property
    def steps(self) -> list[Step]:
        return [item for item in self.items if isinstance(item, Step)]

    @property
    def prose(self) -> str:
        return "\n\n".join(item.text for item in self.items if isinstance(item, Prose))

    def needed_by(self, roots: Iterable[Step]) -> list[Step]:
        """Return `roots`, and all the steps that they rest on, in order."""
        waiting = [*roots, *self._setters.get("*", ())]
        found = set(waiting)
        while waiting:
            new = self.sources(waiting.pop()) - found
            found |= new
            waiting += new
        return sorted(found, key=self._position.__getitem__)

    def resting_on(self, roots: Iterable[Step]) -> set[Step]:
        """Return `roots`, and all the steps that need one of them."""
        found = set(roots)
        while new := {s for s in self.steps if s not in found and self.sources(s) & found}:
            found |= new
        return found

    def sources(self, step: Step) -> set[Step]:
        """Return the steps that set what `step` reads."""
        return self._sources[step]

    @cached_property
    def _sources(self) -> dict[Step, set[Step]]:
        return {step: self._find_sources(step) for step in self.steps}

    def _find_sources(self, step: Step) -> set[Step]:
        here, found = self._position[step], set()
        for name in step.reads | step.names.later.reads:
            setters = self._setters.get(name, [])
            before = [other for other in setters if self._position[other] < here]
            if name not in step.reads:  # a function's body reads it only when it is called
                definitions = [other for other in setters if other.defines]
                before = definitions[-1:] or before or setters[:1]
            for other in reversed(before):
                found.add(other)
                if _replaces(other, name):
                    break
        return found - {step}

    @cached_property
    def _position(self) -> dict[Step, int]:
        return {step: i for i, step in enumerate(self.steps)}

    @cached_property
    def _setters(self) -> dict[str, list[Step]]:
        setters: dict[str, list[Step]] = {}
        for step in self.steps:
            for name in () if step.is_test and not step.library else step.sets:
                setters.setdefault(name, []).append(step)
        return setters


def _replaces(step: Step, name: str) -> bool:
    """Return whether `step` surely gives `name` a new value. `import a.b` only adds to `a`."""
    plain = isinstance(step.node, Definition | ast.Assign | ast.AnnAssign | ast.ImportFrom)
    return plain and name in step.names.now.binds
