"""Reading the tests of an Otter question, and sharing its points among them."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...errors import CourseError
from ...loading.notebooks import StoredCell, joined
from ...loading.testing.plan import Test
from .reading import as_points, parsed_test

_CONFIG = re.compile(
    r"""(?:.\s*=\s*)?["']{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG.*?\n(.*?)^[^\n]*END\s*TEST\s*CONFIG[^\n]*\n?""",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_HIDDEN = re.compile(r"\s*#.*\bhidden\b.*\n?", re.IGNORECASE)


def read_settings(text: str, where: str) -> dict[str, Any]:
    """Return the YAML of a question, a test or an assignment."""
    import yaml

    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise CourseError(f"{where}: these settings are not YAML. {error}") from None
    if not isinstance(settings, dict):
        raise CourseError(f"{where}: settings are lines of the form `name: value`.")
    return settings


def read_tests(
    question: Mapping[str, Any],
    cells: Sequence[tuple[StoredCell, str]],
    by_output: bool,
    where: str,
) -> list[Test]:
    """Return the tests in `cells`, each of which comes with its place."""
    read = [_test(str(question["name"]), cell, place, by_output) for cell, place in cells]
    shares = _shares(question.get("points"), [points for _, points in read], where)
    return [replace(test, points=share) for (test, _), share in zip(read, shares, strict=True)]


def _test(
    question: str, cell: StoredCell, where: str, by_output: bool
) -> tuple[Test, float | None]:
    code, settings = cell.text, {}
    if hidden := _HIDDEN.match(code):
        code = code[hidden.end() :]
    if config := _CONFIG.match(code):
        code, settings = code[config.end() :], read_settings(config[1], where)
    nodes = parsed_test(code, where)
    test = Test(
        where,
        question,
        "output" if by_output else "function",
        code if by_output else _called(code, nodes, where),
        0,
        where,
        bool(settings.get("hidden", hidden)),
        _saved_output(cell) if by_output else None,
        str(settings.get("success_message") or ""),
        str(settings.get("failure_message") or ""),
    )
    return test, None if settings.get("points") is None else as_points(settings["points"], where)


def _saved_output(cell: StoredCell) -> str | None:
    """Return what a test showed when the master was saved, or None if it had not been run."""
    outputs = cell.stored.get("outputs") or []
    if not outputs and cell.stored.get("execution_count") is None:
        return None
    return "".join(
        joined(output.get("text") or output.get("data", {}).get("text/plain"))
        for output in outputs
        if output.get("name") != "stderr" and output.get("output_type") != "display_data"
    )


def _called(code: str, nodes: list[ast.stmt], where: str) -> str:
    """Return a test's function, and a call that gives each parameter the student's value."""
    if not 1 <= len(nodes) <= 2 or not isinstance(function := nodes[0], ast.FunctionDef):
        raise CourseError(f"{where}: with `ok_format: false`, a test is one function and its call.")
    arguments = (
        "env=globals()" if name == "env" else f"{name}={name} if {name!r} in globals() else None"
        for name in (
            parameter.arg for parameter in (*function.args.args, *function.args.kwonlyargs)
        )
    )
    definition = "\n".join(code.split("\n")[: function.end_lineno])
    return f"{definition}\n{function.name}({', '.join(arguments)})"


def _shares(total: Any, own: list[float | None], where: str) -> list[float]:
    """Return each test's points: its own, or an equal share of what the question has left."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise CourseError(f"{where}: there are {len(total)} points for {len(own)} tests.")
        own, total = [None if each is None else as_points(each, where) for each in total], None
    elif isinstance(total, dict):
        total = as_points(total.get("each", 1), where) * len(own)
    given = sum(filter(None, own))
    left = (0 if given else 1) if total is None else as_points(total, where) - given
    if left < -1e-9:
        raise CourseError(f"{where}: this question's tests are worth more than its points.")
    return [max(left, 0) / own.count(None) if points is None else points for points in own]
