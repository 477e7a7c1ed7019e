"""Bringing a gradebook of format 1, which had no log, into today's format."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import Any

from ..judging.records import Record
from .outlines import compact_json, outline_text

_TABLES = ("works", "students", "attempts", "results")
_ENTRY = 1


@contextmanager
def from_format_1(database: sqlite3.Connection) -> Iterator[None]:
    """Set the old tables aside while the caller makes the new ones, and then fill those.

    The caller holds one transaction around it all.
    """
    for table in _TABLES:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    yield
    time = datetime.now(timezone.utc).replace(microsecond=0).isoformat()
    database.execute(
        "INSERT INTO entries VALUES (?, ?, 'numgrade', ?, 0, NULL, NULL)",
        (_ENTRY, time, "all that was graded before the log began"),
    )
    database.execute("INSERT INTO works SELECT id, kind, name FROM old_works")
    database.execute("INSERT INTO attempts SELECT id, work FROM old_attempts")
    database.executemany("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", _results(database))
    database.executemany(
        "INSERT INTO facts (entry, work, topic, student, key, value) VALUES (?, ?, ?, ?, ?, ?)",
        ((_ENTRY, *fact, compact_json(value)) for *fact, value in _facts(database)),
    )
    for table in _TABLES:
        database.execute(f"DROP TABLE old_{table}")


def _results(database: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
    query = "SELECT id, attempt, graded, basis, faulty, record FROM old_results"
    for *row, record in database.execute(query):
        yield *row, outline_text(Record.from_json(json.loads(record))), record


def _facts(database: sqlite3.Connection) -> Iterator[tuple[int, str, str, str, Any]]:
    for work, title, points in database.execute("SELECT id, title, points FROM old_works"):
        yield work, "work", "", "", {"title": title, "points": json.loads(points)}
    query = "SELECT work, id, details, enrolled FROM old_students"
    for work, student, details, enrolled in database.execute(query):
        yield work, "student", student, "", json.loads(details)
        if enrolled:
            yield work, "enrolled", student, "", "the roster of format 1"
    query = "SELECT work, student, id, position, details, result FROM old_attempts"
    for work, student, id, position, details, result in database.execute(query):
        # An attempt that was withdrawn has no student, and so still counts for nobody.
        place = {"position": position, "entry": _ENTRY}
        yield work, "attempt", student, str(id), json.loads(details) | place
        if result:
            yield work, "result", student, str(id), result
