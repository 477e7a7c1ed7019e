"""Changing one place in a live function: for the audit's mutants, and for a student's repairs."""

import __future__

import ast
import gc
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType
from typing import Any

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
_TWINS = {"min": "max", "argmin": "argmax", "minimum": "maximum", "sum": "mean", "any": "all"}
_TWINS |= {twin: name for name, twin in _TWINS.items()}
# What stands in these fields does not compute a result.
LEFT_ALONE = ("annotation", "returns", "decorator_list", "pattern", "exc", "msg")


@dataclass(frozen=True, eq=False)
class NodeSite:
    """A node of a syntax tree, and where it hangs: in `parent`'s `field`, at `index` of a list."""

    parent: Any
    field: str
    index: int | None
    node: Any

    @contextmanager
    def holding(self, other: ast.AST) -> Iterator[None]:
        """Put `other` in the node's place for a while."""
        self.put(other)
        try:
            yield
        finally:
            self.put(self.node)

    def put(self, node: ast.AST) -> None:
        if self.index is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.index] = node


@dataclass(frozen=True, eq=False)
class Editable:
    """A live function and its `definition`, which lies in `statement` or is that statement."""

    function: FunctionType
    original: CodeType
    definition: Any
    statement: ast.stmt

    def compiled(self) -> CodeType | None:
        """Return the code of the definition as it now stands, if the function can take it."""
        try:
            try:
                whole = self._compile()
            except TypeError:  # a new node has no position. Few lack one, and looking is slow.
                ast.fix_missing_locations(self.statement)
                whole = self._compile()
        except SyntaxError:  # such as a `break` that has been moved out of its loop
            return None
        code = _find(whole, self.original)
        return code if code and code.co_freevars == self.original.co_freevars else None

    def _compile(self) -> CodeType:
        flags, module = __future__.annotations.compiler_flag, ast.Module([self.statement], [])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as for a number that is now subscripted
            return compile(module, self.original.co_filename, "exec", flags, dont_inherit=True)

    @contextmanager
    def running(self, code: CodeType) -> Iterator[None]:
        """Have the function run `code` for a while, whoever calls it."""
        before, self.function.__code__ = self.function.__code__, code
        try:
            yield
        finally:
            self.function.__code__ = before


def editable(function: FunctionType, statements: Iterable[ast.stmt]) -> Editable | None:
    """Return `function` with its definition, if one of these top-level statements holds that."""
    code = function.__code__
    for statement in statements:
        if code.co_firstlineno > (statement.end_lineno or 0):
            continue
        for node in ast.walk(statement):
            if _defines(node, code):
                if isinstance(statement, ast.ClassDef) and node in statement.body:
                    statement = changed(statement, body=[node])  # which compiles sooner
                return Editable(function, code, node, statement)
    return None


def code_run_by(
    call: Callable[[], Any], folders: tuple[str, ...]
) -> dict[tuple[int, int], CodeType]:
    """Return the code that `call` runs in files whose names begin with one of `folders`.

    Each is under its identity and that of its globals, which tells one load of a file from another.
    """
    seen: dict[tuple[int, int], CodeType] = {}

    def note(frame: FrameType, event: str, argument: Any) -> None:
        seen[id(frame.f_code), id(frame.f_globals)] = frame.f_code

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        call()
    finally:
        sys.setprofile(before if callable(before) else None)
    return {key: code for key, code in seen.items() if code.co_filename.startswith(folders)}


def functions_run_by(call: Callable[[], Any], folders: tuple[str, ...]) -> list[FunctionType]:
    """Return the functions whose code `code_run_by` finds."""
    seen = code_run_by(call, folders)
    # A function that is made inside another of these is changed as part of that one.
    inner = {id(constant) for code in seen.values() for constant in code.co_consts}
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    found = [
        function
        for function in functions
        if (id(function.__code__), id(function.__globals__)) in seen
        and id(function.__code__) not in inner
    ]
    return sorted(found, key=lambda f: (f.__code__.co_filename, f.__code__.co_firstlineno))


def sites_in(node: ast.AST) -> list[NodeSite]:
    """Return each node that runs inside `node`, every one before its own parts."""
    sites: list[NodeSite] = []
    for field, value in ast.iter_fields(node):
        if field in LEFT_ALONE:
            continue
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if isinstance(child, ast.AST) and child._fields and type(child) is not ast.arguments:
                sites += [NodeSite(node, field, index, child), *sites_in(child)]
    return sites


def changed(node: Any, **fields: Any) -> Any:
    """Return a node like `node` but for these fields. It shares all its other parts."""
    return ast.copy_location(type(node)(**{**dict(ast.iter_fields(node)), **fields}), node)


def small_changes(node: Any) -> Iterator[Any]:
    """Yield `node` with another operator, comparison, constant or axis, or with one thing lost."""
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (changed(node, op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=[op, *rest]):
            for other in _OPERATORS.get(type(op), ()):
                yield changed(node, ops=[other(), *rest])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield changed(node, value=not value)
        case ast.Constant(int(value)):  # this also moves an axis or an index
            yield from (changed(node, value=value + 1), changed(node, value=value - 1))
        case ast.Constant(float(value)):
            yield changed(node, value=2 * value or 1.0)
        case ast.Attribute(value, "T", ast.Load()):
            yield value
        case ast.Attribute(attr=name) if name in _TWINS:
            yield changed(node, attr=_TWINS[name])
        case ast.Name(name, ast.Load()) if name in ("min", "max", "any", "all"):
            yield changed(node, id=_TWINS[name])
        case ast.Call(ast.Name("abs") | ast.Attribute(attr="abs"), [argument]):
            yield argument


def _defines(node: ast.AST, code: CodeType) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return first == code.co_firstlineno and getattr(node, "name", "<lambda>") == code.co_name


def _find(outer: CodeType, like: CodeType) -> CodeType | None:
    if (outer.co_name, outer.co_firstlineno) == (like.co_name, like.co_firstlineno):
        return outer
    inner = (_find(c, like) for c in outer.co_consts if isinstance(c, CodeType))
    return next(filter(None, inner), None)
