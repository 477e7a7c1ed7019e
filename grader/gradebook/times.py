"""Dates as people and programs write them. One that could mean two things is refused."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

UNLIMITED = "unlimited"
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION = re.compile(
    r"\+?(\d{1,4}(?:[.,]\d{1,2})?) *(min|minutes?|h|hrs?|hours?|d|days?|w|weeks?)", re.IGNORECASE
)
_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)(?:\.(\d+))? ?(?:Z|UTC|GMT|([+-])(\d\d):?(\d\d)?)?"
)
_EXAMPLE = "Write it like 2027-01-15 23:59."


def read_extension(
    text: str, zone: tzinfo | None, due: datetime | None, standing: bool = False
) -> str:
    """Return an extension in the form that `extended` takes, or raise ValueError like `read_time`.

    It is "unlimited", a span such as `2 days` or `36h`, or a deadline. A `standing` one is for
    every work, and so cannot be a deadline.
    """
    if text.casefold() == UNLIMITED:
        return UNLIMITED
    if _DURATION.fullmatch(text):
        if due is None and not standing:
            raise ValueError(
                f"course.toml sets no deadline to extend by {text}. "
                "Set one, or give the new date here."
            )
        return text
    if standing or re.fullmatch(r"[-+\d.,]{1,4}", text):
        raise ValueError(f"the extension {text[:60]} needs a unit, as in '2 days' or '36 hours'.")
    deadline = read_time(text, zone)
    if due and deadline < due:
        raise ValueError(
            f"the extension {text} ends before everyone's deadline, {due:%Y-%m-%d %H:%M}. "
            "Correct it, or delete it."
        )
    return deadline.isoformat()


def extended(due: datetime | None, extension: str) -> datetime | None:
    """Return the deadline after an extension. It is None if there is none, or it is unlimited.

    Across a change of the clocks, days and weeks keep the time of day, and hours are real hours.
    """
    match = _DURATION.fullmatch(extension)
    if match is None:
        return None if extension == UNLIMITED else datetime.fromisoformat(extension)
    if due is None:
        return None
    unit = _UNITS[match[2][0].lower()]
    span = timedelta(**{unit: float(match[1].replace(",", "."))})
    if unit in ("days", "weeks"):
        return due + span
    return (due.astimezone(timezone.utc) + span).astimezone(due.tzinfo)


def read_time(text: str, zone: tzinfo | None) -> datetime:
    """Return the moment in `text`, which is in `zone` unless it says otherwise.

    A date alone means its last minute. Raises ValueError, with a sentence for the user.
    """
    from dateutil.parser import parse  # slow to import, and seldom needed

    def reading(default: datetime, **order: bool) -> datetime:
        return parse(text, default=default, tzinfos=_named_zone, **order)

    # What the text leaves out shows as a difference between two defaults.
    first, second = datetime(2004, 1, 1, 0), datetime(2008, 3, 3, 1)
    try:
        if re.search(r"(UTC|GMT) *[+-]", text):
            raise ValueError("programs disagree on which way such an offset points")
        moment, other = reading(first), reading(second)
        days = {moment.date()}
        if not re.match(r"\d{4}", text):
            days |= {reading(first, dayfirst=True).date(), reading(first, yearfirst=True).date()}
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text[:60]!r} is not a date that can be read. {_EXAMPLE}") from error
    if moment.date() != other.date() or not 1970 < moment.year < 3000:
        raise ValueError(f"{text[:60]!r} needs a day, a month and a year. {_EXAMPLE}")
    if len(days) > 1:
        readings = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days))
        raise ValueError(f"{text!r} could be {readings}. {_EXAMPLE}")
    if moment.hour != other.hour:
        moment = moment.replace(hour=23, minute=59)
    return in_zone(moment, zone)


def read_timestamp(text: str) -> datetime | None:
    """Return a time such as `2026-03-01 23:59:00.000000000 Z`. Without a zone it is in UTC.

    A zone's abbreviation gives None, since CST or IST may mean any of several zones.
    """
    if not (match := _TIMESTAMP.fullmatch(text.strip())):
        return None
    seconds, fraction, sign, hours, minutes = match.groups("")
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    try:
        zone = timezone(-offset if sign == "-" else offset)
        microseconds = int(fraction[:6].ljust(6, "0"))
        return datetime.fromisoformat(seconds).replace(microsecond=microseconds, tzinfo=zone)
    except ValueError:
        return None


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    """Return `moment`, taken to be in `zone` if it has none. Raises ValueError like `read_time`."""
    if moment.tzinfo:
        return moment
    if zone is None:
        raise ValueError(
            f"{moment:%Y-%m-%d %H:%M} has no time zone. "
            'At the top of course.toml, add a line such as: timezone = "America/Chicago"'
        )
    earlier, later = moment.replace(tzinfo=zone, fold=0), moment.replace(tzinfo=zone, fold=1)
    if earlier.utcoffset() != later.utcoffset():
        raise ValueError(
            f"the clocks change around {moment:%Y-%m-%d %H:%M} in {zone}, so it is ambiguous. "
            f"Add the offset, as in {earlier.isoformat()}."
        )
    return earlier


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise ValueError("abbreviations such as IST and CST each stand for several zones")
    return None
