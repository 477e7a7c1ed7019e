"""A gradebook of format 1 comes over whole, or stays as it was."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

from grader.gradebook import Gradebook
from tests.gradebook.books import POINTS, grades, result

FORMAT_1 = """
CREATE TABLE works (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL,
    title TEXT NOT NULL, points TEXT NOT NULL, UNIQUE (kind, name));
CREATE TABLE students (work INTEGER NOT NULL REFERENCES works, id TEXT NOT NULL,
    details TEXT NOT NULL, enrolled INTEGER NOT NULL, PRIMARY KEY (work, id)) WITHOUT ROWID;
CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE attempts (id INTEGER PRIMARY KEY, work INTEGER NOT NULL REFERENCES works,
    student TEXT NOT NULL, position INTEGER NOT NULL, details TEXT NOT NULL,
    result INTEGER REFERENCES results);
CREATE INDEX attempts_in_order ON attempts (work, student, position);
CREATE TABLE results (id INTEGER PRIMARY KEY, attempt INTEGER NOT NULL REFERENCES attempts,
    graded TEXT NOT NULL, basis TEXT NOT NULL, faulty INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX results_of_attempts ON results (attempt);
PRAGMA user_version = 1;
"""
# Opens the gradebook, and kills itself at the given statement.
KILLED = """
import itertools, os, pathlib, sqlite3, sys
from grader.gradebook.database import _prepare

database, statements = sqlite3.connect(sys.argv[1], isolation_level=None), itertools.count()
database.execute("PRAGMA cache_size = 1")  # so that half-done work reaches the disk
last = int(sys.argv[2])
database.set_trace_callback(lambda _: next(statements) == last and os.kill(os.getpid(), 9))
_prepare(database, pathlib.Path(sys.argv[1]))
"""
TIME = "2026-03-01T12:00:00+00:00"


def write_format_1(path):
    """Al has two attempts, of which the first stored is the later. One more was withdrawn."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(FORMAT_1)
        work = (1, "assignment", "sums", "Sums", json.dumps(POINTS))
        database.execute("INSERT INTO works VALUES (?, ?, ?, ?, ?)", work)
        for id, enrolled in [("al", 1), ("missing", 1), ("left", 0)]:
            details = json.dumps({"id": id, "name": id.title()})
            database.execute("INSERT INTO students VALUES (1, ?, ?, ?)", (id, details, enrolled))
        for id, student, position, code in [(1, "al", 1, 3), (2, "al", 0, 8), (3, "", 0, 5)]:
            delivery = {"source": "", "account": "", "sequence": None, "submitted": None}
            details = {"files": {"a.py": f"d{id}"}, "problem": None, "received": TIME, "late": None}
            attempt = (
                id,
                student,
                position,
                json.dumps(details | delivery),
                (student and id) or None,
            )
            database.execute("INSERT INTO attempts VALUES (?, 1, ?, ?, ?, ?)", attempt)
            database.execute("INSERT INTO files VALUES (?, ?)", (f"d{id}", b"x = %d" % id))
            row = (id, id, TIME, json.dumps(result(student, code).to_json()))
            database.execute("INSERT INTO results VALUES (?, ?, ?, '{}', 0, ?)", row)


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return [*database.iterdump(), *database.execute("PRAGMA user_version")]


def test_a_kill_at_any_point_leaves_format_1_and_the_next_run_migrates_it_whole(small):
    path = small.private / "gradebook.sqlite"
    write_format_1(path)
    before = dump(path)
    for statement in count(5, 9):
        run = subprocess.run([sys.executable, "-c", KILLED, path, str(statement)])
        if run.returncode == 0:
            break
        assert run.returncode == -signal.SIGKILL and dump(path) == before
    assert statement > 30

    found = grades(small, "", "assignment,student,task,score\nsums,al,why,1")
    assert {id: grade.score for id, grade in found.items()} == {"al": 4, "missing": None}
    assert found["al"].student.name == "Al"
    with Gradebook.open(small) as book:
        files = [book.files(attempt)["a.py"] for attempt in found["al"].attempts]
        assert files == [b"x = 2", b"x = 1"]
        assert [past.record.score for past in book.history(found["al"].attempts[0])] == [10]
        assert not book.log()[0].undoable
