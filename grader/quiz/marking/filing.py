"""Putting a file's attempts into the gradebook, and taking out what they replace."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timezone

from ...gradebook import Attempt, Delivery, Gradebook, Work
from ...judging.records import Record
from .entries import Entry, Responses
from .keys import Keys
from .scoring import answers_in, score

Entries = Mapping[str, list[Entry]]  # by student
Stored = Mapping[str, Sequence[Attempt]]


def file_entries(
    book: Gradebook, work: Work, keys: Keys, responses: Responses, entries: Entries, listed: bool
) -> set[int]:
    """Store the attempts, and return their ids. `listed` says that a roster vouched for them."""
    # Not the system's bare name, whose accounts the exports take for those of an assignment.
    source = "paper" if responses.medium == "pdf" else f"{responses.medium} quiz"
    everything = book.attempts(work)
    stored = {
        id: [attempt for attempt in attempts if attempt.delivery.source == source]
        for id, attempts in everything.items()
    }
    if responses.medium == "pdf":
        sheet = hashlib.sha256(repr(responses.entries).encode()).hexdigest()[:16]
        for attempt in list(_left_behind(book, stored, responses, entries)):
            book.withdraw(attempt)
    else:
        _follow_accounts(book, work, stored, entries)

    filed = set()
    for id, own in entries.items():
        if responses.medium == "pdf":
            delivered = [(own[0], Delivery(source, sheet, late=False))]
        else:
            delivered = _deliveries(book, source, own, stored.get(id, []))
        for entry, delivery in delivered:
            basis = {"file": responses.name, "row": str(entry.row), "typed": entry.digest}
            basis |= {"roster": "given"} if listed else {}
            record = _record(entry, keys, _place(basis), work.max_score)
            filed.add(book.enter(work, entry.student, record, delivery, basis).id)
    return filed


def mark_again(book: Gradebook, work: Work, keys: Keys, done: set[int]) -> None:
    """Bring every attempt that is not among `done` up to date with the keys."""
    for id, attempts in book.attempts(work).items():
        for attempt in attempts:
            if attempt.result and attempt.id not in done:
                old = book.record(attempt.result)
                answers = list(answers_in(old, keys))
                if answers and {answered.task for answered in answers} == old.variant.keys():
                    record = score(id, answers, keys, _place(attempt.basis))
                    book.store(attempt, record, attempt.basis)


def had_roster(stored: Stored) -> bool:
    """Was this quiz ever marked with a roster?"""
    return any("roster" in attempt.basis for attempts in stored.values() for attempt in attempts)


def _place(basis: Mapping[str, str]) -> str:
    return f"{basis['file']}, row {basis['row']}"


def _record(entry: Entry, keys: Keys, place: str, max_score: float) -> Record:
    if not entry.problem:
        return score(entry.student.id, entry.answers, keys, place)
    # Marking again may mend it, so until then no other attempt may be taken for the best.
    notes = (f"{place}: {entry.problem}",)
    return Record(
        entry.student.id, "needs_attention", None, max_score, notes, transient=entry.finished
    )


def _codes(book: Gradebook, attempt: Attempt) -> frozenset[str]:
    """Return the variants in a stored attempt. It has none if it could not be marked."""
    variant = book.record(attempt.result).variant if attempt.result else {}
    return frozenset(" ".join(variant.values()).split())


def _left_behind(
    book: Gradebook, stored: Stored, responses: Responses, entries: Entries
) -> Iterator[Attempt]:
    """Yield the papers that a corrected sheet no longer gives to their student.

    A sheet for another section, or one with just a few mended rows, takes nothing away.
    """
    sheets: dict[str, dict[str, Attempt]] = defaultdict(dict)
    for id, attempts in stored.items():
        for attempt in attempts:
            sheets[attempt.delivery.account][id] = attempt
    rows = Counter(entry.digest for entry in responses.entries)
    emptied = {entry.student.id for entry in responses.absent}
    for sheet in sheets.values():
        is_mostly_here = 2 * sum(id in entries for id in sheet) >= len(sheet)
        has_same_rows = Counter(attempt.basis.get("typed") for attempt in sheet.values()) == rows
        for id, attempt in sheet.items():
            same_name = attempt.basis.get("file") == responses.name
            moved = attempt.basis.get("typed") in rows
            if id not in entries and (
                (is_mostly_here and (same_name or moved or id in emptied))
                or (has_same_rows and same_name)
                or (moved and not _codes(book, attempt))
            ):
                yield attempt


def _follow_accounts(
    book: Gradebook, work: Work, stored: dict[str, list[Attempt]], entries: Entries
) -> None:
    """Move attempts to the student whom their account now turns out to belong to."""
    owners = {entry.account: entry.student for own in entries.values() for entry in own}
    owners.pop("", None)
    for id in [id for id in stored if id not in entries]:
        for attempt in stored[id]:
            if attempt.result and (owner := owners.get(attempt.delivery.account)):
                record = replace(book.record(attempt.result), student=owner.id)
                book.withdraw(attempt)
                moved = book.enter(work, owner, record, attempt.delivery, attempt.basis)
                stored.setdefault(owner.id, []).append(replace(moved, result=attempt.result))


def _deliveries(
    book: Gradebook, source: str, entries: list[Entry], stored: Sequence[Attempt]
) -> list[tuple[Entry, Delivery]]:
    """Return the attempts to store for one student, after withdrawing those that they replace."""
    finished = [entry for entry in entries if entry.finished]
    if not finished and any(_codes(book, attempt) for attempt in stored):
        return []
    unique = {(e.answers, e.submitted, e.number, e.problem): e for e in finished or entries[-1:]}
    entries = list(unique.values())
    times = {
        e.row: int(e.submitted.replace(tzinfo=e.submitted.tzinfo or timezone.utc).timestamp())
        for e in entries
        if e.submitted
    }
    times = times if len(times) == len(entries) else {}
    delivered, sequence = [], 0
    for entry in sorted(entries, key=lambda e: (e.number, times.get(e.row, 0), e.row)):
        sequence = max(sequence + 1, times.get(entry.row, 0))  # Moodle gives only the minute
        delivered.append((entry, Delivery(source, entry.account, sequence, entry.submitted)))

    # An attempt that this export leaves out is kept, if its time shows it to be another one.
    sequences = {delivery.sequence for _, delivery in delivered}
    asked = {frozenset(answered.code for answered in entry.answers) for entry in entries}
    for attempt in stored:
        if attempt.delivery.sequence not in sequences and (
            not (times and attempt.delivery.submitted)
            or _codes(book, attempt) in {*asked, frozenset()}
        ):
            book.withdraw(attempt)
    return delivered
