"""A test that the author of a `tasks.py` has written for one answer. It travels as a case does."""

import importlib
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...judging.calls import CarriedTest, Inputs
from ...judging.faults import Refused
from .guards import Inspector, Originals, Tampering
from .plan import Trusted
from .rewriting import SEEN, SIDE, TEST_FILE, guarded_code


@dataclass(frozen=True)
class AnswerTest(CarriedTest):
    """The source of a function that takes the answer, and raises if it is wrong."""

    name: str
    source: str
    options: dict[str, str] = field(default_factory=dict)
    takes_value: bool = False

    def run(self, answer: Any, is_value: bool) -> bool:
        inspector = Inspector(Trusted())
        namespace = {"np": np, "math": math, SEEN: inspector.seen, SIDE: inspector.side}
        exec(guarded_code(self.source, TEST_FILE), namespace)
        test: Any = namespace[self.name]
        with suppress(Tampering):
            # The course's own solution for a variable is a function that computes it.
            verdict = test(
                answer() if self.takes_value and not is_value else answer, **self.options
            )
        if inspector.found_wildcard:
            raise Refused("it gives an object that claims to equal everything")
        if isinstance(verdict, bool | np.bool_) and not verdict:
            raise AssertionError
        return True


@dataclass(frozen=True)
class _Guarded(CarriedTest):
    test: CarriedTest
    originals: Originals

    def run(self, answer: Any, is_value: bool) -> bool:
        self.originals.restore()
        self.test.run(answer, is_value)
        if replaced := self.originals.restore():
            raise Refused(f"it replaces {replaced}, which the tests rely on")
        return True


class TestGuard:
    """Stops a student's code from replacing the library functions that tests use.

    `paths` are their dotted names. It must be made before any of that code runs.
    """

    __test__ = False  # pytest must not take this class for a test of ours

    def __init__(self, paths: tuple[str, ...]) -> None:
        for path in paths:
            with suppress(ImportError):  # it ends in the name of a function
                importlib.import_module(path)
        self._originals = Originals(Trusted(paths))

    def around(self, inputs: Iterable[Inputs]) -> list[Inputs]:
        """Return `inputs`, with each test among them guarded."""
        return [
            (_Guarded(test, self._originals),) if (test := CarriedTest.among(each)) else each
            for each in inputs
        ]
