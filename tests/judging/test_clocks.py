"""Timing with a clock that moves in long steps."""

import itertools

import pytest

from grader.judging.clocks import mean_seconds, step_of


def test_the_step_of_a_coarse_clock_is_found():
    readings = itertools.count()
    assert step_of(lambda: next(readings) // 50 * 0.016) == pytest.approx(0.016)
    assert step_of(lambda: next(readings) * 1e-7) == 0


@pytest.mark.parametrize("seconds", [0.0003, 0.004, 0.05, 2])
def test_a_call_is_repeated_until_its_time_means_something(seconds):
    ticks = (int(calls * seconds / 0.01) for calls in itertools.count())
    readings = (0.01 * (after - before) for before, after in itertools.pairwise(ticks))
    assert mean_seconds(lambda: next(readings), 0.01) == pytest.approx(seconds, rel=0.1)


def test_a_time_is_never_zero_and_a_fine_clock_is_read_once():
    assert mean_seconds(lambda: 0.0, 0.01) > 0
    assert mean_seconds(iter([0.002]).__next__, 0) == 0.002
