"""A function that an example passes as an argument, as one `lambda` that needs only numpy."""

import ast
import builtins
import copy
import inspect
import math
from collections.abc import Callable, Collection
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .document import Document

_NUMPY_FOR_MATH = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2"}
_SAME_IN_NUMPY = {"sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "sqrt", "log10", "log1p"}
_LARGEST_CONSTANT = 40  # entries of an array that may be written into a formula
_DEEPEST = 4


class NoFormula(Exception):
    """The function does not fit on a line, or rests on something that students must not see."""


class Formulas:
    """Writes the functions of one solution file. None of them may use one of `secret`."""

    def __init__(self, document: Document, secret: Collection[str]) -> None:
        self._secret = secret
        self._nodes = [
            node
            for step in document.steps
            for node in ast.walk(step.node)
            if isinstance(node, ast.FunctionDef | ast.Lambda)
        ]
        for step in document.steps:  # those in doctests
            for line in step.text.split("\n"):
                if line.lstrip().startswith(">>> "):
                    self._nodes += _lambdas(line.lstrip()[4:])

    def of(self, function: Callable[..., Any]) -> ast.Lambda:
        """Return `function` as a lambda, or raise `NoFormula`."""
        node = self._value(function, 0)
        if isinstance(node, ast.Lambda):
            return node
        return _parse(f"lambda x: {ast.unparse(node)}(x)")

    def _value(self, value: Any, depth: int) -> Any:
        value = inspect.unwrap(value) if isinstance(value, FunctionType) else value
        name = getattr(value, "__name__", "")
        if isinstance(value, ModuleType) and value in (np, math):
            return _parse("np" if value is np else "math")
        if callable(value) and getattr(math, name, None) is value:
            return _math(name)
        if callable(value) and getattr(np, name, None) is value:
            return _parse(f"np.{name}")
        if callable(value) and getattr(builtins, name, None) is value:
            return _parse(name)
        if isinstance(value, FunctionType) and name not in self._secret and depth < _DEEPEST:
            return self._function(value, depth)
        if isinstance(value, int | float | np.number | np.ndarray | list | tuple):
            array = np.asarray(value, dtype=object)
            numeric = all(isinstance(item, int | float | np.number) for item in array.flat)
            if numeric and array.size <= _LARGEST_CONSTANT:
                text = repr(np.asarray(value).tolist())
                return _parse(f"np.array({text})" if isinstance(value, np.ndarray) else text)
        raise NoFormula

    def _function(self, function: FunctionType, depth: int) -> ast.Lambda:
        node = self._node_of(function)
        parameters = inspect.signature(function).parameters.values()
        if any(p.kind not in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters):
            raise NoFormula
        free = [p.name for p in parameters if p.default is p.empty]
        scope = vars(builtins) | function.__globals__ | inspect.getclosurevars(function).nonlocals  # type: ignore[operator]
        scope |= {p.name: p.default for p in parameters if p.default is not p.empty}
        body = node.body if isinstance(node, ast.Lambda) else _expression(node.body, {})
        bound = {n.arg for n in ast.walk(body) if isinstance(n, ast.arg)}
        bound |= {n.id for n in _names(body) if isinstance(n.ctx, ast.Store)}
        outer = {n.id for n in _names(body)} - bound - set(free)
        if not outer <= scope.keys():
            raise NoFormula
        body = _substituted(body, {name: self._value(scope[name], depth + 1) for name in outer})
        return _parse(f"lambda {', '.join(free)}: {ast.unparse(body)}")

    def _node_of(self, function: FunctionType) -> ast.FunctionDef | ast.Lambda:
        """Return the definition with the same code. Lines will not do: each cell has a line 1."""
        code = function.__code__
        for node in self._nodes:
            if getattr(node, "name", "<lambda>") != code.co_name:
                continue
            closure = f"def outer({', '.join(code.co_freevars)}):\n    "
            text = closure + ast.unparse(node).replace("\n", "\n    ")
            [outer] = _inner(compile(text, "", "exec", dont_inherit=True))
            if any(_essence(inner) == _essence(code) for inner in _inner(outer)):
                return node
        raise NoFormula


def _inner(code: Any) -> list[Any]:
    return [constant for constant in code.co_consts if inspect.iscode(constant)]


def _essence(code: Any) -> tuple[Any, ...]:
    numbers = [constant for constant in code.co_consts if isinstance(constant, int | float | tuple)]
    return code.co_code, code.co_names, code.co_varnames, numbers


def _expression(body: list[ast.stmt], known: dict[str, Any]) -> Any:
    """Return what straight-line statements return, with each variable put in its place."""
    known = dict(known)
    for i, statement in enumerate(body):
        match statement:
            case ast.Return(value) if value:
                return _substituted(value, known)
            case ast.Assign([ast.Name(name)], value):
                known[name] = _substituted(value, known)
            case ast.Assign([ast.Tuple(targets)], value) if all(
                isinstance(target, ast.Name) for target in targets
            ):
                whole = _substituted(value, known)
                for j, target in enumerate(targets):
                    part = ast.Subscript(whole, ast.Constant(j), ast.Load())
                    known[ast.unparse(target)] = whole.elts[j] if hasattr(whole, "elts") else part
            case ast.If(test, yes, no):
                branches = (_expression([*branch, *body[i + 1 :]], known) for branch in (yes, no))
                return ast.IfExp(_substituted(test, known), *branches)
            case ast.Expr(ast.Constant()):
                continue
            case _:
                break
    raise NoFormula


def _substituted(node: ast.expr, values: dict[str, Any]) -> Any:
    class Substitute(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> Any:
            return values.get(name.id, name)

        def visit_Attribute(self, attribute: ast.Attribute) -> Any:
            self.generic_visit(attribute)
            is_math = getattr(attribute.value, "id", "") == "math"
            return _math(attribute.attr) if is_math else attribute

    return Substitute().visit(copy.deepcopy(node))


def _math(name: str) -> Any:
    """Return numpy's function where it has the same, since an answer may pass it an array."""
    if name in _NUMPY_FOR_MATH or name in _SAME_IN_NUMPY:
        return _parse(f"np.{_NUMPY_FOR_MATH.get(name, name)}")
    return _parse(f"math.{name}")


def _lambdas(line: str) -> list[ast.Lambda]:
    try:
        return [node for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Lambda)]
    except SyntaxError:
        return []


def _names(node: ast.AST) -> list[ast.Name]:
    return [part for part in ast.walk(node) if isinstance(part, ast.Name)]


def _parse(text: str) -> Any:
    return ast.parse(text, mode="eval").body
