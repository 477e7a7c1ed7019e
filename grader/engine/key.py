"""The answer key of one task in one variant: drawn when first needed, and kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..errors import CourseError
from ..judging.calls import Inputs, Target, separate
from ..judging.suites import HardSuite, KnownMistake, Suite
from ..sandbox import child, requests
from ..tasks import Task, Variant
from ..tasks.blame import authors_fault
from ..tasks.drawing import PUBLIC, draw_hard_suite, draw_suite, draw_timing_suite, known_mistakes
from ..timers import interrupt_after

S = TypeVar("S", Suite, HardSuite)
T = TypeVar("T")
_PATIENCE = 6  # the course's cases, solution and judge get this many times an answer's time


@dataclass(frozen=True)
class PreparedSuite(Generic[S]):
    """A suite, and the request that holds its inputs and nothing else of it."""

    suite: S
    request: bytes


class Key:
    """Any of its parts may raise `CourseError`."""

    def __init__(self, task: Task, variant: Variant, secret: str) -> None:
        self.task, self.variant, self._secret = task, task.own(variant), secret
        self.target = task.target(variant)
        self._parts: dict[object, Any] = {}

    @property
    def hidden(self) -> PreparedSuite[Suite]:
        return self._once("hidden", lambda: self._pose(self._draw(draw_suite, self._secret)))

    @property
    def public(self) -> PreparedSuite[Suite]:
        return self._once("public", lambda: self._pose(self._draw(draw_suite, PUBLIC)))

    @property
    def suspects(self) -> list[KnownMistake]:
        def find() -> list[KnownMistake]:
            return known_mistakes(self.task, self.variant, self.hidden.suite, interrupt_after)

        return self._once("suspects", find)

    @property
    def hard(self) -> PreparedSuite[HardSuite]:
        def pose() -> PreparedSuite[HardSuite]:
            suite = self._draw(draw_hard_suite, self._secret)
            return PreparedSuite(suite, self._request(suite.inputs, self.hidden.suite.seed))

        return self._once("hard", pose)

    def lap(self, number: int) -> Suite:
        """Return the input of one lap of the race. Each is new, so a cache wins nothing."""
        return self._once(number, lambda: self._draw(draw_timing_suite, self._secret, number))

    def lap_request(self, number: int, target: Target) -> bytes:
        """Return the request for that lap, under the time limit of `target`."""
        suite = self.lap(number)
        return self._once(
            (number, target.seconds), lambda: self._request(suite.inputs, suite.seed, target)
        )

    def _once(self, name: object, make: Callable[[], T]) -> T:
        """Keep a failure too, so that a solution that hangs does so only once."""
        if name not in self._parts:
            try:
                self._parts[name] = make()
            except CourseError as error:
                self._parts[name] = error
        if isinstance(part := self._parts[name], CourseError):
            raise part.with_traceback(None)
        return part

    def _draw(self, draw: Callable[..., S], *arguments: Any) -> S:
        with authors_fault(self.task.solution), interrupt_after(_PATIENCE * self.task.seconds):
            return draw(self.task, self.variant, *arguments)

    def _pose(self, suite: Suite) -> PreparedSuite[Suite]:
        return PreparedSuite(suite, self._request(suite.inputs, suite.seed))

    def _request(self, inputs: Sequence[Inputs], seed: int, racer: Target | None = None) -> bytes:
        target, racing = racer or self.target, racer is not None
        with authors_fault(self.task.solution):
            return requests.pack(child.call, target, separate(inputs), seed, racing)
