"""No answer passes while it ignores one of its arguments."""

import copy
import functools
import inspect
from collections.abc import Iterator
from typing import Any

from ..judging.suites import Suite
from ..judging.wording import show
from ..tasks import Task, Variant
from ..tasks.blame import place_of
from ..tasks.drawing import run
from ..tasks.options import bind
from ..timers import interrupt_after
from .report import Report, covering_variants, suite_of, under

_Ignored = tuple[str, Any, bool]  # an argument, a value that serves, and whether the cases vary it

_GUESSES = 4  # values that an answer might write in place of an argument
_SHOWN_CHARACTERS = 60


def audit_arguments(task: Task, secret: str, report: Report) -> None:
    """Run the solution on the hidden cases with each argument held at one value."""
    problems: dict[str, str] = {}
    varied = set()
    for variant in covering_variants(task):
        suite = suite_of(task, variant, secret)
        ignored = _ignored_inputs if inspect.isclass(task.solution) else _ignored_arguments
        for name, value, varies in ignored(task, variant, suite):
            varied |= {name} if varies else set()
            shown = show(value)
            is_short = len(shown) <= _SHOWN_CHARACTERS and "\n" not in shown and not callable(value)
            problems.setdefault(
                name,
                f"{place_of(task.solution)}: an answer that ignores `{name}`, and always uses "
                f"{shown if is_short else 'one value'}, passes every case{under(task, variant)}. "
                f"Add a case on which `{name}` matters. If it need not, give the task "
                f'`may_ignore=["{name}"]`.',
            )
    # A judge or a measure may mean to accept one output for many inputs, as for any start.
    is_lenient = bool(task.judge_function or task.measure_part)
    for name in (name for name in problems if name not in task.may_ignore):
        (report.notes if is_lenient and name in varied else report.problems).append(problems[name])


def _ignored_arguments(task: Task, variant: Variant, suite: Suite) -> Iterator[_Ignored]:
    """Yield each parameter of the solution that can be held, even one that no case passes."""
    solution = bind(task.solution, variant)
    try:
        signature = inspect.signature(solution)
    except ValueError:  # a built-in function
        return
    seen: list[dict[str, Any]] = []

    def holding(held: dict[str, Any]) -> Any:
        @functools.wraps(solution)  # a test may look at its name or its signature
        def answer(*arguments: Any, **keywords: Any) -> Any:
            call = signature.bind(*arguments, **keywords)
            call.apply_defaults()
            if not held:
                seen.append(_copied(call.arguments))
            call.arguments.update(_copied(held))
            return solution(*call.args, **call.kwargs)

        return answer

    run(task, holding({}), variant, suite.inputs, suite.seed, interrupt_after)
    for name, parameter in signature.parameters.items():
        if name not in variant and parameter.kind != parameter.VAR_KEYWORD:
            for value in (guesses := _guesses([call[name] for call in seen])):
                if _passes(task, holding({name: value}), variant, suite, suite.inputs):
                    yield name, value, len(guesses) > 1
                    break


def _ignored_inputs(task: Task, variant: Variant, suite: Suite) -> Iterator[_Ignored]:
    """Yield each input that can be held. A class gets them through its driver."""
    for i, name in enumerate(task.parameters):
        drawn = [case.inputs for case in suite.cases if not case.is_test and i < len(case.inputs)]
        for value in (guesses := _guesses([inputs[i] for inputs in drawn])):
            held = [
                case.inputs if case.is_test else (*case.inputs[:i], value, *case.inputs[i + 1 :])
                for case in suite.cases
            ]
            if _passes(task, task.solution, variant, suite, held):
                yield name, value, len(guesses) > 1
                break


def _copied(arguments: dict[str, Any]) -> dict[str, Any]:
    """Return copies, since a solution may change its arguments. Not everything can be copied."""
    try:
        return copy.deepcopy(arguments)
    except (TypeError, RuntimeError):
        return dict(arguments)


def _guesses(values: list[Any]) -> list[Any]:
    return list({show(value): value for value in values}.values())[:_GUESSES]


def _passes(task: Task, answer: Any, variant: Variant, suite: Suite, inputs: list[Any]) -> bool:
    outcomes = (run(task, answer, variant, [one], suite.seed, interrupt_after)[0] for one in inputs)
    return all(map(suite.accepts, suite.cases, outcomes))
