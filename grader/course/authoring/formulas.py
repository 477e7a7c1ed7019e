"""A function that an example passes as an argument, as one `lambda` that needs only numpy."""

import ast
import builtins
import copy
import inspect
import math
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ...tasks.sources.names import binds, parsed, reads, walk

_NUMPY_FOR_MATH = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "atan2": "arctan2"}
_SAME_IN_NUMPY = {"sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "sqrt", "log10", "log1p"}
_LARGEST_CONSTANT = 40  # entries of an array that may be written into a formula
_DEEPEST = 4


class NoFormula(Exception):
    """The function does not fit on a line, or rests on something that students must not see."""


@dataclass(frozen=True)
class Formula:
    """A function among the inputs. It travels as text, and a failure can then show it."""

    parameters: tuple[str, ...]
    body: str
    shapes: tuple[tuple[int, ...], ...]  # of the arguments in one call
    output: tuple[int, ...]
    about: str = "the example's function"

    def __str__(self) -> str:
        return f"lambda {', '.join(self.parameters)}: {self.body}"

    def at(self, *arguments: Any) -> Any:
        """Return the function's value, or None where it has none."""
        try:
            with np.errstate(all="ignore"):
                return eval(str(self), {"np": np, "math": math})(*arguments)
        except (ArithmeticError, TypeError, ValueError, IndexError):
            return None

    def code(self, scale: bool = False, shift: bool = False, bend: bool = False) -> str:
        """Return code for the text of this function, changed by the numbers `scale_` and `shift_`.

        A shift keeps a derivative the derivative, and a lone root or minimum alone. A bend makes a
        function no polynomial, and makes it use each of its arguments.
        """
        first, body = self.parameters[0], self.body.replace("{", "{{").replace("}", "}}")
        if shift:
            body = re.sub(rf"(?<![\w.]){first}\b(?!:)", r"(\g<0> - {shift_})", body)
        if self.shapes == ((),) and self.at(np.array([0.4, 0.6])) is None:
            body = f"np.vectorize(lambda {first}: {body}, otypes=[float])({first})"  # for arrays
        elif isinstance(_parse(self.body), ast.List | ast.Tuple | ast.ListComp):
            body = f"np.array({body})"
        elif scale and not isinstance(_parse(self.body), ast.Call):
            body = f"({body})"
        text = f"lambda {', '.join(self.parameters)}: {'{scale_} * ' if scale else ''}{body}"
        for parameter, shape in zip(self.parameters, self.shapes, strict=True):
            if bend and shape in ((), self.output):
                text += f" + {{shift_}} * np.cos({parameter})"
        return f"f{text!r}"


class Formulas:
    """Writes the functions of one solution file. None of them may use one of `secret`."""

    def __init__(self, statements: Iterable[ast.stmt], secret: Collection[str]) -> None:
        self._secret = secret
        nodes = list(walk(statements))
        self._nodes = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda)]
        texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
        for doctest in re.findall(r">>> (.*)", "\n".join(texts)):
            self._nodes += (node for node in walk(parsed(doctest)) if isinstance(node, ast.Lambda))

    def of(self, function: Any, shapes: Any, output: Any, is_alone: bool) -> Formula | None:
        """Return a function that was called on arguments of these shapes, if it fits on a line."""
        with suppress(NoFormula):
            node = self._value(function, 0)
            if not isinstance(node, ast.Lambda):
                node = _parse(f"lambda x: {ast.unparse(node)}(x)")
            parameters = tuple(argument.arg for argument in node.args.args)
            if parameters and len(parameters) == len(shapes):
                return Formula(parameters, ast.unparse(node.body), shapes, output)
        # A lone function from a space to itself, such as a gradient, can be any such function.
        if not is_alone or output not in shapes:
            return None
        parameters = ("x",) if len(shapes) == 1 else tuple(f"x{i}" for i in range(len(shapes)))
        last = parameters[len(shapes) - 1 - shapes[::-1].index(output)]
        return Formula(parameters, f"0.5 * np.asarray({last})", shapes, output, "a linear function")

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
        bound = {node.arg for node in ast.walk(body) if isinstance(node, ast.arg)}
        bound |= binds(node for node in ast.walk(body) if isinstance(node, ast.Name))
        outer = reads([body]) - bound - set(free)
        if not outer <= scope.keys():
            raise NoFormula
        body = _substituted(body, {name: self._value(scope[name], depth + 1) for name in outer})
        return _parse(f"lambda {', '.join(free)}: {ast.unparse(body)}")

    def _node_of(self, function: FunctionType) -> ast.FunctionDef | ast.Lambda:
        """Return the definition with the same code. Lines will not do: each cell has a line 1."""
        code = function.__code__
        alike = []
        for node in (n for n in self._nodes if getattr(n, "name", "<lambda>") == code.co_name):
            closure = f"def outer({', '.join(code.co_freevars)}):\n    "
            text = closure + ast.unparse(node).replace("\n", "\n    ")
            [outer] = _inner(compile(text, "", "exec", dont_inherit=True))
            for inner in _inner(outer):
                if _outline(inner) == _outline(code):
                    if (inner.co_code, inner.co_names) == (code.co_code, code.co_names):
                        return node
                    alike += [node] if node.lineno == code.co_firstlineno else []
        # A test's code is rewritten before it runs, so only its line and its outline are the same.
        if len(set(map(ast.unparse, alike))) != 1:
            raise NoFormula
        return alike[0]


def _inner(code: Any) -> list[Any]:
    return [constant for constant in code.co_consts if inspect.iscode(constant)]


def _outline(code: Any) -> tuple[Any, ...]:
    numbers = [constant for constant in code.co_consts if isinstance(constant, int | float | tuple)]
    return code.co_varnames, numbers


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


def _parse(text: str) -> Any:
    return ast.parse(text, mode="eval").body
