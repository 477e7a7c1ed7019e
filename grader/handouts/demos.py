"""Wrapping an author's demo, so that it waits for the student's work and stays out of its way.

Inside a function, a demo's variables cannot replace the student's, nor become part of an answer.
"""

import ast
import textwrap
from collections.abc import Sequence

from ..loading.names import names_of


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
    """Return the names that `code` binds at its top level, and the globals that it reads."""
    statements = list(map(names_of, ast.parse(code, "<demo>").body))
    bound = {name for names in statements for name in names.now.binds}
    return bound, {name for names in statements for name in names.now.reads | names.later.reads}
