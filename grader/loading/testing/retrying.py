"""Running tests again and again in one kernel, while the functions in it are edited or watched."""

import copy
import sys
import unittest
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ...judging.faults import CELL_PREFIX, Fault, Frame, Stopped
from ...judging.lines.borrowing import recipes_of
from ...judging.lines.subjects import CHECK_SECONDS, Rerun
from ...judging.mutation import code_run_by
from ...judging.records import Place
from ..cells import Cell, places
from ..statements import Script, read_scripts
from . import kernel
from .gathering import Gathered
from .hosts import Host
from .marking import Marker
from .outcomes import Outcome
from .plan import Test, Trusted
from .rewriting import compile_test
from .running import Transcript
from .scoring import is_passed
from .tester import Tester


class KernelRunner:
    """Lets `judging.lines` run a student's `work` in the kernels of `host`.

    `earlier` records how that work ran when `marker` graded it.
    """

    markdown: Sequence[Cell] = ()

    def __init__(self, host: Host, marker: Marker, work: Gathered, earlier: Transcript) -> None:
        self._host, self._marker, self._work, self._earlier = host, marker, work, earlier
        self.cells = work.cells

    def reach(self, test: Test) -> None:
        """Run the work in a new kernel, as far as `test`."""
        self._marker.reach(test, self._work, self._host, self._earlier)

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        reply = self._host.ask(_on_code, job, self.cells, *arguments, seconds=seconds)
        if isinstance(reply, Fault):
            self.close()
            raise Stopped(reply)
        return reply

    def close(self) -> None:
        self._host.close()

    def locate(self, frames: Sequence[Frame]) -> tuple[Place, ...]:
        return places(self.cells, frames)


@dataclass(frozen=True)
class Tests:
    """Tests that must all pass, of which the first fails, each with its outcome on the solution.

    Those of the `neighbours` that are about the same functions must pass too.
    """

    own: Sequence[tuple[Test, Outcome]]
    neighbours: Sequence[tuple[Test, Outcome]] = ()

    def load(self, runner: KernelRunner) -> None:
        runner.reach(self.own[0][0])

    def checks(self, program: Any) -> list[Rerun]:
        tests = [*self.own, *self.neighbours]
        usual = kernel.current.tester
        tester = _Tester(usual.namespace, Trusted(), usual.timer, kernel.current.is_answer)
        calls = _pytest_calls([test.code for test, _ in tests if test.style == "pytest"])
        checks = [_check(tester, test, solution, calls) for test, solution in tests]
        own, neighbours = checks[: len(self.own)], checks[len(self.own) :]
        tested = _tried(own[0])[1] if neighbours else set()
        for check in neighbours:
            passes, functions = _tried(check)
            # One that fails in other functions too may be failing because of those.
            if functions & tested and (passes or functions <= tested):
                own.append(check)
        return own


def recipes_on(program: Any, subject: Tests) -> Any:
    """Return, as plain values, the steps that the work takes on the subject's first test."""
    recipes = recipes_of(subject.checks(program)[:1], lambda file: file.startswith(CELL_PREFIX))
    return [tuple(vars(recipe).values()) for recipe in recipes]


@dataclass
class _Code:
    """All that the jobs of `judging.lines` need of a `Program`."""

    cells: Sequence[Cell]

    @cached_property
    def scripts(self) -> list[Script]:
        return read_scripts(self.cells)


def _on_code(job: Callable[..., Any], cells: Sequence[Cell], *arguments: Any) -> Any:
    return job(_Code(cells), *arguments)


class _Tester(Tester):
    """Runs the tests of a search, which needs only to know whether each passes."""

    def before_test(self) -> None:
        tracer = sys.gettrace()  # which is ours, since no score comes of these tests
        super().before_test()
        sys.settrace(tracer)

    def failure(self, error: BaseException, file: str = "") -> Outcome:
        return Outcome(Fault("raised"))  # a search fails many times, and never reads why


def _tried(check: Rerun) -> tuple[bool, set[Any]]:
    """Return whether a check passes, and the functions of the student's that it runs."""
    passed: list[bool] = []
    codes = code_run_by(lambda: passed.append(check()), (CELL_PREFIX,)).values()
    return passed[0], {(c.co_filename, c.co_firstlineno) for c in codes if c.co_name[0] != "<"}


def _check(tester: _Tester, test: Test, solution: Outcome, calls: dict[str, Any]) -> Rerun:
    if test.style == "pytest":
        call = calls.get(test.code)
        return lambda: bool(call and tester.attempt(call, CHECK_SECONDS).fault is None)
    compiled = compile_test(test)

    def passes() -> bool:
        kernel.current.seed()
        outcome = tester.test(compiled, CHECK_SECONDS)
        return is_passed(test, outcome, solution)

    return passes


def _pytest_calls(ids: Sequence[str]) -> dict[str, Callable[[], Any]]:
    """Have pytest set up these tests, and return a way to call each without it."""
    if not ids:
        return {}
    from .pytesting import run_pytest

    run_pytest(recorder := _Recorder(ids), ids)
    return recorder.calls


class _Recorder:
    """A plugin for pytest that keeps each test with its arguments, in place of running it."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = set(ids)
        self.calls: dict[str, Callable[[], Any]] = {}

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if item.nodeid in self._ids]
        for item in list(items):
            cls = getattr(item, "cls", None)
            if isinstance(cls, type) and issubclass(cls, unittest.TestCase):
                self.calls[item.nodeid] = partial(_run_case, cls, item.name)
                items.remove(item)

    def pytest_pyfunc_call(self, pyfuncitem: Any) -> bool:
        code = pyfuncitem.function.__code__
        names = code.co_varnames[: code.co_argcount]
        arguments = {name: value for name, value in pyfuncitem.funcargs.items() if name in names}
        self.calls[pyfuncitem.nodeid] = lambda: pyfuncitem.obj(**copy.deepcopy(arguments))
        return True


def _run_case(case: type[unittest.TestCase], name: str) -> None:
    case(name).debug()
