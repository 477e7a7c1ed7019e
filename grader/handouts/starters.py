"""The code that a student starts a task from."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from ..tasks import Task

_BODY = "    # Your code here.\n    raise NotImplementedError"


def starter_source(task: Task) -> str:
    """Return the author's starter, or a stub with the solution's parameters and nothing else."""
    if task.starter is not None:
        return textwrap.dedent(task.starter).strip("\n")
    if task.variable:
        return f"{task.name} = None  # Replace None with code that computes it."
    if not inspect.isclass(task.solution):
        return _stub(task, task.name, task.solution)
    classes = [cls for cls in task.solution.__mro__[::-1] if cls is not object]
    methods = {name: method for cls in classes for name, method in vars(cls).items()}
    stubs = [
        _stub(task, name, methods[name])
        for name in sorted(methods, key=lambda name: name != "__init__")
        if inspect.isfunction(methods[name]) and _is_asked_for(task, name)
    ]
    return f"class {task.name}:\n" + textwrap.indent("\n\n".join(stubs) or "pass", "    ")


def _is_asked_for(task: Task, method: str) -> bool:
    """Return whether the student writes this method: the solution's helpers are its own affair."""
    if method in ("__init__", "__call__"):
        return True
    driver = task.shipped(task.driver_part, {})
    if driver is None:
        return not method.startswith("_")
    return any(getattr(node, "attr", "") == method for node in ast.walk(ast.parse(driver.source)))


def _stub(task: Task, name: str, function: Callable[..., Any]) -> str:
    options = task.own()
    parameters = [
        parameter.replace(annotation=parameter.empty, default=_default(parameter))
        for parameter in inspect.signature(function).parameters.values()
        if not (parameter.kind is parameter.KEYWORD_ONLY and parameter.name in options)
    ]
    return f"def {name}{inspect.Signature(parameters)}:\n{_BODY}"


def _default(parameter: inspect.Parameter) -> Any:
    """Return a parameter's default, or None in place of one that cannot be written as a literal."""
    if parameter.default is not parameter.empty:
        try:
            ast.literal_eval(repr(parameter.default))
        except (ValueError, SyntaxError):
            return None
    return parameter.default
