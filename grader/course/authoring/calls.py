"""From recorded uses to examples with named inputs, and the driver that makes such a call."""

import ast
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .formulas import Formulas, NoFormula
from .kinds import SETTING, TOLERANCE, Formula, Unusable, namespace, pandas_kind
from .recording import Call, Use

_MOST_CALLS = 8  # on one object


@dataclass(frozen=True)
class Example:
    """The inputs of one use, and the calls that it makes of them: (method, arguments as code)."""

    inputs: dict[str, Any]
    calls: tuple[tuple[str, str], ...]
    has_keywords: bool

    @property
    def form(self) -> tuple[Any, ...]:
        """What examples must share, to share a driver."""
        return self.calls, tuple(_wrapping(name, value) for name, value in self.inputs.items())


def examples_of(uses: list[Use], solution: Any, formulas: Formulas) -> list[Example]:
    """Return the examples of the commonest form, the file's own calls first."""
    if not uses:
        raise Unusable("the file never calls it")
    passed = {(c.method, name) for u in uses for c in u.calls for name in c.arguments.arguments}
    examples, reasons = [], []
    for use in sorted(uses, key=lambda use: not use.is_direct):
        try:
            examples.append(_with_formulas(_example(use, passed), solution, formulas))
        except Unusable as reason:
            reasons.append(reason)
    if not examples:
        raise reasons[0]
    counts = Counter(example.form for example in examples)
    form = max(counts, key=lambda form: (len(set(form[0])), counts[form]))
    return [example for example in examples if example.form == form]


def driver_source(name: str, example: Example, by_label: bool = False) -> str | None:
    """Return the driver for examples of this form, or None if a plain call serves."""
    lines = [line for key, value in example.inputs.items() if (line := _wrapping(key, value))]
    is_function = example.calls[0][0] == ""
    if is_function and not (lines or example.has_keywords or by_label):
        return None
    lines = ["import pandas as pd\n"] * any("pd." in line for line in lines) + lines
    if is_function:
        about = f"{name}({example.calls[0][1]})"
        call = f"answer({example.calls[0][1]})"
        lines.append(f"return dict({call})" if by_label else f"return {call}")
    else:
        (first, arguments), *rest = example.calls
        arguments, rest = (arguments, rest) if first == "__init__" else ("", list(example.calls))
        calls = [
            f"made.{method}({arguments})".replace(".__call__", "") for method, arguments in rest
        ]
        about = "; ".join([f"made = {name}({arguments})", *calls])
        lines += [f"made = answer({arguments})", f"outputs = [{', '.join(calls)}]"]
        lines.append("return tuple(out for out in outputs if out is not None and out is not made)")
    texts = [key for key, value in example.inputs.items() if isinstance(value, Formula)]
    about += f", with {' and '.join(texts)} read as code, without the quotes" * bool(texts)
    head = f"def call_{name}({', '.join(['answer', *example.inputs])}):"
    return "\n    ".join([head, f'"""{about}"""', *lines])


def caller(name: str, example: Example, solution: Any, by_label: bool = False) -> Any:
    """Return a function of a case's inputs that calls `solution` as grading will."""
    if (source := driver_source(name, example, by_label)) is None:
        return solution
    names = namespace()
    exec(source, names)
    return lambda *inputs: names[f"call_{name}"](solution, *inputs)


def _wrapping(name: str, value: Any) -> str | None:
    if isinstance(value, Formula):
        return f'{name} = eval({name}, {{"np": np, "math": math}})'
    return f"{name} = pd.{kind}({name})" if (kind := pandas_kind(value)) else None


def _example(use: Use, passed: set[tuple[str, str]]) -> Example:
    inputs: dict[str, Any] = {}
    calls, has_keywords = [], False
    for call in use.calls[:_MOST_CALLS]:
        words = []
        for parameter, value in _arguments(call, passed):
            name = parameter.name
            while name in (*inputs, "answer", "made", "outputs", "out", "np", "pd", "rng", "math"):
                name += "_"
            inputs[name] = value
            by_name = parameter.kind is parameter.KEYWORD_ONLY
            words.append(f"{parameter.name}={name}" if by_name else name)
            has_keywords |= by_name
        calls.append((call.method, ", ".join(words)))
    return Example(inputs, tuple(calls), has_keywords)


def _arguments(call: Call, passed: set[tuple[str, str]]) -> Iterator[tuple[inspect.Parameter, Any]]:
    """Yield the arguments with their defaults, but for the last ones that no case would vary."""
    given = call.arguments.arguments
    pairs = []
    for parameter in list(call.arguments.signature.parameters.values())[bool(call.method) :]:
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            pairs.append((parameter, given.get(parameter.name, parameter.default)))
        elif given.get(parameter.name):
            raise Unusable(f"it is called with a varying number of arguments, in {parameter}")
    while pairs and (call.method, pairs[-1][0].name) not in passed:
        parameter, value = pairs[-1]
        is_setting = SETTING.fullmatch(parameter.name) and not TOLERANCE.fullmatch(parameter.name)
        if isinstance(value, int | float) and not is_setting:
            break
        pairs.pop()
    yield from pairs


def _with_formulas(example: Example, solution: Any, formulas: Formulas) -> Example:
    functions = {name: value for name, value in example.inputs.items() if callable(value)}
    if not functions:
        return example
    seen: dict[str, tuple[Any, ...]] = {}

    def spy(name: str) -> Callable[..., Any]:
        def watched(*arguments: Any) -> Any:
            output = functions[name](*arguments)
            seen.setdefault(name, (tuple(map(np.shape, arguments)), np.shape(output)))
            return output

        return watched

    try:
        inputs = example.inputs | {name: spy(name) for name in functions}
        caller("it", example, solution)(*inputs.values())
    except Exception as error:
        raise Unusable(f"its example fails when it is run again: {error!r}") from error
    made = {}
    for name, function in functions.items():
        if name not in seen:
            raise Unusable(f"its example never calls the function {name}")
        shapes, output = seen[name]
        made[name] = _formula(name, function, shapes, output, formulas, len(functions) == 1)
    return Example(example.inputs | made, example.calls, example.has_keywords)


def _formula(
    name: str, function: Any, shapes: Any, output: Any, formulas: Formulas, alone: bool
) -> Formula:
    try:
        node = formulas.of(function)
        parameters, body = tuple(a.arg for a in node.args.args), ast.unparse(node.body)
        if len(parameters) != len(shapes) or not parameters:
            raise NoFormula
    except NoFormula:
        # A lone function from a space to itself, such as a gradient, can be any such function.
        if not alone or output not in shapes:
            raise Unusable(
                f"the function passed as {name} cannot be written as one formula"
            ) from None
        parameters = ("x",) if len(shapes) == 1 else tuple(f"x{i}" for i in range(len(shapes)))
        body = f"0.5 * np.asarray({parameters[len(shapes) - 1 - shapes[::-1].index(output)]})"
    return Formula(parameters, body, shapes, output)
