"""Building expressions from short pieces of Python, in which `E` stands for the student's own."""

import ast
import functools
from collections.abc import Mapping
from typing import Any

from ..mutation import changed

ROUND = "__numgrade_round__"  # the name under which edited code finds the counter of rounds
MODULES = {"np": "__numgrade_np__", "math": "__numgrade_math__"}  # whatever the student imported


def counted(condition: ast.expr) -> ast.expr:
    """Return the condition of a loop, such that the search counts its rounds."""
    return fill(f"{ROUND}(E)", condition)


def fill(template: str, inside: ast.AST | None = None) -> Any:
    """Return the expression `template`, with `inside` in the place of `E`."""
    return with_names(_template(template), {"E": inside}) if inside else _template(template)


@functools.lru_cache(maxsize=4096)
def _template(source: str) -> ast.expr:
    return with_names(parsed(source), {name: parsed(hidden) for name, hidden in MODULES.items()})


def with_names(node: Any, names: Mapping[str, ast.AST]) -> Any:
    if isinstance(node, ast.Name):
        return names.get(node.id, node) if isinstance(node.ctx, ast.Load) else node
    if isinstance(node, list):
        return [with_names(item, names) for item in node]
    if not isinstance(node, ast.AST) or not node._fields:
        return node
    return changed(
        node, **{field: with_names(part, names) for field, part in ast.iter_fields(node)}
    )


@functools.lru_cache(maxsize=4096)
def parsed(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body
