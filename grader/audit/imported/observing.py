"""Running a solution or a mutant in this process, to see what its answers are."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...course.authoring.watching import CallLog
from ...engine.testing import SourceTests
from ...judging.faults import NotPlain
from ...judging.values import Flattener
from ...loading.testing.gathering import Gathered
from ...loading.testing.hosts import OwnProcess
from ...timers import interrupt_after
from .answers import SolvedText


@dataclass
class Observation:
    """The functions that answers define, and the values that each cell leaves in its variables."""

    answers: Mapping[int, SolvedText]
    calls: CallLog | None
    functions: dict[str, Any] = field(default_factory=dict)
    values: dict[tuple[int, str], Any] = field(default_factory=dict)


_current: Observation


def observe(
    tests: SourceTests, work: Gathered, answers: Sequence[SolvedText], calls: CallLog | None = None
) -> Observation:
    """Run `work` and its tests in the working directory. Calls of its functions go in `calls`."""
    global _current
    _current = Observation({answer.index: answer for answer in answers}, calls)
    for index in _current.answers:
        ending = f"__import__('sys').modules[{__name__!r}].reached(globals(), {index})"
        work = work.with_text(index, f"{work.cells[index].text}\n{ending}")
    tests.marker.run(work, OwnProcess(interrupt_after), list(tests.marker.questions))
    return _current


def reached(namespace: dict[str, Any], index: int) -> None:
    """Note what an answer has made. Each answer calls this as its last statement."""
    answer = _current.answers[index]
    for name in namespace.keys() & set(answer.functions):
        _current.functions[name] = namespace[name]
        if _current.calls:
            namespace[name] = _current.calls.watched(name, namespace[name])
    for name in namespace.keys() & set(answer.variables):
        with suppress(NotPlain, TypeError, RuntimeError):  # a copy leaves a generator unspent
            _current.values[index, name] = Flattener().plain(_copied(namespace[name]))


def _copied(value: Any) -> Any:
    return copy.deepcopy(value) if hasattr(value, "__next__") else value
