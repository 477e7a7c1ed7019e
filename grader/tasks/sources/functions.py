"""Taking one function out of the instructor's solution, so that `tasks.py` can add cases to it."""

import ast
import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import CourseError, unknown
from ...loading.interactive import compile_code, run_code
from ...loading.testing.importing import import_with_stand_ins, remember_source
from ...loading.testing.plan import CourseCell, Plan
from ..files import working_in
from .names import binds, defined_by, needed_for, parsed


def solution_function(folder: Path, plan: Plan, modules: Mapping[str, bytes], name: str) -> Any:
    """Return what the solution defines as `name`, having run only what that needs."""
    known: set[str] = set()
    with _importing_from(folder):
        for notebook in plan.notebooks:
            cells = [cell for cell in notebook.cells if cell.kind == "code" and not cell.tests]
            nodes = [(cell, node) for cell in cells for node in parsed(cell.text)]
            answers = [
                i for i, (c, n) in enumerate(nodes) if c.role == "answer" and name in binds([n])
            ]
            if answers:
                return _defined(nodes[: answers[-1] + 1], name)
            known |= binds(node for cell, node in nodes if cell.role == "answer")
        for path, content in modules.items():
            defined = set(map(defined_by, parsed(content) if path.endswith(".py") else ()))
            if name in defined:
                module = path.removesuffix(".py").removesuffix("/__init__").removeprefix("src/")
                return getattr(importlib.import_module(module.replace("/", ".")), name)
            known |= defined
    raise CourseError(unknown("solution", name, known - {""}))


def _defined(nodes: list[tuple[CourseCell, ast.stmt]], name: str) -> Any:
    """Run the statements that bind `name` or anything that it rests on, and return its value."""
    cells = {node: cell for cell, node in nodes}
    builtins = {**vars(sys.modules["builtins"]), "__import__": import_with_stand_ins}
    namespace = {"__name__": "__main__", "__builtins__": builtins}
    for node in needed_for(name, list(cells)):
        file = f"<{cells[node].where}, {hash(cells[node].text):x}>"
        remember_source(file, cells[node].text)
        run_code(compile_code(ast.Module([node], []), file), namespace)
    return namespace[name]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let the source's modules be imported, and forget them after: others may share their names."""
    path, sys.path = sys.path, [str(folder), str(folder / "src"), *sys.path]
    before = set(sys.modules)
    try:
        with working_in(folder):
            yield
    finally:
        for name in sys.modules.keys() - before:
            places = getattr(sys.modules[name], "__path__", None) or []
            file = getattr(sys.modules[name], "__file__", None) or next(iter(places), "")
            if Path(file).is_relative_to(folder):
                del sys.modules[name]
        sys.path = path
