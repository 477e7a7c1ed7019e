"""Turning nbgrader's `### AUTOTEST` lines into tests, from the templates in `autotests.yml`."""

import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import CourseError
from ...loading.notebooks import StoredNotebook
from ...loading.testing.kernel import Kernel
from .trying import run_on_solution

TEMPLATES = "autotests.yml"
_DIRECTIVE = re.compile(r"\s*#(.*?)AUTOTEST(.*)")


def has_autotests(notebook: StoredNotebook) -> bool:
    code = (cell.text for cell in notebook.cells if cell.kind == "code")
    return any(_DIRECTIVE.match(line) for text in code for line in text.split("\n"))


def with_autotests(
    notebook: StoredNotebook, files: Mapping[str, bytes], cache: Path
) -> StoredNotebook:
    """Return `notebook` with each directive replaced by its checks of the solution's values."""
    import yaml

    if TEMPLATES not in files:
        raise CourseError(f"{notebook.file} uses AUTOTEST, and there is no {TEMPLATES} beside it.")
    try:
        kernels = yaml.safe_load(files[TEMPLATES])
        templates = kernels.get("python3") or kernels["python"]
    except (yaml.YAMLError, KeyError, AttributeError) as error:
        raise CourseError(f"{TEMPLATES} has no templates for python3 ({error}).") from None
    code = {str(cell.number): cell.text for cell in notebook.cells if cell.kind == "code"}
    texts, problem = run_on_solution(instantiate, (templates, code), files, cache)
    if problem:
        raise CourseError(f"{notebook.file}, {problem}")
    cells = (replace(cell, text=texts.get(str(cell.number), cell.text)) for cell in notebook.cells)
    return replace(notebook, cells=tuple(cells))


def instantiate(kernel: Kernel, given: tuple[dict[str, Any], dict[str, str]]) -> tuple[Any, str]:
    """Run the cells of code, and return those that have changed, or what went wrong."""
    templates, code = given
    texts = {}
    for number, text in code.items():
        lines: list[str] = []
        waiting: list[str] = []
        for line in text.split("\n"):
            if not (directive := _DIRECTIVE.match(line)):
                waiting.append(line)
                continue
            if number not in texts:
                waiting.append(templates.get("setup") or "")
            kernel.cell("\n".join(waiting), None, math.inf, "")
            lines, waiting, texts[number] = [*lines, *waiting], [], text
            salt = hashlib.sha256(f"{text}{len(lines)}".encode()).hexdigest()[:6]
            for snippet in filter(None, map(str.strip, directive[2].split(";"))):
                try:
                    lines += _checks(kernel, templates, snippet, "HASHED" in directive[1] and salt)
                except Exception as error:
                    return (
                        None,
                        f"cell {number}: AUTOTEST {snippet} fails on the solution: {error!r}",
                    )
        kernel.cell("\n".join(waiting), None, math.inf, "")
        if number in texts:
            texts[number] = "\n".join([*lines, *waiting, templates.get("success") or ""])
    return texts, ""


def _checks(kernel: Kernel, templates: dict[str, Any], snippet: str, salt: str | bool) -> list[str]:
    from jinja2 import Template

    def filled(name: str, **values: Any) -> str:
        return str(Template(templates[name]).render(**values))

    def shown(expression: str) -> str:
        value = eval(expression, kernel.tester.namespace)
        if isinstance(value, type):  # as a notebook shows one
            return f"{value.__module__}.{value.__qualname__}".removeprefix("builtins.")
        return repr(value)[1:-1] if isinstance(value, str) else repr(value)

    by_type = templates["templates"]
    checks = []
    for template in by_type.get(shown(filled("dispatch", snippet=snippet))) or by_type["default"]:
        tested = filled("normalize", snippet=template["test"])
        tested = filled("hash", snippet=tested, salt=salt) if salt else tested
        tested, message = (Template(t).render(snippet=snippet) for t in (tested, template["fail"]))
        value, message = (text.replace('"', '\\"') for text in (shown(tested), message))
        checks.append(filled("check", snippet=tested, value=value, message=message))
    return [*checks, ""]
