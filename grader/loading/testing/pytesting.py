"""Running a package's tests with pytest itself, inside the kernel."""

import os
import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pytest

from ...judging.faults import Fault, Interruption
from . import kernel
from .outcomes import Outcome
from .tester import Tester

_NEVER_RAN = Fault("raised", text="pytest did not run it to its end")


def run_pytest(plugin: object, tests: Iterable[str] = (), traceback: str = "no") -> int:
    """Run pytest with `plugin` alone, on the files that hold `tests` or else on the working folder.

    Return its exit code.
    """
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    unwanted = ("cacheprovider", "faulthandler", "stepwise", "junitxml", "pastebin", "doctest")
    arguments = [
        *(f"-pno:{name}" for name in unwanted),
        *("--rootdir=.", "--confcutdir=.", "--override-ini=addopts=", "--override-ini=log_file="),
        *("--assert=plain", "--capture=sys", f"--tb={traceback}", "--quiet"),
        *("--basetemp=.pytest-tmp", "--continue-on-collection-errors"),
        *dict.fromkeys(test.partition("::")[0] for test in tests),
    ]
    return pytest.main(arguments, [plugin])


def run_pytests(allowed: Mapping[str, Sequence[float]], importing: Sequence[float]) -> Any:
    """Return the outcome of each test in `allowed`, by its id.

    Each limit is a pair of seconds: the second holds once something has overrun.
    """
    plugin = _Plugin(kernel.current.tester, allowed, importing)
    run_pytest(plugin, allowed)
    return {test: plugin.outcome(test).flattened() for test in allowed}


class _Plugin:
    def __init__(
        self,
        tester: Tester,
        allowed: Mapping[str, Sequence[float]],
        importing: Sequence[float],
    ) -> None:
        self._tester, self._allowed, self._importing = tester, allowed, importing
        self._outcomes: dict[str, Outcome] = {}
        self._failures: dict[str, Outcome] = {}  # by the id of a test or a file; "" for all
        self._passed: set[str] = set()
        self._has_overrun = False

    def outcome(self, test: str) -> Outcome:
        if test in self._outcomes:
            return self._outcomes[test]
        causes = (failure for part, failure in self._failures.items() if test.startswith(part))
        return next(causes, Outcome(_NEVER_RAN))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, Any]:
        try:
            with self._tester.timer(self._importing[0]):
                return (yield)
        except (Exception, SystemExit, Interruption) as error:
            self._fail("", getattr(error, "cause", error))
            raise pytest.UsageError from None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, Any]:
        try:
            with self._tester.timer(self._importing[self._has_overrun]):
                report = yield
        except (SystemExit, KeyboardInterrupt) as error:  # pytest would end its session
            self._fail(collector.nodeid, error)
            return pytest.CollectReport(collector.nodeid, "failed", "It exits.", [])
        if raised := getattr(getattr(report, "call", None), "excinfo", None):
            is_wrapped = isinstance(raised.value, pytest.Collector.CollectError)
            self._fail(collector.nodeid, (is_wrapped and raised.value.__cause__) or raised.value)
        return report

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if item.nodeid in self._allowed]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, Any]:
        test, tester = item.nodeid, self._tester
        seconds, start = self._allowed[test][self._has_overrun], time.process_time()
        tester.before_test()
        try:
            with tester.timer(seconds):
                yield
        except (Exception, Interruption, KeyboardInterrupt) as error:
            self._fail(test, error)
        spent = time.process_time() - start
        outcome = self._failures.get(test, Outcome(None if test in self._passed else _NEVER_RAN))
        if spent >= seconds and outcome.fault is None:  # it caught the interruption
            outcome = Outcome(Fault("time"))
        self._outcomes[test] = replace(tester.after_test(outcome), seconds=spent)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except (pytest.exit.Exception, KeyboardInterrupt) as error:  # it must end only this test
            raise SystemExit().with_traceback(error.__traceback__) from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
        report = yield
        if call.excinfo:  # a skip too: only a test that ran to its end has passed
            self._fail(item.nodeid, call.excinfo.value)
        elif call.when == "call":
            self._passed.add(item.nodeid)
        return report

    def _fail(self, part: str, error: BaseException) -> None:
        self._tester.originals.restore_builtins()
        self._has_overrun |= isinstance(error, Interruption)
        self._failures.setdefault(part, self._tester.failure(error, part.partition("::")[0]))
