"""Experiments on a solution: which inputs it takes, and how firmly they settle its output."""

import ast
import copy
import linecache
import math
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any
from unittest.mock import patch

import numpy as np

from ...judging.calls import Inputs, Target, call_all
from ...judging.expectations import ATOL, RTOL, Expectation, Strictness, expectation
from ...judging.faults import Fault
from ...judging.shapes import as_numbers
from ...judging.values import without_labels
from ...judging.wording import imports_for
from ...tasks.drawing import is_only_nan
from ...tasks.rounding import with_default_atol
from ...timers import interrupt_after

_CALL_SECONDS = 1.0
_LOOSEST_TOLERANCE = 1e-3
# For each factorisation, the same one with its vectors' signs changed.
_FLIPS: dict[str, Callable[[Any], Any]] = {
    "eig": lambda r: (r[0], -r[1]),
    "eigh": lambda r: (r[0], -r[1]),
    "svd": lambda r: (-r[0], r[1], -r[2]),
    "qr": lambda r: (-r[0], -r[1]),
}


class Unusable(Exception):
    """No case can be made of an example. The message completes "because ..."."""


def defined(source: str) -> Callable[..., Any]:
    """Return the function that a piece of `tasks.py` defines."""
    names: dict[str, Any] = {"np": np, "math": math}
    exec("\n".join([*imports_for(source), source]), names)
    return names[ast.parse(source).body[0].name]  # type: ignore[attr-defined]


@dataclass
class Trial:
    """Calls one solution as grading will. `slowest` is the most CPU time that a call has taken."""

    function: Callable[..., Any]
    rtol: float = RTOL
    atol: float = ATOL
    allows_gaps: bool = False  # NaN or infinity, which an example's own output holds
    slowest: float = 0.0

    def output(self, inputs: Inputs, seed: int = 0) -> Any:
        """Return the output, or raise `Unusable` if it is one that a case should not have."""
        target, start = Target("", seconds=_CALL_SECONDS), time.process_time()
        [output] = call_all(self.function, target, [copy.deepcopy(inputs)], seed, interrupt_after)
        self.slowest = max(self.slowest, time.process_time() - start)
        if isinstance(output, Fault):
            cause = f"{output.name}: {output.text}" if output.kind == "raised" else output.kind
            raise Unusable(f"it fails on inputs like its example's ({cause})")
        if has_gaps(output) and (not self.allows_gaps or is_only_nan(output)):
            raise Unusable("it gives NaN or infinity on inputs like its example's")
        return output

    def agree(self, first: Any, second: Any, margin: float = 1) -> bool:
        strictness = Strictness(self.rtol / margin, self.atol / margin)
        return expectation(first, strictness).accepts(second)

    def expected(self, inputs: Inputs) -> Expectation:
        """Return what grading will accept on `inputs`."""

        def expect_of(inputs: Inputs) -> Expectation:
            atol = None if self.atol == ATOL else self.atol
            return expectation(self.output(inputs), Strictness(self.rtol, atol))

        return with_default_atol(expect_of(inputs), expect_of, inputs).expected

    def is_tolerance(self, inputs: Inputs, i: int) -> bool:
        """Return whether input `i` only says when to stop.

        A step is as small, but the output follows it smoothly, where a tolerance acts in jumps.
        """
        value = inputs[i]
        if not isinstance(value, float) or not 0 < value <= _LOOSEST_TOLERANCE:
            return False
        output = self.output(inputs)
        nudged = (self.output(_with(inputs, i, value * factor)) for factor in (0.999, 1.001))
        if not any(expectation(output, Strictness(0, 0)).accepts(other) for other in nudged):
            return False
        has_floats = any(np.any(part % 1) for part in numbers_in(output))
        gap = self.gap_to_limit(inputs, i)
        return has_floats and (gap is None or gap <= 1000 * value)

    def is_cap(self, inputs: Inputs, i: int) -> bool:
        """Return whether input `i` is a count that changes nothing when it is doubled."""
        with suppress(Unusable):
            if type(inputs[i]) is int and inputs[i] > 0:
                doubled = self.output(_with(inputs, i, 2 * inputs[i]))
                return self.agree(self.output(inputs), doubled, margin=1e6)
        return False

    def gap_to_limit(self, inputs: Inputs, i: int) -> float | None:
        """Return how far the floats of the output move if the tolerance `i` is made far smaller.

        Return None if their number changes.
        """
        try:
            closer = self.output(_with(inputs, i, inputs[i] / 100))
        except Unusable:
            return 0.0
        ours, theirs = numbers_in(self.output(inputs)), numbers_in(closer)
        if [part.shape for part in ours] != [part.shape for part in theirs]:
            return None
        gaps = (np.abs(a - b).max() for a, b in zip(ours, theirs, strict=True) if np.any(a % 1))
        return float(max(gaps, default=0))

    def stable_output(self, inputs: Inputs) -> Any:
        """Return the output, if rounding in the inputs leaves it well within the tolerance."""
        output, rng = self.output(inputs), np.random.default_rng(0)

        def nudge(value: Any) -> Any:
            if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim == 1:
                whole = np.array_equal(value, np.round(value))
                return value if whole else value * (1 + 1e-14 * rng.normal(size=value.shape))
            if isinstance(value, np.ndarray) and value.dtype.kind == "f":
                return value if np.array_equal(value, np.round(value)) else value * (1 + 1e-14)
            inexact = isinstance(value, float) and value * 2**20 % 1 and abs(value) > 1e-4
            return value * (1 + 1e-14) if inexact else value

        if not self.agree(output, self.output(tuple(map(nudge, inputs))), margin=100):
            raise Unusable("rounding errors change its output on inputs like its example's")
        return output

    def unreached_lines(self, all_inputs: list[Inputs]) -> list[str]:
        """Return the first line in each function of `solution.py` that no input runs."""
        left: dict[CodeType, set[int]] = {}

        def trace(frame: FrameType, event: str, detail: Any) -> Any:
            code = frame.f_code
            if Path(code.co_filename).name != "solution.py":
                return None
            if code not in left:
                left[code] = {line for _, _, line in code.co_lines() if line}
            left[code].discard(frame.f_lineno)
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            target = Target("", seconds=_CALL_SECONDS)
            call_all(self.function, target, copy.deepcopy(all_inputs), 0, interrupt_after)
        finally:
            sys.settrace(before)
        firsts = ((code.co_filename, min(lines)) for code, lines in left.items() if lines)
        texts = (linecache.getline(*first).strip() for first in firsts)
        return [text for text in texts if not text.startswith(("raise", "except"))]

    def why_not_unique(self, inputs: Inputs) -> str | None:
        """Return why other right answers would give other outputs, if they would."""
        output = self.output(inputs)
        if not all(self.agree(output, self.output(inputs, seed)) for seed in (1, 2)):
            return "its output is random"
        with _signs_flipped():
            if not self.agree(output, self.output(inputs)):
                return "its output depends on the signs that a factorisation happens to choose"
        return None


def numbers_in(value: Any) -> list[np.ndarray]:
    """Return the numeric parts of a plain value."""
    value = without_labels(value)
    if not isinstance(value, tuple) and (array := as_numbers(value)) is not None:
        return [array]
    items = value.values() if isinstance(value, dict) else value
    nested = isinstance(value, list | tuple | dict)
    return [part for item in items for part in numbers_in(item)] if nested else []


def has_gaps(value: Any) -> bool:
    """Return whether a plain value holds NaN or infinity."""
    return not all(np.isfinite(part).all() for part in numbers_in(value))


def _with(inputs: Inputs, i: int, value: Any) -> Inputs:
    return (*inputs[:i], value, *inputs[i + 1 :])


def _signs_flipped() -> ExitStack:
    """Return a context in which numpy's and scipy's factorisations choose the other signs."""
    import scipy.linalg

    def flipped(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            result = function(*arguments, **keywords)
            if not isinstance(result, tuple) or len(result) != 2 + (name == "svd"):
                return result
            return getattr(result, "_make", tuple)(_FLIPS[name](result))

        return call

    patches = ExitStack()
    for module in (np.linalg, scipy.linalg):
        changed: Any = {name: flipped(name, getattr(module, name)) for name in _FLIPS}
        patches.enter_context(patch.multiple(module, **changed))
    return patches
