"""Slip days: each student's budget, for the term, of days by which a deadline may be missed.

They are spent without asking, in the order of the deadlines, and only where they save points.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta

from .lateness import Lateness
from .policy import LatePolicy

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class SlipDays:
    """How many slip days a student has left.

    `least` and `most` differ while the lateness of some earlier work, `unsettled`, is not known.
    """

    least: int
    most: int
    unsettled: str = ""


def days_left(budget: int, spent: Iterable[tuple[str, int | None]]) -> SlipDays:
    """Return what is left after each named work has spent so many days, or an unknown number."""
    left = SlipDays(budget, budget)
    for label, days in spent:
        if days is None:
            left = SlipDays(0, left.most, left.unsettled or label)
        else:
            left = SlipDays(max(left.least - days, 0), left.most - days, left.unsettled)
    return left


def with_slip_days(late: Lateness, policy: LatePolicy, left: SlipDays) -> Lateness:
    """Return the lateness once the fewest days have been spent that give the least penalty."""
    if not left.most:
        return late
    if late.by is None:
        return replace(late, percent=None)
    by = late.by
    percent, days = _cheapest(by, policy, left.most)
    if _cheapest(by, policy, left.least)[0] != percent:
        return replace(late, percent=None, depends_on=left.unsettled)
    return replace(late, percent=percent, slip_days=days)


def _cheapest(late: timedelta, policy: LatePolicy, days: int) -> tuple[float, int]:
    choices = range(min(days, math.ceil(late / _DAY)) + 1)
    return min((policy.percent_lost(late - spent * _DAY), spent) for spent in choices)
