"""Where a submission defines and sets its names. This is read from its code, of which none runs."""

import ast
from dataclasses import dataclass
from typing import Any

from ..faults import Frame

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Binding:
    """A top-level statement, or a method, from line `first` to `last`. At `line` it sets `name`."""

    name: str
    cell: int
    line: int
    first: int
    last: int
    is_definition: bool

    @property
    def frame(self) -> Frame:
        return self.cell, self.line

    def holds(self, frame: Frame) -> bool:
        return frame[0] == self.cell and self.first <= frame[1] <= self.last


@dataclass(frozen=True)
class CodeOutline:
    """`bindings` are in the order of the code. `names` are all that is set anywhere in it."""

    bindings: tuple[Binding, ...] = ()
    names: frozenset[str] = frozenset()

    @classmethod
    def from_reply(cls, reply: Any) -> "CodeOutline":
        bindings, names = reply
        return cls(tuple(Binding(*binding) for binding in bindings), frozenset(names))

    def of(self, name: str) -> list[Binding]:
        return [binding for binding in self.bindings if binding.name == name]

    def around(self, frame: Frame) -> list[Binding]:
        """Return the statement that holds a line, and then the method that does, if one does."""
        return [binding for binding in self.bindings if binding.holds(frame)]


def read_outline(program: Any) -> Any:
    """Return the fields of the submission's `CodeOutline`, as plain values."""
    bindings, names = [], set[str]()
    for statement in (each for script in program.scripts for each in script.statements):
        node, cell, first = statement.node, statement.cell, statement.line
        if not isinstance(node, ast.stmt):  # it is not Python
            last = first + node.text.rstrip().count("\n")
            bindings += [
                (name, cell, first, first, last, statement.is_definition)
                for name in statement.binds
            ]
            continue
        lines: dict[str, int] = {}
        for part in ast.walk(node):
            if name := _name_set_by(part):
                lines[name] = max(lines.get(name, 0), getattr(part, "lineno", first))
        names.update(lines)
        if isinstance(node, _DEFINITIONS):
            lines[node.name] = first
        for name in () if statement.is_import else sorted(statement.binds):
            bindings.append(
                (
                    name,
                    cell,
                    lines.get(name, first),
                    first,
                    node.end_lineno,
                    statement.is_definition,
                )
            )
        for method in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(method, _DEFINITIONS):
                name = f"{node.name}.{method.name}"  # type: ignore[attr-defined]
                bindings.append((name, cell, method.lineno, method.lineno, method.end_lineno, True))
    return bindings, sorted(names)


def _name_set_by(node: Any) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()) | ast.arg(name):
            return name
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.alias(name, other_name):
            return other_name or name
    return None


def last_line_run(program: Any, task: str, route: int) -> Frame | None:
    """Return the end of the last statement that is run in loading an answer by `route`."""
    for statement in program.statements(task, route)[1][-1:]:
        return statement.cell, getattr(statement.node, "end_lineno", statement.line)
    return None
