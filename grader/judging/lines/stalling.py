"""Noticing that a `while` loop has stopped getting anywhere.

This is a guess, which saves waiting for each edit that leaves a hang as it is. It is used only for
feedback: a loop that rests on chance or on a global may seem to have stalled when it has not.
"""

import ast
import pickle
from contextlib import suppress
from types import FrameType

import numpy as np

_STRIDE = 12  # rounds between looks, so that a cycle of 2, 3, 4 or 6 rounds looks like standstill
_LOOKS = 3


class Progress:
    """Follows the variables that decide when one loop ends."""

    def __init__(self, loop: ast.While) -> None:
        exits = (n.test for n in ast.walk(loop) if isinstance(n, ast.If) and _leaves(n))
        parts = (part for test in (loop.test, *exits) for part in ast.walk(test))
        self._names = sorted({part.id for part in parts if isinstance(part, ast.Name)})
        self._rounds = 0
        self._states: list[bytes] = []

    def restart(self) -> None:
        """Forget the rounds so far, as the loop has ended."""
        self._rounds, self._states = 0, []

    def has_stalled(self, frame: FrameType) -> bool:
        """Note a round of the loop in `frame`, and return whether the last few changed nothing."""
        self._rounds += 1
        if self._rounds % _STRIDE:
            return False
        values = [frame.f_locals.get(name) for name in self._names]
        if any(isinstance(value, bool | np.bool_) for value in values):
            values = list(frame.f_locals.values())  # a flag stays the same until the very end
        with suppress(Exception):  # not every value can be pickled
            self._states = [*self._states[1 - _LOOKS :], pickle.dumps(values)]
        return len(self._states) == _LOOKS and len(set(self._states)) == 1


def _leaves(block: ast.If) -> bool:
    return any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(block))
