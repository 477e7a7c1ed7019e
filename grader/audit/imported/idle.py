"""Tests that give their points away: to any answer at all, or to the untouched starter."""

import ast
from collections.abc import Collection

from ...engine.testing import SourceTests
from ...loading.testing.explaining import Failure
from ...loading.testing.gathering import Gathered
from ...loading.testing.plan import Test
from ...phrases import counted
from ...tasks.sources.names import binds, parsed
from ..report import Report
from .answers import solved_texts

_SECONDS = 2.0
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
# numpy's numbers broadcast and have a shape, so a test of arrays gets as far as its verdict.
_WRONG_NUMBERS = [f'__import__("numpy").float64({x})' for x in (98765.4321, -98765.4321, 0)]
# This one also spoils its arguments, for a test that they are left alone.
_WRONG_FUNCTION = """
def {name}(*arguments, **keywords):
    for argument in arguments:
        if isinstance(argument, (list, dict, set)):
            argument.clear()
        elif hasattr(argument, "fill"):
            argument.fill(7)
"""


def is_a_verdict(failure: Failure) -> bool:
    """Return whether a test rejected an answer, where it might only have tripped over it."""
    fault = failure.outcome.fault
    return fault is None or fault.name in ("AssertionError", "Failed")


def audit_idle_tests(tests: SourceTests, refuted: Collection[str], report: Report) -> None:
    """Report the tests that cannot fail, and those that the untouched starter passes.

    `refuted` holds the keys of the tests that have been seen to reject a mutant.
    """
    problems = tests.marker.baseline.problems
    plan = tests.source.plan
    sound = [test for test in plan.tests if test.points and test.key not in problems]
    idle = _never_failing(tests, [test for test in sound if test.key not in refuted])
    report.problems += [
        f"{_named(test)} cannot fail: it passes whatever the answers give. Does it assert anything?"
        for test in idle
    ]
    failures = tests.failures(tests.starter, seconds=_SECONDS)
    lost = {failure.test.question for failure in failures} & set(plan.all_or_nothing)
    failed = {failure.test.key for failure in failures}
    free = [t for t in sound if t.key not in failed and t.question not in lost and t not in idle]
    report.problems += [f"{_named(test)} is passed by the untouched starter." for test in free]
    if not idle and not free:
        report.proved.append("no test gives its points away")


def _never_failing(tests: SourceTests, left: list[Test]) -> list[Test]:
    for value in (*_WRONG_NUMBERS, None):
        questions = list(dict.fromkeys(test.question for test in left))
        if not questions:
            break
        failures = tests.failures(_with_all_wrong(tests, value), questions, _SECONDS)
        failed = {failure.test.key for failure in failures if value or is_a_verdict(failure)}
        left = [test for test in left if test.key not in failed]
    return left


def _with_all_wrong(tests: SourceTests, value: str | None) -> Gathered:
    """Return the solution, with `value` in each variable and as the result of each function."""
    work = tests.solution
    for answer in solved_texts(tests):
        lines, variables = [answer.text], answer.variables
        if answer.question:  # a cell, whose own code might trip over the wrong answers above it
            statements = parsed(answer.text)
            kept = [node for node in statements if isinstance(node, _DEFINITIONS)]
            lines = list(map(ast.unparse, kept))
            variables = sorted({*variables, *binds(statements)} - binds(kept) - {"*"})
        lines += [f"{name} = {value}" for name in variables]
        for name in answer.functions:
            lines.append(_WRONG_FUNCTION.format(name=name) + f"    return {value}")
        work = work.with_text(answer.index, "\n".join(lines))
    return work


def _named(test: Test) -> str:
    return f"{test.where}: this test of {test.question}, worth {counted(test.points, 'point')},"
