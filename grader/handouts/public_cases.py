"""The public side of a task, as the self-check needs it. Nothing here is drawn from the secret."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..judging.calls import Inputs, Run, call_all
from ..judging.expectations import Anything, Between, Expectation, Parts
from ..judging.faults import Fault
from ..judging.shapes import as_numbers
from ..judging.suites import Suite
from ..tasks import Task, Variant
from ..tasks.drawing import PUBLIC, draw_hard_suite, draw_inputs, draw_suite, known_mistakes
from ..tasks.options import bind
from .briefing import briefing
from .selfcheck.bundle import PublicAnswerKey
from .selfcheck.packing import pack
from .selfcheck.timing import PublicTiming, Stopwatch, calibration_seconds, fastest, sketched

TIMING_BYTES = 20_000  # of one timing input as it travels; a larger one is not timed


def public_answer_key(task: Task, variant: Variant) -> PublicAnswerKey:
    """Return all that checks `task` under `variant`."""
    own = task.own(variant)
    suite = draw_suite(task, own, PUBLIC)
    text = briefing(task, own, suite)
    if task.variable:  # the value is the answer, and so is whatever a mistake makes of it
        shares = {"correctness": task.points}
        return PublicAnswerKey(own, text, shares, _shape_only(task, suite), (), None, None)
    mistakes = tuple(known_mistakes(task, own, suite))
    hard = draw_hard_suite(task, own, PUBLIC) if task.accuracy_check else None
    key = PublicAnswerKey(own, text, task.shares, suite, mistakes, hard, None)
    return replace(key, timing=_timing(task, own)) if task.timing_check else key


def _shape_only(task: Task, suite: Suite) -> Suite:
    free = task.judge_function or task.measure_part  # these may accept other shapes
    cases = tuple(
        case
        if case.is_test
        else replace(
            case, about="", expected=Anything() if free else _shape_of(case.output), output=None
        )
        for case in suite.cases
    )
    return replace(suite, cases=cases, measure=None, part_shares={})


def _shape_of(value: Any) -> Expectation:
    if isinstance(value, tuple):
        return Parts(tuple(map(_shape_of, value)))
    is_numeric = isinstance(value, np.ndarray | list | float | int)
    array = as_numbers(value, complex) if is_numeric else None
    if array is None or np.isnan(array).any() or array.imag.any():
        return Anything()
    return Between(np.full(array.shape, -np.inf), np.inf)


def _timing(task: Task, variant: Variant) -> PublicTiming | None:
    """Return the timing check, or None if its input cannot be drawn again from a sketch."""
    check = task.timing_check
    assert check is not None
    sketches = sketched(draw_inputs(task, variant, check.case, PUBLIC, 0))
    if len(pack(sketches)) > TIMING_BYTES:
        return None
    baseline, target = bind(check.baseline, variant), task.target(variant)

    def call(inputs: Inputs) -> tuple[Run, float]:
        stopwatch = Stopwatch()
        return Run(call_all(baseline, target, [inputs], timer=stopwatch)), stopwatch.seconds

    seconds = fastest(call, sketches)
    if isinstance(seconds, Fault):
        return None
    return PublicTiming(sketches, seconds / calibration_seconds(), check.limit, check.hint)
