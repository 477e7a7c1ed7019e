"""The asserts of a solution file, as tests of the answers that they use."""

import ast
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from .document import Document, SolutionStep
from .roles import Roles


@dataclass(frozen=True)
class Assertion:
    """The source of a function that takes the answer to `task`, and fails if that is wrong."""

    task: str
    source: str
    place: str


def assertions(document: Document, roles: Roles) -> Iterator[Assertion]:
    """Yield a test for each assert and each answer that it uses.

    All else that it needs is the instructor's code, so one wrong answer fails no other task.
    """
    answers = roles.answers
    counts = dict.fromkeys(answers, 0)
    for test in (step for step in document.steps if step.is_test):
        used = document.needed_by([test], stop_at=answers.values())
        for name in (name for name, step in answers.items() if step in used):
            own = {step for step in document.steps if step is answers[name]}
            steps = [s for s in document.needed_by([test], stop_at=own) if s not in own]
            counts[name] += 1
            read = {name for step in steps for name in step.names.mentions}
            body = textwrap.indent("\n".join(_code(step, read) for step in steps), "    ")
            yield Assertion(name, f"def {name}_test_{counts[name]}({name}):\n{body}", test.place)


def _code(step: SolutionStep, read: set[str]) -> str:
    """Return a step as it can stand inside a function, where `import *` cannot."""
    match step.node:
        case ast.ImportFrom(module, [ast.alias("*")]):
            return f"from {module} import {', '.join(sorted(step.sets & read))}"
    return ast.unparse(step.node)
