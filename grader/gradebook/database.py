"""The SQLite file: its format, its transactions, and its failures in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import NumgradeError, other_format

FORMAT = 1
_BUSY_SECONDS = 60  # how long to wait while another process writes

_SCHEMA = (
    """CREATE TABLE works (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, title TEXT NOT NULL,
        points TEXT NOT NULL, UNIQUE (kind, name))""",
    """CREATE TABLE students (
        work INTEGER NOT NULL REFERENCES works, id TEXT NOT NULL, details TEXT NOT NULL,
        enrolled INTEGER NOT NULL, PRIMARY KEY (work, id)) WITHOUT ROWID""",
    "CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, work INTEGER NOT NULL REFERENCES works, student TEXT NOT NULL,
        position INTEGER NOT NULL, details TEXT NOT NULL, result INTEGER REFERENCES results)""",
    "CREATE INDEX attempts_in_order ON attempts (work, student, position)",
    """CREATE TABLE results (
        id INTEGER PRIMARY KEY, attempt INTEGER NOT NULL REFERENCES attempts, graded TEXT NOT NULL,
        basis TEXT NOT NULL, faulty INTEGER NOT NULL, record TEXT NOT NULL)""",
    "CREATE INDEX results_of_attempts ON results (attempt)",
)


@contextmanager
def connect(path: Path | None) -> Iterator[sqlite3.Connection]:
    """Open the gradebook at `path`, making it if need be. None is one that is never saved."""
    try:
        # An empty name is SQLite's temporary database, which spills from memory to a nameless file.
        with closing(sqlite3.connect(path or "", _BUSY_SECONDS, isolation_level=None)) as database:
            _prepare(database, path)
            yield database
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise  # a broken constraint or a misused interface is our bug
        advice = (
            "Every finished result is kept. See that the disk has room and can be written, "
            "then run the command again."
            if isinstance(error, sqlite3.OperationalError)
            else "The file is damaged. Restore your backup, or move it away and grade again."
        )
        raise NumgradeError(f"{path or 'The gradebook'}: {error}. {advice}") from error


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Save all that is written inside, or none of it. An inner one is part of the outer."""
    if database.in_transaction:
        yield
        return
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _prepare(database: sqlite3.Connection, path: Path | None) -> None:
    found = _format(database)
    if found > FORMAT:
        raise NumgradeError(other_format(path, found, FORMAT))
    # With a write-ahead log, a commit outlives its process without waiting for the disk, and a
    # power cut can undo the last few commits but cannot damage the file.
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    if found:
        return
    with transaction(database):
        if not _format(database):  # another run may have been here first
            for statement in _SCHEMA:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {FORMAT}")


def _format(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]
