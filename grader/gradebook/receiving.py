"""Putting a download into the gradebook, so that each student stays one student across runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timezone

from ..course.variants.stamps import folded
from ..integrations import downloads as intake
from ..integrations.downloads.matching import match
from ..limits import MB
from . import Attempt, Delivery, Gradebook, Work
from .roster import Roster, Student

_BATCH_BYTES = 8 * MB  # in one transaction, all of which SQLite holds in its log
_ACCOUNTS = {"canvas": "canvas_id", "moodle": "moodle_id"}  # numbers that mean nothing elsewhere


@dataclass(frozen=True)
class Received:
    """Each student's last attempt in this run, and the earlier ids that turned out to be theirs."""

    attempts: dict[str, int] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)


def receive(
    book: Gradebook, work: Work, arrivals: Sequence[intake.Attempt], roster: Roster | None
) -> Received:
    """Store the arrivals that are new."""
    students, stored = book.students(work), book.attempts(work)
    owners = {
        (attempt.delivery.source, attempt.delivery.account): students[id]
        for id, attempts in stored.items()
        for attempt in attempts
        if attempt.delivery.account
    }
    received = Received()
    if roster is None:
        arrivals = _as_before(arrivals, students, book.enrolled(work), owners)
    else:
        arrivals = [_not_estranged(arrival, owners, roster) for arrival in arrivals]
        with book.transaction():
            for old, student in _identified(arrivals, students, stored, owners, roster).items():
                for attempt in stored[old]:
                    # Where the files could be read, the only problem was whose they are.
                    problem = None if attempt.files else attempt.problem
                    book.reassign(work, replace(attempt, problem=problem), student)
                if old != student.id:
                    received.renamed[old] = student.id

    strays = _strays(stored, arrivals, received, roster)
    for batch in _batches(arrivals):
        with book.transaction():
            for arrival in batch:
                student = arrival.student
                attempt = book.receive(work, student, arrival.load(), _delivery(arrival))
                received.attempts[student.id] = attempt.id
                # A file that named nobody on the roster has come again, under the right name.
                is_first = arrival.known and student.id not in stored
                if is_first and (old := strays.pop(_content(attempt), "")):
                    book.withdraw(stored[old][0])
                    received.renamed[old] = student.id
    return received


def _batches(arrivals: Sequence[intake.Attempt]) -> Iterator[list[intake.Attempt]]:
    batch, size = [], 0
    for arrival in arrivals:
        batch.append(arrival)
        size += sum(entry.size for entry in arrival.entries)
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _account(arrival: intake.Attempt) -> tuple[str, str]:
    kind = _ACCOUNTS.get(arrival.source)
    return arrival.source, getattr(arrival.student, kind) if kind else ""


def _delivery(arrival: intake.Attempt) -> Delivery:
    if arrival.source == "plain":
        return Delivery()
    time, sequence = arrival.submitted, arrival.serial
    if sequence is None and time:
        sequence = int(time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp())
    return Delivery(*_account(arrival), sequence, time, arrival.late)


def _as_before(
    arrivals: Sequence[intake.Attempt],
    students: dict[str, Student],
    enrolled: set[str],
    owners: dict[tuple[str, str], Student],
) -> list[intake.Attempt]:
    """Without a roster, go by earlier runs and their roster. Whoever is left is a new student."""
    spelt = {folded(id): id for id in students}
    taken = {(source, student.id) for (source, _), student in owners.items()}
    roster = Roster(tuple(students[id] for id in students if id in enrolled))
    matches = match(list(arrivals), roster) if enrolled else arrivals
    found = []
    for arrival, matched in zip(arrivals, matches, strict=True):
        if owner := owners.get(_account(arrival)):
            problem = None if owner.id in enrolled else matched.problem
            arrival = replace(arrival, student=owner, problem=problem)
        elif (arrival.source, matched.student.id) in taken:  # a namesake, or an equal number
            id = "-".join(_account(arrival))
            arrival = replace(arrival, student=replace(arrival.student, id=id))
        elif enrolled and (matched.known or arrival.source in _ACCOUNTS):
            arrival = matched
        else:
            id = spelt.get(folded(arrival.student.id), arrival.student.id)
            arrival = replace(arrival, student=replace(arrival.student, id=id))
        found.append(arrival)
    return found


def _not_estranged(
    arrival: intake.Attempt, owners: dict[tuple[str, str], Student], roster: Roster
) -> intake.Attempt:
    """An account that this roster cannot place stays with whoever had it."""
    owner = owners.get(_account(arrival))
    if arrival.known or owner is None:
        return arrival
    earlier = owner.id != arrival.student.id and bool(roster.having("id", owner.id))
    return replace(
        arrival, student=owner, known=earlier, problem=None if earlier else arrival.problem
    )


def _identified(
    arrivals: Sequence[intake.Attempt],
    students: dict[str, Student],
    stored: dict[str, list[Attempt]],
    owners: dict[tuple[str, str], Student],
    roster: Roster,
) -> dict[str, Student]:
    """Return, for each id in the gradebook that was a stranger's, who the roster says it is."""
    found: dict[str, Student] = {}
    ids = {student.id for student in roster}
    for id, attempts in stored.items():
        if id in ids and not (attempts[-1].problem and attempts[-1].files):
            continue
        student = students[id]
        # An LMS's number may equal somebody else's id by chance.
        own = set(student.identifiers) - {student.canvas_id, student.moodle_id}
        listed = {other for identifier in own if (other := roster.find(identifier))}
        for kind in _ACCOUNTS.values():
            listed.update(roster.having(kind, getattr(student, kind)))
        if len(listed) == 1:
            found[id] = listed.pop()
    for arrival in arrivals:
        owner = owners.get(_account(arrival))
        if arrival.known and owner and owner.id != arrival.student.id:
            found[owner.id] = arrival.student
    return found


def _strays(
    stored: dict[str, list[Attempt]],
    arrivals: Sequence[intake.Attempt],
    received: Received,
    roster: Roster | None,
) -> dict[tuple[str, ...], str]:
    """Return, by content, the ids that a roster refused and that have not come this time."""
    if roster is None:
        return {}
    absent = stored.keys() - received.renamed.keys() - {a.student.id for a in arrivals}
    return {
        _content(only): id
        for id in absent
        for only, *others in [stored[id]]
        if only.problem and only.files and not (others or roster.having("id", id))
    }


def _content(attempt: Attempt) -> tuple[str, ...]:
    return tuple(sorted(attempt.files.values()))
