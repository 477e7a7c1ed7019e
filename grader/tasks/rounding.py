"""The default `atol` of a small expected value, which may be real or only rounding error.

A probability of 1e-13 must not accept 0, and a residual of 1e-13 must. They differ in how far they
move when the last digits of the inputs change, so the solution is run again on such inputs.
"""

import copy
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..judging.calls import Inputs
from ..judging.expectations import ATOL, Expectation
from ..judging.faults import Interruption
from ..judging.values import inherits
from ..timers import interrupt_after

_SMALL = 1e-4  # rounding errors are below this, even in float32
_SHARE = 1e-3  # of its size, by which a real value may be off, as `1 - cdf` is at 1e-13
_MARGIN = 10  # another method may round this much worse than the nudges show
_STEADY = 1e-9  # a value that moves by less than this share is no leftover of a subtraction
_LAST_PLACES = 4  # the size of a nudge
_NUDGES = 6
_NUDGES_OF_ZERO = 2
_SECONDS = 1.0  # CPU time for all the nudges of one kind


class Tolerances(NamedTuple):
    """What a case accepts.

    `lenient` is set if that is narrower than `ATOL`: it takes every small value for rounding error.
    `is_steady` says that the nudges showed all those values to be real.
    """

    expected: Expectation
    lenient: Expectation | None = None
    is_steady: bool = False


def with_default_atol(
    expected: Expectation, expect_of: Callable[[Inputs], Expectation], inputs: Inputs
) -> Tolerances:
    """Choose each `atol` that `expected` leaves open. `expect_of` gives it for other inputs."""
    arrays = _open_arrays(expected)
    sizes = np.array([_size(array) for array in arrays])
    is_small = sizes < _SMALL
    if not is_small.any():
        return Tolerances(expected)
    moves = np.zeros(len(arrays))
    count = _NUDGES if sizes[is_small].any() else _NUDGES_OF_ZERO
    for whole_numbers in (False, True):
        for others in _nudged_arrays(expect_of, inputs, whole_numbers, count):
            for i, (array, other) in enumerate(zip(arrays, others, strict=False)):
                # A count that is no longer whole often gives 0, which says nothing of rounding.
                is_telling = other.any() or not whole_numbers
                if is_small[i] and other.shape == array.shape and is_telling:
                    move = _size(other - array)
                    moves[i] = max(moves[i], move if move < _SMALL else 0)
        is_real = _MARGIN * moves < sizes
        if not (is_real & is_small).any():
            break
    lenient = np.maximum(ATOL, _MARGIN * moves)
    strict = np.maximum(np.minimum(ATOL, _SHARE * sizes), _MARGIN * moves)
    is_narrow = is_real & (strict < lenient)
    if not is_narrow.any():
        return Tolerances(_with_atols(expected, lenient))
    return Tolerances(
        _with_atols(expected, np.where(is_narrow, strict, lenient)),
        _with_atols(expected, lenient),
        bool(((moves > 0) & (moves < _STEADY * sizes))[is_narrow].all()),
    )


def as_real_values(expected: Expectation) -> Expectation:
    """Return `expected` with none of its small values taken for rounding error."""
    return expected.with_atol(lambda array: min(ATOL, _SHARE * _size(array)))


def _size(array: np.ndarray) -> float:
    return float(np.abs(array[np.isfinite(array)]).max(initial=0))


def _open_arrays(expected: Expectation) -> list[np.ndarray]:
    """Return the numbers in `expected` that have no `atol` yet."""
    arrays = []

    def note(array: np.ndarray) -> float:
        arrays.append(array)
        return ATOL

    expected.with_atol(note)
    return arrays


def _with_atols(expected: Expectation, atols: Iterable[float]) -> Expectation:
    remaining = iter(atols)
    return expected.with_atol(lambda _: float(next(remaining)))


def _nudged_arrays(
    expect_of: Callable[[Inputs], Expectation], inputs: Inputs, whole_numbers: bool, count: int
) -> Iterator[list[np.ndarray]]:
    """Yield what is expected of nudged inputs, until the solution refuses them."""
    deadline = time.process_time() + _SECONDS
    for seed in range(count):
        nudger = _Nudger(seed, whole_numbers)
        try:
            nudged = nudger.nudged(copy.deepcopy(inputs))
            if not nudger.has_nudged or (seconds := deadline - time.process_time()) <= 0:
                return
            with interrupt_after(seconds):
                other = expect_of(nudged)
        except (Exception, Interruption):
            return
        yield _open_arrays(other)


class _Nudger:
    """Changes the last digits of floats. With `whole_numbers`, it changes arrays of those too."""

    def __init__(self, seed: int, whole_numbers: bool) -> None:
        self._rng, self._whole_numbers = np.random.default_rng(seed), whole_numbers
        self.has_nudged = False

    def nudged(self, value: Any) -> Any:
        if isinstance(value, float | complex | np.inexact):
            return type(value)(self._array(np.asarray(value)))
        if isinstance(value, np.ndarray):
            return self._array(value)
        if type(value) is list and self._whole_numbers:
            value = [float(item) if type(item) is int else item for item in value]
        if type(value) in (list, tuple):
            return type(value)(map(self.nudged, value))
        if type(value) is dict:
            return {key: self.nudged(item) for key, item in value.items()}
        if inherits(type(value), "torch", "Tensor") and value.is_floating_point():
            shared = value.detach().numpy()
            shared[...] = self._array(shared)
        elif inherits(type(value), "pandas", "DataFrame"):
            for i in range(value.shape[1]):
                value.isetitem(i, self.nudged(value.iloc[:, i]))
        elif inherits(type(value), "pandas", "Series") and value.dtype.kind in "if":
            return type(value)(self._array(value.to_numpy()), value.index, name=value.name)
        return value

    def _array(self, array: np.ndarray) -> np.ndarray:
        if array.dtype.kind not in "ifc":
            return array
        if np.array_equal(array, np.round(array), equal_nan=True) and not self._whole_numbers:
            return array
        self.has_nudged = True
        array = array.astype(float) if array.dtype.kind == "i" else array
        steps = _LAST_PLACES * np.finfo(array.dtype).eps * self._rng.uniform(-1, 1, array.shape)
        return np.asarray(array * (1 + steps), dtype=array.dtype)
