"""A file as a list of top-level statements, each with what is known of it before it runs."""

import __future__

import ast
import bisect
import copy
import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

from ..judging.faults import cell_filename
from .cells import Cell
from .interactive import compile_code
from .names import Names, bound_by, names_of, root_name
from .splitting import Broken, split

SELF_CHECK = "self_check"  # a handout's own lines do nothing at grading

_CELL_MARK = re.compile(r"# ?%%|# In ?\[")
# A use of `_` that is neither part of a name nor the target of a loop or an assignment.
_LAST_VALUE = re.compile(r"""_(?<![\w.'"]_)(?![\w,'"]| +in\b| *=[^=])""")
_GLOBAL = re.compile(r"\bglobal +([\w, ]+)")
_CONSTANT = (ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.BinOp, ast.UnaryOp)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_EXPRESSIONS = (ast.Expr, ast.Assert)
_BROKEN_BINDING = re.compile(r"(?m)^(?:(?:async\s+)?(def|class)\s+(\w+)|(\w+)[ \t]*=(?!=))")


@dataclass(eq=False)
class Statement:
    """One top-level statement.

    `cell` and `index` count among all of the submission's cells and statements. Those with one
    `block` are in one cell of a notebook, or of a script that marks its cells.
    """

    node: ast.stmt | Broken
    cell: int
    guarded: bool = False  # it is under `if __name__ == "__main__"`
    index: int = -1
    block: tuple[int, int] | None = None
    only_reads: bool = False  # it is known to set no name, which saves looking through it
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
        if isinstance(self.node, _DEFINITIONS):
            return {self.node.name}
        return frozenset() if self.only_reads else self.names.now.binds

    @property
    def is_import(self) -> bool:
        """Whether it is an import, or a `try` with one."""
        if isinstance(self.node, ast.Try):
            return any(isinstance(part, ast.Import | ast.ImportFrom) for part in self.node.body)
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_bare_function(self) -> bool:
        """Whether it is a `def` without decorators or defaults."""
        node = self.node
        return isinstance(node, ast.FunctionDef) and not (
            node.decorator_list or node.args.defaults or node.args.kw_defaults
        )

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is an import, a definition, or a constant that nothing can change in place."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign) and not self.is_definition:
            parts = ast.walk(self.node.value or ast.Constant(None))
            return all(isinstance(p, _CONSTANT) for p in parts if isinstance(p, ast.expr))
        return self.is_import or self.is_definition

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

    def code(self, is_used: Callable[[str], bool]) -> CodeType:
        """Compile it, without any import inside it whose name is never used."""
        assert not isinstance(self.node, Broken)
        names, is_bare = self.names, isinstance(self.node, ast.Import | ast.ImportFrom)
        if names.has_imports and not is_bare and names.mentions.isdisjoint(("eval", "exec")):
            if self.is_definition:
                is_used = (names.mentions | names.later.stores_into).__contains__
            return self._compile(_WithoutUnusedImports(is_used).visit(copy.deepcopy(self.node)))
        self._code = self._code or self._compile(self.node)
        return self._code

    def _compile(self, node: ast.stmt) -> CodeType:
        # Annotations are never evaluated, so one that names a missing library costs nothing.
        flags = __future__.annotations.compiler_flag
        return compile_code(ast.Module([node], []), cell_filename(self.cell), flags)


@dataclass(eq=False)
class Script:
    """The statements of one script or notebook, in order."""

    file: str
    statements: list[Statement] = field(default_factory=list)
    cut_short: bool = False  # the file ends in the middle of a statement
    declared_global: set[str] = field(default_factory=set)

    @cached_property
    def binders(self) -> dict[str, list[Statement]]:
        """For each name, the statements that bind it."""
        binders: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                binders.setdefault(name, []).append(statement)
        return binders

    @cached_property
    def changed(self) -> set[str]:
        """The names that a function declares global, or that a statement stores into."""
        others = (s for s in self.statements if not (s.is_definition or s.only_reads))
        return self.declared_global.union(*(s.names.now.stores_into for s in others))

    @cached_property
    def check_lines(self) -> dict[str, list[int]]:
        """For each task, the positions of the handout's lines that check it."""
        lines: dict[str, list[int]] = {}
        for position, statement in enumerate(self.statements):
            match statement.node:
                case ast.Expr(ast.Call(ast.Name(name), [ast.Constant(str(task)) | ast.Name(task)])):
                    if name == SELF_CHECK:
                        lines.setdefault(task, []).append(position + 1)
        return lines

    @cached_property
    def when_imported(self) -> list[Statement]:
        """What an import runs. The main guard defines only what nothing else does."""
        outside = {name for s in self.statements if not s.guarded for name in s.binds}
        return [s for s in self.statements if not s.guarded or (s.is_plain and s.binds - outside)]


def read_scripts(cells: Sequence[Cell]) -> list[Script]:
    """Return a script for each file that `cells` came from."""
    scripts: dict[str, Script] = {}
    count = 0
    reads_last_value = _reads_last_value(cells)
    for index, cell in enumerate(cells):
        script = scripts.setdefault(cell.module, Script(cell.module))
        is_script, pieces = cell.number is None and cell.file == cell.module, split(cell.text)
        lines = cell.text.split("\n") if is_script else ()
        marks = [number for number, line in enumerate(lines, 1) if _CELL_MARK.match(line)]
        if reads_last_value and pieces and not cell.text.rstrip().endswith(";"):
            pieces[-1] = _keeping_value(pieces[-1][0]), pieces[-1][1]
        for node, guarded in pieces:
            for part in _one_name_each(node):
                statement = Statement(part, index, guarded, count := count + 1)
                statement.only_reads = isinstance(part, _EXPRESSIONS) and ":=" not in cell.text
                if marks or not is_script:
                    statement.block = index, bisect.bisect(marks, statement.line)
                if SELF_CHECK not in statement.binds or statement.is_definition:
                    script.statements.append(statement)
        if "global" in cell.text:
            script.declared_global.update(re.findall(r"\w+", " ".join(_GLOBAL.findall(cell.text))))
        if pieces and is_script and not cell.text.endswith("\n"):
            script.cut_short = isinstance(pieces[-1][0], Broken) and pieces[-1][0].cut_short
    return list(scripts.values())


def _reads_last_value(cells: Sequence[Cell]) -> bool:
    """Return whether a notebook reads IPython's `_`, and has not assigned that name itself."""
    texts = [cell.text for cell in cells if cell.number or cell.file != cell.module]
    if not any(map(_LAST_VALUE.search, texts)):
        return False
    names = [Statement(node, 0).names.now for text in texts for node, _ in split(text)]
    uses = (each for each in names if "_" in each.reads | each.binds)
    return next(("_" not in first.binds for first in uses), False)


def _keeping_value(node: ast.stmt | Broken) -> ast.stmt | Broken:
    """Return the last statement of a cell, made to leave any value that it shows in `_`."""
    if not isinstance(node, ast.Expr) or root_name(node.value) == SELF_CHECK:
        return node
    keeping: Any = ast.parse("if (__shown := ...) is not None: _ = __shown").body[0]
    for part in ast.walk(keeping):
        ast.copy_location(part, node)
    keeping.test.left.value = node.value
    return keeping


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
    def __init__(self, is_used: Callable[[str], bool]) -> None:
        self._is_used = is_used

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
        node.names = [a for a in node.names if a.name == "*" or self._is_used(bound_by(a))]
        return node if node.names else ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import

    def visit_Try(self, node: ast.Try) -> ast.AST:
        # `try: import numba; FAST = True` imports in order to ask whether it can.
        asks = any(isinstance(part, ast.Assign) for part in node.body + node.orelse)
        answers = any(isinstance(part, ast.Assign) for h in node.handlers for part in h.body)
        return node if asks and answers else self.generic_visit(node)
