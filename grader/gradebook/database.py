"""The SQLite file: its format, its transactions, and its failures in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from ..errors import NumgradeError, other_format
from . import migration

FORMAT = 2
UNLISTED = 0  # the entry of facts that are not in the log
_BUSY_SECONDS = 60  # how long to wait while another process writes

_SCHEMA = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, summary TEXT NOT NULL,
        undoable INTEGER NOT NULL, undoes INTEGER, undone_by INTEGER)""",
    "CREATE INDEX undone ON entries (undone_by) WHERE undone_by",
    f"INSERT INTO entries VALUES ({UNLISTED}, '', '', '', 0, NULL, NULL)",
    """CREATE TABLE facts (
        id INTEGER PRIMARY KEY, entry INTEGER NOT NULL REFERENCES entries, work INTEGER NOT NULL,
        topic TEXT NOT NULL, student TEXT NOT NULL, key TEXT NOT NULL, value TEXT)""",
    "CREATE INDEX facts_in_order ON facts (work, topic, student, key)",
    """CREATE TABLE works (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (kind, name))""",
    "CREATE TABLE IF NOT EXISTS files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "CREATE TABLE attempts (id INTEGER PRIMARY KEY, work INTEGER NOT NULL REFERENCES works)",
    # The record comes last, as SQLite must step over a long value to reach a later column.
    """CREATE TABLE results (
        id INTEGER PRIMARY KEY, attempt INTEGER NOT NULL REFERENCES attempts, graded TEXT NOT NULL,
        basis TEXT NOT NULL, faulty INTEGER NOT NULL, outline TEXT NOT NULL,
        record TEXT NOT NULL)""",
    "CREATE INDEX results_by_attempt ON results (attempt)",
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
    """Save all that is written inside, or none of it."""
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
    if found == FORMAT:
        return
    with transaction(database):
        found = _format(database)  # another run may have been here first
        if found < FORMAT:
            with migration.from_format_1(database) if found else nullcontext():
                for statement in _SCHEMA:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {FORMAT}")


def _format(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]
