"""How late an attempt was, and what that costs. The dates of files play no part."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from .attempts import Attempt, Delivery
from .policy import Policy

WIDEST_ZONE_GAP = timedelta(hours=23)  # between the clocks of two people
_MINUTE = timedelta(minutes=1)
_TWO_CLOCKS = (
    "The worksheet's time contradicts its status, so it may be in another zone. You can also set "
    "this deadline and the course's time zone in the LMS, and download the worksheet again."
)


@dataclass(frozen=True)
class Lateness:
    """What is known of an attempt's lateness. Whatever is not known is None."""

    due: datetime | None = None  # this student's deadline, after any extension
    submitted: datetime | None = None
    late: bool | None = False
    by: timedelta | None = None
    percent: float | None = 0  # of the score that is lost
    cause: str = ""  # why a time that the LMS gave was not used
    slip_days: int = 0  # that were spent to bring it down to `percent`
    depends_on: str = ""  # earlier work, if the slip days that it leaves are not known

    def __str__(self) -> str:
        if not self.late:
            return "on time" if self.late is False else "time unknown"
        if self.by is None:
            return "late"
        hours, minutes = divmod(self.by.seconds // 60, 60)
        parts = (self.by.days, "d"), (hours, "h"), (minutes, "min")
        return " ".join(f"{count} {unit}" for count, unit in parts if count) + " late"


def lateness(
    attempts: Sequence[Attempt],
    given: Sequence[datetime | None],
    policy: Policy,
    extension: datetime | None,
    never_late: bool,
) -> list[Lateness]:
    """Return the lateness of each of a student's attempts, which are given oldest first.

    `given` holds, for each attempt, any time that replaces the one that it came with.
    """
    found: list[Lateness] = []
    for attempt, time in zip(reversed(attempts), reversed(given), strict=True):
        submitted = time or attempt.delivery.submitted
        if submitted and policy.zone:
            submitted = submitted.replace(tzinfo=submitted.tzinfo or policy.zone)
            submitted = submitted.astimezone(policy.zone)
        if never_late:
            found.append(Lateness(None, submitted))
        else:
            followed_in_time = bool(found) and found[-1].late is False
            late = _of(attempt, submitted, followed_in_time, policy, extension)
            found.append(late if time else _held_against_status(late, attempt.delivery, policy))
    return found[::-1]


def _held_against_status(late: Lateness, delivery: Delivery, policy: Policy) -> Lateness:
    """Check a worksheet's time, which may be in another zone, against the lateness that it states.

    If the two disagree by enough to change the penalty, the lateness is unknown.
    """
    time, due = late.submitted, late.due
    is_exact = bool(delivery.submitted and delivery.submitted.tzinfo)
    if delivery.late_by is None or is_exact or not (time and due and policy.due):
        return late
    unknown = Lateness(due, None, delivery.late or None, None, None, _TWO_CLOCKS)
    if not delivery.late:
        is_near = (late.by or timedelta()) <= WIDEST_ZONE_GAP
        if late.by and is_near and delivery.late is False:
            return Lateness(due)
        return unknown if late.percent and (is_near or delivery.late is False) else late

    by = timedelta(seconds=delivery.late_by)
    stated = policy.due.astimezone(timezone.utc) + by
    rounding = timedelta(hours=1) if by.days else _MINUTE
    is_shifted = rounding + _MINUTE < abs(time - stated) < WIDEST_ZONE_GAP
    if not is_shifted:
        return late
    percents = {policy.late.percent_lost(_past(due, t)) for t in (stated, stated + rounding)}
    if percents != {late.percent}:
        return unknown
    by = _past(due, stated)
    return Lateness(due, stated.astimezone(time.tzinfo), bool(by), by or None, late.percent)


def _of(
    attempt: Attempt,
    submitted: datetime | None,
    followed_in_time: bool,
    policy: Policy,
    extension: datetime | None,
) -> Lateness:
    due, flagged = extension or policy.due, attempt.delivery.late
    if due and submitted:
        by = _past(due, submitted.replace(tzinfo=submitted.tzinfo or due.tzinfo))
        return Lateness(due, submitted, bool(by), by or None, policy.late.percent_lost(by))
    if due is None and not flagged:
        return Lateness(None, submitted)

    # Without a time there are still bounds: work came before it was first graded.
    most = _past(due, attempt.received) if due and attempt.received else timedelta.max
    surely_late = bool(flagged and not extension)
    if surely_late:
        most = timedelta.max  # the LMS's deadline may not be ours
    elif not most or flagged is False or followed_in_time:
        return Lateness(due)
    least, greatest = map(policy.late.percent_lost, (_MINUTE * surely_late, most))
    return Lateness(due, submitted, surely_late or None, None, least if least == greatest else None)


def _past(due: datetime, moment: datetime) -> timedelta:
    """Return the whole minutes from `due` to `moment`: all of the deadline's minute is in time."""
    # Python subtracts two times in one zone by the clock, which is wrong when the clocks change.
    span = moment.astimezone(timezone.utc) - due.astimezone(timezone.utc)
    return max(span // _MINUTE, 0) * _MINUTE
