"""Sending a student's cells and the course's tests to a kernel, in order."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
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


class PlanRunner:
    """Runs the tests of one plan on any number of submissions."""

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
        transcript = Transcript()
        if earlier:
            transcript.stopped, transcript.overran = dict(earlier.stopped), set(earlier.overran)
        run = _Run(work, host, allowance, transcript)
        try:
            for answered in work.notebooks:
                notebook = next(n for n in self.plan.notebooks if n.file == answered.notebook.file)
                surroundings = self._surroundings(work, host, notebook.seeding)
                # The work may have been gathered for the whole plan, and this be its public part.
                cells = [
                    cell if isinstance(cell, OwnCell) else self._cells[cell.where, cell.label]
                    for cell in _as_far_as(answered, only)
                ]
                if cells:
                    steps = self._steps(run, surroundings, answered, cells, keeps=only is None)
                    done = run.in_order(surroundings, list(steps))
                    transcript.notebooks[answered.notebook.file] = done
                    transcript.tests |= {s.test.key: o for s, o in done if s.test}
            if tests := [t for t in self.plan.pytests if only is None or t.question in only]:
                transcript.tests |= run.with_pytest(self._surroundings(work, host), tests)
        finally:
            host.close()
        return transcript

    @cached_property
    def _cells(self) -> dict[tuple[str, str], CourseCell]:
        cells = (cell for notebook in self.plan.notebooks for cell in notebook.cells)
        return {(cell.where, cell.label): cell for cell in cells}

    def reach(
        self, test: Test, work: Gathered, host: Host, allowance: Allowance, earlier: Transcript
    ) -> None:
        """Run `work` in a new kernel as far as `test`, and leave that kernel open."""
        transcript = Transcript(stopped=dict(earlier.stopped), overran=set(earlier.overran))
        run = _Run(work, host, allowance, transcript)
        for answered in work.notebooks:
            if cells := _as_far_as(answered, [test.question]):
                surroundings = self._surroundings(work, host, answered.notebook.seeding)
                steps = list(self._steps(run, surroundings, answered, cells, keeps=False))
                run.in_order(surroundings, steps[: [step.name for step in steps].index(test.key)])
                return
        run.in_order(self._surroundings(work, host), [])

    @cached_property
    def _compiled(self) -> dict[str, CompiledTest]:
        tests = (test for notebook in self.plan.notebooks for test in notebook.tests)
        return {test.key: compile_test(test) for test in tests}

    @cached_property
    def _modules(self) -> dict[str, bytes]:
        modules = {}
        for path, source in self.plan.files.items():
            if path.endswith(".py"):
                try:
                    modules[path] = compile_module(source, path)
                except (SyntaxError, ValueError):
                    continue  # Python will say so, if anything imports it
        return modules

    def _surroundings(self, work: Gathered, host: Host, seeding: str = "") -> kernel.Surroundings:
        students = {path: (index, work.cells[index].text) for path, index in work.modules.items()}
        written = {path: text.encode() for path, (_, text) in students.items()}
        files = {**work.data, **self.plan.modules, **written, **self.plan.files}
        files = {path: data for path, data in files.items() if data is not host.files.get(path)}
        seed = 0 if self.plan.pytests else work.seed  # pytest's ids may hold random parameters
        return kernel.Surroundings(files, self._modules, students, self.plan.trusted, seeding, seed)

    def _steps(
        self,
        run: "_Run",
        surroundings: kernel.Surroundings,
        answered: AnsweredNotebook,
        cells: Sequence[OwnCell | CourseCell],
        keeps: bool,
    ) -> Iterator[Step]:
        indexes = {(cell.file, cell.number): i for i, cell in enumerate(run.work.cells)}
        for cell in cells:
            if not isinstance(cell, OwnCell):
                for position, test in enumerate(cell.tests):
                    compiled = self._compiled[test.key]
                    yield Step(test.key, kernel.run_test, (compiled, position == 0), test)
                if cell.role != "test" and cell.kind == "code":
                    yield Step(cell.where, kernel.run_cell, (cell.text, None, ""))
            elif cell.runs:
                index = indexes[answered.file, cell.cell.number or None]
                text = run.work.cells[index].text
                if cell.cell.number:
                    keep = _what_to_keep(cell) if keeps else ""
                    yield Step(index, kernel.run_cell, (text, index, keep), None, index, cell)
                    continue
                for position in range(run.count_statements(surroundings, text)):
                    arguments = text, index, position
                    yield Step(
                        (index, position), kernel.run_statement, arguments, None, index, cell
                    )
                # A script's figures are still open.
                yield Step("figures", kernel.run_cell, ("", None, "pictures"), None, index, cell)


@dataclass
class _Run:
    work: Gathered
    host: Host
    allowance: Allowance
    transcript: Transcript

    def in_order(
        self, surroundings: kernel.Surroundings, steps: Sequence[Step]
    ) -> list[tuple[Step, Outcome]]:
        """Run `steps`. When one ends the process, begin again without it."""
        stopped = self.transcript.stopped
        for _ in range(limits.CRASHES + 1):
            self._start(surroundings)
            done = []
            for step in steps:
                if step.name in stopped:
                    done.append((step, stopped[step.name]))
                elif (outcome := self._step(step)) is not None:
                    done.append((step, outcome))
                else:
                    break
            else:
                return done
        raise Unreadable(f"The submission's code crashed over {limits.CRASHES} times, the limit.")

    def with_pytest(
        self, surroundings: kernel.Surroundings, tests: Sequence[Test]
    ) -> dict[str, Outcome]:
        """Run `tests` together, or each in a process of its own if one ends theirs."""
        from .pytesting import run_pytests

        self._start(surroundings)
        allowed = {test.code: self._limits(test.key, test.key) for test in tests}
        importing = self._limits(None, None)
        seconds = importing[0] + sum(first for first, _ in allowed.values())
        reply = self.host.ask(run_pytests, allowed, importing, seconds=seconds)
        if isinstance(reply, dict):
            outcomes = {test.key: unflattened(reply.get(test.code)) for test in tests}
        elif len(tests) == 1:
            outcomes = {tests[0].key: Outcome(reply if isinstance(reply, Fault) else GARBLED)}
        else:
            return {t.key: self.with_pytest(surroundings, [t])[t.key] for t in tests}
        self.transcript.overran |= {key for key, each in outcomes.items() if _overran(each)}
        return outcomes

    def count_statements(self, surroundings: kernel.Surroundings, script: str) -> int:
        self._start(surroundings)
        count = self.host.ask(kernel.count_statements, script, seconds=limits.CELL_SECONDS)
        if not isinstance(count, int):
            raise Unreadable("The submission's code is too large or too deeply nested to read.")
        return count

    def _start(self, surroundings: kernel.Surroundings) -> None:
        self.host.close()
        timer, seconds = self.host.timer, limits.CELL_SECONDS
        if problem := self.host.ask(kernel.start, surroundings, timer, seconds=seconds):
            is_text = isinstance(problem, str)
            raise Unreadable(
                problem if is_text else "The submission's files could not be laid out."
            )

    def _step(self, step: Step) -> Outcome | None:
        """Return the outcome of `step`, or None if its process is gone."""
        seconds, _ = self._limits(step.name, step.test.key if step.test else None)
        reply = self.host.ask(step.job, *step.arguments, seconds, seconds=seconds)
        outcome = Outcome(reply) if isinstance(reply, Fault) else unflattened(reply)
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
        return self.allowance.seconds(test, bool(overran)), self.allowance.seconds(test, True)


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
