"""Seeing what happens in a student's code: a NaN, a clash of shapes, a loop, lost digits or time.

These run beside the student's code, and their words are shown to the student. So they may be given
only public inputs, in a process that has seen no others.
"""

import ast
import math
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from ..faults import CELL_PREFIX, Frame, Interruption
from ..text import printable
from .stalling import Progress
from .subjects import Subject
from .watching import Watcher, cell_of, has_value, operands, students_functions, watching

# A line, the words that follow "At that line,", and whether the trouble begins there.
Observation = tuple[Frame, str, bool]

_ENDLESS, _STALLED = 10_000, 1000  # rounds of one `while` loop, and of one that gets nowhere
_ALL_DIGITS = 16
_SOLVERS = ("solve", "inv", "pinv", "lstsq", "cholesky")
_ARITHMETIC = (ast.BinOp, ast.AugAssign, ast.Call)


def from_reply(reply: Any) -> Observation | None:
    """Return the observation in a reply, which the student's code may have written."""
    match reply:
        case ((int(cell), int(line)), str(words), bool(begins)):
            return (cell, line), printable(words[:400]), begins
    return None


def watch(program: Any, subject: Subject, observer: "Observer") -> Observation | None:
    """Run the subject's checks, until `observer` makes something of one."""
    for check in subject.checks(program):
        with watching(students_functions(program, check), observer), np.errstate(all="ignore"):
            check()
        if observation := observer.conclusion():
            return observation
    return None


def slowest_line(program: Any, subject: Subject) -> Observation | None:
    """Run the subject's first check, and return the line that takes the most time."""
    seconds: dict[tuple[str, int], float] = defaultdict(float)  # by file and line
    runs: dict[tuple[str, int], int] = defaultdict(int)
    current, since = ("", 0), 0.0

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        return on_line if frame.f_code.co_filename.startswith(CELL_PREFIX) else None

    def on_line(frame: Any, event: str, argument: Any) -> Any:
        nonlocal current, since
        seconds[current] += time.perf_counter() - since
        active = frame.f_back if event == "return" else frame
        current = active.f_code.co_filename, active.f_lineno
        runs[current] += event == "line"
        since = time.perf_counter()  # the tracing itself is not counted
        return on_line

    check, before = subject.checks(program)[0], sys.gettrace()
    sys.settrace(on_call)
    try:
        finished = check()
    finally:
        sys.settrace(before)
    if not (own := [line for line in seconds if line[0].startswith(CELL_PREFIX)]):
        return None
    line = max(own, key=seconds.__getitem__)
    often = "once" if runs[line] == 1 else f"{'' if finished else 'over '}{runs[line]:,} times"
    words = f"more time is spent than at any other. On a large input it runs {often}."
    return (cell_of(line[0]), line[1]), words, True


class Observer(Watcher):
    """Keeps the latest value of each expression, and the first thing of note."""

    def __init__(self) -> None:
        super().__init__()
        self.latest: dict[Any, Any] = {}
        self.noted: Observation | None = None

    def value(self, node: Any, value: Any, frame: FrameType) -> None:
        if self.noted is None:
            with suppress(Exception):  # a value of the student's own class may do anything
                if words := self.remark(node, value):
                    self.noted = self.place(node), words, True
        self.latest[node] = value

    def remark(self, node: Any, value: Any) -> str | None:
        """Return what there is to say of a value that has just been computed."""
        return None

    def conclusion(self) -> Observation | None:
        return self.noted

    def inputs(self, node: Any) -> list[np.ndarray]:
        """Return the numbers from which a node was computed."""
        before = [node] if isinstance(node, ast.AugAssign) else []  # what `x += 1` last left in x
        values = (_numbers(self.latest.get(part)) for part in (*operands(node), *before))
        return [value for value in values if value is not None]

    def described(self, nodes: list[Any]) -> str:
        """Return what these expressions last were, as far as that is brief."""
        nodes = [n for n in nodes if n in self.latest and not isinstance(n, ast.Constant)]
        facts = {_quoted(node): _described(self.latest[node]) for node in nodes}
        phrases = [f"{code} {fact}" for code, fact in facts.items() if fact][:5]
        return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


class NotFinite(Observer):
    """Finds where a NaN, or an infinite value, first comes from finite ones."""

    def __init__(self) -> None:
        super().__init__()
        self._runs = Counter[Any]()
        self._infinite: Observation | None = None

    def remark(self, node: Any, value: Any) -> str | None:
        self._runs[node] += 1
        result = _numbers(value) if isinstance(node, _ARITHMETIC) else None
        if result is None or np.isfinite(result).all():
            return None
        inputs = self.inputs(node)
        if not inputs or not all(np.isfinite(each).all() for each in inputs):
            return None
        if np.isnan(result).any():
            return f"NaN first appears, in {_quoted(node)}."
        words = f"an infinite value first appears, in {_quoted(node)}."
        if any(np.abs(each).max(initial=0) > 1e100 for each in inputs) and self._runs[node] > 1:
            words = f"the values diverge: they overflow on round {self._runs[node]:,}."
        self._infinite = self._infinite or (self.place(node), words, True)
        return None

    def conclusion(self) -> Observation | None:
        return self.noted or self._infinite


class Crash(Observer):
    """Finds the operands of the operation that raised."""

    _last: Any = None

    def statement(self, node: ast.stmt, frame: FrameType) -> None:
        self._last = None

    def remark(self, node: Any, value: Any) -> None:
        self._last = node

    def conclusion(self) -> Observation | None:
        node = self._last and self.sites[self._last].parent
        while node in self.sites and not isinstance(node, ast.stmt):
            if has_value(self.sites[node]):
                break
            node = self.sites[node].parent
        if node not in self.sites:
            return None
        parts = operands(node)
        for target in (part for part in parts if isinstance(part, ast.Subscript)):
            if isinstance(target.ctx, ast.Store):
                parts = [*operands(target), *parts]
        words = self.described(parts)
        return (self.place(node), words + ".", True) if words else None


class Shapes(Observer):
    """Finds a column that broadcasts against a vector, or else the shapes at one line.

    That is `line` if it is given, and otherwise the line that returns the result.
    """

    def __init__(self, line: Frame | None, is_misshapen: bool) -> None:
        super().__init__()
        self._line, self._is_misshapen = line, is_misshapen
        self._statement: Any = None

    def remark(self, node: Any, value: Any) -> str | None:
        statement = self.statement_of(node)
        is_return = self._line is None and isinstance(self.sites[node].parent, ast.Return)
        if is_return or self.place(node) == self._line:
            self._statement = statement
        if isinstance(node, ast.BinOp | ast.Compare) and np.ndim(value) == 2 and len(value) > 1:
            n = len(value)
            shapes = {each.shape for each in self.inputs(node)}
            # Whoever writes `[:, None]` there asks for all the pairs.
            is_meant = any(word in ast.unparse(node) for word in ("None", "newaxis"))
            if value.shape == (n, n) and shapes == {(n, 1), (n,)} and not is_meant:
                return f"{self.described(operands(node))}, which broadcast to {value.shape}."
        return None

    def conclusion(self) -> Observation | None:
        if self.noted or not self._is_misshapen or self._statement is None:
            return self.noted
        tops = operands(self._statement)
        names = [part for top in tops for part in ast.walk(top) if isinstance(part, ast.Name)]
        arrays = [n for n in (*names, *tops) if isinstance(self.latest.get(n), np.ndarray | list)]
        words = self.described(arrays)
        return (self._line or self.place(self._statement), words + ".", False) if words else None


class EndlessLoop(Observer):
    """Finds a `while` loop that goes on and on, and stops it."""

    def __init__(self) -> None:
        super().__init__()
        self._rounds = Counter[Any]()
        self._progress: dict[ast.While, Progress] = {}

    def statement(self, node: ast.stmt, frame: FrameType) -> None:
        if isinstance(node, ast.While):
            self._rounds[node] = 0
            self._progress[node] = self._progress.get(node) or Progress(node)

    def value(self, node: Any, value: Any, frame: FrameType) -> None:
        self.latest[node] = value
        loop = self.sites[node].parent
        if isinstance(loop, ast.While) and node is loop.test:
            self._rounds[loop] += 1
            enough = _STALLED if self._progress[loop].has_stalled(frame) else _ENDLESS
            if self._rounds[loop] > enough:
                parts = operands(node) if isinstance(node, ast.Compare) else []
                parts += [part for part in ast.walk(node) if isinstance(part, ast.Name)]
                facts = self.described(parts)
                words = f"the loop is still going after {enough:,} rounds"
                words += f", and {facts}." if facts else "."
                self.noted = self.place(loop), words, True
                raise Interruption("time")


class LostDigits(Observer):
    """Finds the first operation that cannot leave the `needed` digits."""

    def __init__(self, needed: float) -> None:
        super().__init__()
        self._spare = _ALL_DIGITS - needed

    def remark(self, node: Any, value: Any) -> str | None:
        if not isinstance(node, _ARITHMETIC) or not (inputs := self.inputs(node)):
            return None
        name = getattr(getattr(node, "func", None), "attr", "")
        solves = name in _SOLVERS and inputs[0].ndim == 2 and np.isfinite(inputs[0]).all()
        if solves and (lost := math.log10(np.linalg.cond(inputs[0]))) > self._spare:
            return (
                f"`{name}` is given a matrix whose condition number is about 1e{lost:.0f}, "
                f"which can cost {min(lost, _ALL_DIGITS):.0f} of the {_ALL_DIGITS} digits."
            )
        if (result := _numbers(value)) is None:
            return None
        if result.dtype == np.float32 and self._spare < 9:
            return f"{_quoted(node)} is in float32, which holds only 7 digits."
        operator = getattr(node, "op", None)
        if isinstance(node, ast.BinOp) and isinstance(operator, ast.Sub) and len(inputs) == 2:
            size, left = np.abs(inputs[0]).max(), np.abs(result).max()
            # Equal numbers, such as a row and itself, give an exact 0 and lose nothing.
            if result.dtype.kind == "f" and size > 10**self._spare * (left or (size < 1e8) * size):
                lost = min(math.log10(size / left), _ALL_DIGITS) if left else _ALL_DIGITS
                return (
                    f"{_quoted(node)} subtracts numbers that share their first {lost:.0f} digits."
                )
        multiplies = name in ("exp", "det", "prod") or isinstance(operator, ast.Mult | ast.Pow)
        has_no_zero = name == "det" or all(each.all() for each in inputs)
        if multiplies and has_no_zero and result.dtype.kind == "f" and not result.all():
            return f"{_quoted(node)} underflows to 0."
        return None


def _numbers(value: Any) -> np.ndarray | None:
    if isinstance(value, np.ndarray | np.number | float | int):
        array = np.asarray(value)
        return array if array.dtype.kind in "iuf" else None
    return None


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"has shape {value.shape}"
    if type(value) in (list, tuple, dict, set, str):
        return f"has length {len(value)}"
    if isinstance(value, float | np.floating):
        return f"is {value:.6g}"
    is_small = isinstance(value, int | np.integer) and abs(int(value)) < 10**15
    return f"is {value}" if is_small or value is None or isinstance(value, np.bool_) else ""


def _quoted(node: ast.AST) -> str:
    code = ast.unparse(node)
    return f"`{code}`" if len(code) <= 60 else f"`{code[:57]}...`"
