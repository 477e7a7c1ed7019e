"""One student's own deadline, and how late their attempts are after extensions and slip days."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from .attempts import Attempt
from .decisions import Decided, Decisions
from .lateness import Lateness, lateness
from .slip_days import with_slip_days
from .times import UNLIMITED, extended

_NO_DEADLINE = "They have a standing extension, so set the deadline in course.toml too."


def lateness_of(
    student: str,
    attempts: Sequence[Attempt],
    decisions: Decisions,
    extension: datetime | None,
    never_late: bool,
) -> list[Lateness]:
    """Return the lateness of each attempt, given what `own_deadline` returned."""
    policy = decisions.policy
    given = [decisions.time_of(attempt) for attempt in attempts]
    late = lateness(attempts, given, policy, extension, never_late)
    if not (policy.due or extension) and _standing_extension(student, decisions):
        # The LMS calls work late by a deadline that we do not know, and so cannot extend.
        late = [replace(t, percent=None, cause=_NO_DEADLINE) if t.percent else t for t in late]
    if decisions.slip_days_left and any(each.percent != 0 for each in late):
        left = decisions.slip_days_left(student)
        late = [t if t.percent == 0 else with_slip_days(t, policy.late, left) for t in late]
    return late


def own_deadline(student: str, decisions: Decisions) -> tuple[datetime | None, bool]:
    """Return a student's deadline if it is not everyone's, and whether they are never late.

    A standing extension applies unless the instructor gave one for this work, or the LMS gave more.
    """
    own = decisions.decided.get(student, {}).get("extension")
    standing = _standing_extension(student, decisions)
    if not (own or standing):
        return None, False
    given = [own.value] if own else []
    if standing and (own is None or own.origin == "lms"):
        given.append(standing.value)
    if UNLIMITED in given:
        return None, True
    policy = decisions.policy
    deadline = max(filter(None, (extended(policy.due, each) for each in given)), default=None)
    return deadline and deadline.astimezone(policy.zone or deadline.tzinfo), False


def _standing_extension(student: str, decisions: Decisions) -> Decided | None:
    from_file = decisions.decided.get(student, {}).get("standing")
    return decisions.standing.get(student, {}).get("extension") or from_file
