"""The log of entries, and the facts that each entry wrote.

A fact has a work, a topic, a student and a key. Its value is the last one written by an entry that
has not been undone. So nothing is ever overwritten, and to undo an entry is only to mark it.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, NamedTuple

from .database import UNLISTED, transaction
from .outlines import compact_json

_IN_FORCE = "entry NOT IN (SELECT id FROM entries WHERE undone_by)"
# SQLite takes the other columns of such a query from the row that has the maximum.
_CURRENT = f"""SELECT student, key, value, max(id) AS id, entry FROM facts
    WHERE work = :work AND topic = :topic {{only}} AND {_IN_FORCE} GROUP BY student, key"""
_ONLY = "AND student IN (SELECT value FROM json_each(:students))"
_INSERT = "INSERT INTO facts (entry, work, topic, student, key, value) VALUES (?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True)
class LogEntry:
    """One command or edit that changed the gradebook."""

    id: int
    time: datetime
    author: str
    summary: str
    undoable: bool
    undoes: int | None
    undone_by: int | None


class StoredFact(NamedTuple):
    """A current value, as JSON. A fact that was written later has a greater `id`."""

    student: str
    key: str
    text: str
    id: int
    entry: int


@dataclass
class _OpenEntry:
    """An entry gets its `id`, and so its place in the log, with its first change."""

    summary: str
    undoable: bool = True
    id: int | None = None
    repeated: list[tuple[Any, ...]] = field(default_factory=list)


class Journal:
    """Reads and writes facts. A work is given by its id, and the course itself is 0."""

    def __init__(self, database: sqlite3.Connection, author: str) -> None:
        self.database = database
        self.author = author
        self._unnamed = self._open = _OpenEntry("a change by a program")

    def transaction(self) -> AbstractContextManager[None]:
        """Save all that is written inside, or none of it. An inner one is part of the outer."""
        return nullcontext() if self.database.in_transaction else self._outermost_transaction()

    @contextmanager
    def _outermost_transaction(self) -> Iterator[None]:
        entry, id = self._open, self._open.id
        try:
            with transaction(self.database):
                yield
        except BaseException:
            entry.id = id  # one that it was given meanwhile is not in the log after all
            raise

    @property
    def in_entry(self) -> bool:
        return self._open is not self._unnamed

    @contextmanager
    def entry(self, summary: str, undoable: bool = True) -> Iterator[None]:
        """Make what is written inside an entry of its own, even inside another."""
        outer, self._open = self._open, _OpenEntry(summary, undoable)
        try:
            yield
        finally:
            self._open = outer

    def entry_id(self) -> int:
        """Return the id of the open entry, and put it in the log if it is not there yet."""
        entry = self._open
        if entry.id is None:
            entry.id = self._add_entry(entry.summary, entry.undoable)
            self.database.executemany(_INSERT, ((entry.id, *row) for row in entry.repeated))
        return entry.id

    def log(self, last: int | None = None) -> list[LogEntry]:
        """Return every entry, or only the `last` so many, oldest first."""
        query = """SELECT id, time, author, summary, undoable, undoes, undone_by FROM entries
            WHERE id != ? ORDER BY id DESC LIMIT ?"""
        rows = self.database.execute(query, (UNLISTED, last or -1)).fetchall()[::-1]
        return [
            LogEntry(id, datetime.fromisoformat(time), author, summary, bool(undoable), *rest)
            for id, time, author, summary, undoable, *rest in rows
        ]

    def undo(self, entry: LogEntry) -> None:
        """Take back an entry. If it was itself an undo, what that took back is restored."""
        mark = "UPDATE entries SET undone_by = ? WHERE id = ?"
        with self.transaction():
            if entry.undoes:
                summary = f"restore entry {entry.undoes}"
                self.database.execute(mark, (None, entry.undoes))
            else:
                summary = f"undo entry {entry.id}"
            id = self._add_entry(summary, undoable=not entry.undoes, undoes=entry.id)
            self.database.execute(mark, (id, entry.id))

    def read(
        self, work: int, topic: str, students: Collection[str] | None = None
    ) -> list[StoredFact]:
        """Return the current facts of a topic: for everybody, or only for these students."""
        query, values = current(work, topic, students)
        rows = self.database.execute(f"SELECT * FROM ({query}) WHERE value IS NOT NULL", values)
        return list(map(StoredFact._make, rows))

    def students(self, work: int, topic: str, only: Collection[str] | None = None) -> set[str]:
        """Return the students for whom `read` would give any fact."""
        query, values = current(work, topic, only)
        query = f"SELECT student FROM ({query}) WHERE value IS NOT NULL"
        return {student for (student,) in self.database.execute(query, values)} - {""}

    def ever_said(self, topic: str, only: Collection[str] | None) -> list[tuple[str, str]]:
        """Return each student with each value that any work has had for them, the latest last."""
        query = f"""SELECT student, value FROM facts WHERE work IN (SELECT id FROM works)
            AND topic = :topic {"" if only is None else _ONLY} AND {_IN_FORCE}
            GROUP BY student, value ORDER BY max(id)"""
        values = {"topic": topic, "students": json.dumps(list(only or ()))}
        return self.database.execute(query, values).fetchall()

    def value(self, work: int, topic: str, student: str = "", key: str = "") -> Any:
        """Return the current value of one fact, or None."""
        text, _ = self._last(work, topic, student, key)
        return None if text is None else json.loads(text)

    def write(
        self,
        work: int,
        topic: str,
        student: str,
        key: str,
        value: Any,
        *,
        repeat: bool = False,
        unlisted: bool = False,
    ) -> None:
        """Give a fact a value, or remove it with None. An unchanged value makes no entry.

        With `repeat`, an entry that changes anything else writes the unchanged value too. Work that
        came in two downloads then stays when the first is undone. What is `unlisted` belongs to no
        entry, and is never undone.
        """
        text = None if value is None else compact_json(value)
        row = (work, topic, student, key, text)
        with self.transaction():
            old, written_by = self._last(work, topic, student, key)
            if old != text:
                self.database.execute(_INSERT, (UNLISTED if unlisted else self.entry_id(), *row))
            elif repeat and self._open.id is None:
                self._open.repeated.append(row)
            elif repeat and written_by != self._open.id:
                self.database.execute(_INSERT, (self._open.id, *row))

    def last_change(self, work: int, topics: Collection[str]) -> list[int | None]:
        """Return a value that differs whenever the facts of these topics may."""
        newest = "SELECT max(id) FROM facts WHERE work = ? AND topic = ?"
        undo = "SELECT max(undone_by) FROM entries WHERE undone_by"
        queries = [(newest, (work, topic)) for topic in topics] + [(undo, ())]
        return [self.database.execute(*query).fetchone()[0] for query in queries]

    def works_changed_by(self, entry: int) -> set[int]:
        query = "SELECT DISTINCT work FROM facts WHERE entry = ?"
        return {work for (work,) in self.database.execute(query, (entry,))}

    def later_entries(self, entry: int, topic: str, after: int) -> list[int]:
        """Return the entries in force since `after` that wrote to `topic` in `entry`'s works."""
        query = """SELECT DISTINCT entry FROM facts JOIN entries ON entries.id = entry
            WHERE topic = ?2 AND entry > ?3 AND undone_by IS NULL
            AND work IN (SELECT work FROM facts WHERE topic = ?2 AND entry = ?1) ORDER BY entry"""
        return [id for (id,) in self.database.execute(query, (entry, topic, after))]

    def _last(self, work: int, topic: str, student: str, key: str) -> tuple[str | None, int | None]:
        query = """SELECT value, entry FROM facts JOIN entries ON entries.id = entry
            WHERE work = ? AND topic = ? AND student = ? AND key = ? AND undone_by IS NULL
            ORDER BY facts.id DESC LIMIT 1"""
        return self.database.execute(query, (work, topic, student, key)).fetchone() or (None, None)

    def _add_entry(self, summary: str, undoable: bool, undoes: int | None = None) -> int:
        query = "INSERT INTO entries (time, author, summary, undoable, undoes) VALUES (?,?,?,?,?)"
        author, summary = (
            text.encode(errors="replace").decode() for text in (self.author, summary)
        )
        row = (now().isoformat(), author, summary, undoable, undoes)
        return self.database.execute(query, row).lastrowid or 0


def current(work: int, topic: str, students: Collection[str] | None) -> tuple[str, dict[str, Any]]:
    """Return a query for the last row of each fact of a topic, and its parameters."""
    query = _CURRENT.format(only="" if students is None else _ONLY)
    return query, {"work": work, "topic": topic, "students": json.dumps(list(students or ()))}


def now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)
