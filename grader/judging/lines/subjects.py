"""What a search is about: the means to load a student's code, and to run checks on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from ..calls import Inputs, Target, separate
from ..faults import Fault, Stopped
from ..suites import Suite

Rerun = Callable[[], bool]  # runs one case or test, and says whether it passes

CHECK_SECONDS = 0.5  # for one of those. Counting a loop's rounds stops most edits far sooner.


class Subject(Protocol):
    """The cases or the tests that an edited answer must pass.

    The grader makes it, and sends it to the student's process.
    """

    def load(self, runner: Any) -> None:
        """Have the runner's process load the student's code, or raise `Stopped`."""

    def checks(self, program: Any) -> list[Rerun]:
        """In that process, return a way to run each check. The first is one that fails."""


@dataclass(frozen=True)
class Cases:
    """The cases of `suite`, of which the answer that `route` loads fails number `first`."""

    suite: Suite
    route: int
    first: int

    def load(self, runner: Any) -> None:
        _load(runner, self.suite.target, self.route)

    def checks(self, program: Any) -> list[Rerun]:
        suite, target = self.suite, _hurried(self.suite.target)

        def passes(case: Any) -> bool:
            return suite.accepts(case, _outcome(program, target, case.inputs, suite.seed))

        others = (case for i, case in enumerate(suite.cases) if i != self.first)
        return [partial(passes, case) for case in (suite.cases[self.first], *others)]


@dataclass(frozen=True)
class Calls:
    """Calls of an answer that are only watched. One passes if it returns."""

    target: Target
    route: int
    inputs: Sequence[Inputs]
    seed: int

    def load(self, runner: Any) -> None:
        _load(runner, self.target, self.route)

    def checks(self, program: Any) -> list[Rerun]:
        def returns(inputs: Inputs) -> bool:
            return not isinstance(
                _outcome(program, _hurried(self.target), inputs, self.seed), Fault
            )

        return [partial(returns, inputs) for inputs in self.inputs]


def _load(runner: Any, target: Target, route: int) -> None:
    if isinstance(state := runner.load(target, route), Fault):
        raise Stopped(state)


def _hurried(target: Target) -> Target:
    return replace(target, seconds=min(target.seconds, CHECK_SECONDS))


def _outcome(program: Any, target: Target, inputs: Inputs, seed: int) -> Any:
    return program.call(target, separate([inputs]), seed).outcomes[0]
