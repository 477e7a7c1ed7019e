"""The order of the checks: correctness, then accuracy and timing, then feedback."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..errors import CourseError
from ..judging import verdicts
from ..judging.calls import Run
from ..judging.records import Check, Kind, TaskResult
from ..judging.verdicts import Finding, Locate
from ..loading.cells import Cell, places
from .key import Key
from .session import Session
from .timing import Rivals, race


@dataclass
class _Progress:
    key: Key
    finding: Finding = verdicts.PASSED
    extras: list[Check] = field(default_factory=list)
    failed_run: Run | None = None


def check_tasks(
    session: Session, rivals: Rivals, keys: Sequence[Key], cells: Sequence[Cell]
) -> list[TaskResult]:
    """Return the result of each task in `keys`."""
    locate = functools.partial(places, cells)
    tasks = [_on_hidden_inputs(session, rivals, key, locate) for key in keys]
    # Code that has seen a hidden input could repeat it in an error, so feedback gets a new child.
    session.close()
    for task in tasks:
        if task.failed_run:
            try:
                task.finding = _explain(session, task.key, task.failed_run, locate)
            except CourseError as error:
                task.finding = Finding(_error("correctness", error))
    results = [
        verdicts.task_result(task.key.task.name, task.key.task.shares, task.finding, task.extras)
        for task in tasks
    ]
    return verdicts.with_likely_causes(results, session.uses)


def _on_hidden_inputs(session: Session, rivals: Rivals, key: Key, locate: Locate) -> _Progress:
    try:
        hidden = key.hidden
    except CourseError as error:
        return _Progress(key, Finding(_error("correctness", error)))
    run = session.run(hidden.request, key.target.seconds)
    if hidden.suite.failures(run.outcomes):
        if not verdicts.was_never_called(run):
            session.close()  # whatever a wrong answer did to its process must not cost the next
        return _Progress(key, failed_run=run)

    def accuracy() -> Check:
        run = session.run(key.hard.request, key.target.seconds)
        return verdicts.accuracy_check(key.hard.suite, run, key.target, locate)

    extras = []
    if key.task.accuracy_check:
        extras.append(_unless_course_fails("accuracy", accuracy))
    if key.task.timing_check:
        extras.append(_unless_course_fails("timing", lambda: race(session, rivals, key, locate)))
    return _Progress(key, extras=extras)


def _explain(session: Session, key: Key, run: Run, locate: Locate) -> Finding:
    suite, public = key.hidden.suite, None
    if verdicts.is_worth_showing(suite, run):
        public = key.public.suite, session.run(key.public.request, key.target.seconds)
    suspects = [] if run.fatal or verdicts.was_never_called(run) else key.suspects
    return verdicts.failed_correctness(suite, run, suspects, public, locate)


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
