"""The public side of a task, as the self-check needs it. Nothing here is drawn from the secret."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from ..judging.calls import Inputs, Run, Timer, call_all
from ..judging.expectations import Anything, Between, Expectation, Parts
from ..judging.faults import Fault
from ..judging.shapes import as_numbers
from ..judging.suites import Suite
from ..tasks import Task, Variant
from ..tasks.drawing import PUBLIC, draw_hard_suite, draw_inputs, draw_suite, known_mistakes
from ..tasks.options import bind
from .briefing import briefing
from .selfcheck.bundle import Kit, pack
from .selfcheck.timing import Race, calibration_seconds, fastest, sketched

RACE_BYTES = (
    20_000  # of one timing input as it travels; a larger one is not timed in the self-check
)


def make_kit(task: Task, variant: Variant) -> Kit:
    """Return all that checks `task` under `variant`."""
    own = task.own(variant)
    suite = draw_suite(task, own, PUBLIC)
    text = briefing(task, own, suite)
    if task.variable:  # the value is the answer, and so is whatever a mistake makes of it
        shares = {"correctness": task.points}
        return Kit(own, text, shares, _shape_only(task, suite), (), None, None)
    suspects = tuple(known_mistakes(task, own, suite))
    hard = draw_hard_suite(task, own, PUBLIC) if task.accuracy_check else None
    kit = Kit(own, text, task.shares, suite, suspects, hard, None)
    return replace(kit, race=_race(task, own)) if task.timing_check else kit


def _shape_only(task: Task, suite: Suite) -> Suite:
    free = task.judge_function or task.measure_part  # these may accept other shapes
    cases = tuple(
        replace(
            case, about="", expected=Anything() if free else _shape_of(case.output), output=None
        )
        for case in suite.cases
    )
    return replace(suite, cases=cases, measure=None, part_shares={})


def _shape_of(value: Any) -> Expectation:
    if isinstance(value, tuple):
        return Parts(tuple(map(_shape_of, value)))
    array = (
        as_numbers(value, complex) if isinstance(value, np.ndarray | list | float | int) else None
    )
    if array is None or np.isnan(array).any() or array.imag.any():
        return Anything()
    return Between(np.full(array.shape, -np.inf), np.inf)


def _race(task: Task, variant: Variant) -> Race | None:
    """Return the timing check, or None if its input cannot be drawn again from a sketch."""
    check = task.timing_check
    assert check is not None
    sketches = sketched(draw_inputs(task, variant, check.case, PUBLIC, 0))
    if len(pack(sketches)) > RACE_BYTES:
        return None
    rival, target = bind(check.baseline, variant), task.target(variant)

    def call(inputs: Inputs, timer: Timer) -> Run:
        return Run(call_all(rival, target, [inputs], timer=timer))

    [seconds] = fastest(call, sketches, nullcontext).outcomes
    if isinstance(seconds, Fault):
        return None
    return Race(sketches, seconds / calibration_seconds(), check.limit, check.hint)
