"""Group work. It is stored once, under whoever handed it in, and counts for every member."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cmp_to_key

from .attempts import Attempt, follows

_PREFIX = "group: "


def group_id(name: str) -> str:
    """Return the id under which to store work that names only its group."""
    return _PREFIX + name


def group_name(id: str) -> str:
    """Return the name in what `group_id` returned, or "" for a student's id."""
    return id.removeprefix(_PREFIX) if id.startswith(_PREFIX) else ""


class Groups:
    """Who works with whom in one assignment, from the name of each member's group."""

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self.names = dict(names or {})
        self.members: dict[str, list[str]] = defaultdict(list)  # by the group's id
        for id, name in sorted(self.names.items()):
            self.members[group_id(name)].append(id)

    def owners(self, id: str) -> list[str]:
        """Return the ids whose attempts and marks count for this student or group."""
        group = group_id(self.names[id]) if id in self.names else id
        return [group, *self.members.get(group, ())]

    def attempts(self, id: str, stored: Mapping[str, Sequence[Attempt]]) -> Sequence[Attempt]:
        """Return the attempts that count for this student, oldest first."""
        if not self.names:
            return stored.get(id, [])
        owned = (stored.get(owner, ()) for owner in self.owners(id))
        return list(heapq.merge(*owned, key=cmp_to_key(_order)))


def unordered_with_latest(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return other members' attempts that differ from the last, and may be no older."""
    newest = {attempt.owner: attempt for attempt in attempts}.values()
    return [
        other
        for other in newest
        if _order(other, attempts[-1]) == 0
        and sorted(other.files.values()) != sorted(attempts[-1].files.values())
    ]


def _order(one: Attempt, other: Attempt) -> int:
    """Go by the LMS's own order, and failing that by which came into the gradebook first."""
    by_lms = follows(one.delivery, other.delivery) - follows(other.delivery, one.delivery)
    return by_lms or one.entry - other.entry
