"""From recorded uses to examples with named inputs, and the driver that makes such a call."""

import builtins
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .formulas import Formula, Formulas
from .trials import Unusable, defined
from .watching import Call, Use

_MOST_CALLS = 8  # on one object
_TAKEN = ("answer", "made", "outputs", "out", "np", "pd", "rng", "math", "torch", "datetime")


@dataclass(frozen=True)
class ExampleCall:
    """The inputs of one use, and the calls that it makes of them: (method, arguments as code)."""

    inputs: dict[str, Any]
    calls: tuple[tuple[str, str], ...]
    changed: tuple[str, ...]  # the inputs that a function changes, in place of returning a value

    @property
    def formulas(self) -> dict[str, Formula]:
        return {name: value for name, value in self.inputs.items() if isinstance(value, Formula)}

    @property
    def form(self) -> tuple[Any, ...]:
        """Its calls and its formulas. Examples can share a driver only if these are equal."""
        return self.calls, tuple(self.formulas)

    @property
    def values(self) -> tuple[Any, ...]:
        """The inputs as a case gives them."""
        return tuple(str(v) if isinstance(v, Formula) else v for v in self.inputs.values())


def examples_of(uses: list[Use], solution: Any, formulas: Formulas) -> list[ExampleCall]:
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
    changed = max((example.changed for example in examples), key=len)
    return [replace(example, changed=changed) for example in examples if example.form == form]


def driver_source(name: str, example: ExampleCall) -> str | None:
    """Return the driver for examples of this form, or None if a plain call serves."""
    lines = [f'{key} = eval({key}, {{"np": np, "math": math}})' for key in example.formulas]
    (first, arguments), *rest = example.calls
    if first == "":
        if not (lines or example.changed or "=" in arguments):
            return None
        about, changed = f"{name}({arguments})", ", ".join(example.changed)
        if changed:
            about += f", after which we look at {changed}"
            lines += [f"answer({arguments})", f"return {changed}"]
        else:
            lines.append(f"return answer({arguments})")
    else:
        arguments, rest = (arguments, rest) if first == "__init__" else ("", list(example.calls))
        calls = [f"made.{method}({given})".replace(".__call__", "") for method, given in rest]
        about = "; ".join([f"made = {name}({arguments})", *calls])
        lines += [f"made = answer({arguments})", f"outputs = [{', '.join(calls)}]"]
        lines.append("return tuple(out for out in outputs if out is not None and out is not made)")
    if example.formulas:
        about += f", with {' and '.join(example.formulas)} read as code, without the quotes"
    head = f"def call_{name}({', '.join(['answer', *example.inputs])}):"
    return "\n    ".join([head, f'"""{about}"""', *lines])


def caller(example: ExampleCall, solution: Any) -> Callable[..., Any]:
    """Return a function of a case's inputs that calls `solution` as grading will."""
    if (source := driver_source("it", example)) is None:
        return solution
    driver = defined(source)
    return lambda *inputs: driver(solution, *inputs)


def _example(use: Use, passed: set[tuple[str, str]]) -> ExampleCall:
    inputs: dict[str, Any] = {}
    calls, changed = [], []
    for call in use.calls[:_MOST_CALLS]:
        words = []
        for parameter, value in _arguments(call, passed):
            name = parameter.name
            while name in (*inputs, *_TAKEN, *dir(builtins)):
                name += "_"
            inputs[name] = value.item() if isinstance(value, np.number | np.bool_) else value
            by_name = parameter.kind is parameter.KEYWORD_ONLY
            words.append(f"{parameter.name}={name}" if by_name else name)
            changed += [name] if parameter.name in call.changed else []
        calls.append((call.method, ", ".join(words)))
    return ExampleCall(inputs, tuple(calls), tuple(changed))


def _arguments(call: Call, passed: set[tuple[str, str]]) -> Iterator[tuple[inspect.Parameter, Any]]:
    """Yield the arguments with their defaults, but for the last ones that no case could vary."""
    given = call.arguments.arguments
    pairs = []
    for parameter in list(call.arguments.signature.parameters.values())[bool(call.method) :]:
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            pairs.append((parameter, given.get(parameter.name, parameter.default)))
        elif given.get(parameter.name):
            raise Unusable(f"it is called with a varying number of arguments, in {parameter}")
    while pairs and (call.method, pairs[-1][0].name) not in passed:
        if isinstance(pairs[-1][1], int | float):
            break
        pairs.pop()
    yield from pairs


def _with_formulas(example: ExampleCall, solution: Any, formulas: Formulas) -> ExampleCall:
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
        caller(example, solution)(*inputs.values())
    except Exception as error:
        raise Unusable(f"its example fails when it is run again: {error!r}") from error
    made = {}
    for name, function in functions.items():
        if name not in seen:
            raise Unusable(f"its example never calls the function {name}")
        shapes, output = seen[name]
        if (formula := formulas.of(function, shapes, output, len(functions) == 1)) is None:
            raise Unusable(f"the function passed as {name} cannot be written as one formula")
        made[name] = formula
    return replace(example, inputs=example.inputs | made)
