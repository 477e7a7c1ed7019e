"""Small changes to a solution's code: an operator, a constant, a comparison or an axis."""

import ast
import functools
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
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


@dataclass(frozen=True)
class Mutant:
    """Other code for one of the functions that a solution runs."""

    function: FunctionType
    code: CodeType
    line: int
    before: str
    after: str

    @contextmanager
    def in_place(self) -> Iterator[None]:
        original, self.function.__code__ = self.function.__code__, self.code
        try:
            yield
        finally:
            self.function.__code__ = original


def functions_run_by(call: Callable[[], Any], root: Path) -> list[FunctionType]:
    """Return the functions in the course at `root` that `call` runs."""
    seen: set[CodeType] = set()

    def note(frame: FrameType, event: str, argument: Any) -> None:
        seen.add(frame.f_code)

    sys.setprofile(note)
    try:
        call()
    finally:
        sys.setprofile(None)
    folders = tuple(str(root / folder) for folder in ("reference", "assignments"))
    ours = [code for code in seen if code.co_filename.startswith(folders)]
    # A function that is made inside another of these is changed as part of that one.
    outermost = set(map(id, ours)) - {id(inner) for code in ours for inner in code.co_consts}
    gc.collect()  # or closures that earlier runs dropped would be found, now and then
    found = [f for f in gc.get_objects() if type(f) is FunctionType and id(f.__code__) in outermost]
    return sorted(found, key=lambda f: (f.__code__.co_filename, f.__code__.co_firstlineno))


@functools.cache
def mutants_of(function: FunctionType) -> list[Mutant]:
    """Return each single change to `function`."""
    code = function.__code__
    tree = ast.parse(Path(code.co_filename).read_bytes())
    mutants = []
    for top in tree.body:
        for definition in ast.walk(top):
            if not _defines(definition, code):
                continue
            for parent, field, index, node in _slots(definition):
                for change in _changes(node):
                    _put(parent, field, index, ast.copy_location(change, node))
                    module = ast.fix_missing_locations(ast.Module([top], []))
                    changed = _find(compile(module, code.co_filename, "exec"), code)
                    _put(parent, field, index, node)
                    if changed and changed.co_freevars == code.co_freevars:
                        shown = parent if isinstance(node, ast.Constant) else node
                        before = ast.unparse(shown)
                        _put(parent, field, index, change)
                        after = ast.unparse(parent if shown is parent else change)
                        _put(parent, field, index, node)
                        mutants.append(Mutant(function, changed, node.lineno, before, after))
    return mutants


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


def _slots(node: ast.AST) -> list[tuple[ast.AST, str, int | None, Any]]:
    """Return each node that runs inside `node`, with the place where it hangs."""
    slots: list[tuple[ast.AST, str, int | None, Any]] = []
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list", "pattern", "exc", "msg"):
            continue
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if isinstance(child, ast.AST) and not isinstance(child, ast.arguments):
                slots += [(node, field, index, child), *_slots(child)]
    return slots


def _put(parent: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


def _changes(node: Any) -> Iterator[Any]:
    def with_(**fields: Any) -> Any:
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (with_(op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=[op, *rest]):
            yield from (with_(ops=[other(), *rest]) for other in _OPERATORS.get(type(op), ()))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):  # this also moves an axis or an index
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Attribute(value, "T", ast.Load()):
            yield value
        case ast.Attribute(attr=name) if name in _TWINS:
            yield with_(attr=_TWINS[name])
        case ast.Name(name, ast.Load()) if name in ("min", "max", "any", "all"):
            yield with_(id=_TWINS[name])
        case ast.Call(ast.Name("abs") | ast.Attribute(attr="abs"), [argument]):
            yield argument
