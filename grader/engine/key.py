"""The answer key of one task in one variant: drawn when first needed, and kept."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from ..errors import CourseError
from ..judging.calls import Inputs
from ..judging.checking import Runner
from ..judging.lines.borrowing import Recipe, recipes_of
from ..judging.records import Check, Kind
from ..judging.suites import HardSuite, KnownMistake, Suite
from ..tasks import Task, Variant
from ..tasks.blame import authors_fault, is_authors
from ..tasks.drawing import (
    PUBLIC,
    draw_hard_suite,
    draw_inputs,
    draw_suite,
    draw_timing_suite,
    known_mistakes,
    run,
)
from ..timers import interrupt_after
from .session import call_request
from .timing import Baselines, check_timing

T = TypeVar("T")
_PATIENCE = 6  # the course's cases, solution and judge get this many times an answer's time
_drawing = threading.RLock()  # the course's code runs with the process's own generators seeded


class Key:
    """The hidden cases of a task, and all else that `judging.checking` needs in order to judge it.

    A part that the course's code fails to give raises `CourseError`.
    """

    def __init__(
        self, task: Task, variant: Variant, secret: str, memory_mb: int, baselines: Baselines
    ) -> None:
        self.task, self.variant, self.shares = task, task.own(variant), task.shares
        self.target = replace(task.target(variant), memory_mb=memory_mb)
        self._secret, self._baselines = secret, baselines
        self._parts: dict[object, Any] = {}

    @property
    def suite(self) -> Suite:
        return self._once("hidden", lambda: self._suite(draw_suite, self._secret))

    @property
    def public(self) -> Suite:
        return self._once("public", lambda: self._suite(draw_suite, PUBLIC))

    def mistakes(self, suite: Suite) -> list[KnownMistake]:
        find = partial(known_mistakes, self.task, self.variant, suite, interrupt_after)
        return self._once(("mistakes", suite), find)

    @property
    def hard(self) -> HardSuite:
        def draw() -> HardSuite:
            suite = self._draw(draw_hard_suite, self._secret)
            self._draw(lambda *_: call_request(self.target, suite, self.suite.seed))
            return suite

        return self._once("hard", draw)

    def large(self, repetition: int) -> Suite:
        """Return the input of one timed call. Each is new, so a cache wins nothing."""
        return self._once(
            repetition, lambda: self._suite(draw_timing_suite, self._secret, repetition, timed=True)
        )

    def public_inputs(self, kind: Kind) -> Sequence[Inputs]:
        def draw() -> Sequence[Inputs]:
            if kind == "accuracy":
                return self._draw(draw_hard_suite, PUBLIC).inputs
            assert self.task.timing_check is not None
            return [self._draw(draw_inputs, self.task.timing_check.case, PUBLIC, 0)]

        return self._once(f"public {kind}", draw)

    def recipes(self, case: int) -> Sequence[Recipe]:
        task, variant, inputs = self.task, self.variant, [self.suite.cases[case].inputs]
        methods = [task.solution, *(p.function for p in task.alternatives if p.applies(variant))]
        calls = [partial(run, task, each, variant, inputs, 0, interrupt_after) for each in methods]
        return self._once(("recipes", case), lambda: recipes_of(calls, is_authors, task.forbid))

    def check_timing(self, runner: Runner) -> Check:
        return check_timing(runner, self._baselines, self)

    def _once(self, name: object, make: Callable[[], T]) -> T:
        """Return `make()`, computed once. A failure is kept too, so a solution hangs only once."""
        if name not in self._parts:
            try:
                with _drawing:
                    self._parts[name] = make()
            except CourseError as error:
                self._parts[name] = error
        if isinstance(part := self._parts[name], CourseError):
            raise part.with_traceback(None)
        return part

    def _draw(self, draw: Callable[..., T], *arguments: Any) -> T:
        with authors_fault(self.task.solution), interrupt_after(_PATIENCE * self.task.seconds):
            return draw(self.task, self.variant, *arguments)

    def _suite(self, draw: Callable[..., Suite], *arguments: Any, timed: bool = False) -> Suite:
        suite = replace(self._draw(draw, *arguments), target=self.target)
        with authors_fault(self.task.solution):  # its inputs may be of a kind that cannot travel
            call_request(self.target, suite, suite.seed, timed)
        return suite
