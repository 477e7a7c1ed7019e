"""The asserts of a solution file, as tests of the answers that they use."""

import ast
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from .document import Document, SolutionStep
from .roles import Roles

_UNSEEN = "one of your instructor's own checks"


@dataclass(frozen=True)
class Assertion:
    """The source of a function that takes the answer to `task`, and fails if that is wrong."""

    task: str
    source: str
    place: str
    is_public: bool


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
            about = _subject(test.node)
            is_plain = all(_gives_nothing_away(step, document, roles) for step in steps[:-1])
            is_public = bool(about) and name in roles.functions and is_plain
            head = f'def {name}_test_{counts[name]}({name}):\n    """{about or _UNSEEN}"""'
            yield Assertion(name, f"{head}\n{body}", test.place, is_public)


def _gives_nothing_away(step: SolutionStep, document: Document, roles: Roles) -> bool:
    """Return whether a step is an import, given code, or data that is made from nothing else."""
    if step.library or step in roles.given:
        return True
    is_data = all(source.library for source in document.sources(step))
    return is_data and not (step.hidden or step.defines or step.is_test)


def _subject(test: ast.stmt) -> str | None:
    """Return what a test asks, if that is only the form of the result, or an error."""
    match test:
        case ast.Assert(ast.Compare(ast.Attribute(attr="shape" | "ndim"), [_], [wanted])):
            is_computed = any(isinstance(node, ast.Call) for node in ast.walk(wanted))
            return None if is_computed else "the exact shape of the result"
        case ast.Assert(ast.Call(ast.Name("isinstance"))):
            return "the type of the result"
        case ast.Try([ast.Expr(ast.Call()), *_]) | ast.With(body=[ast.Expr(ast.Call())]):
            compares = any(isinstance(node, ast.Compare) for node in ast.walk(test))
            if not compares and "assert_" not in ast.unparse(test):
                return "raising an error for a bad input"
    return None


def _code(step: SolutionStep, read: set[str]) -> str:
    """Return a step as it can stand inside a function, where `import *` cannot."""
    match step.node:
        case ast.ImportFrom(module, [ast.alias("*")]):
            return f"from {module} import {', '.join(sorted(step.sets & read))}"
    return ast.unparse(step.node)
