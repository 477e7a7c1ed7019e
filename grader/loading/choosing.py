"""Choosing, among a student's files, the one that answers a task."""

import ast
from collections.abc import Sequence
from pathlib import PurePosixPath

from ..errors import Unreadable
from .routes import Routes
from .splitting import Broken
from .statements import Script


def choose(files: Sequence[Routes], task: str) -> Routes:
    """Return the file in which `task` was worked on. Raise `Unreadable` if two differ."""
    attempts = {file: file.attempts(task) for file in files}
    candidates = (
        [file for file, found in attempts.items() if any(s.is_definition for s in found)]
        or [file for file, found in attempts.items() if any(not s.is_import for s in found)]
        or [file for file, found in attempts.items() if found]
    )
    if not candidates:  # running a file may still define it
        return max(files, key=lambda f: (task in f.script.binders, len(f.script.statements)))
    if len(candidates) > 1:
        # A file that another answer imports is a helper, whatever else it defines.
        imported = {name for file in candidates for name in _imports(file.script)}
        candidates = [f for f in candidates if _module(f.script) not in imported] or candidates
    if len(candidates) > 1 and len({_code(file, task) for file in candidates}) > 1:
        names = " and ".join(file.script.file for file in candidates[:5])
        raise Unreadable(
            f"{names} hold different answers to {task}, so it is not clear which counts. "
            "Remove the one that should not."
        )
    return candidates[0]


def _module(script: Script) -> str:
    """Return the last part of the name under which `script` would be imported."""
    return PurePosixPath(script.file).name.partition(".")[0]


def _imports(script: Script) -> set[str]:
    names: set[str] = set()
    for statement in script.statements:
        if isinstance(statement.node, ast.Import | ast.ImportFrom):
            dotted = f"{getattr(statement.node, 'module', '')}.{statement.node.names[0].name}"
            names.update(dotted.split("."))
    return names - {_module(script)}


def _code(file: Routes, task: str) -> tuple[str, ...]:
    nodes = [s.node for s in file.needed_by(task) if not s.is_import]
    return tuple(node.text if isinstance(node, Broken) else ast.dump(node) for node in nodes)
