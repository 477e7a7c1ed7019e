"""Code and prose as sets of features that survive a disguise.

Code is read as a graph of operations, in which a variable is only an edge from the operation that
made a value to one that uses it. So names, comments, the order of independent statements and
temporary variables leave no trace. A feature is one operation, with those that lead up to it.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from ..loading.cells import Cell
from ..loading.splitting import split

_WORDS_IN_A_ROW = 5

Line = tuple[str, int | None, int]  # a file, a notebook's cell, and a line in it
WRITTEN = 0  # as the cell of a line in a written answer, whose file is the name of the question
Value = tuple[int, int, int, int]  # hashes of an operation that look back 0, 1, 2 and 3 steps

_BUILTINS = frozenset(vars(builtins))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_UNORDERED = {"Add", "Mult", "BitAnd", "BitOr", "Eq", "NotEq"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}


@dataclass
class Passage:
    """A function, the loose code of one cell, or a written answer.

    `features` gives the line of each feature.
    """

    name: str
    features: dict[int, Line] = field(default_factory=dict)


def code_passages(cells: Iterable[Cell]) -> list[Passage]:
    """Return the passages of one submission's code. What is not Python is left out."""
    reader = _Reader()
    for cell in cells:
        reader.read(cell, _statements(cell.text))
    return [passage for passage in reader.passages if passage.features]


def prose_passage(name: str, text: str) -> Passage:
    """Return a written answer as its runs of words, without case or punctuation."""
    words = [
        (word, number)
        for number, line in enumerate(text.casefold().split("\n"), 1)
        for word in re.findall(r"\w+", line)
    ]
    passage = Passage(name)
    for start in range(len(words) - _WORDS_IN_A_ROW + 1):
        run = words[start : start + _WORDS_IN_A_ROW]
        passage.features[hash(tuple(word for word, _ in run))] = (name, WRITTEN, run[2][1])
    return passage


@lru_cache(maxsize=64)  # a class shares the handout's cells
def _statements(text: str) -> list[ast.stmt]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as those about a student's "\d"
        return [node for node, _ in split(text) if isinstance(node, ast.stmt)]


def _leaf(label: object) -> Value:
    return (hash(label),) * 4


def _library(name: str) -> Value:
    return _LIBRARY, hash(name), hash(name), hash(name)


_UNKNOWN = _leaf("a name")
_LIBRARY = hash("part of a library")


class _Reader:
    """Follows values through one submission, and notes each operation in its passage."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._names: dict[str, Value] = {}
        self._imports: dict[str, Value] = {}

    def read(self, cell: Cell, statements: list[ast.stmt]) -> None:
        self._cell = cell
        loose = Passage(f"cell {cell.number}" if cell.number else cell.file)
        self.passages.append(loose)
        for statement in _without_classes(statements):
            self._passage, names = loose, self._names
            if isinstance(statement, _DEFINITIONS):
                self._passage = Passage(statement.name)
                self.passages.append(self._passage)
                self._names = {}  # it may stand before or after the globals that it uses
            with suppress(RecursionError):
                self._statement(statement)
            self._names = names

    def _operation(self, node: ast.AST, label: object, *inputs: Value) -> Value:
        own = label if isinstance(label, int) else hash(label)
        if not inputs:
            return own, own, own, own
        near, middle, far, _ = zip(*inputs, strict=True)
        if label in _UNORDERED:
            near, middle, far = tuple(sorted(near)), tuple(sorted(middle)), tuple(sorted(far))
        value = own, hash((own, near)), hash((own, middle, 2)), hash((own, far, 3))
        line = self._cell.file, self._cell.number, getattr(node, "lineno", 1)
        self._passage.features.setdefault(value[2], line)
        self._passage.features.setdefault(value[3], line)
        return value

    def _statement(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                made = self._value(value)
                for target in targets:
                    self._bind(target, made)
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.AugAssign(target, operator, value):
                inputs = self._value(target), self._value(value)
                self._bind(target, self._operation(node, type(operator).__name__, *inputs))
            case ast.AnnAssign(target, _, value):
                if value:
                    self._bind(target, self._value(value))
            case ast.For(target, items, body, rest):
                self._bind(target, self._operation(node, "for", self._value(items)))
                for inner in body + rest:
                    self._statement(inner)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                outer, self._names = self._names, self._names | _parameters(node.args)
                for inner in node.body:
                    self._statement(inner)
                self._names = outer
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    self._imports[alias.asname or alias.name] = _library(alias.name.split(".")[-1])
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self._operation(child, type(node).__name__, self._value(child))
                    else:
                        self._statement(child)

    def _bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self._names[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                for index, part in enumerate(parts):
                    self._bind(part, self._operation(target, f"item {index}", value))
            case ast.Subscript(whole, index):
                self._operation(target, "store", self._value(whole), self._value(index), value)
            case _:
                self._operation(target, "store", value)

    def _value(self, node: ast.AST) -> Value:
        match node:
            case ast.Name(name):
                known = self._names.get(name) or self._imports.get(name)
                return known or (_leaf(name) if name in _BUILTINS else _UNKNOWN)
            case ast.Constant(value):
                is_message = isinstance(value, str) and " " in value
                return _leaf("a message" if is_message else value)
            case ast.Attribute(ast.Name("self")):
                return _UNKNOWN
            case ast.Attribute(whole, name):
                owner = self._value(whole)
                is_library = owner[0] == _LIBRARY  # so `np.linalg.solve` is `solve`, as if imported
                return _library(name) if is_library else self._operation(node, name, owner)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operator, right):
                inputs = [self._value(left), self._value(right)]
                return self._operation(node, type(operator).__name__, *inputs)
            case ast.Compare(left, [operator], [right]):
                label, inputs = type(operator).__name__, [self._value(left), self._value(right)]
                if label in _MIRRORED:
                    label, inputs = _MIRRORED[label], inputs[::-1]
                return self._operation(node, label, *inputs)
            case ast.Lambda(arguments, body):
                self._names |= _parameters(arguments)
                return self._operation(node, "lambda", self._value(body))
        if isinstance(node, _COMPREHENSIONS):
            for loop in node.generators:
                self._bind(loop.target, self._operation(node, "for", self._value(loop.iter)))
        parts = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return self._operation(node, type(node).__name__, *map(self._value, parts))

    def _call(self, node: ast.Call) -> Value:
        """Read `a.sum()` as `np.sum(a)`, and `np.dot(a, b)` as `a @ b`."""
        named = sorted(node.keywords, key=lambda keyword: keyword.arg or "")
        inputs = [*map(self._value, node.args), *(self._value(k.value) for k in named)]
        if isinstance(node.func, ast.Attribute):
            name, owner = node.func.attr, self._value(node.func.value)
            inputs = inputs if owner[0] == _LIBRARY else [owner, *inputs]
            return self._operation(node, "MatMult" if name in ("dot", "matmul") else name, *inputs)
        return self._operation(node, self._value(node.func)[1], *inputs)


def _without_classes(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements, with each class's methods in its place."""
    for statement in statements:
        yield from statement.body if isinstance(statement, ast.ClassDef) else [statement]


def _parameters(arguments: ast.arguments) -> dict[str, Value]:
    listed = arguments.posonlyargs + arguments.args + arguments.kwonlyargs
    return {parameter.arg: _leaf(("parameter", i)) for i, parameter in enumerate(listed)}
