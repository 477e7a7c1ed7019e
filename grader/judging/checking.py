"""The order of a task's checks, for the grader and for the self-check alike.

Each answer is checked for correctness, and then for accuracy and timing. While it has not passed
them all, it is loaded by its next route and checked again. Its best result counts.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from ..errors import CourseError
from . import verdicts
from .calls import Inputs, Run, Target
from .diagnosis import fingerprint
from .faults import Fault, Frame
from .lines.borrowing import Recipe
from .lines.explaining import finding_lines
from .records import Check, Kind, Place, TaskResult
from .suites import HardSuite, KnownMistake, Suite
from .verdicts import Finding

# How an answer is loaded: by the shortcut, or by running this many statements of its file in order.
Route = int
SHORTCUT: Route = -1
_BY_SHORTCUT = "by the shortcut"  # stands for its digest, until that is needed
_NOT_LOADED = ("missing", "unfinished", "broken")
# An answer that has hung gets this share of its time again, while nothing that it names differs.
_SECOND_CHANCE = 0.05


class Runner(Protocol):
    """Runs one submission's answers: in the sandbox, or in the student's own process."""

    @property
    def routes(self) -> Mapping[str, Sequence[Route]]:
        """For each task, the routes to its answer, in order."""

    @property
    def uses(self) -> Mapping[str, Sequence[str]]:
        """For each task, the student's other functions and answers that its answer rests on."""

    def load(self, target: Target, route: Route, digest: bool = False) -> str | Fault:
        """Load an answer. Return what stopped that, or else a digest of its state, or "".

        The shortcut gives a digest only if one is asked for.
        """

    def call(self, target: Target, suite: Suite | HardSuite, seed: int) -> Run:
        """Call the loaded answer on the inputs of `suite`."""

    def timed_call(self, target: Target, suite: Suite) -> tuple[Run, float]:
        """Call it likewise, and return the CPU time too."""

    def close(self) -> None:
        """End the process. The next `load` gets one that has seen and done nothing."""

    def apart(self) -> Any:
        """Return a runner in whose processes edited code can do no harm. They have seen nothing."""

    def locate(self, frames: Iterable[Frame]) -> tuple[Place, ...]:
        """Return the submission's lines that `frames` point to."""


class AnswerKey(Protocol):
    """What judges one task. A part that the course fails to give raises `CourseError`."""

    @property
    def target(self) -> Target: ...

    @property
    def shares(self) -> Mapping[str, float]:
        """The points of each kind of check that the task has."""

    @property
    def suite(self) -> Suite:
        """The cases that decide correctness."""

    @property
    def public(self) -> Suite:
        """The cases on which a failure may be shown. In the self-check they are the same."""

    def mistakes(self, suite: Suite) -> Sequence[KnownMistake]:
        """Return what each known mistake gives on `suite`, which is one of those two."""

    @property
    def hard(self) -> HardSuite | None: ...

    def public_inputs(self, kind: Kind) -> Sequence[Inputs]:
        """Return inputs like those of the accuracy or the timing check, which students may see."""

    def recipes(self, case: int) -> Sequence[Recipe]:
        """Return the steps that valid methods take on one case of `suite`, if they are at hand."""

    def check_timing(self, runner: Runner) -> Check:
        """Return the verdict on the speed of the loaded answer, which is correct."""


@dataclass
class Judged:
    """One task's checks by one route. `failed_run` is set if the answer is not correct."""

    key: AnswerKey
    route: Route
    finding: Finding = verdicts.PASSED
    extras: list[Check] = field(default_factory=list)
    failed_run: Run | None = None

    @property
    def result(self) -> TaskResult:
        key = self.key
        return verdicts.task_result(key.target.name, key.shares, self.finding, self.extras)


def judge_tasks(runner: Runner, keys: Sequence[AnswerKey], find_lines: bool) -> list[Judged]:
    """Return the best result of each task in `keys`, with its feedback.

    `find_lines` adds the search for each faulty line, which is most of a wrong answer's cost.
    """
    trials = [_Trial(runner, key) for key in keys]
    # In this order, one run through the file serves every task.
    tries = [(route, trial) for trial in trials for route in runner.routes[trial.key.target.name]]
    is_spoilt = False
    for route, trial in sorted(tries, key=lambda pair: pair[0]):
        if trial.is_settled:
            continue
        if is_spoilt and not trial.tries:  # what a wrong answer did must not cost another task
            runner.close()
            is_spoilt = False
        run = trial.attempt(route).failed_run
        if route == SHORTCUT:
            trial.name_the_shortcuts_state()
        if run and not trial.key.target.variable and not verdicts.was_never_called(run):
            is_spoilt = route != SHORTCUT
            if route == SHORTCUT:
                runner.close()
    judged = [trial.best for trial in trials]
    # Code that has seen a hidden input could repeat it in an error, so feedback starts afresh.
    runner.close()
    with finding_lines(runner, judged) if find_lines else nullcontext():
        for each in sorted(judged, key=lambda each: each.route):
            if each.failed_run:
                try:
                    each.finding = _explain(runner, each, each.failed_run)
                except CourseError as error:
                    each.finding = Finding(_error("correctness", error))
    return judged


def task_results(judged: Sequence[Judged], uses: Mapping[str, Sequence[str]]) -> list[TaskResult]:
    """Return the marks. `uses` holds the student's other functions that each answer rests on."""
    # An answer that was right only at its own place says nothing of helpers as they are later.
    earlier = {j.key.target.name for j in judged if j.route != SHORTCUT and not j.failed_run}
    uses = {task: names for task, names in uses.items() if task not in earlier}
    return verdicts.with_likely_causes([each.result for each in judged], uses)


class _Trial:
    """Checks one task by each of its routes in turn, and keeps the results."""

    def __init__(self, runner: Runner, key: AnswerKey) -> None:
        self._runner, self.key = runner, key
        self.tries: list[Judged] = []
        self._hangs: dict[tuple[str, Suite | HardSuite], Run] = {}
        self._timings: dict[str, Check] = {}

    @property
    def is_settled(self) -> bool:
        if not self.tries or (last := self.tries[-1]).failed_run:
            return False
        return all(check.outcome != "failed" for check in last.extras)

    @property
    def best(self) -> Judged:
        """The try that did best. Of equal failures, a run in order is preferred to the shortcut."""
        first = self.tries[0]
        if self.is_settled:
            return self.tries[-1]
        if correct := [each for each in self.tries if not each.failed_run]:
            return max(correct, key=lambda each: each.result.score or 0)
        runs = [(each, each.failed_run) for each in self.tries if each.failed_run]

        def badness(pair: tuple[Judged, Run]) -> tuple[float, int, bool, bool]:
            (each, run), suite = pair, self.key.suite
            credit, failures = suite.credit(run.outcomes).fraction, suite.failures(run.outcomes)
            has_no_value = all(isinstance(outcome, Fault) for outcome in run.outcomes)
            return -credit, len(failures), has_no_value, each.route == SHORTCUT

        best = min(runs, key=badness)
        was_alike = fingerprint(best[1].outcomes) == fingerprint(runs[0][1].outcomes)
        outcome = runs[0][1].outcomes[0]
        says_as_much = was_alike or (isinstance(outcome, Fault) and outcome.kind in _NOT_LOADED)
        return first if says_as_much and badness(best)[:2] == badness(runs[0])[:2] else best[0]

    def attempt(self, route: Route) -> Judged:
        self.tries.append(judged := Judged(self.key, route))
        try:
            suite = self.key.suite
        except CourseError as error:
            judged.finding = Finding(_error("correctness", error))
            return judged
        state = self._runner.load(self.key.target, route)
        if isinstance(state, str) and route == SHORTCUT:
            state = _BY_SHORTCUT
        run = Run([state]) if isinstance(state, Fault) else self._call(state, suite)
        if isinstance(state, Fault) or run.fatal or suite.failures(run.outcomes):
            judged.failed_run = run
            return judged
        if "accuracy" in self.key.shares:
            judged.extras.append(_unless_course_fails("accuracy", lambda: self._accuracy(state)))
        if "timing" in self.key.shares:
            judged.extras.append(_unless_course_fails("timing", lambda: self._timing(state)))
        return judged

    def name_the_shortcuts_state(self) -> None:
        """File the shortcut's hangs and failed timing under a digest of the answer's state.

        Another route that reaches the same state need not repeat them. The digest is made only
        after such a failure, so a right answer never pays for it.
        """
        timing = self._timings.pop(_BY_SHORTCUT, None)
        if self._hangs or (timing and not self.is_settled):
            self._runner.close()
            state = self._runner.load(self.key.target, SHORTCUT, digest=True)
            if state and isinstance(state, str):
                self._hangs = {(state, suite): run for (_, suite), run in self._hangs.items()}
                self._timings = {state: timing} if timing else {}

    def _call(self, state: str, suite: Suite | HardSuite) -> Run:
        target, seed = self.key.target, self.key.suite.seed
        earlier = self._hangs.get((state, suite))
        if earlier is None:
            run = self._runner.call(target, suite, seed)
            if run.fatal and state:
                self._hangs[state, suite] = run
            return run
        if earlier.outcomes[-1].kind == "asleep":
            return earlier
        run = self._runner.call(
            replace(target, seconds=_SECOND_CHANCE * target.seconds), suite, seed
        )
        return earlier if run.fatal else run

    def _accuracy(self, state: str) -> Check:
        hard = self.key.hard
        assert hard is not None
        run = self._call(state, hard)
        return verdicts.accuracy_check(hard, run, self.key.target, self._runner.locate)

    def _timing(self, state: str) -> Check:
        """Time each state once: a second try at the same code could only bring luck."""
        if not state or state not in self._timings:
            self._timings[state] = self.key.check_timing(self._runner)
        return self._timings[state]


def _explain(runner: Runner, judged: Judged, run: Run) -> Finding:
    key, shown = judged.key, None
    if key.public is key.suite:
        shown = None if run.fatal else (key.suite, run)
    elif verdicts.is_worth_showing(key.suite, run):
        state = runner.load(key.target, judged.route)
        again = Run([state]) if isinstance(state, Fault) else None
        shown = key.public, again or runner.call(key.target, key.public, key.public.seed)
    return verdicts.failed_correctness(key.suite, run, key.mistakes, shown, runner.locate)


def _unless_course_fails(kind: Kind, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except CourseError as error:
        return _error(kind, error)


def _error(kind: Kind, error: CourseError) -> Check:
    # The error's own words may hold a hidden value, so the student sees only where it is.
    place = str(error).partition(": ")[0]
    message = f"The course has a fault at {place}. It is not yours, and costs you nothing."
    return Check(kind, "error", message, detail=f"A fault in the course: {error}")
