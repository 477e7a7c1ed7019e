"""Turning an author's driver, measure or test into source that runs without the course."""

import ast
import builtins
import inspect
import symtable
import textwrap
from collections.abc import Callable
from typing import Any

_PROVIDED = {"np", "math", *dir(builtins)}


def standalone_source(function: Callable[..., Any]) -> str:
    """Return the source of `function` without decorators, or refuse one that needs the course."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    if not isinstance(definition, ast.FunctionDef):
        raise TypeError("a driver, a measure or a test must be written with `def`")
    definition.decorator_list = []
    source = "from __future__ import annotations\n" + ast.unparse(definition)
    outside = _globals_read(symtable.symtable(source, "<shipped>", "exec")) - _PROVIDED
    if outside := outside - {definition.name}:
        raise ValueError(
            f"{definition.name} runs where the course cannot be seen, so it may use only its "
            f"arguments, np and math; it uses {', '.join(sorted(outside))}"
        )
    return source


def _globals_read(table: symtable.SymbolTable) -> set[str]:
    own = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return own.union(*map(_globals_read, table.get_children()))
