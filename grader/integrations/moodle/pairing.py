"""Pairing Moodle's files with its worksheet, and with the attempts that came before.

The two are downloaded separately, so either may be the older. The zip gives no time of submission,
and the worksheet does not say which files it speaks of. What ties them is that Moodle dates each
file in its zip by its upload. Those dates survive copying and unpacking.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from ...gradebook import Attempt, Delivery
from ...gradebook.attempts import digests, seconds
from ...gradebook.lateness import WIDEST_ZONE_GAP
from ...gradebook.roster import Roster
from ..downloads.arrivals import Arrival, Expected
from .roster import Worksheet

ZONE_STEP = 15 * 60  # seconds; all time zones differ by multiples of this
_TO_SUBMIT = 5 * 60  # seconds from an upload to pressing Submit, for most students
_ROUNDING = 2 * 60  # seconds by which an upload may follow the worksheet's time, which has none
_OLDEST_UPLOAD = 60 * 86400  # seconds before the worksheet's time; an older date is not Moodle's

_TO_ACCEPT = "To grade it as it is, give its time in adjustments.csv, under `submitted`."
DRAFT = f"This is a draft, which was not submitted in Moodle. {_TO_ACCEPT}"
_STALE = (
    "The worksheet says that this was changed on {:%Y-%m-%d at %H:%M}, but these files seem older. "
    f"Download the submissions again. {_TO_ACCEPT}"
)
_ABSENT = (
    "The worksheet says that this was handed in on {:%Y-%m-%d at %H:%M}, but the download has no "
    "files for it. Download the submissions again."
)
_RETURNED = (
    "These files came before, and others came after them, so which are the latest is not known. "
    f"Grade Moodle's zip with its worksheet as the roster. {_TO_ACCEPT}"
)


@dataclass(frozen=True)
class _Clocks:
    """What the whole class shows of the clocks in one download. Times are as `seconds` has them."""

    zone: tzinfo | None
    files_ahead: int | None  # of the worksheet; None if the files' dates do not agree with it
    sheet_ahead: int  # of an earlier worksheet, downloaded in another zone
    last_upload: int | None  # on the worksheet's clock; the download was made after it

    def follows_worksheet(self, delivery: Delivery) -> bool:
        """Was a file uploaded after the worksheet's time, so that the worksheet is the older?"""
        if self.files_ahead is None or not (delivery.changed and delivery.submitted):
            return False
        return delivery.changed - self.files_ahead > seconds(delivery.submitted) + _ROUNDING

    def covers(self, time: datetime, uploaded: int | None) -> bool:
        """Do the dates show that the download holds the work that was handed in at `time`?

        They do if anybody uploaded a file since, or if these files were uploaded just before.
        """
        if self.last_upload is None or uploaded is None:
            return False
        own = uploaded - (self.files_ahead or 0)
        return seconds(time) <= max(self.last_upload, own + _TO_SUBMIT)

    def vouches_for(self, delivery: Delivery) -> bool:
        """Do a zip's dates prove that its files and the worksheet's time belong together?"""
        time = delivery.submitted
        return bool(self.files_ahead is not None and time and self.covers(time, delivery.changed))

    def is_since(self, time: datetime, timestamp: float | None) -> bool:
        """Is the worksheet's `time` later than `timestamp`, and yet in the past?"""
        moment = time.replace(tzinfo=self.zone).timestamp() - self.sheet_ahead
        return timestamp is not None and timestamp < moment < datetime.now().timestamp()


def with_worksheet(
    arrivals: list[Arrival], uploads: list[int | None], expected: Expected
) -> Iterator[Arrival]:
    """Yield the arrivals with their times, and their places among their authors' attempts.

    `uploads` holds the date of each arrival's newest file.
    """
    if isinstance(expected.roster, Worksheet):
        rows = expected.roster.rows.values()
        has_deadline = any(row.late_by is not None or row.is_overdue for row in rows)
        arrivals = [_with_row(arrival, expected.roster, has_deadline) for arrival in arrivals]
    earlier = [[a for a in expected.earlier(x) if a.delivery.source == "moodle"] for x in arrivals]
    clocks = _clocks([arrival.delivery for arrival in arrivals], uploads, earlier, expected.zone)
    for arrival, uploaded, stored in zip(arrivals, uploads, earlier, strict=True):
        files = digests(arrival.load().files) if stored else {}
        delivery = _checked_by_dates(arrival.delivery, uploaded, clocks)
        place = _placed_by_time if delivery.submitted else _placed_by_date
        yield replace(arrival, delivery=place(delivery, files, stored, clocks))


def own_worksheet(arrivals: Sequence[Arrival], roster: Roster) -> Worksheet | None:
    """Return the roster if it is the worksheet of the assignment from which these arrivals come."""
    numbers = {person.moodle_id for arrival in arrivals for person in arrival.people}
    return roster if isinstance(roster, Worksheet) and numbers & roster.rows.keys() else None


def left_out(
    arrivals: Sequence[Arrival], worksheet: Worksheet, expected: Expected
) -> Iterator[Arrival]:
    """Yield an empty arrival for each student who, by the worksheet, handed in work that we lack.

    Without it, whoever handed in after the files were downloaded would count as missing.
    """
    people = [person for arrival in arrivals for person in arrival.people]
    numbers = {person.moodle_id for person in people}
    numbers |= {s.moodle_id for person in people if (s := worksheet.resolve(person).student)}
    for student in worksheet:
        row = worksheet.rows[student.moodle_id]
        if row.is_submitted and row.modified and student.moodle_id not in numbers:
            delivery = Delivery("moodle", student.moodle_id, sequence=0)
            absent = Arrival(student, (), delivery, _ABSENT.format(row.modified))
            if not expected.earlier(replace(absent, group=student.group)):
                yield absent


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
    rows = {p: worksheet.rows[p.moodle_id] for p in arrival.people if p.moodle_id in worksheet.rows}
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
    deliveries: list[Delivery],
    uploads: list[int | None],
    earlier: list[list[Attempt]],
    zone: tzinfo | None,
) -> _Clocks:
    dated, to_files, to_earlier = [], [], []
    for delivery, uploaded, stored in zip(deliveries, uploads, earlier, strict=True):
        if delivery.submitted and uploaded:
            gap = uploaded - seconds(delivery.submitted)
            nearest = round(gap / ZONE_STEP) * ZONE_STEP
            to_files.append(nearest if -_TO_SUBMIT <= gap - nearest <= 60 else gap)
            dated.append((uploaded, gap))
        if delivery.submitted and stored and (minute := _minute(stored[-1], zone)):
            to_earlier.append(seconds(delivery.submitted) - minute)
    files_ahead = common_gap(to_files)
    ahead = files_ahead or 0
    # A date after the worksheet's time may be that of a copy or of an edit, and so proves nothing.
    real = (date - ahead for date, gap in dated if -_OLDEST_UPLOAD < gap - ahead <= _ROUNDING)
    return _Clocks(zone, files_ahead, common_gap(to_earlier) or 0, max(real, default=None))


def _minute(attempt: Attempt, zone: tzinfo | None) -> int:
    """Return the time of a stored attempt as a worksheet in `zone` would give it, or 0."""
    time = attempt.delivery.submitted
    return seconds(on_the_wall(time, zone)) if time else 0


def _checked_by_dates(delivery: Delivery, uploaded: int | None, clocks: _Clocks) -> Delivery:
    """Drop a time that is older than the files, and doubt files that may be older than the time."""
    time = delivery.submitted
    if time is None:
        return delivery
    if clocks.follows_worksheet(delivery):
        return _untimed(delivery)
    if delivery.doubt or clocks.covers(time, uploaded):
        return delivery
    # Where the files' own dates say nothing, there is still the date of the zip or folder itself.
    has_dates = uploaded and clocks.last_upload
    if has_dates and clocks.files_ahead is not None:
        return _stale(delivery)
    is_newer = clocks.is_since(time, 0 if has_dates else delivery.downloaded)
    return _stale(delivery) if is_newer else delivery


def _placed_by_time(
    delivery: Delivery, files: dict[str, str], stored: Sequence[Attempt], clocks: _Clocks
) -> Delivery:
    """Place files that have a time. A twin is a stored attempt with the very same files."""
    assert delivery.submitted
    time, is_proved = seconds(delivery.submitted), clocks.vouches_for(delivery)
    minutes = {attempt.id: _minute(attempt, clocks.zone) for attempt in stored}
    twins = [attempt for attempt in stored if attempt.files == files]
    for twin in reversed(twins):
        if minutes[twin.id] == time:
            stays = twin.delivery.doubt != DRAFT and not is_proved
            doubt = twin.delivery.doubt if stays and delivery.doubt != DRAFT else delivery.doubt
            return _same_as(twin, replace(delivery, doubt=doubt))
        if minutes[twin.id] == time - clocks.sheet_ahead:
            return _same_as(twin, _untimed(replace(delivery, doubt=""), twin))
    trusted = (attempt for attempt in stored if attempt.delivery.doubt in ("", DRAFT))
    if not is_proved and any(minutes[attempt.id] == time for attempt in trusted):
        # That is the time of other files, so the worksheet or the zip is an old one.
        if twins and twins[-1] is not stored[-1]:
            if not _is_older(stored[-1].delivery, delivery):
                return _same_as(twins[-1], _untimed(delivery, twins[-1]))
            return _in_order(replace(_untimed(delivery), doubt=_RETURNED), time, stored, [])
        return _placed_by_date(_untimed(delivery), files, stored, clocks)

    later = [attempt for attempt in stored if minutes[attempt.id] > time]
    if twins and twins[-1] is stored[-1] and not later:
        twin = twins[-1]
        received = twin.received.timestamp() if twin.received else None
        is_new = minutes[twin.id] or clocks.is_since(delivery.submitted, received)
        if not is_new or twin.delivery.doubt in (DRAFT, _RETURNED):
            return _same_as(twin, delivery)
        if not is_proved and delivery.doubt != DRAFT:
            delivery = _stale(delivery)
    elif twins and not is_proved:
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
    """Return a delivery without the worksheet's time and status, which are those of other files."""
    doubt = twin.delivery.doubt if twin else ""
    return replace(delivery, submitted=None, late=None, late_by=None, doubt=doubt)


def _stale(delivery: Delivery) -> Delivery:
    return replace(delivery, doubt=_STALE.format(delivery.submitted))
