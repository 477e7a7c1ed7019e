"""Wrapping an author's demo, so that it waits for the student's work and stays out of its way.

Inside a function, a demo's variables cannot replace the student's, nor become part of an answer.
"""

import ast
import symtable
import textwrap
from collections.abc import Sequence


def guarded(code: str, later: Sequence[str]) -> str:
    """Return the cell for a demo. The variables that `later` demos read from it stay global."""
    own, read = _names(code)
    lines = []
    wanted = {name for other in later for name in _names(other)[1] - _names(other)[0]}
    if shared := sorted(own & wanted - {"np", "plt"}):
        lines.append(f"global {', '.join(shared)}")
    if "plt" in read - own:
        lines.append("import matplotlib.pyplot as plt")
    body = "\n\n".join([*lines, code if ast.parse(code).body else f"{code}\npass"])
    parameter = "VARIANT" if "VARIANT" in read else ""
    return f"@self_check.demo\ndef demo({parameter}):\n{textwrap.indent(body, '    ')}"


def _names(code: str) -> tuple[set[str], set[str]]:
    """Return the names that `code` binds at its top level, and all that it reads."""
    symbols = symtable.symtable(code, "<demo>", "exec").get_symbols()
    bound = {
        symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()
    }
    nodes = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return bound, {node.id for node in nodes if isinstance(node.ctx, ast.Load)}
