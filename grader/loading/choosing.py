"""Choosing, among a student's files, the one that answers a task."""

import ast
from collections.abc import Mapping
from pathlib import PurePosixPath

from ..errors import Unreadable
from .slicing import Slicer
from .splitting import Broken
from .statements import Script


def module_name(script: Script) -> str:
    """Return the last part of the name under which `script` would be imported."""
    return PurePosixPath(script.file).name.partition(".")[0]


def choose(slicers: Mapping[Script, Slicer], task: str) -> Script | None:
    """Return the file in which `task` was worked on, or None. Raise `Unreadable` if two differ."""
    attempts = {script: slicer.attempts(task) for script, slicer in slicers.items()}
    candidates = (
        [script for script, found in attempts.items() if any(s.is_definition for s in found)]
        or [script for script, found in attempts.items() if any(not s.is_import for s in found)]
        or [script for script, found in attempts.items() if found]
    )
    if len(candidates) > 1:
        # A file that another answer imports is a helper, whatever else it defines.
        imported = {name for script in candidates for name in _imports(script)}
        candidates = [s for s in candidates if module_name(s) not in imported] or candidates
    if len(candidates) > 1 and len({_code(slicers[script], task) for script in candidates}) > 1:
        files = " and ".join(script.file for script in candidates[:5])
        raise Unreadable(
            f"{files} hold different answers to {task}, so it is not clear which counts. "
            "Remove the one that should not."
        )
    return candidates[0] if candidates else None


def _imports(script: Script) -> set[str]:
    names: set[str] = set()
    for statement in script.statements:
        if isinstance(statement.node, ast.Import | ast.ImportFrom):
            dotted = f"{getattr(statement.node, 'module', '')}.{statement.node.names[0].name}"
            names.update(dotted.split("."))
    return names - {module_name(script)}


def _code(slicer: Slicer, task: str) -> tuple[str, ...]:
    nodes = [s.node for s in slicer.needed_by([task]) if not s.is_import]
    return tuple(node.text if isinstance(node, Broken) else ast.dump(node) for node in nodes)
