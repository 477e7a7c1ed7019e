"""A student's attempts, and the rule for which of them is the latest."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Delivery:
    """What an LMS says of an attempt. For a plain file or folder, it is all blank."""

    source: str = ""  # "canvas", "moodle", ...
    account: str = ""  # who the student is there
    sequence: int | None = None  # greater for a later attempt from the same source
    submitted: datetime | None = None  # without a zone, it is in the course's
    late: bool | None = None  # the LMS's own verdict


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
    basis: dict[str, str] = field(default_factory=dict)  # all else that the result depends on
    faulty: bool = False  # the result is our fault or the course's, and so is always retried

    def details(self) -> str:
        """Return, as JSON, the part that the table of attempts holds."""
        details = {"files": self.files, "problem": self.problem, "received": self.received}
        return json.dumps(details | vars(self.delivery), default=datetime.isoformat)

    @classmethod
    def from_details(cls, details: str, **rest: Any) -> "Attempt":
        data = json.loads(details)
        for name in ("received", "submitted"):
            data[name] = data[name] and datetime.fromisoformat(data[name])
        own = {name: data.pop(name) for name in ("files", "problem", "received")}
        return cls(delivery=Delivery(**data), **own, **rest)


def joined(attempts: Sequence[Attempt], new: Attempt) -> tuple[list[Attempt], int]:
    """Return a student's attempts, oldest first, once `new` has come; and its place among them."""
    place = _already_there(attempts, new)
    if place is None:
        later = (i for i, old in enumerate(attempts) if _follows(old.delivery, new.delivery))
        place = next(later, len(attempts))
        return [*attempts[:place], new, *attempts[place:]], place

    old, before, after = attempts[place], attempts[:place], attempts[place + 1 :]
    told = {name: fact for name, fact in vars(new.delivery).items() if fact not in (None, "")}
    if old.delivery.sequence not in (None, new.delivery.sequence):
        told = {}
    same = replace(old, problem=new.problem, delivery=replace(old.delivery, **told))
    if not new.delivery.source and any(not other.delivery.source for other in after):
        return [*before, *after, same], len(attempts) - 1  # a plain file that was changed back
    return [*before, same, *after], place


def _already_there(attempts: Sequence[Attempt], new: Attempt) -> int | None:
    """Return the place of the attempt of which `new` is only another copy."""
    ours = new.delivery
    known = {None, *(old.delivery.sequence for old in attempts)}
    alike = [
        (place, old.delivery)
        for place, old in reversed(list(enumerate(attempts)))
        if old.files == new.files and (new.files or ours.sequence or old.problem == new.problem)
    ]
    for place, theirs in sorted(alike, key=lambda pair: pair[1].sequence != ours.sequence):
        if theirs.source != ours.source:
            # The latest work, now taken out of its download or found in one.
            if place == len(attempts) - 1 and not (theirs.source and ours.source):
                return place
        # Moodle's times come from the worksheet, which may be newer than the files beside it.
        elif ours.sequence in known or theirs.sequence is None:
            return place
    return None


def _follows(one: Delivery, other: Delivery) -> bool:
    if one.source != other.source or one.sequence is None or other.sequence is None:
        return False
    return one.sequence > other.sequence
