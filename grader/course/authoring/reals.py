"""Code that draws an example's real numbers, and its functions of them."""

import ast
import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .arrays import literal, number
from .kinds import Formula

_ENDS = {("a", "b"), ("lo", "hi"), ("low", "high"), ("left", "right"), ("lower", "upper")}
_ENDS |= {("start", "stop"), ("start", "end")}
_ENDING = re.compile(r"_?(0|1|i|f|l|r|a|b|n|min|max|start|end|final|init|lo|hi)$")
_STEP = re.compile(r"(?i)h|d[a-z]|.*step.*|delta.*")
_DURATION = re.compile(r"(?i)t.*|.*(end|final|max|length|time|duration)")
_FEW_STEPS = 8


@dataclass(frozen=True)
class Real:
    """A number in an example. A case calls it `name`, and a condition `path`."""

    name: str
    path: str
    value: float


def drawn_near(value: float, spread: float) -> str:
    """Return code for a number near `value`, and of its sign."""
    if not math.isfinite(value):
        return literal(value)
    low, high = sorted((value * (1 - spread), value * (1 + spread)))
    if value == 0:  # with a start at zero, an answer could forget the start
        low, high = spread / 4, spread
    elif 0 < value <= 1:  # it may be a probability
        high = min(high, (1 + value) / 2)
    return f"rng.uniform({number(low)}, {number(high)})"


def drawn_inside(start: Real, end: Real, spread: float) -> dict[str, str]:
    """Return code for the ends of an interval that lies within the example's."""
    room = number(spread * (end.value - start.value))
    return {
        start.name: f"{literal(start.value)} + rng.uniform(0.0, {room})",
        end.name: f"{literal(end.value)} - rng.uniform(0.0, {room})",
    }


def intervals(reals: list[Real]) -> list[tuple[Real, Real]]:
    """Return the neighbours that are the ends of an interval, by their names and their order."""
    return [
        (a, b)
        for a, b in pairwise(reals)
        for first, second in [(a.name.lower(), b.name.lower())]
        if a.value < b.value
        and ((first, second) in _ENDS or _ENDING.sub("", first) == _ENDING.sub("", second))
    ]


def brackets(formula: Formula, low: Real, high: Real) -> bool:
    """Return whether the function changes sign between the ends."""
    if formula.shapes != ((),) or formula.output != ():
        return False
    return bool((formula.at(low.value) or 0) * (formula.at(high.value) or 0) < -1e-9)


def whole_steps(reals: list[Real], few: bool) -> tuple[dict[str, str], str] | None:
    """Return code for a step that divides its interval, as the example's does, and the condition.

    All are exact in binary, so that every way of counting the steps agrees.
    """
    origin = Real("", "0", 0.0)
    spans = [*intervals(reals), *((origin, r) for r in reals if _DURATION.fullmatch(r.name))]
    for step in (real for real in reals if real.value > 0 and _STEP.fullmatch(real.name)):
        for start, end in (span for span in spans if step not in span):
            count = (end.value - start.value) / step.value
            if not 1.5 < count < math.inf or abs(count - round(count)) > 1e-9:
                continue
            most = min(round(count), _FEW_STEPS) if few else round(count)
            unit = 2.0 ** math.floor(math.log2(step.value * min(count / most, 16) / 4))
            first = round(start.value / unit)
            steps = f"{step.name} * int(rng.integers({max(2, most // 2)}, {most + 2}))"
            code = {step.name: f"{unit} * int(rng.integers(2, 5))  # exact in binary"}
            if start is not origin:
                code[start.name] = f"{unit} * int(rng.integers({first + 1}, {first + 5}))"
            code[end.name] = steps if start is origin else f"{start.name} + {steps}"
            return code, f"({end.path} - {start.path}) % {step.path} == 0"
    return None


def function_lines(formulas: dict[str, Formula], spread: float, keep_shape: bool) -> list[str]:
    """Return lines that scale the functions, and shift or bend them.

    A shift keeps a derivative the derivative, and a lone root or minimum alone. A bend makes a
    function no polynomial, and makes it use each of its arguments.
    """
    moves = spread > 0.05
    bends = moves and len(formulas) == 1 and not keep_shape
    shifts = moves and not bends and all(len(f.parameters) == 1 for f in formulas.values())
    lines = [f"scale_ = round(rng.uniform({1 - spread:g}, {1 + spread:g}), 3)"] * bool(formulas)
    if formulas and (bends or shifts):
        lines.append(f"shift_ = round(rng.uniform({spread / 3:.2g}, {spread:g}), 3)")
    for name, formula in formulas.items():
        first, body = formula.parameters[0], formula.body
        if formula.shapes == ((),) and formula.at(np.array([0.4, 0.6])) is None:
            body = f"np.vectorize({formula}, otypes=[float])({first})"  # an answer may pass arrays
        node = ast.parse(body, mode="eval").body
        if isinstance(node, ast.List | ast.Tuple | ast.ListComp):
            body = f"np.array({body})"
        elif not isinstance(node, ast.Call):
            body = f"({body})"
        body = body.replace("{", "{{").replace("}", "}}")
        if shifts and "vectorize" in body:
            body = f"{body.removesuffix(')')} - {{shift_}})"
        elif shifts:
            body = re.sub(rf"(?<![\w.]){first}\b(?!:)", r"(\g<0> - {shift_})", body)
        text = f"lambda {', '.join(formula.parameters)}: {{scale_}} * {body}"
        for parameter, shape in zip(formula.parameters, formula.shapes, strict=True):
            text += f" + {{shift_}} * np.cos({parameter})" * (
                bends and shape in ((), formula.output)
            )
        lines.append(f"{name} = f{literal(text)}")
    return lines
