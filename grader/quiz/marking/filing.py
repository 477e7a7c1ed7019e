"""Putting a file's attempts into the gradebook, and taking out what they replace."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...gradebook import Attempt, Delivery, Gradebook, Work
from ...gradebook.attempts import seconds
from ...gradebook.roster import Student
from ...judging.records import Record
from .entries import Entry, Responses
from .keys import Keys
from .scans import is_same_sheet, keep_scan, scanned_paper
from .scoring import answers_in, score
from .settling import SETTLED, place_of, with_settled

Entries = Mapping[str, list[Entry]]  # by student
Stored = Mapping[str, Sequence[Attempt]]


def file_entries(
    book: Gradebook, work: Work, keys: Keys, responses: Responses, entries: Entries, listed: bool
) -> set[int]:
    """Store the attempts, and return their ids. `listed` says that a roster vouched for them."""
    # Not the system's bare name, whose accounts the exports take for those of an assignment.
    source = "paper" if responses.medium == "pdf" else f"{responses.medium} quiz"
    stored = {
        id: [attempt for attempt in attempts if attempt.delivery.source == source]
        for id, attempts in book.attempts(work).items()
    }
    if responses.medium == "pdf":
        _drop_mended_rows(book, stored, responses, entries)
    else:
        _follow_accounts(book, work, stored, entries)
    if responses.out_of:
        book.put(work, "maximum", responses.medium, responses.out_of)
    printed = (keys.builds_of(entry.answers) for entry in responses.entries)
    usual = Counter(filter(None, printed)).most_common(1)

    filed, settled = set(), book.facts(work, SETTLED)
    for id, own in entries.items():
        if responses.medium == "pdf":
            builds = keys.builds_of(own[0].answers) or (usual[0][0] if usual else ())
            delivered = [(own[0], _paper(book, work, keys, builds, stored.get(id, [])))]
        else:
            delivered = _deliveries(book, source, own, stored.get(id, []))
        for entry, delivery in delivered:
            dependencies = {"file": responses.name, "row": str(entry.row), "typed": entry.digest}
            dependencies |= keep_scan(book, work, entry)
            dependencies |= {"roster": "given"} if listed else {}
            entry = replace(entry, answers=with_settled(id, entry.answers, settled))
            record = _record(entry, keys, place_of(dependencies), work.max_score)
            filed.add(book.enter(work, entry.student, record, delivery, dependencies).id)
    return filed


def mark_again(book: Gradebook, work: Work, keys: Keys, done: set[int]) -> None:
    """Bring every attempt that is not among `done` up to date with the keys."""
    for id, attempts in book.attempts(work).items():
        for attempt in attempts:
            if attempt.result and attempt.id not in done:
                old = book.record(attempt.result)
                answers = list(answers_in(old, keys))
                if answers and {answered.task for answered in answers} == old.variant.keys():
                    record = score(id, answers, keys, place_of(attempt.dependencies))
                    book.store(attempt, record, attempt.dependencies)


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


def _paper(
    book: Gradebook, work: Work, keys: Keys, builds: Sequence[str], stored: Sequence[Attempt]
) -> Delivery:
    """Return how to file one student's paper, which was printed by `builds`.

    It replaces their paper from the same build. One from another build is a further attempt.
    """
    new = Delivery("paper", builds[0] if builds else "", late=False)
    for attempt in stored:
        record = book.record(attempt.result) if attempt.result else None
        earlier = keys.builds_of(answers_in(record, keys)) if record else ()
        if not earlier and attempt.delivery.account in {build.name for build in keys.builds}:
            earlier = (attempt.delivery.account,)  # its row could not be marked
        if not record or not earlier or not set(earlier).isdisjoint(builds):
            return replace(new, sequence=attempt.delivery.sequence or 1)
        if attempt.delivery.sequence is None:  # only a numbered attempt can have one after it
            first = replace(attempt.delivery, sequence=1)
            book.enter(work, Student(attempt.owner), record, first, attempt.dependencies)
    return replace(new, sequence=1 + max((a.delivery.sequence or 1 for a in stored), default=0))


def _drop_mended_rows(
    book: Gradebook, stored: Stored, responses: Responses, entries: Entries
) -> None:
    """Withdraw each row or scan that could not be marked, and that now belongs to another id."""
    rows = {entry.digest for entry in responses.entries if entry.typed}
    scans = {entry.scan.paper: entry for entry in responses.entries if entry.scan}
    for id in stored.keys() - entries.keys():
        for attempt in stored[id]:
            again = scans.get(scanned_paper(attempt))
            is_here = attempt.dependencies.get("typed") in rows
            if (is_here or (again and is_same_sheet(attempt, again))) and not _codes(book, attempt):
                book.withdraw(attempt)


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
                moved = book.enter(work, owner, record, attempt.delivery, attempt.dependencies)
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
    times = {entry.row: seconds(entry.submitted) for entry in entries if entry.submitted}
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
