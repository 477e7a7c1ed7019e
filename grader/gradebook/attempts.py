"""A student's attempts, and the rule for which of them is the latest."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import Any

from ..judging.records import Record

_STORED = ("files", "problem", "received", "position", "entry")


@dataclass(frozen=True)
class Delivery:
    """What an LMS says of an attempt. For a plain file or folder, it is all blank."""

    source: str = ""  # "canvas", "moodle", ...
    account: str = ""  # who the student is there
    sequence: int | None = None  # greater for a later attempt from the same source
    submitted: datetime | None = None  # without a zone, it is in the course's
    late: bool | None = None  # the LMS's own verdict
    doubt: str = ""  # why it may not be final work, until a time is given for it by hand
    late_by: int | None = None  # seconds, by the LMS's own deadline; it vouches for `submitted`
    changed: int | None = None  # when the newest file was uploaded, in `seconds`
    downloaded: float | None = None  # a timestamp
    version: str = ""  # what `pull` fetched, so that it is not fetched again

    @classmethod
    def timed(cls, source: str, account: str, submitted: datetime | None) -> "Delivery":
        """Return the delivery of an LMS that orders attempts by nothing but their times."""
        return cls(source, account, seconds(submitted) if submitted else None, submitted)


def seconds(time: datetime) -> int:
    """Return a time as a number to compare. One without a zone is read as if it were in UTC."""
    return int(time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp())


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    """Return files as an `Attempt` lists them."""
    return {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}


@dataclass(frozen=True)
class Attempt:
    """One set of files from one student, and where its current result is.

    `id` and `received` are set when it is stored, and the fields after them when it is graded.
    """

    files: dict[str, str]  # each path, and the digest of its content
    problem: str | None = None
    delivery: Delivery = Delivery()
    id: int = 0
    received: datetime | None = None
    result: int | None = None
    dependencies: dict[str, str] = field(default_factory=dict)  # of the result, besides the files
    faulty: bool = False  # the result is our fault or the course's, and so is always retried
    variant: str = ""  # which of the variants that it may follow was chosen by hand
    outline: Record | None = field(default=None, compare=False)  # the result, without its checks
    owner: str = field(default="", compare=False)  # the student or group under whom it is stored
    position: float = field(default=0, compare=False)  # greater for a later attempt of the owner
    entry: int = field(default=0, compare=False)  # the one in the log that gave it that position

    def details(self) -> dict[str, Any]:
        """Return, as plain data, the part that is stored when it is received."""
        details = {name: getattr(self, name) for name in _STORED} | vars(self.delivery)
        return {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in details.items()
        }

    @classmethod
    def from_details(cls, details: str, **rest: Any) -> "Attempt":
        data = json.loads(details)
        for name in ("received", "submitted"):
            data[name] = data[name] and datetime.fromisoformat(data[name])
        own = {name: data.pop(name) for name in _STORED}
        return cls(delivery=Delivery(**data), **own, **rest)


def joined(attempts: Sequence[Attempt], new: Attempt) -> tuple[list[Attempt], int]:
    """Return a student's attempts, oldest first, once `new` has come; and its place among them."""
    place = _already_there(attempts, new)
    if place is None:
        later = (i for i, old in enumerate(attempts) if follows(old.delivery, new.delivery))
        place = next(later, len(attempts))
        return [*attempts[:place], new, *attempts[place:]], place

    old, before, after = attempts[place], attempts[:place], attempts[place + 1 :]
    told = {name: fact for name, fact in vars(new.delivery).items() if fact not in (None, "")}
    if new.delivery.source:
        told["doubt"] = new.delivery.doubt
    if old.delivery.sequence not in (None, new.delivery.sequence):
        told = {}
    same = replace(old, problem=new.problem, delivery=replace(old.delivery, **told))
    if not new.delivery.source and any(not other.delivery.source for other in after):
        return [*before, *after, same], len(attempts) - 1  # a plain file that was changed back
    return [*before, same, *after], place


def _already_there(attempts: Sequence[Attempt], new: Attempt) -> int | None:
    """Return the index of the stored attempt that is the same hand-in as `new`, if there is one."""
    ours = new.delivery
    alike = [
        (place, old.delivery)
        for place, old in reversed(list(enumerate(attempts)))
        if old.files == new.files and (new.files or ours.sequence or old.problem == new.problem)
    ]
    for place, theirs in sorted(alike, key=lambda pair: pair[1].sequence != ours.sequence):
        is_latest = place == len(attempts) - 1
        if theirs.source != ours.source:
            # The latest files again, once as plain files and once in an LMS's download.
            if is_latest and not (theirs.source and ours.source):
                return place
        elif ours.sequence in (None, theirs.sequence) or (theirs.sequence is None and is_latest):
            return place
    return None


def follows(one: Delivery, other: Delivery) -> bool:
    """Does the LMS itself say that `one` came after `other`?"""
    if one.source != other.source or one.sequence is None or other.sequence is None:
        return False
    return one.sequence > other.sequence
