"""Running a student's functions so that every value which they compute is seen."""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from types import FrameType
from typing import Any

from ..faults import CELL_PREFIX, Frame, cell_filename
from ..mutation import LEFT_ALONE, Editable, NodeSite, changed, editable, functions_run_by

_SEEN = "__numgrade_seen__"
_HAS_NO_VALUE = (ast.Starred, ast.Slice, ast.FormattedValue, ast.Lambda)


class Watcher:
    """Is told of each statement that begins and each value that is computed, as they come.

    `sites` says where each watched node hangs, and `cells` in which cell it was written.
    """

    def __init__(self) -> None:
        self.sites: dict[ast.AST, NodeSite] = {}
        self.cells: dict[ast.AST, int] = {}

    def statement(self, node: ast.stmt, frame: FrameType) -> None:
        """Note that a statement is about to run."""

    def value(self, node: Any, value: Any, frame: FrameType) -> None:
        """Note the value of an expression, or the result of a statement such as `x += 1`."""

    def place(self, node: Any) -> Frame:
        return self.cells[node], node.lineno

    def statement_of(self, node: ast.AST) -> Any:
        """Return the innermost statement that holds `node`, or else the lambda that does."""
        while not isinstance(node, ast.stmt) and node in self.sites:
            node = self.sites[node].parent
        return node


def students_functions(program: Any, call: Callable[[], Any]) -> list[Editable]:
    """Return the submission's own functions and methods that `call` runs."""
    statements: dict[str, list[ast.stmt]] = {}
    for script in program.scripts:
        for statement in script.statements:
            if isinstance(statement.node, ast.stmt):
                statements.setdefault(cell_filename(statement.cell), []).append(statement.node)
    with getattr(program, "loop_watch", nullcontext()):
        functions = functions_run_by(call, (CELL_PREFIX,))
    found = (editable(each, statements.get(each.__code__.co_filename, ())) for each in functions)
    return [function for function in found if function]


@contextmanager
def watching(functions: Sequence[Editable], watcher: Watcher) -> Iterator[None]:
    """Have `functions` tell `watcher` all that they do, for a while."""
    nodes: list[Any] = []

    def seen(number: int, *value: Any) -> Any:
        if not value:
            return watcher.statement(nodes[number], sys._getframe(1))
        watcher.value(nodes[number], value[0], sys._getframe(1))
        return value[0]

    def report(node: ast.AST, *value: ast.expr) -> ast.Call:
        nodes.append(node)
        return call_of(_SEEN, node, ast.copy_location(ast.Constant(len(nodes) - 1), node), *value)

    def rewritten(site: NodeSite, cell: int) -> list[Any]:
        node = site.node
        if not isinstance(node, ast.AST) or not node._fields or type(node) is ast.arguments:
            if isinstance(node, ast.stmt):  # `break`, `continue` and `pass`
                watcher.sites[node], watcher.cells[node] = site, cell
                return [ast.copy_location(ast.Expr(report(node)), node), node]
            return [node]
        watcher.sites[node], watcher.cells[node] = site, cell
        new = with_parts_rewritten(node, cell)
        if isinstance(node, ast.stmt):
            calls = [report(node)]
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                calls.append(report(node, changed(node.target, ctx=ast.Load())))
            before, *after = (ast.copy_location(ast.Expr(call), node) for call in calls)
            return [before, new, *after]
        return [report(node, new) if has_value(site) else new]

    def with_parts_rewritten(node: Any, cell: int) -> Any:
        if isinstance(node, ast.JoinedStr):
            return node
        fields = {}
        for field, part in ast.iter_fields(node):
            if isinstance(part, list) and field not in LEFT_ALONE:
                sites = (NodeSite(node, field, index, item) for index, item in enumerate(part))
                fields[field] = [new for site in sites for new in rewritten(site, cell)]
            elif field not in LEFT_ALONE:
                (fields[field],) = rewritten(NodeSite(node, field, None, part), cell)
        return changed(node, **fields)

    with ExitStack() as stack:
        for function in functions:
            definition = function.definition
            cell = cell_of(function.original.co_filename)
            watcher.cells[definition] = cell
            body = NodeSite(definition, "body", None, definition.body)
            with body.holding(with_parts_rewritten(definition, cell).body):
                code = function.compiled()
            if code:
                function.function.__globals__[_SEEN] = seen
                stack.enter_context(function.running(code))
        yield


def cell_of(filename: str) -> int:
    """Return the index of the cell whose code is compiled under `filename`."""
    return int(filename.removeprefix(CELL_PREFIX).removesuffix(">"))


def call_of(name: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    """Return a call of the global `name`, as if it were written at `place`."""
    function = ast.copy_location(ast.Name(name, ast.Load()), place)
    return ast.copy_location(ast.Call(function, list(arguments), []), place)


def has_value(site: NodeSite) -> bool:
    """Return whether a node is an expression that could stand alone, and is not being called."""
    node = site.node
    if not isinstance(node, ast.expr) or isinstance(node, _HAS_NO_VALUE) or site.field == "func":
        return False
    if isinstance(node, ast.Tuple) and site.field == "slice":
        return False
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def operands(node: Any) -> list[ast.expr]:
    """Return the expressions from which a node is computed. A method's own object is one."""
    match node:
        case ast.Call(ast.Attribute(owner), arguments, keywords):
            return [owner, *arguments, *(keyword.value for keyword in keywords)]
        case ast.Call(_, arguments, keywords):
            return [*arguments, *(keyword.value for keyword in keywords)]
        case ast.Subscript(owner, ast.Tuple(indices)):
            return [owner, *indices]
    return [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
