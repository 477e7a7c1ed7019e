"""A file as a list of top-level statements, each with what is known of it before it runs."""

import __future__

import ast
import copy
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

from ..judging.faults import cell_filename
from .cells import Cell
from .names import Names, bound_by, names_of, root_name
from .splitting import Broken, split

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BROKEN_BINDING = re.compile(r"(?m)^(?:(?:async\s+)?(def|class)\s+(\w+)|(\w+)[ \t]*=(?!=))")


@dataclass(eq=False)
class Statement:
    """One top-level statement. `cell` is its cell's index among all of the submission's."""

    node: ast.stmt | Broken
    cell: int
    guarded: bool
    _code: CodeType | None = field(default=None, repr=False)

    @property
    def line(self) -> int:
        return self.node.line if isinstance(self.node, Broken) else self.node.lineno

    @cached_property
    def names(self) -> Names:
        if not isinstance(self.node, Broken):
            try:
                return names_of(self.node)
            except RecursionError:
                self.node = Broken("", self.line, "this statement is nested too deeply")
        names = Names()
        if match := _BROKEN_BINDING.search(self.node.text):
            names.now.binds.add(match[2] or match[3])
        return names

    @cached_property
    def binds(self) -> Set[str]:
        """The names that it binds. For a definition this is known without reading the body."""
        return {self.node.name} if isinstance(self.node, _DEFINITIONS) else self.names.now.binds

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_decorated(self) -> bool:
        return bool(getattr(self.node, "decorator_list", None))

    @cached_property
    def is_definition(self) -> bool:
        """Whether it is a `def`, a `class` or a named lambda, sound or broken."""
        if isinstance(self.node, Broken):
            match = _BROKEN_BINDING.search(self.node.text)
            return bool(match and match[1])
        value = self.node.value if isinstance(self.node, ast.Assign) else None
        return isinstance(self.node, _DEFINITIONS) or isinstance(value, ast.Lambda)

    @cached_property
    def is_stub(self) -> bool:
        """Whether it only holds the place for an answer."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            return _is_nothing(self.node.value) and bool(self.binds)
        if isinstance(self.node, ast.ClassDef):
            if any(root_name(base) != "object" for base in self.node.bases):
                return False  # it inherits its work
            methods = [m for m in self.node.body if isinstance(m, ast.FunctionDef)]
            public = [method for method in methods if method.name != "__init__"]
            return bool(public) and all(_is_stub(method) for method in public)
        return isinstance(self.node, ast.FunctionDef) and _is_stub(self.node)

    @property
    def is_endless(self) -> bool:
        """Whether it is a `while True` with no `break`."""
        node = self.node
        always = isinstance(node, ast.While) and getattr(node.test, "value", None) in (True, 1)
        return always and not any(isinstance(part, ast.Break) for part in ast.walk(node))  # type: ignore[arg-type]

    def code(self, used: Set[str]) -> CodeType:
        """Compile it, without any import inside it of a name that is not `used`."""
        assert not isinstance(self.node, Broken)
        if self.names.has_imports and not self.is_import:
            return self._compile(_WithoutUnusedImports(used).visit(copy.deepcopy(self.node)))
        self._code = self._code or self._compile(self.node)
        return self._code

    def _compile(self, node: ast.stmt) -> CodeType:
        # Annotations are never evaluated, so one that names a missing library costs nothing.
        flags = __future__.annotations.compiler_flag
        module = ast.Module([node], [])
        return compile(module, cell_filename(self.cell), "exec", flags, dont_inherit=True)


@dataclass(eq=False)
class Script:
    """The statements of one script or notebook, in order."""

    file: str
    statements: list[Statement] = field(default_factory=list)
    cut_short: bool = False  # the file ends in the middle of a statement

    @cached_property
    def binders(self) -> dict[str, list[Statement]]:
        """For each name, the statements that bind it."""
        binders: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                binders.setdefault(name, []).append(statement)
        return binders


def read_scripts(cells: Sequence[Cell]) -> list[Script]:
    """Return a script for each file that `cells` came from."""
    scripts: dict[str, Script] = {}
    for index, cell in enumerate(cells):
        script = scripts.setdefault(cell.module, Script(cell.module))
        pieces = split(cell.text)
        for node, guarded in pieces:
            script.statements += (Statement(part, index, guarded) for part in _one_name_each(node))
        if pieces and cell.number is None and not cell.text.endswith("\n"):
            script.cut_short = isinstance(pieces[-1][0], Broken) and pieces[-1][0].cut_short
    return list(scripts.values())


def _one_name_each(node: ast.stmt | Broken) -> Iterator[ast.stmt | Broken]:
    """Split `import a, b` in two, so that a missing `b` does not cost `a`."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    elif getattr(node, "module", None) != "__future__":
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            yield single


def _is_nothing(value: ast.expr | None) -> bool:
    return value is None or (isinstance(value, ast.Constant) and value.value in (None, ...))


def _is_stub(function: ast.FunctionDef) -> bool:
    last = function.body[-1]
    if isinstance(last, ast.Raise) and last.exc and root_name(last.exc) == "NotImplementedError":
        return not any(isinstance(node, ast.Return) for node in ast.walk(function))
    return all(
        isinstance(node, ast.Pass)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.Return) and _is_nothing(node.value))
        for node in function.body
    )


class _WithoutUnusedImports(ast.NodeTransformer):
    def __init__(self, used: Set[str]) -> None:
        self._used = used

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
        node.names = [a for a in node.names if a.name == "*" or bound_by(a) in self._used]
        return node if node.names else ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import

    def visit_Try(self, node: ast.Try) -> ast.AST:
        # `try: import numba; FAST = True` imports in order to ask whether it can.
        asks = any(isinstance(part, ast.Assign) for part in node.body + node.orelse)
        answers = any(isinstance(part, ast.Assign) for h in node.handlers for part in h.body)
        return node if asks and answers else self.generic_visit(node)
