"""Compiling the course's code so that the student's cannot change what it means.

Each protected name is read under an alias, which the kernel sets before the test. Each value that
is compared, subtracted or passed on goes through `guards.Inspector.seen` first.
"""

import ast
import marshal
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ..interactive import compile_code
from ..names import bound_by
from ..splitting import Broken, split
from .plan import Test

SEEN, SIDE = "<seen>", "<side>"
TEST_FILE, GIVEN_FILE = "<test>", "<given>"
_SCOPES = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)


@dataclass(frozen=True)
class CompiledTest:
    """What the kernel is told of a test: its marshalled code, and not what it must print."""

    body: bytes
    value: bytes | None  # the last statement, if a notebook would show its value
    protected: tuple[str, ...]
    prelude: tuple[bytes, ...]
    style: str


def alias(name: str) -> str:
    return f"<{name}>"


def statements(text: str) -> list[ast.stmt]:
    """Return the statements of a notebook's cell, or raise `SyntaxError` as Jupyter would."""
    if indent := re.match(r"(?:[ \t]*\n)*([ \t]*)", text)[1]:  # type: ignore[index]
        text = re.sub(f"(?m)^{indent}", "", text)
    nodes = []
    for node, _ in split(text):
        if isinstance(node, Broken):
            raise SyntaxError(node.message, ("", node.line, 0, ""))
        nodes.append(node)
    return nodes


def compile_cell(nodes: list[ast.stmt], text: str, file: str, flags: int = 0) -> tuple[Any, Any]:
    """Return the code of a cell, and apart from it that of the expression whose value is shown."""
    last = nodes[-1] if nodes else None
    value = None
    if isinstance(last, ast.Expr) and not text.rstrip().endswith(";"):
        nodes = nodes[:-1]
        value = compile_code(ast.Expression(last.value), file, flags)
    return compile_code(ast.Module(nodes, []), file, flags), value


def compile_test(test: Test) -> CompiledTest:
    """Return `test` ready to run. Raises `SyntaxError`."""
    rewriter = _Rewriter(test.protected)
    nodes = rewriter.rewritten(statements(test.code))
    # To doctest, and so to Otter, a semicolon hides nothing.
    body, value = compile_cell(nodes, test.code if test.style == "cell" else "", TEST_FILE)
    prelude = (
        compile(ast.Module(rewriter.rewritten(statements(text)), []), GIVEN_FILE, "exec")
        for text in test.prelude
    )
    return CompiledTest(
        marshal.dumps(body),
        value and marshal.dumps(value),
        test.protected,
        tuple(map(marshal.dumps, prelude)),
        test.style,
    )


def compile_module(source: bytes, path: str) -> bytes:
    """Return the marshalled code of a module of the course's, with its assertions guarded."""
    module = ast.parse(source, path)
    for node in module.body:
        if _asserts(node):
            _Rewriter(()).rewritten([node])
    return marshal.dumps(compile(module, path, "exec", dont_inherit=True))


def guarded_code(source: str, file: str) -> Any:
    """Return the code of `source`, with all of its comparisons guarded."""
    nodes = _Rewriter(()).rewritten(ast.parse(source).body)
    return compile(ast.Module(nodes, []), file, "exec", dont_inherit=True)


def _asserts(node: ast.stmt) -> bool:
    if getattr(node, "name", "").lower().startswith("test"):
        return True
    return any(
        isinstance(part, ast.Assert)
        or getattr(part, "attr", getattr(part, "id", "")).lower().startswith("assert")
        for part in ast.walk(node)
    )


class _Rewriter(ast.NodeTransformer):
    def __init__(self, protected: Collection[str]) -> None:
        self._protected = set(protected)

    def rewritten(self, nodes: Iterable[ast.stmt]) -> list[ast.stmt]:
        return [ast.fix_missing_locations(self.visit(node)) for node in nodes]

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, _SCOPES):
            return super().visit(node)
        outside = self._protected
        self._protected = outside - _bound_inside(node)
        self.generic_visit(node)
        self._protected = outside
        return node

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id in self._protected and isinstance(node.ctx, ast.Load):
            node.id = alias(node.id)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        self.generic_visit(node)
        if not isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left, node.comparators = _seen(node.left), list(map(_seen, node.comparators))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):
            node.left, node.right = _seen(node.left), _seen(node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.args = list(map(_seen, node.args))
        for keyword in node.keywords:
            keyword.value = _seen(keyword.value)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        """Also keep both sides of a comparison, to show them if it fails."""
        self.generic_visit(node)
        if isinstance(test := node.test, ast.Compare) and len(test.ops) == 1:
            line = ast.Constant(node.lineno)
            test.left = _call(SIDE, test.left, line, ast.Constant(0))
            test.comparators = [_call(SIDE, test.comparators[0], line, ast.Constant(1))]
        return node


def _seen(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Starred):
        return ast.copy_location(ast.Starred(_seen(node.value), node.ctx), node)
    return node if isinstance(node, ast.Constant) else _call(SEEN, node)


def _call(name: str, value: ast.expr, *more: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [value, *more], []), value)


def _bound_inside(scope: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(scope):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(bound_by(node))
        elif node is not scope and isinstance(name := getattr(node, "name", None), str):
            names.add(name)
    return names
