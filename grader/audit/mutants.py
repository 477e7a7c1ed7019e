"""Small changes to a solution's code: an operator, a constant, a comparison or an axis."""

import ast
import functools
import gc
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from ..judging import mutation


@dataclass(frozen=True)
class Mutant:
    """Other code for one of the functions that a solution runs."""

    target: mutation.Editable
    code: CodeType
    line: int
    before: str
    after: str

    def in_place(self) -> AbstractContextManager[None]:
        return self.target.running(self.code)


def functions_run_by(call: Callable[[], Any], root: Path) -> list[FunctionType]:
    """Return the functions in the course at `root` that `call` runs."""
    folders = tuple(str(root / folder) for folder in ("reference", "assignments"))
    functions = mutation.functions_run_by(call, folders)
    if not any("<locals>" in function.__qualname__ for function in functions):
        return functions
    found = list(map(weakref.ref, functions))
    del functions
    gc.collect()  # or closures that earlier runs dropped would be found, now and then
    return [function for ref in found if (function := ref())]


@functools.cache
def mutants_of(function: FunctionType) -> list[Mutant]:
    """Return each single change to `function`."""
    tree = ast.parse(Path(function.__code__.co_filename).read_bytes())
    target = mutation.editable(function, tree.body)
    if target is None:
        return []
    mutants = []
    for site in mutation.sites_in(target.definition):
        is_constant = isinstance(site.node, ast.Constant)  # which is shown in its setting
        for change in mutation.small_changes(site.node):
            with site.holding(change):
                code, after = target.compiled(), ast.unparse(site.parent if is_constant else change)
            if code:
                before = ast.unparse(site.parent if is_constant else site.node)
                mutants.append(Mutant(target, code, site.node.lineno, before, after))
    return mutants
