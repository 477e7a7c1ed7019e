"""Pairing Moodle's files with its worksheet, and with the attempts that came before.

The two are downloaded separately, so either may be the older. The zip gives no time of submission,
and the worksheet does not say which files it speaks of.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from ...gradebook import Attempt, Delivery
from ...gradebook.attempts import digests, seconds
from ...gradebook.lateness import WIDEST_ZONE_GAP
from ..downloads.arrivals import Arrival, Expected
from .roster import Worksheet

ZONE_STEP = 15 * 60  # seconds; all time zones differ by multiples of this

_TO_ACCEPT = "To grade it as it is, give its time in adjustments.csv, under `submitted`."
DRAFT = f"This is a draft, which was not submitted in Moodle. {_TO_ACCEPT}"
_STALE = (
    "The worksheet says that this was changed on {:%Y-%m-%d at %H:%M}, but these files seem older. "
    f"Download the submissions again. {_TO_ACCEPT}"
)
_RETURNED = (
    "These files came before, and others came after them, so which are the latest is not known. "
    f"Grade Moodle's zip with its worksheet as the roster. {_TO_ACCEPT}"
)


@dataclass(frozen=True)
class _Clocks:
    """What the whole class shows of the clocks in one download. Differences are in seconds."""

    zone: tzinfo | None
    zip_ahead: int | None  # of the worksheet; None if the dates in the zip say nothing
    sheet_ahead: int | None  # of an earlier worksheet, downloaded in another zone

    def minute(self, attempt: Attempt) -> int | None:
        """Return the time of a stored attempt, as a worksheet in the course's zone would."""
        time = attempt.delivery.submitted
        return seconds(on_the_wall(time, self.zone)) if time else None

    def uploaded_after(self, delivery: Delivery) -> int | None:
        """Return how long after the worksheet's time the newest file was uploaded."""
        if self.zip_ahead is None or not (delivery.changed and delivery.submitted):
            return None
        return delivery.changed - self.zip_ahead - seconds(delivery.submitted)

    def had_not_come(self, time: datetime, by: float | None) -> bool:
        """Is the worksheet's `time` later than the timestamp `by`, and yet in the past?"""
        moment = time.replace(tzinfo=self.zone).timestamp() - (self.sheet_ahead or 0)
        return by is not None and by < moment < datetime.now().timestamp()


def with_worksheet(arrivals: list[Arrival], expected: Expected) -> Iterator[Arrival]:
    """Yield the arrivals with their times, and their places among their authors' attempts."""
    if isinstance(expected.roster, Worksheet):
        rows = expected.roster.rows.values()
        has_deadline = any(row.late_by is not None or row.is_overdue for row in rows)
        arrivals = [_with_row(arrival, expected.roster, has_deadline) for arrival in arrivals]
    earlier = [[a for a in expected.earlier(x) if a.delivery.source == "moodle"] for x in arrivals]
    clocks = _clocks([arrival.delivery for arrival in arrivals], earlier, expected.zone)
    for arrival, stored in zip(arrivals, earlier, strict=True):
        files = digests(arrival.load().files) if stored else {}
        delivery = _checked_by_dates(arrival.delivery, clocks)
        place = _placed_by_time if delivery.submitted else _placed_by_date
        yield replace(arrival, delivery=place(delivery, files, stored, clocks))


def on_the_wall(time: datetime, zone: tzinfo | None) -> datetime:
    """Return a time as a worksheet has it: to the minute, and without its zone."""
    local = time.astimezone(zone) if time.tzinfo else time
    return local.replace(tzinfo=None, second=0, microsecond=0)


def common_gap(differences: list[int]) -> int | None:
    """Return the gap between two time zones that a class's differences show, if they show one."""
    if differences and 2 * differences.count(0) >= len(differences):
        return 0
    for gap, count in Counter(differences).most_common(1):
        is_zone = gap % ZONE_STEP == 0 and abs(gap) <= WIDEST_ZONE_GAP.total_seconds()
        if is_zone and count >= 3 and 2 * count > len(differences):
            return gap
    return None


def _with_row(arrival: Arrival, worksheet: Worksheet, has_deadline: bool) -> Arrival:
    """Add what the worksheet says, unless its row is another's or another assignment's."""
    people = arrival.members or (arrival.claim,)
    rows = {p: worksheet.rows[p.moodle_id] for p in people if p.moodle_id in worksheet.rows}
    if not rows or not (arrival.members or worksheet.resolve(arrival.claim).student):
        return arrival
    row = min(rows.values(), key=lambda row: bool(row.extension))
    delivery = replace(arrival.delivery, submitted=row.modified, doubt=DRAFT * row.is_draft)
    # An extension is on the same clock as the time, so the status would add nothing to it.
    if row.modified and not row.extension:
        late_by = (row.late_by or timedelta()) // timedelta(seconds=1)
        late = row.late_by is not None if has_deadline else None
        delivery = replace(delivery, late=late, late_by=late_by)
    extensions = tuple((person, row.extension) for person, row in rows.items() if row.extension)
    return replace(arrival, delivery=delivery, extensions=extensions)


def _clocks(
    deliveries: list[Delivery], earlier: list[list[Attempt]], zone: tzinfo | None
) -> _Clocks:
    unknown = _Clocks(zone, None, None)
    to_files, to_earlier = [], []
    for delivery, stored in zip(deliveries, earlier, strict=True):
        if delivery.submitted and delivery.changed:
            gap = delivery.changed - seconds(delivery.submitted)
            nearest = round(gap / ZONE_STEP) * ZONE_STEP  # most submit as soon as they upload
            to_files.append(nearest if -5 * 60 <= gap - nearest <= 60 else gap)
        if delivery.submitted and stored and (minute := unknown.minute(stored[-1])):
            to_earlier.append(seconds(delivery.submitted) - minute)
    return _Clocks(zone, common_gap(to_files), common_gap(to_earlier))


def _checked_by_dates(delivery: Delivery, clocks: _Clocks) -> Delivery:
    """Hold the worksheet's time against the dates of the files and of the zip."""
    time, after = delivery.submitted, clocks.uploaded_after(delivery)
    if time is None:
        return delivery
    if after is not None and after > 2 * 60:
        return _untimed(delivery)
    # Files may be uploaded long before they are submitted. That matters only across the deadline.
    were_in_time = bool(delivery.late and after and -after > (delivery.late_by or 0) + ZONE_STEP)
    fits = after is not None and after >= -ZONE_STEP
    is_newer = were_in_time or (not fits and clocks.had_not_come(time, delivery.downloaded))
    return _stale(delivery) if is_newer and not delivery.doubt else delivery


def _placed_by_time(
    delivery: Delivery, files: dict[str, str], stored: Sequence[Attempt], clocks: _Clocks
) -> Delivery:
    assert delivery.submitted
    time, after = seconds(delivery.submitted), clocks.uploaded_after(delivery)
    fits = after is not None and after >= -ZONE_STEP  # the dates show that the two belong together
    twins = [attempt for attempt in stored if attempt.files == files]
    for twin in reversed(twins):
        if clocks.minute(twin) == time:
            stays = twin.delivery.doubt != DRAFT and not fits
            doubt = twin.delivery.doubt if stays and delivery.doubt != DRAFT else delivery.doubt
            return _same_as(twin, replace(delivery, doubt=doubt))
        if clocks.minute(twin) == time - (clocks.sheet_ahead or 0):
            return _same_as(twin, _untimed(replace(delivery, doubt=""), twin))
    vouched = (attempt for attempt in stored if attempt.delivery.doubt in ("", DRAFT))
    if not fits and any(clocks.minute(attempt) == time for attempt in vouched):
        # That is the time of other files, so the worksheet or the zip is an old one.
        if twins and twins[-1] is not stored[-1]:
            if not _is_older(stored[-1].delivery, delivery):
                return _same_as(twins[-1], _untimed(delivery, twins[-1]))
            return _in_order(replace(_untimed(delivery), doubt=_RETURNED), time, stored, [])
        return _placed_by_date(_untimed(delivery), files, stored, clocks)

    later = [attempt for attempt in stored if (clocks.minute(attempt) or 0) > time]
    if twins and twins[-1] is stored[-1] and not later:
        twin = twins[-1]
        received = twin.received.timestamp() if twin.received else None
        is_new = clocks.minute(twin) or clocks.had_not_come(delivery.submitted, received)
        if not is_new or twin.delivery.doubt in (DRAFT, _RETURNED):
            return _same_as(twin, delivery)
        if not fits and delivery.doubt != DRAFT:
            delivery = _stale(delivery)
    elif twins and not fits:
        if later:
            return _same_as(twins[-1], _untimed(delivery, twins[-1]))
        if _is_older(delivery, stored[-1].delivery):
            delivery = _stale(delivery)
    return _in_order(delivery, time, stored, later)


def _placed_by_date(
    delivery: Delivery, files: dict[str, str], stored: Sequence[Attempt], clocks: _Clocks
) -> Delivery:
    """Without a time, go by when the files were uploaded, and then by when they were downloaded."""
    date = delivery.changed or int(delivery.downloaded or 0)
    if not stored:
        return _in_order(delivery, date, stored, [])
    last = stored[-1]
    if last.files == files:
        return _same_as(last, replace(delivery, doubt=delivery.doubt or last.delivery.doubt))
    was_downloaded_since = (delivery.downloaded or 0) > (last.delivery.downloaded or 0)
    # Deleting the newest file leaves only older dates.
    is_cut = was_downloaded_since and files.items() < last.files.items()
    is_older = _is_older(delivery, last.delivery) and not is_cut
    twin = next((attempt for attempt in reversed(stored) if attempt.files == files), None)
    if twin is None:
        later = [attempt for attempt in stored if _is_older(delivery, attempt.delivery)]
        return _in_order(delivery, date, stored, later if is_older else [])
    has_dates = bool(delivery.changed and last.delivery.changed)
    if is_older or not (was_downloaded_since or _is_older(last.delivery, delivery)):
        return _same_as(twin, _untimed(delivery, twin))
    doubt = delivery.doubt or ("" if has_dates and not is_cut else _RETURNED)
    return _in_order(replace(delivery, doubt=doubt), date, stored, [])


def _is_older(one: Delivery, other: Delivery) -> bool:
    return bool(one.changed and other.changed and one.changed < other.changed)


def _in_order(
    delivery: Delivery, natural: int, stored: Sequence[Attempt], later: Sequence[Attempt]
) -> Delivery:
    """Return a new attempt's delivery, with a sequence that puts it just before `later`."""
    if later:
        return replace(delivery, sequence=min(natural, (later[0].delivery.sequence or 0) - 1))
    last = max((attempt.delivery.sequence or 0 for attempt in stored), default=0)
    return replace(delivery, sequence=max(natural, last + 1))


def _same_as(twin: Attempt, delivery: Delivery) -> Delivery:
    """Return a delivery that adds to a stored one. A time from `pull` is exact, and stays."""
    known = twin.delivery
    if known.version:
        return known
    downloaded = known.downloaded or delivery.downloaded
    return replace(delivery, sequence=known.sequence, downloaded=downloaded)


def _untimed(delivery: Delivery, twin: Attempt | None = None) -> Delivery:
    """Return a delivery without the word of a worksheet that speaks of other files."""
    doubt = twin.delivery.doubt if twin else ""
    return replace(delivery, submitted=None, late=None, late_by=None, doubt=doubt)


def _stale(delivery: Delivery) -> Delivery:
    return replace(delivery, doubt=_STALE.format(delivery.submitted))
