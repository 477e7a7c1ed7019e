"""Times as programs write them. `times` reads those that people type."""

import re
from datetime import datetime, timedelta, timezone

_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)(?:\.(\d+))? ?(?:Z|UTC|GMT|([+-])(\d\d):?(\d\d)?)?"
)


def read_timestamp(text: str) -> datetime | None:
    """Return a time such as `2026-03-01 23:59:00.000000000 Z`. Without a zone it is in UTC.

    A zone's abbreviation gives None, since CST or IST may mean any of several zones.
    """
    if not (match := _TIME.fullmatch(text.strip())):
        return None
    seconds, fraction, sign, hours, minutes = match.groups("")
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    try:
        zone = timezone(-offset if sign == "-" else offset)
        microseconds = int(fraction[:6].ljust(6, "0"))
        return datetime.fromisoformat(seconds).replace(microsecond=microseconds, tzinfo=zone)
    except ValueError:
        return None
