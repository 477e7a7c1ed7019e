"""Running one test beside a student's code, and saying how it went."""

import builtins
import marshal
import re
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from types import FrameType
from typing import Any

import numpy as np

from ...judging.calls import Timer
from ...judging.faults import CELL_PREFIX, Fault, Interruption, fault_from
from ..interactive import run_code
from .capturing import ErrorOutput, Printed
from .guards import Inspector, Originals, Tampering
from .outcomes import Outcome
from .plan import Trusted
from .rewriting import SEEN, SIDE, TEST_FILE, CompiledTest, alias

_CELL = re.compile(rf"{CELL_PREFIX}(\d+)>")
_WILDCARD = Fault("refused", text="it gives an object that claims to equal everything")


class Tester:
    """Runs tests on the names in `namespace`, and reports how each went.

    `is_answer` tells the frames of the code that the student wrote.
    """

    def __init__(
        self,
        namespace: dict[str, Any],
        trusted: Trusted,
        timer: Timer,
        is_answer: Callable[[FrameType], bool],
    ) -> None:
        self.namespace, self.timer, self._is_answer = namespace, timer, is_answer
        self.printed, self.complaints = Printed(), ErrorOutput()
        self.inspector, self.originals = Inspector(trusted), Originals(trusted)

    def add_guards(self, namespace: dict[str, Any]) -> None:
        namespace.update({SEEN: self.inspector.seen, SIDE: self.inspector.side})

    def test(self, test: CompiledTest, seconds: float) -> Outcome:
        self.before_test()
        sys.stdout, sys.stderr = self.printed, self.complaints

        def run() -> Any:
            self._bind_protected(test)
            scope = self.namespace if test.style == "cell" else dict(self.namespace)
            self.printed.take()
            run_code(marshal.loads(test.body), scope)
            value = test.value and run_code(marshal.loads(test.value), scope)
            if test.style == "output" and value is not None:
                self.printed.write(f"{value!r}\n")
            return value

        self.printed.is_answer = self._is_answer if test.style == "output" else None
        outcome = self.attempt(run, seconds)
        self.printed.is_answer = None
        return self.after_test(outcome)

    def before_test(self) -> None:
        self.originals.restore()
        sys.settrace(None)
        self.inspector.reset()
        self.complaints.take()

    def after_test(self, outcome: Outcome) -> Outcome:
        """Return `outcome`, or a failure if the student's code had a hand in it."""
        if replaced := self.originals.restore():
            text = f"it replaces {replaced}, which the tests rely on"
            return replace(outcome, fault=Fault("refused", text=text))
        return replace(outcome, fault=_WILDCARD) if self.inspector.found_wildcard else outcome

    def attempt(self, run: Callable[[], Any], seconds: float) -> Outcome:
        start = time.process_time()
        try:
            with self.timer(seconds):
                outcome = _with_value(run())
        except KeyboardInterrupt as error:
            if not fault_from(error).frames:
                raise  # Ctrl-C
            outcome = self.failure(error)
        except BaseException as error:
            self.originals.restore_builtins()
            outcome = self.failure(error)
        spent = time.process_time() - start
        if spent >= seconds and outcome.fault is None:  # it caught the interruption
            outcome = Outcome(Fault("time"))
        return replace(
            outcome,
            tests_own_output=self.printed.without_answers() if self.printed.is_answer else "",
            output=self.printed.take(),
            complaint=self.complaints.take(),
            seconds=spent,
        )

    def failure(self, error: BaseException, file: str = TEST_FILE) -> Outcome:
        """Return the outcome of a step that raised `error`, with the last line of it in `file`."""
        fault = _WILDCARD if isinstance(error, Tampering) else fault_from(error)
        if isinstance(error, SyntaxError) and (cell := _CELL.fullmatch(error.filename or "")):
            place = int(cell[1]), error.lineno or 1
            fault = Fault("broken", "SyntaxError", str(error.msg), (place,))
        fault = replace(fault, text=re.sub(r"name '<(\w+)>'", r"name '\1'", fault.text))
        frames = traceback.walk_tb(error.__traceback__)
        line = [0, *(line or 0 for frame, line in frames if frame.f_code.co_filename == file)][-1]
        sides: list[str] = []
        if isinstance(error, AssertionError) and not fault.frames:
            with suppress(Exception, Interruption), self.timer(1):
                sides = self.inspector.sides(line)
        return Outcome(fault, line=line, sides=tuple(sides))

    def _bind_protected(self, test: CompiledTest) -> None:
        namespace = self.namespace
        self.add_guards(namespace)
        for name in test.protected:
            namespace.pop(alias(name), None)
            for source in (namespace, vars(builtins)):
                if name in source:
                    namespace[alias(name)] = source[name]
        bound: dict[str, Any] = {}
        for statement in test.prelude:
            with suppress(Exception):  # the test will meet the name as the notebook left it
                exec(marshal.loads(statement), namespace, bound)
            namespace.update({alias(n): bound[n] for n in test.protected if n in bound})


def _with_value(value: Any) -> Outcome:
    if value is None:
        return Outcome()
    if type(value) in (bool, np.bool_):
        return Outcome(value_kind="truth", value=float(value))
    if type(value) in (int, float):
        return Outcome(value_kind="number", value=float(value if abs(value) < 1e300 else "nan"))
    if isinstance(value, np.integer | np.floating):
        return Outcome(value_kind="numpy", value=float(value))
    return Outcome(value_kind="other")
