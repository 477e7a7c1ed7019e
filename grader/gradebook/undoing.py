"""Taking back an entry of the log."""

from collections.abc import Iterator
from contextlib import suppress

from ..errors import NumgradeError, UsageError
from .adjustments import read_adjustments
from .book import Gradebook
from .decisions import ADJUSTMENTS
from .grades import GradeReader
from .journal import LogEntry
from .locks import turn
from .moves import score_words
from .policy import read_policy

_SHOWN = 20  # of the grades that moved in one work


def undo(book: Gradebook, id: int | None = None) -> LogEntry:
    """Take back an entry, and return it. Undoing an undo restores what that took back.

    Without `id`, it is the last entry that can be undone and is not itself an undo.
    """
    with turn(book.course), book.transaction():
        entry = _chosen(book, id)
        # Read new rows of adjustments.csv now, or they would be tied to the work that comes back.
        current_log(book)
        book.journal.undo(entry)
    return entry


def current_log(book: Gradebook) -> list[LogEntry]:
    """Return the log, with an entry for any edit of `adjustments.csv` that had not been read."""
    for work in book.works():
        with suppress(NumgradeError):  # a fault in a file must not stand in the way of an undo
            read_adjustments(book, work, read_policy(book, work))
    return book.log()


def undo_and_describe(book: Gradebook, id: int | None = None) -> list[str]:
    """Do what `undo` does, and return sentences on what was taken back and whose grades moved."""
    entry = _chosen(book, id)  # before the reading of grades can add an entry
    id, changed = entry.id, book.journal.works_changed_by(entry.undoes or entry.id)
    before = _scores(book, changed)
    undo(book, id)
    after, log = _scores(book, changed), {each.id: each for each in book.log()}
    if entry.undoes:
        lines = [f"Restored entry {entry.undoes}: {log[entry.undoes].summary}"]
    else:
        lines = [f"Undid entry {id}: {entry.summary}"]
    for label in sorted(before.keys() & after.keys()):
        lines += _moved(label, before[label], after[label])
    left = before.keys() - {work.label for work in book.works()}
    lines += (f"{label} is no longer in the gradebook." for label in sorted(left))
    if f"{ADJUSTMENTS} changed" in entry.summary:
        lines.append(f"{ADJUSTMENTS} is unchanged. Those rows are passed over until you edit them.")
    if not entry.undoes:
        lines.append(f"To restore it, run `numgrade undo {log[id].undone_by}`.")
    return lines


def _moved(label: str, was: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    moved = [id for id in sorted({*was, *now}) if was.get(id) != now.get(id)]
    if moved:
        yield f"Grades that moved in {label}: {len(moved):,}"
    for id in moved[:_SHOWN]:
        yield f"  {id}: {was.get(id, 'not listed')} -> {now.get(id, 'not listed')}"
    if len(moved) > _SHOWN:
        yield f"  and {len(moved) - _SHOWN:,} more"


def _scores(book: Gradebook, changed: set[int]) -> dict[str, dict[str, str]]:
    """Return each student's score in words, in the works that a change to these can move.

    A work is left out if its rules or adjustments have a fault.
    """
    scores = {}
    with suppress(NumgradeError):
        reader = GradeReader(book)
        reaches_all = reader.slip_days or 0 in changed  # 0 is the course itself
        for work in (work for work in book.works() if reaches_all or work.id in changed):
            with suppress(NumgradeError):
                scores[work.label] = {id: score_words(g) for id, g in reader.briefs(work).items()}
    return scores


def _chosen(book: Gradebook, id: int | None) -> LogEntry:
    log = {entry.id: entry for entry in book.log()}
    if id is None:
        for entry in reversed(log.values()):
            if entry.undoable and not (entry.undoes or entry.undone_by):
                return entry
        raise NumgradeError("There is nothing to undo.")
    if id not in log:
        raise UsageError(f"There is no entry {id}. `numgrade log` lists them.")
    entry = log[id]
    if entry.undone_by:
        restore = "" if entry.undoes else f" To restore it, run `numgrade undo {entry.undone_by}`."
        raise NumgradeError(f"Entry {id} has been undone already.{restore}")
    if not entry.undoable:
        raise NumgradeError(f"Entry {id} cannot be undone: {entry.summary}.")
    if entry.undoes and (later := book.journal.later_entries(entry.undoes, "attempt", id)):
        raise NumgradeError(
            f"Entry {entry.undoes} cannot be restored, as entry {later[0]} has brought other work "
            "since it was undone. Grade its files again."
        )
    return entry
