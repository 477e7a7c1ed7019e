"""Judging a student's work on the public cases, with the grader's own judges."""

import os
import random
import tempfile
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...judging import verdicts
from ...judging.calls import Inputs, Run, Timer, separate
from ...judging.faults import Fault
from ...judging.records import Check, TaskResult
from ...judging.suites import Suite
from ...judging.text import feedback_lines
from ...loading.cells import places
from .bundle import Bundle, Kit
from .timing import Race, calibration_seconds, fastest
from .watchdog import watched
from .work import Work

_RIGHT = verdicts.Finding(Check("correctness", "passed", "Right on every public case."))
_UNTIMED = Check("timing", "skipped", "It cannot be timed here. Grading will time it.")
_WELL_SHAPED = verdicts.Finding(
    Check("correctness", "passed", "It has the right shape. Only grading checks its value.")
)


def check_tasks(
    bundle: Bundle, variant: Mapping[str, str], work: Work, tasks: Iterable[str]
) -> list[TaskResult]:
    """Return the result of each of `tasks`. Their scores mean nothing: timing is only advice."""
    kits = [bundle.kit(task, variant) for task in tasks]
    data = {**work.data, **{name: bundle.files[name] for name in bundle.index.data}}
    with as_at_grading(data):
        results = [_check(kit, work) for kit in kits]
    return verdicts.with_likely_causes(results, work.answers.uses)


def passed(result: TaskResult) -> bool:
    return all(check.outcome == "passed" for check in result.checks if check.kind != "timing")


def seems_slow(result: TaskResult) -> bool:
    return any(check.kind == "timing" and check.outcome == "failed" for check in result.checks)


def result_text(result: TaskResult) -> str:
    """Return the verdict on one task, and the feedback of each check that was made."""
    verdict = "passed, but may be too slow" if seems_slow(result) else "passed"
    lines = [f"{result.name}: {verdict if passed(result) else 'FAILED'}"]
    for check in result.checks if result.checks[0].outcome == "passed" else result.checks[:1]:
        kind = "timing (advisory)" if check.kind == "timing" else check.kind
        lines.append(f"  {kind}: {check.message.removeprefix(f'{result.name}: ')}")
        lines += (textwrap.indent(line, "    ") for line in feedback_lines(check))
    return "\n".join(lines)


def write_missing(files: Mapping[str, bytes], folder: Path) -> None:
    """Put `files` in `folder`, leaving alone any that are there."""
    for name, content in files.items():
        if not os.path.lexists(path := folder / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


@contextmanager
def as_at_grading(data: Mapping[str, bytes]) -> Iterator[None]:
    """Work in a folder that holds only `data`, and give the student's generators back after."""
    home, states = os.getcwd(), (random.getstate(), np.random.get_state())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        write_missing(data, Path(scratch))
        os.chdir(scratch)
        try:
            yield
        finally:
            os.chdir(home)
            random.setstate(states[0])
            np.random.set_state(states[1])


def run_on(work: Work, suite: Suite, inputs: Sequence[Inputs]) -> Run:
    """Call the answer to the task of `suite` on its own copy of `inputs`, under the watchdog."""
    return watched(partial(work.answers.run, suite.target, separate(inputs), suite.seed))


def _check(kit: Kit, work: Work) -> TaskResult:
    suite, target, locate = kit.suite, kit.suite.target, partial(places, work.cells)
    run = run_on(work, suite, suite.inputs)
    if suite.failures(run.outcomes) or run.fatal:
        if work.live:  # the student has seen each error as it came, and may have mended it since
            run = replace(run, setback=None)
        shown = None if run.fatal else (suite, run)
        finding = verdicts.failed_correctness(suite, run, kit.suspects, shown, locate)
        return verdicts.task_result(target.name, kit.shares, finding)
    extras = []
    if kit.hard:
        run = run_on(work, suite, kit.hard.inputs)
        extras.append(verdicts.accuracy_check(kit.hard, run, target, locate))
    if "timing" in kit.shares:
        extras.append(_timing(kit, kit.race, work) if kit.race else _UNTIMED)
    finding = _WELL_SHAPED if target.variable else _RIGHT
    return verdicts.task_result(target.name, kit.shares, finding, extras)


def _timing(kit: Kit, race: Race, work: Work) -> Check:
    target = kit.suite.target

    def call(inputs: Inputs, timer: Timer) -> Run:
        return work.answers.run(target, [inputs], kit.suite.seed, timer, racing=True)

    run = watched(partial(fastest, call, race.sketches))
    if run.fatal:
        check = verdicts.fault_check(
            "timing", run.fatal, target, lambda _: (), "on a large input, "
        )
        return replace(check, hint=race.hint)
    if isinstance(run.outcomes[0], Fault):  # the redrawn input may not suit this method
        return _UNTIMED
    ratio = run.outcomes[0] / (race.cost * calibration_seconds())
    return verdicts.timing_check(target.name, ratio, race.limit, race.hint)
