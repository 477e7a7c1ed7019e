"""Stopping code early, where it is in a loop that provably never lets it return.

A hang costs its whole time limit, in every task that calls it. Most hangs are of two kinds, and to
wait for either decides nothing: a `while` whose condition nothing in it can change, and one that
keeps coming back to the very same state, as an iteration does that can get no nearer.
"""

import ast
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

import numpy as np

from ..judging import calls
from ..judging.faults import Interruption, cell_filename
from ..loading import interactive
from ..loading.names import names_of
from ..loading.state import closed_state_of
from ..loading.statements import Script

# Looking is charged to the answer, so it is done briefly, ever less often, and never deep.
_FIRST_LOOK_SECONDS, _GROWTH = 0.02, 3
_FOLLOWED_SECONDS = 0.005
_DEEPEST = 20
# Equal values may differ in which of them share memory, so one return to a state is not trusted.
_VISITS = 3
_WAYS_OUT = (ast.Break, ast.Return, ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)
_ARITHMETIC = (ast.Constant, ast.Name, ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)
_CANNOT_CATCH = (ast.FunctionDef, ast.While, ast.For, ast.If)
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>")
_CALLERS = (calls.__name__, interactive.__name__)  # of an answer, and of a statement
_UNCHANGEABLE = (int, float, bool, type(None), np.float64, np.int64, np.bool_)


class LoopWatch:
    """In a `with` block, interrupts code of `scripts` that can only hang or end in an error."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self._scripts, self._handler = scripts, self._look
        self._wait = self._followed_until = 0.0
        self._followed: dict[FrameType, list[_Rounds]] = {}
        signal.signal(signal.SIGALRM, self._handler)

    def __enter__(self) -> None:
        if signal.getsignal(signal.SIGALRM) is self._handler:  # or the student has an alarm
            self._wait = _FIRST_LOOK_SECONDS
            signal.setitimer(signal.ITIMER_REAL, self._wait)

    def __exit__(self, *error: object) -> None:
        self._wait = 0.0  # so that a look which is already due asks for no other
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._stop_following()

    def _look(self, number: int, frame: FrameType | None) -> None:
        self._wait *= _GROWTH
        signal.setitimer(signal.ITIMER_REAL, self._wait)
        loops = _unguarded_loops(frame, self._scripts)
        if any(_condition_is_fixed(*pair) for pair in loops):
            raise Interruption("time")
        if loops and sys.gettrace() is None and len(sys._current_frames()) == 1:
            for loop, its_frame in loops:
                self._followed.setdefault(its_frame, []).append(_Rounds(loop))
                its_frame.f_trace = self._trace
            self._followed_until = time.thread_time() + _FOLLOWED_SECONDS
            sys.settrace(self._trace)

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        loops = self._followed.get(frame, ())
        if event == "line" and any(rounds.has_come_back(frame) for rounds in loops):
            raise Interruption("time")
        if time.thread_time() > self._followed_until:
            self._stop_following()
        return self._trace if frame in self._followed else None

    def _stop_following(self) -> None:
        if self._followed:
            sys.settrace(None)
            self._followed.clear()


class _Rounds:
    """The states in which one run of a loop has begun its rounds."""

    def __init__(self, loop: ast.While) -> None:
        self._loop, self._line = loop, 0
        self._visits = Counter[tuple[int, str]]()

    def has_come_back(self, frame: FrameType) -> bool:
        """Note that `frame` begins a line, and return whether the loop now goes round for ever."""
        before, self._line = self._line, frame.f_lineno
        body = self._loop.body
        if not self._loop.lineno <= self._line <= (body[-1].end_lineno or 0):
            self._visits.clear()  # it has ended, and may begin anew
        # Inside one statement, an iterator may hold state that no variable shows.
        elif any(self._line < each.lineno <= before for each in body):
            visit = frame.f_lasti, self._state(frame)
            self._visits[visit] += bool(visit[1])
            return self._visits[visit] >= _VISITS
        return False

    def _state(self, frame: FrameType) -> str:
        values = frame.f_globals | frame.f_locals
        tallies = {n for n in _tallies(self._loop) if type(values.get(n.id)) in (int, float, list)}
        parts = [part for part in ast.walk(self._loop) if part not in tallies]
        names = {part.id for part in parts if isinstance(part, ast.Name)}
        words = names | {part.attr for part in parts if isinstance(part, ast.Attribute)}
        return closed_state_of({n: values[n] for n in sorted(names) if n in values}, words)


def _tallies(loop: ast.While) -> Iterator[ast.Name]:
    """Yield the `n` in each `n += 1`, `n.append(x)`, `print(n)` and `return n`.

    Whether the loop ends does not rest on the value that it has there.
    """
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(ast.Name() as name, _, ast.Constant()):
                yield name
            case ast.Call(ast.Attribute(ast.Name() as name, "append")):
                yield name
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                yield from (name for name in arguments if isinstance(name, ast.Name))
            case ast.Return():
                yield from (name for name in ast.walk(node) if isinstance(name, ast.Name))


def _condition_is_fixed(loop: ast.While, frame: FrameType) -> bool:
    """Return whether a loop has no way out but its condition, which is true and cannot change."""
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


def _unguarded_loops(
    frame: FrameType | None, scripts: Sequence[Script]
) -> list[tuple[ast.While, FrameType]]:
    """Return the running `while` loops that have nothing around them to catch an error."""
    loops: list[tuple[ast.While, FrameType]] = []
    callee = ""
    for _ in range(_DEEPEST):
        if frame is None or frame.f_globals.get("__name__") in _CALLERS:
            return loops
        if frame.f_code.co_name not in _COMPREHENSIONS:
            blocks = _blocks_around(frame, scripts)
            # A driver, a library or a built-in such as `map` may catch anything.
            if not (blocks and loops and _calls(blocks[0], frame.f_lineno, callee)):
                loops = []
            for block in reversed(blocks):
                if isinstance(block, ast.While):
                    loops.append((block, frame))
                elif _is_block(block) and not isinstance(block, _CANNOT_CATCH):
                    loops = []
            callee = frame.f_code.co_name
        frame = frame.f_back
    return []


def _calls(code: ast.stmt, line: int, name: str) -> bool:
    called = (n.func for n in ast.walk(code) if isinstance(n, ast.Call) and n.lineno == line)
    return any(name in (getattr(each, "id", ""), getattr(each, "attr", "")) for each in called)


def _holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _is_block(node: ast.stmt) -> bool:
    return hasattr(node, "body") or hasattr(node, "cases")


def _blocks_around(frame: FrameType, scripts: Sequence[Script]) -> list[ast.stmt]:
    """Return the `def` or the statement that `frame` runs, and the blocks in it around the line."""
    code, line = frame.f_code, frame.f_lineno or 0
    statements = (s for script in scripts for s in script.statements)
    nodes = (s.node for s in statements if cell_filename(s.cell) == code.co_filename)
    trees = [node for node in nodes if isinstance(node, ast.stmt) and _holds(node, line)]
    if len(trees) != 1 or code.co_flags & CO_GENERATOR:  # a generator may be left unfinished
        return []
    blocks: list[ast.stmt] = []
    for node in (node for node in ast.walk(trees[0]) if isinstance(node, ast.stmt)):
        if (node is trees[0] or _is_block(node)) and _holds(node, line):
            blocks = [node] if isinstance(node, ast.FunctionDef) else [*blocks, node]
    name = blocks[0].name if isinstance(blocks[0], ast.FunctionDef) else "<module>"
    is_its_own = name == code.co_name and all(b.lineno > blocks[0].lineno for b in blocks[1:])
    return blocks if is_its_own else []
