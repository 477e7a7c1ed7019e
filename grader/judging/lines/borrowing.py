"""Borrowing expressions from the solution and the alternatives, in the student's own variables.

Names mean nothing here. The course's code is run on one case, and each step that it takes becomes
a recipe: this value is that operation on those values. A variable of the student's stands in for
whichever value it equals.
"""

import ast
import functools
import inspect
import linecache
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ..mutation import changed
from .summaries import summary

# Each step is worked out a second time, so it must be one that changes nothing.
_BUILTINS = {"abs", "float", "int", "len", "max", "min", "range", "round", "sorted", "sum"}
_BUILTINS |= {"list", "set", "str", "tuple"}
_CHANGING = {"append", "extend", "fill", "fill_diagonal", "insert", "partition", "pop", "put"}
_CHANGING |= {"put_along_axis", "remove", "resize", "reverse", "sort", "clear", "random", "save"}
_CHANGING |= {"add", "discard", "popitem", "setdefault", "update", "shuffle"}
_STEPS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript, ast.Attribute, ast.List)
_LARGEST = 14  # operations and variables in a borrowed expression
_MOST_RECIPES = 300


@dataclass(frozen=True)
class Recipe:
    """`template` gives the value `digest` when `{0}`, `{1}`, ... have the values in `operands`."""

    digest: str
    shape: tuple[int, ...] | None
    template: str
    operands: tuple[str, ...]


@dataclass(frozen=True)
class Borrowed:
    """An expression in the student's variables, with its value's digest and shape."""

    source: str
    size: int
    digest: str
    shape: tuple[int, ...] | None = None
    last_step: str = ""  # without the student's names


def recipes_of(
    calls: Iterable[Callable[[], Any]], is_wanted: Callable[[str], bool], forbid: Sequence[str] = ()
) -> list[Recipe]:
    """Return the steps that `calls` take in the wanted files, on first reaching each."""
    recipes: dict[Recipe, None] = {}
    is_wanted = functools.cache(is_wanted)
    reached: set[tuple[str, int]] = set()

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        line = frame.f_code.co_filename, frame.f_lineno
        if not is_wanted(line[0]):
            return None
        if event == "line" and line not in reached and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
            reached.add(line)
            for node in _expressions("".join(linecache.getlines(line[0]))).get(line[1], ()):
                recipes.update(dict.fromkeys(_steps(node, frame)))
        return trace

    before = sys.gettrace()
    for call in calls:
        reached.clear()
        sys.settrace(trace)
        try:
            call()
        finally:
            sys.settrace(before)
    forbidden = [name.replace("numpy.", "np.") for name in forbid]
    allowed = (r for r in recipes if not any(name in r.template for name in forbidden))
    return list(allowed)[:_MOST_RECIPES]


def borrowed(recipes: Sequence[Recipe], variables: Mapping[str, str]) -> list[Borrowed]:
    """Return the shortest way to each of the course's values from `variables`, named by digest."""
    best = {digest: Borrowed(name, 1, digest) for digest, name in variables.items()}
    shorter = True
    while shorter:
        shorter = False
        for recipe in recipes:
            if all(operand in best for operand in recipe.operands):
                parts = [best[operand] for operand in recipe.operands]
                size = 1 + sum(part.size for part in parts)
                known = best.get(recipe.digest)
                if size <= _LARGEST and (known is None or size < known.size):
                    source = recipe.template.format(*(f"({part.source})" for part in parts))
                    step = recipe.template.format(*"…" * len(parts))
                    best[recipe.digest] = Borrowed(source, size, recipe.digest, recipe.shape, step)
                    shorter = True
    return [each for each in best.values() if each.size > 1]


@functools.lru_cache(maxsize=64)
def _expressions(source: str) -> dict[int, list[ast.expr]]:
    """Return, by the line at which each statement begins, the expressions that it works out."""
    found: dict[int, list[ast.expr]] = {}
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a cell with magics
        return {}
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Raise | ast.FunctionDef):
            for part in (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)):
                found.setdefault(part.lineno, []).append(part)
    return found


def _steps(expression: ast.expr, frame: FrameType) -> list[Recipe]:
    """Return a recipe for each part of `expression` that is a plain step on plain values."""
    recipes, names = [], {**frame.f_globals, **frame.f_locals}

    def value_of(node: Any) -> Any:
        """Return the value of an expression, or raise if it has no plain one."""
        if isinstance(node, ast.Name):
            return names[node.id]
        if not isinstance(node, _STEPS) or not _changes_nothing(node, names):
            raise TypeError(node)
        values: list[Any] = []
        template = ast.unparse(with_gaps(node, values))
        digests = tuple(str(summary(value).digest) for value in values)
        gaps = {f"_{i}": value for i, value in enumerate(values)}
        value = eval(template.format(*gaps), {"np": np, "math": math, **gaps})
        seen = summary(value)
        if values and seen.digest:
            recipes.append(Recipe(seen.digest, seen.shape, template, digests))
        return value

    def with_gaps(node: Any, values: list[Any]) -> Any:
        """Return `node` with `{0}`, `{1}`, ... in the place of its operands."""

        def gap(part: Any) -> Any:
            if not isinstance(part, ast.AST) or not part._fields or _is_constant(part, names):
                return part
            is_called = isinstance(node, ast.Call) and part is node.func
            if is_called and isinstance(part, ast.Name):
                return part
            if is_called or isinstance(part, ast.keyword | ast.Slice | ast.Tuple | ast.List):
                return with_gaps(part, values)
            if summary(value := value_of(part)).digest is None:
                raise TypeError(part)
            values.append(value)
            return ast.Name(f"{{{len(values) - 1}}}")

        fields = {
            field: [gap(item) for item in part] if isinstance(part, list) else gap(part)
            for field, part in ast.iter_fields(node)
        }
        return changed(node, **fields)

    waiting: list[ast.AST] = [expression]
    while waiting:
        node = waiting.pop()
        with suppress(Exception):
            value_of(node)
            continue
        waiting += ast.iter_child_nodes(node)
    return recipes


def _is_constant(node: ast.AST, names: Mapping[str, Any]) -> bool:
    """Return whether it is a literal, or a name such as `np.pi` or `np.linalg.solve`."""
    while isinstance(node, ast.Attribute | ast.UnaryOp):
        node = node.value if isinstance(node, ast.Attribute) else node.operand
    if isinstance(node, ast.Name):
        return node.id in ("np", "math") and isinstance(names.get(node.id), ModuleType)
    return isinstance(node, ast.Constant)


def _changes_nothing(node: ast.AST, names: Mapping[str, Any]) -> bool:
    if not isinstance(node, ast.Call):
        return True
    if isinstance(node.func, ast.Name):
        return node.func.id in _BUILTINS and node.func.id not in names
    words = {part.attr for part in ast.walk(node.func) if isinstance(part, ast.Attribute)}
    changes = words & _CHANGING or any(word.endswith("_update") for word in words)
    return not changes and all(keyword.arg != "out" for keyword in node.keywords)
