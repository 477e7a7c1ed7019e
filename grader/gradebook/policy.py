"""The rules in `course.toml`: deadlines, the late policy, and which attempt counts."""

import difflib
import math
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from ..errors import CourseError, unknown
from .book import Gradebook
from .times import in_zone, read_time
from .work import Work

_SECTIONS = {"assignment": "assignments", "quiz": "quizzes"}
_SHARED = ("attempts", "late")  # set for the course, and again for any one assignment or quiz
_ABBREVIATED = {
    "EST": "America/New_York",
    "CST": "America/Chicago",
    "MST": "America/Denver",
    "PST": "America/Los_Angeles",
    "BST": "Europe/London",
    "CEST": "Europe/Berlin",
    "IST": "Asia/Kolkata",
    "AEST": "Australia/Sydney",
}
_PERIODS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "once": timedelta.max}


@dataclass(frozen=True)
class LatePolicy:
    """`percent` of the score is lost for each day or hour that has begun, or once."""

    percent: float = 0
    per: str = "day"
    grace_minutes: float = 0
    max_percent: float = 100
    zero_after_days: float = math.inf

    def percent_lost(self, late: timedelta) -> float:
        if late / timedelta(minutes=1) <= self.grace_minutes:
            return 0
        if late / timedelta(days=1) > self.zero_after_days:
            return 100
        return min(self.percent * math.ceil(late / _PERIODS[self.per]), self.max_percent)


@dataclass(frozen=True)
class Policy:
    """The rules for one assignment or quiz."""

    zone: tzinfo | None = None
    due: datetime | None = None
    late: LatePolicy = LatePolicy()
    best: bool = False  # the best attempt counts, and not the latest


def known_names(book: Gradebook) -> dict[str, set[str]]:
    """Return the names of the assignments and quizzes in the course or its gradebook, by kind."""
    names = {
        "assignment": set(book.course.assignment_names),
        "quiz": {path.stem for path in book.course.root.glob("quizzes/*.toml")},
    }
    for work in book.works():
        names[work.kind].add(work.name)
    return names


def read_policy(book: Gradebook, work: Work) -> Policy:
    """Return the rules for `work`."""
    settings, section = book.course.settings, _SECTIONS[work.kind]
    names = known_names(book)[work.kind] | {work.name}
    _refuse_misspelt(settings, names)
    everyone = _table(settings, section, names, work.kind)
    own = _table(everyone, work.name, ("due", *_SHARED), "setting", f"{section}.")
    where = f"{section}.{work.name}."

    attempts = own.get("attempts", settings.get("attempts", "latest"))
    if attempts not in ("latest", "best"):
        raise _error("attempts", f'it must be "latest" or "best", not {attempts!r}.')
    keys = [field.name for field in fields(LatePolicy)]
    late = _table(settings, "late", keys, "setting") | _table(own, "late", keys, "setting", where)
    zone = _zone(settings.get("timezone"))
    try:
        due = _deadline(own["due"], zone) if "due" in own else None
    except ValueError as error:
        raise _error(f"{where}due", str(error)) from error
    if due is None and (pulled := book.get(work, "lms", "due")):
        due = datetime.fromisoformat(pulled)
    if due and zone:
        due = due.astimezone(zone)  # so that an extension of days follows the course's clocks
    return Policy(zone or (due.tzinfo if due else None), due, _late(late), attempts == "best")


def _refuse_misspelt(settings: dict[str, Any], names: Collection[str]) -> None:
    """Refuse what was surely meant as a rule, since ignoring it would change grades."""
    ours = ["timezone", *_SHARED, *_SECTIONS.values()]
    for key in settings.keys() - ours:
        if key in ("due", "deadline", "deadlines", *names):
            raise _error(key, "set a deadline as `due = ...` under [assignments.NAME].")
        if key == "quiz" or difflib.get_close_matches(key.lower(), ours, cutoff=0.7):
            raise _error(key, unknown("setting", key, ours))


def _table(
    parent: dict[str, Any], key: str, known: Collection[str], kind: str, where: str = ""
) -> dict[str, Any]:
    table = parent.get(key, {})
    if not isinstance(table, dict):
        raise _error(where + key, f"it must be a section, headed [{where}{key}].")
    for name in table:
        if name in ("timezone", "attempts") and name not in known:
            raise _error(f"{where}{key}.{name}", "move this line up, above the first [section].")
        if name not in known:
            raise _error(f"[{where}{key}]", unknown(kind, name, known))
    return table


def _late(settings: dict[str, Any]) -> LatePolicy:
    for name, value in settings.items():
        if name == "per":
            if value not in list(_PERIODS):
                raise _error("late.per", f'it must be "day", "hour" or "once", not {value!r}.')
        elif type(value) not in (int, float) or not value >= 0:
            raise _error(f"late.{name}", f"it must be a number of 0 or more, not {value!r}.")
        elif name.endswith("percent") and value > 100:
            raise _error(f"late.{name}", f"it must be at most 100, not {value!r}.")
    return LatePolicy(**settings)


def _zone(name: Any) -> tzinfo | None:
    if name is None:
        return None
    import zoneinfo

    if example := _ABBREVIATED.get(str(name).upper().replace("DT", "ST")):
        # A few of these are zones to the system, but ones whose clocks never change.
        advice = f'Name a city that keeps your time, as in "{example}".'
        raise _error("timezone", f"{name!r} does not say when the clocks change. {advice}")
    try:
        return zoneinfo.ZoneInfo(str(name))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        cities = [zone for zone in zoneinfo.available_timezones() if "/" in zone]
        city = "/" + str(name).rpartition("/")[2].replace(" ", "_").casefold()
        near = sorted(zone for zone in cities if zone.casefold().endswith(city))
        near = near or difflib.get_close_matches(str(name), cities, n=1, cutoff=0.8)
        example = near[0] if near else "America/Chicago"
        raise _error("timezone", f'{name!r} is unknown. Try one like "{example}".') from error


def _deadline(value: Any, zone: tzinfo | None) -> datetime:
    if isinstance(value, datetime):
        return in_zone(value, zone)
    if isinstance(value, date):
        return in_zone(datetime.combine(value, time(23, 59)), zone)
    return read_time(str(value), zone)


def _error(key: str, message: str) -> CourseError:
    return CourseError(f"course.toml, {key}: {message}")
