"""The answer key of one task in one variant: drawn when first needed, and kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from ..calling.calls import Inputs
from ..judging.suites import HardSuite, Suite, Suspect
from ..sandbox import child, requests
from ..tasks import Task, Variant
from ..tasks.blame import authors_fault
from ..tasks.drawing import PUBLIC, draw_hard_suite, draw_race, draw_suite, separate, suspects_for

S = TypeVar("S", Suite, HardSuite)


@dataclass(frozen=True)
class Posed(Generic[S]):
    """A suite, and the request that holds its inputs and nothing else of it."""

    suite: S
    request: bytes


class Key:
    """Any of its parts may raise `CourseError`."""

    def __init__(self, task: Task, variant: Variant, secret: str) -> None:
        self.task, self.variant, self._secret = task, task.own(variant), secret
        self.target = task.target(variant)
        self._laps: dict[int, Posed[Suite]] = {}

    @cached_property
    def hidden(self) -> Posed[Suite]:
        return self._pose(draw_suite(self.task, self.variant, self._secret))

    @cached_property
    def public(self) -> Posed[Suite]:
        return self._pose(draw_suite(self.task, self.variant, PUBLIC))

    @cached_property
    def suspects(self) -> list[Suspect]:
        return suspects_for(self.task, self.variant, self.hidden.suite)

    @cached_property
    def hard(self) -> Posed[HardSuite]:
        suite = draw_hard_suite(self.task, self.variant, self._secret)
        return Posed(suite, self._request(suite.inputs, self.hidden.suite.seed))

    def lap(self, number: int) -> Posed[Suite]:
        """Return the input of one lap of the race. Each is new, so a cache wins nothing."""
        if number not in self._laps:
            suite = draw_race(self.task, self.variant, self._secret, number)
            self._laps[number] = self._pose(suite, racing=True)
        return self._laps[number]

    def _pose(self, suite: Suite, racing: bool = False) -> Posed[Suite]:
        return Posed(suite, self._request(suite.inputs, suite.seed, racing))

    def _request(self, inputs: Sequence[Inputs], seed: int, racing: bool = False) -> bytes:
        with authors_fault(self.task.solution):
            return requests.pack(child.call, self.target, separate(inputs), seed, racing)
