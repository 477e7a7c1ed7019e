"""Stopping an answer early, where it is in a loop that provably never lets it return.

A hang costs its whole time limit, in every task that calls it. The commonest hang is a `while`
whose condition nothing in the loop can change, and to wait for that one decides nothing.
"""

import ast
import signal
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType

import numpy as np

from ..judging import calls
from ..judging.faults import Interruption, cell_filename
from ..loading.names import names_of
from ..loading.statements import Script

# Looking is charged to the answer, so it is done seldom, and never into a deep recursion.
_FIRST_LOOK_SECONDS, _LOOK_SECONDS = 0.1, 0.5
_DEEPEST = 20
_WAYS_OUT = (ast.Break, ast.Return, ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)
_ARITHMETIC = (ast.Constant, ast.Name, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)
_CANNOT_CATCH = (ast.FunctionDef, ast.ClassDef, ast.While, ast.For, ast.If)
_UNCHANGEABLE = (int, float, bool, type(None), np.float64, np.int64, np.bool_)


class LoopWatch:
    """In a `with` block, interrupts an answer that can only hang or end in an error."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self._scripts = scripts
        self._handler = self._look
        signal.signal(signal.SIGALRM, self._handler)

    def __enter__(self) -> None:
        if signal.getsignal(signal.SIGALRM) is self._handler:  # or the student has an alarm
            signal.setitimer(signal.ITIMER_REAL, _FIRST_LOOK_SECONDS, _LOOK_SECONDS)

    def __exit__(self, *error: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _look(self, number: int, frame: FrameType | None) -> None:
        if _is_stuck(frame, self._scripts):
            raise Interruption("time")


def _is_stuck(frame: FrameType | None, scripts: Sequence[Script]) -> bool:
    """Return whether a frame is in an endless loop, with nothing around it to catch an error."""
    is_stuck, callee = False, ""
    for _ in range(_DEEPEST):
        if frame is None or frame.f_globals.get("__name__") == calls.__name__:
            return is_stuck
        blocks = _blocks_around(frame, scripts)
        # A driver, a library or a built-in such as `map` may catch anything.
        is_stuck = is_stuck and bool(blocks) and _calls(blocks[0], frame.f_lineno, callee)
        for block in reversed(blocks):
            is_stuck = is_stuck and isinstance(block, _CANNOT_CATCH)
            is_stuck = is_stuck or (isinstance(block, ast.While) and _never_ends(block, frame))
        callee, frame = frame.f_code.co_name, frame.f_back
    return False


def _calls(function: ast.stmt, line: int, name: str) -> bool:
    found = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    return any(call.lineno == line and getattr(call.func, "id", "") == name for call in found)


def _blocks_around(frame: FrameType, scripts: Sequence[Script]) -> list[ast.stmt]:
    """Return the student's `def` that `frame` runs, and the blocks in it around the line."""
    code, blocks = frame.f_code, list[ast.stmt]()
    statements = (s for script in scripts for s in script.statements)
    own = [s for s in statements if cell_filename(s.cell) == code.co_filename]
    trees = [s.node for s in own if s.line <= frame.f_lineno][-1:]
    nodes = (node for tree in trees if isinstance(tree, ast.stmt) for node in ast.walk(tree))
    for node in (node for node in nodes if isinstance(node, ast.stmt)):
        is_block = hasattr(node, "body") or hasattr(node, "cases")
        if is_block and node.lineno <= frame.f_lineno <= (node.end_lineno or 0):
            blocks = [node] if isinstance(node, ast.FunctionDef) else [*blocks, node]
    is_its_own = blocks and getattr(blocks[0], "name", "") == code.co_name
    return blocks if is_its_own and all(b.lineno > blocks[0].lineno for b in blocks[1:]) else []


def _never_ends(loop: ast.While, frame: FrameType) -> bool:
    parts = [part for part in ast.walk(loop.test) if isinstance(part, ast.expr)]
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    own = set(frame.f_code.co_varnames) - set(frame.f_code.co_cellvars) - names_of(loop).now.binds
    values = {name: frame.f_locals.get(name, ...) for name in names}
    if (
        all(isinstance(part, _ARITHMETIC) for part in parts)
        and all(name in own and type(value) in _UNCHANGEABLE for name, value in values.items())
        and not any(isinstance(node, _WAYS_OUT) for node in ast.walk(loop))
    ):
        with suppress(Exception):
            return bool(eval(compile(ast.Expression(loop.test), "<test>", "eval"), {}, values))
    return False
