"""What has been decided about each student: extensions, excusals, times and marks."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from ..errors import unknown
from .attempts import Attempt
from .book import Gradebook
from .groups import Groups
from .marks import Mark, RubricItem
from .policy import Policy, read_policy
from .slip_days import SlipDays
from .times import read_extension
from .work import Work

ADJUSTMENTS = "adjustments.csv"
Origin = Literal["file", "serve", "lms"]
Field = Literal["extension", "excused", "variant"]


@dataclass(frozen=True)
class Decided:
    """One decision's value, where it came from, and the reason that was given."""

    value: Any
    origin: Origin
    reason: str = ""


@dataclass(frozen=True)
class Decisions:
    """All that has been decided for one assignment or quiz. The dicts are by student or group."""

    policy: Policy = field(default_factory=Policy)
    groups: Groups = field(default_factory=Groups)
    decided: dict[str, dict[str, Decided]] = field(default_factory=dict)  # then by field
    standing: dict[str, dict[str, Decided]] = field(default_factory=dict)  # those for every work
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    rubric: dict[int, RubricItem] = field(default_factory=dict)
    slip_days_left: Callable[[str], SlipDays] | None = None  # before this work, for a student's id

    @classmethod
    def stored(
        cls, book: Gradebook, work: Work, policy: Policy, student: str | None = None
    ) -> "Decisions":
        """Return the decisions that the gradebook holds."""
        groups = Groups(book.groups(work))
        only = None if student is None else groups.owners(student)
        marks = defaultdict(list)
        for fact in book.journal.read(work.id, "mark", only):
            marks[fact.student].append(Mark.from_fact(fact))
        decided, standing = _decided(book, work.id, only), _decided(book, 0, only)
        items = {item.id: item for item in rubric_items(book, work)}
        return cls(policy, groups, decided, standing, dict(marks), items)

    def marks_of(self, student: str) -> dict[str, list[Mark]]:
        """Return a student's marks and those of their group, by task and oldest first."""
        found = defaultdict(list)
        owned = (m for owner in self.groups.owners(student) for m in self.marks.get(owner, ()))
        for mark in sorted(owned, key=lambda mark: mark.id):
            if mark.holder == student or not mark.alone:
                found[mark.task].append(mark)
        return found

    def value(self, student: str, name: str) -> Any:
        """Return one field of what was decided for a student, or None."""
        decided = self.decided.get(student, {}).get(name)
        return decided and decided.value

    def time_of(self, attempt: Attempt) -> datetime | None:
        """Return the time that was given for an attempt."""
        time = self.value(attempt.owner, time_field(attempt))
        return time and datetime.fromisoformat(time)

    def settled(self) -> set[str]:
        """Return those who are excused or have an override, and so are listed even without work."""
        excused = {id for id in self.decided if self.value(id, "excused")}
        marked = (mark for marks in self.marks.values() for mark in marks)
        overridden = {m.holder for m in marked if not m.task and m.score is not None}
        return excused | overridden


def decide(
    book: Gradebook,
    work: Work | None,
    student: str,
    name: Field,
    value: Any,
    origin: Origin = "serve",
    reason: str = "",
) -> None:
    """Record a decision about one student, or take it back with None.

    An extension is a time, a span such as "2 days", or "unlimited". Without `work` it is a standing
    one. The instructor's decision counts before the LMS's. Raises ValueError, with a sentence for
    the user.
    """
    if name == "extension" and value is not None:
        text = value.isoformat() if isinstance(value, datetime) else value
        if origin == "lms":
            value = text  # its deadline for one student may also be earlier than everyone's
        else:
            policy = read_policy(book, work) if work else Policy()
            value = read_extension(text, policy.zone, policy.due, standing=not work)
    what = f"{name} of {student} taken back" if value is None else f"{name} of {student}: {value}"
    what = f"{student} excused" if value is True else what
    summary = f"{work.label if work else 'all work'}: {what}" + (f" ({reason})" if reason else "")
    with book.entry(summary), book.transaction():
        if name == "variant" and work:
            attempts = Groups(book.groups(work)).attempts(student, book.attempts(work))
            choose_variant(book, attempts, value)
            return
        write_decision(book, work, student, name, value, origin, reason)
        if origin == "serve":
            write_decision(book, work, student, name, None, "file")


def variant_is_open(attempt: Attempt) -> bool:
    """Is this attempt's variant in doubt, or was it until one was chosen?"""
    return bool(attempt.variant or (attempt.outline and attempt.outline.scores_by_variant))


def choose_variant(book: Gradebook, attempts: Sequence[Attempt], label: str | None) -> None:
    """Choose a variant for the latest attempt whose variant is in doubt. None clears any choice."""
    if label is None:
        for attempt in attempts:
            book.choose_variant(attempt, None)
        return
    doubted = list(filter(variant_is_open, attempts))
    if not doubted:
        raise ValueError("The variant of this work is not in doubt, so none can be chosen.")
    labels = doubted[-1].outline.scores_by_variant if doubted[-1].outline else {}
    if labels and label not in labels:
        raise ValueError(unknown("variant", label, labels))
    book.choose_variant(doubted[-1], label)


def give_time(
    book: Gradebook, work: Work, attempt: Attempt, time: datetime | None, origin: Origin = "serve"
) -> None:
    """Say when an attempt was handed in, in place of any time that it came with."""
    with book.entry(f"{work.label}: the time of an attempt by {attempt.owner}"):
        text = time and time.isoformat()
        write_decision(book, work, attempt.owner, time_field(attempt), text, origin)


def rubric_items(book: Gradebook, work: Work) -> list[RubricItem]:
    """Return the items of all the work's rubrics, oldest first."""
    facts = book.journal.read(work.id, "rubric")
    items = (RubricItem(int(fact.key), *json.loads(fact.text)) for fact in facts)
    return sorted(items, key=lambda item: item.id)


def time_field(attempt: Attempt) -> str:
    return f"time of {attempt.id}"


def write_decision(
    book: Gradebook,
    work: Work | None,
    student: str,
    name: str,
    value: Any,
    origin: Origin,
    reason: str = "",
) -> None:
    """Store a decision that has been checked."""
    stored = None if value is None else [value, reason]
    key, repeat = f"{origin}: {name}", origin == "lms" and value is not None
    book.journal.write(work.id if work else 0, "decision", student, key, stored, repeat=repeat)


def _decided(
    book: Gradebook, work: int, only: Collection[str] | None
) -> dict[str, dict[str, Decided]]:
    found: dict[str, dict[str, Decided]] = defaultdict(dict)
    facts = book.journal.read(work, "decision", only)
    for fact in sorted(facts, key=lambda fact: (not fact.key.startswith("lms"), fact.id)):
        origin: Any
        origin, _, name = fact.key.partition(": ")
        value, reason = json.loads(fact.text)
        found[fact.student][name] = Decided(value, origin, reason)
    return dict(found)
