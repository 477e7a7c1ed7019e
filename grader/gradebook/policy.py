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
_TERM = ("categories", "extra_credit", "letters", "slip_days")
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
    takes_slip_days: bool = False


def known_names(book: Gradebook) -> dict[str, set[str]]:
    """Return the names of the assignments and quizzes in the course or its gradebook, by kind."""
    names = {
        "assignment": set(book.course.assignment_names),
        "quiz": {path.stem for path in book.course.root.glob("quizzes/*.toml")},
    }
    for work in book.works():
        names[work.kind].add(work.name)
    return names


def read_policy(book: Gradebook, work: Work, known: dict[str, set[str]] | None = None) -> Policy:
    """Return the rules for `work`. `known` saves asking for `known_names` again."""
    settings, heading = book.course.settings, _SECTIONS[work.kind]
    names = (known or known_names(book))[work.kind] | {work.name}
    _refuse_misspelt(settings, names)
    everyone = section(settings, heading, names, work.kind)
    own = section(everyone, work.name, ("due", "slip_days", *_SHARED), "setting", f"{heading}.")
    where = f"{heading}.{work.name}."

    attempts = own.get("attempts", settings.get("attempts", "latest"))
    if attempts not in ("latest", "best"):
        raise setting_error("attempts", f'it must be "latest" or "best", not {attempts!r}.')
    keys = [field.name for field in fields(LatePolicy)]
    late = section(settings, "late", keys, "setting") | section(own, "late", keys, "setting", where)
    zone = _zone(settings.get("timezone"))
    try:
        due = _deadline(own["due"], zone) if "due" in own else None
    except ValueError as error:
        raise setting_error(f"{where}due", str(error)) from error
    if due is None and (pulled := book.get(work, "lms", "due")):
        due = datetime.fromisoformat(pulled)
    if due and zone:
        due = due.astimezone(zone)  # so that an extension of days follows the course's clocks
    allowed = own.get("slip_days", work.kind == "assignment")
    if not isinstance(allowed, bool):
        raise setting_error(f"{where}slip_days", "here it is true or false. [term] has the number.")
    takes_slip_days = bool(allowed and slip_day_budget(settings))
    zone = zone or (due.tzinfo if due else None)
    return Policy(zone, due, _late(late), attempts == "best", takes_slip_days)


def term_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the section `[term]`."""
    if isinstance(settings.get("term"), str):  # a note such as "Spring 2027" sets no rule
        return {}
    return section(settings, "term", _TERM, "setting")


def slip_day_budget(settings: dict[str, Any]) -> int:
    """Return how many slip days each student has for the term."""
    return whole_number(term_settings(settings).get("slip_days", 0), "term.slip_days")


def whole_number(value: Any, key: str) -> int:
    if type(value) is not int or value < 0:
        raise setting_error(key, f"it must be a whole number of 0 or more, not {value!r}.")
    return value


def _refuse_misspelt(settings: dict[str, Any], names: Collection[str]) -> None:
    """Refuse what was surely meant as a rule, since ignoring it would change grades."""
    ours = ["timezone", "term", *_SHARED, *_SECTIONS.values()]
    for key in settings.keys() - ours:
        if key in _TERM:
            raise setting_error(key, "this belongs under [term].")
        if key in ("due", "deadline", "deadlines", *names):
            raise setting_error(key, "set a deadline as `due = ...` under [assignments.NAME].")
        if key == "quiz" or difflib.get_close_matches(key.lower(), ours, cutoff=0.7):
            raise setting_error(key, unknown("setting", key, ours))


def section(
    parent: dict[str, Any], key: str, known: Collection[str] | None, kind: str, where: str = ""
) -> dict[str, Any]:
    """Return a section of the settings, whose keys must be among `known` unless that is None."""
    table = parent.get(key, {})
    if not isinstance(table, dict):
        raise setting_error(where + key, f"it must be a section, headed [{where}{key}].")
    if known is None:
        return table
    for name in table:
        if name in ("timezone", "attempts") and name not in known:
            raise setting_error(
                f"{where}{key}.{name}", "move this line up, above the first [section]."
            )
        if name not in known:
            raise setting_error(f"[{where}{key}]", unknown(kind, name, known))
    return table


def _late(settings: dict[str, Any]) -> LatePolicy:
    for name, value in settings.items():
        if name == "per":
            if value not in list(_PERIODS):
                raise setting_error(
                    "late.per", f'it must be "day", "hour" or "once", not {value!r}.'
                )
        elif type(value) not in (int, float) or not value >= 0:
            raise setting_error(f"late.{name}", f"it must be a number of 0 or more, not {value!r}.")
        elif name.endswith("percent") and value > 100:
            raise setting_error(f"late.{name}", f"it must be at most 100, not {value!r}.")
    return LatePolicy(**settings)


def _zone(name: Any) -> tzinfo | None:
    if name is None:
        return None
    import zoneinfo

    if example := _ABBREVIATED.get(str(name).upper().replace("DT", "ST")):
        # A few of these are zones to the system, but ones whose clocks never change.
        advice = f'Name a city that keeps your time, as in "{example}".'
        raise setting_error("timezone", f"{name!r} does not say when the clocks change. {advice}")
    try:
        return zoneinfo.ZoneInfo(str(name))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        cities = [zone for zone in zoneinfo.available_timezones() if "/" in zone]
        city = "/" + str(name).rpartition("/")[2].replace(" ", "_").casefold()
        near = sorted(zone for zone in cities if zone.casefold().endswith(city))
        near = near or difflib.get_close_matches(str(name), cities, n=1, cutoff=0.8)
        example = near[0] if near else "America/Chicago"
        raise setting_error(
            "timezone", f'{name!r} is unknown. Try one like "{example}".'
        ) from error


def _deadline(value: Any, zone: tzinfo | None) -> datetime:
    if isinstance(value, datetime):
        return in_zone(value, zone)
    if isinstance(value, date):
        return in_zone(datetime.combine(value, time(23, 59)), zone)
    return read_time(str(value), zone)


def setting_error(key: str, message: str) -> CourseError:
    return CourseError(f"course.toml, {key}: {message}")
