"""Sending a student's cells and the course's tests to a kernel, in order."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ... import limits
from ...errors import Unreadable
from ...judging.faults import Fault
from . import kernel
from .gathering import AnsweredNotebook, Gathered
from .hosts import Host
from .matching import OwnCell
from .outcomes import GARBLED, Outcome, unflattened
from .plan import CourseCell, Plan, Test
from .rewriting import CompiledTest, compile_module, compile_test

_RETRY_SECONDS = 1.0  # for a step that has run out of time before


@dataclass(frozen=True)
class Allowance:
    """The CPU time that steps may take, given what the solution's took."""

    least: float = limits.CELL_SECONDS
    tests: Mapping[str, float] = field(default_factory=dict)
    slowest_cell: float = 0

    def seconds(self, test: str | None, has_overrun: bool) -> float:
        """Return the limit on a test or a cell. One endless loop must not cost it many times."""
        least = min(self.least, limits.TASK_SECONDS) if has_overrun else self.least
        solution = self.slowest_cell if test is None else self.tests.get(test, 0)
        return max(least, limits.TIMES_THE_SOLUTION * solution)


@dataclass(frozen=True)
class Step:
    """One request: a `test` of the course's, the student's `cell` of that index, or a locked cell.

    `name` tells the same step in another run of the same work. A cell's first argument is its text.
    """

    name: object
    job: Callable[..., Any]
    arguments: tuple[Any, ...]
    test: Test | None = None
    cell: int | None = None
    own: OwnCell | None = None


@dataclass
class Transcript:
    """What a run did: each step of each notebook, and the outcome of each test by its key."""

    notebooks: dict[str, list[tuple[Step, Outcome]]] = field(default_factory=dict)
    tests: dict[str, Outcome] = field(default_factory=dict)
    stopped: dict[object, Outcome] = field(default_factory=dict)  # steps that ended their process
    overran: set[object] = field(default_factory=set)
    _answers: dict[str, tuple[tuple[Step, Outcome], ...]] = field(default_factory=dict)

    def add(self, file: str, steps: list[tuple[Step, Outcome]]) -> None:
        """Record the run of one notebook."""
        self.notebooks[file] = steps
        answers: tuple[tuple[Step, Outcome], ...] = ()
        is_tested = False
        for step, outcome in steps:
            if step.test:
                self.tests[step.test.key], self._answers[step.test.key] = outcome, answers
                is_tested = True
            elif step.own and any(cell.role == "answer" for cell in step.own.stands_for):
                answers, is_tested = (*(() if is_tested else answers), (step, outcome)), False

    def answers_to(self, test: Test) -> tuple[tuple[Step, Outcome], ...]:
        """Return the student's cells that `test` is about: the last answers to come before it.

        Tests that follow the same answers get the same tuple.
        """
        return self._answers.get(test.key, ())


class PlanRunner:
    """Runs the tests of one plan on any number of submissions. It compiles each test once."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def run(
        self,
        work: Gathered,
        host: Host,
        allowance: Allowance,
        only: Collection[str] | None = None,
        earlier: Transcript | None = None,
    ) -> Transcript:
        """Run `work` and its tests, or as much as `only` these questions need.

        What hung or crashed in an `earlier` run is not given the time to do so again.
        """
        run = _Run(self, work, host, allowance, earlier or Transcript())
        with closing(host):
            for answered in work.notebooks:
                run.notebook(answered, only)
            if tests := [t for t in self.plan.pytests if only is None or t.question in only]:
                run.with_pytest(tests)
        return run.transcript

    def reach(
        self, test: Test, work: Gathered, host: Host, allowance: Allowance, earlier: Transcript
    ) -> None:
        """Run `work` in a new kernel as far as `test`, and leave that kernel open."""
        run = _Run(self, work, host, allowance, earlier)
        if test.style == "pytest":
            run.start_kernel()
        for answered in work.notebooks:
            run.notebook(answered, [test.question], stop_at=test)

    @cached_property
    def cells(self) -> dict[tuple[str, str], CourseCell]:
        cells = (cell for notebook in self.plan.notebooks for cell in notebook.cells)
        return {(cell.where, cell.label): cell for cell in cells}

    @cached_property
    def compiled_tests(self) -> dict[str, CompiledTest]:
        tests = (test for notebook in self.plan.notebooks for test in notebook.tests)
        return {test.key: compile_test(test) for test in tests}

    @cached_property
    def compiled_modules(self) -> dict[str, bytes]:
        modules = {}
        for path, source in self.plan.files.items():
            if path.endswith(".py"):
                with suppress(SyntaxError, ValueError):  # Python says so, if anything imports it
                    modules[path] = compile_module(source, path)
        return modules


class _Run:
    """One run of one submission, which fills in `transcript`."""

    def __init__(
        self,
        runner: PlanRunner,
        work: Gathered,
        host: Host,
        allowance: Allowance,
        earlier: Transcript,
    ) -> None:
        self._runner, self._work, self._host, self._allowance = runner, work, host, allowance
        self.transcript = Transcript(stopped=dict(earlier.stopped), overran=set(earlier.overran))
        self._statement_lines: dict[int, list[int]] = {}

    def notebook(
        self, answered: AnsweredNotebook, only: Collection[str] | None, stop_at: Test | None = None
    ) -> None:
        """Run a notebook's cells and tests. When one ends the process, begin again without it."""
        if not (cells := _as_far_as(answered, only)):
            return
        file = answered.notebook.file
        seeding = next(n.seeding for n in self._runner.plan.notebooks if n.file == file)
        steps = list(self._steps(answered.file, cells, keeps=only is None))
        if stop_at:
            steps = steps[: [step.name for step in steps].index(stop_at.key)]
        given = tuple(s.cell for s in steps if s.own and s.own.is_given and s.cell is not None)
        for _ in range(limits.CRASHES + 1):
            self.start_kernel(seeding, given)
            done = []
            for step in steps:
                if (outcome := self._outcome(step)) is None:
                    break
                done.append((step, outcome))
            else:
                self.transcript.add(file, done)
                return
        raise Unreadable(f"The submission's code crashed over {limits.CRASHES} times, the limit.")

    def with_pytest(self, tests: Sequence[Test]) -> None:
        """Run `tests` together, or each in a process of its own if one ends theirs."""
        from .pytesting import run_pytests

        self.start_kernel()
        allowed = {test.code: self._limits(test.key, test.key) for test in tests}
        importing = self._limits(None, None)
        seconds = importing[0] + sum(first for first, _ in allowed.values())
        reply = self._host.ask(run_pytests, allowed, importing, seconds=seconds)
        for test in tests:
            if not isinstance(reply, dict) and len(tests) > 1:
                self.with_pytest([test])
                continue
            outcome = _outcome_in(reply.get(test.code) if isinstance(reply, dict) else reply)
            self.transcript.tests[test.key] = outcome
            if _overran(outcome):
                self.transcript.overran.add(test.key)

    def start_kernel(self, seeding: str = "", given: tuple[int, ...] = ()) -> None:
        plan, work, host = self._runner.plan, self._work, self._host
        students = {path: (index, work.cells[index].text) for path, index in work.modules.items()}
        written = {path: text.encode() for path, (_, text) in students.items()}
        files = {**work.data, **plan.modules, **written, **plan.files}
        files = {path: data for path, data in files.items() if data is not host.files.get(path)}
        seed = 0 if plan.pytests else work.seed  # pytest's ids may hold random parameters
        setup = kernel.KernelSetup(
            files, self._runner.compiled_modules, students, plan.trusted, seeding, seed, given
        )
        host.close()
        if problem := host.ask(kernel.start, setup, host.timer, seconds=limits.CELL_SECONDS):
            cause = f": {problem}" if isinstance(problem, str) else ""
            raise Unreadable(f"The submission's files could not be laid out{cause}.")

    def _steps(
        self, file: str, cells: Sequence[OwnCell | CourseCell], keeps: bool
    ) -> Iterator[Step]:
        indexes = {(cell.file, cell.number): i for i, cell in enumerate(self._work.cells)}
        for cell in cells:
            if isinstance(cell, CourseCell):
                # The work may have been gathered for the whole plan, and this be its public part.
                yield from self._course_steps(self._runner.cells[cell.where, cell.label])
            elif cell.runs and cell.cell.number:
                index = indexes[file, cell.cell.number]
                keep = _what_to_keep(cell) if keeps else ""
                arguments = self._work.cells[index].text, index, keep
                yield Step(index, kernel.run_cell, arguments, None, index, cell)
            elif cell.runs:
                yield from self._script_steps(cell, indexes[file, None])

    def _course_steps(self, cell: CourseCell) -> Iterator[Step]:
        for position, test in enumerate(cell.tests):
            compiled = self._runner.compiled_tests[test.key]
            yield Step(test.key, kernel.run_test, (compiled, position == 0), test)
        if cell.role != "test" and cell.kind == "code":
            yield Step(cell.where, kernel.run_cell, (cell.text, None, ""))

    def _script_steps(self, part: OwnCell, index: int) -> Iterator[Step]:
        """Yield a step for each statement in a part of a script, and one to show its figures."""
        text = self._work.cells[index].text
        if index not in self._statement_lines:
            self._host.close()
            lines = self._host.ask(kernel.statement_lines, text, seconds=limits.CELL_SECONDS)
            if not isinstance(lines, list):
                raise Unreadable("The submission's code is too large or too deeply nested to read.")
            self._statement_lines[index] = lines
        for position, line in enumerate(self._statement_lines[index]):
            if line in part.cell.lines:
                arguments = text, index, position
                yield Step((index, position), kernel.run_statement, arguments, None, index, part)
        yield Step("figures", kernel.run_cell, ("", None, "pictures"), None, index, part)

    def _outcome(self, step: Step) -> Outcome | None:
        """Return the outcome of `step`, or None if it has just ended its process."""
        if step.name in self.transcript.stopped:
            return self.transcript.stopped[step.name]
        seconds, _ = self._limits(step.name, step.test.key if step.test else None)
        reply = self._host.ask(step.job, *step.arguments, seconds, seconds=seconds)
        outcome = _outcome_in(reply)
        if _overran(outcome):
            self.transcript.overran.add(step.name)
        if isinstance(reply, Fault) or outcome.fault is GARBLED:
            self.transcript.stopped[step.name] = outcome
            return None
        return outcome

    def _limits(self, name: object, test: str | None) -> tuple[float, float]:
        """Return the seconds that a step may take now, and once something has overrun."""
        overran = self.transcript.overran
        if name in overran:
            return _RETRY_SECONDS, _RETRY_SECONDS
        return self._allowance.seconds(test, bool(overran)), self._allowance.seconds(test, True)


def _outcome_in(reply: Any) -> Outcome:
    return Outcome(reply) if isinstance(reply, Fault) else unflattened(reply)


def _overran(outcome: Outcome) -> bool:
    return outcome.fault is not None and outcome.fault.kind in ("time", "asleep")


def _what_to_keep(cell: OwnCell) -> str:
    """Return "all" to keep a cell's output and pictures, "pictures" for only those, or ""."""
    if any(course.by_hand for course in cell.stands_for):
        return "all"
    return "pictures" if any(course.role == "answer" for course in cell.stands_for) else ""


def _as_far_as(
    answered: AnsweredNotebook, only: Collection[str] | None
) -> Sequence[OwnCell | CourseCell]:
    """Return the cells up to the last that tests one of the questions in `only`."""
    if only is None:
        return answered.cells
    ends = (
        position + 1
        for position, cell in enumerate(answered.cells)
        if not isinstance(cell, OwnCell) and cell.question in only
    )
    return answered.cells[: max(ends, default=0)]
