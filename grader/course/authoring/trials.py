"""Experiments on a solution: which inputs it takes, and how firmly they settle its output."""

import copy
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...judging.calls import Inputs, Target, call_all
from ...judging.expectations import Strictness, expectation
from ...judging.faults import Fault
from ...judging.shapes import as_numbers
from ...timers import interrupt_after
from .kinds import COUNT, Formula, Unusable, pandas_kind
from .likeness import Traits

_CALL_SECONDS = 1.0
_SAYS_ORDER = re.compile(
    r"(?i)sorted|creasing|scending|monoton|order|grid|nodes|knots|interpol|spac"
)
_USES_ORDER = re.compile(r"searchsorted|diff\(|interp|bisect|while|\[-1\]|[+-] 1\]|\[1:\]|\[1\] -")
# For each factorisation, the same one with its vectors' signs changed.
_FLIPS: dict[str, Callable[[Any], Any]] = {
    "eig": lambda r: (r[0], -r[1]),
    "eigh": lambda r: (r[0], -r[1]),
    "svd": lambda r: (-r[0], r[1], -r[2]),
    "qr": lambda r: (-r[0], -r[1]),
}


@dataclass
class Trial:
    """Calls one solution as grading will. `slowest` is the most CPU time that a call has taken."""

    function: Callable[..., Any]
    rtol: float
    atol: float
    slowest: float = 0.0

    def output(self, inputs: Inputs, seed: int = 0) -> Any:
        """Return the output, or raise `Unusable` if it is one that a case should not have."""
        target, start = Target("", seconds=_CALL_SECONDS), time.process_time()
        [output] = call_all(self.function, target, [copy.deepcopy(inputs)], seed, interrupt_after)
        self.slowest = max(self.slowest, time.process_time() - start)
        if isinstance(output, Fault):
            cause = f"{output.name}: {output.text}" if output.kind == "raised" else output.kind
            raise Unusable(f"it fails on inputs like its example's ({cause})")
        try:
            expectation(output)
        except TypeError as error:
            raise Unusable("what it returns is neither real numbers nor text") from error
        if not all(np.isfinite(part).all() for part in numbers_in(output)):
            raise Unusable("it gives NaN or infinity on inputs like its example's")
        return output

    def agree(self, first: Any, second: Any, margin: float = 1) -> bool:
        return expectation(first, Strictness(self.rtol / margin, self.atol / margin)).accepts(
            second
        )

    def same_on(self, inputs: Inputs, other: Inputs) -> bool:
        """Return whether the outputs agree. Inputs that the solution refuses do not."""
        try:
            return self.agree(self.output(inputs), self.output(other))
        except Unusable:
            return False

    def settled(self, inputs: Inputs) -> Any:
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

    def freedom(self, inputs: Inputs) -> str | None:
        """Return why other right answers would give other outputs, if they would."""
        output = self.output(inputs)
        if not all(self.agree(output, self.output(inputs, seed)) for seed in (1, 2)):
            return "its output is random"
        with _signs_flipped():
            if not self.agree(output, self.output(inputs)):
                return "its output depends on the signs that a factorisation happens to choose"
        return None


def traits_of(
    inputs: dict[str, Any], trial: Trial, code: str, words: str, searches: bool
) -> Traits:
    """Return what the solution's `code`, its `words` and its behaviour say of these inputs."""
    plain = {name: _plain(value) for name, value in inputs.items()}
    example = tuple(plain.values())
    real = frozenset(name for name in plain if _may_be_real(name, plain, trial, code))
    lengths = {len(v) for v in example if isinstance(v, np.ndarray | list) and np.ndim(v) == 1}

    def shuffled(value: Any) -> Any:
        if not isinstance(value, np.ndarray | list) or len(value) not in lengths:
            return value
        moved = [*value[1::2], *value[::2][::-1]]
        return moved if isinstance(value, list) else np.array(moved)

    other = tuple(map(shuffled, example))
    ignores_order = trial.same_on(example, other)
    if not ignores_order and lengths:  # it may work entry by entry
        try:
            ignores_order = trial.agree(shuffled(trial.output(example)), trial.output(other))
        except (Unusable, ValueError):
            ignores_order = False
    spacing = r"\[1\] - \w+\[0\]|\[-1\] - \w+\[0\]|diff\(\w+\)\[0\]"
    says_even = re.search(r"(?i)(?<!not )\b(uniform|equal|even)(ly)?[ -](spac|grid|step)", words)
    says_parity = re.search(
        r"(?i)must be (even|odd)|(even|odd) number|is (even|odd)|simpson", code + words
    )
    return Traits(
        real,
        ignores_order,
        mentions_order=bool(_SAYS_ORDER.search(words) or _USES_ORDER.search(code)),
        needs_even_spacing=bool(re.search(spacing, code) or says_even),
        needs_parity=bool(re.search(r":2\]|, 2\):", code) or ("% 2" in code and says_parity)),
        indexes_by_number=bool(re.search(r"\[[12]\]|cross|, \w+ = \w+\n", code)),
        counts_steps=bool(re.search(r"\b(int|round|ceil|floor|arange|while)\b|//", code)),
        searches=searches,
    )


def numbers_in(value: Any) -> list[np.ndarray]:
    """Return the numeric parts of a plain value."""
    if not isinstance(value, tuple) and (array := as_numbers(value)) is not None:
        return [array]
    items = value.values() if isinstance(value, dict) else value
    nested = isinstance(value, list | tuple | dict)
    return [part for item in items for part in numbers_in(item)] if nested else []


def _plain(value: Any) -> Any:
    """Return an example's input as a case would give it."""
    if isinstance(value, Formula):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def _may_be_real(name: str, inputs: dict[str, Any], trial: Trial, code: str) -> bool:
    """Return whether whole numbers in an example are whole only because that is easy to type."""
    value = inputs[name]
    if pandas_kind(value) or COUNT.fullmatch(name) or re.search(rf"\b{name}(: int| %| //)", code):
        return False
    try:
        if np.asarray(value).dtype.kind != "i":
            return False
        output = trial.output(tuple(inputs.values()))
    except (Unusable, ValueError):
        return False

    def takes(shift: float) -> bool:
        moved = np.asarray(value) + shift
        moved = moved if isinstance(value, np.ndarray) else moved.tolist()
        try:
            trial.output(tuple((inputs | {name: moved}).values()))
        except Unusable:
            return False
        return True

    # Whole numbers that give whole numbers may be meant: think of a greatest common divisor.
    return not _is_whole(output) and (takes(0.25) or takes(-0.25))


def _is_whole(output: Any) -> bool:
    if isinstance(output, list | tuple):
        return all(map(_is_whole, output))
    return isinstance(output, int) or (isinstance(output, np.ndarray) and output.dtype.kind == "i")


@contextmanager
def _signs_flipped() -> Iterator[None]:
    import scipy.linalg

    def flipped(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            result = function(*arguments, **keywords)
            if not isinstance(result, tuple) or len(result) != 2 + (name == "svd"):
                return result
            return getattr(result, "_make", tuple)(_FLIPS[name](result))

        return call

    saved = [(m, name, getattr(m, name)) for m in (np.linalg, scipy.linalg) for name in _FLIPS]
    try:
        for module, name, function in saved:
            setattr(module, name, flipped(name, function))
        yield
    finally:
        for module, name, function in saved:
            setattr(module, name, function)
