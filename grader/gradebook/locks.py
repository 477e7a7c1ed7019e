"""Taking turns, so that two long runs in one course do not work against each other."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..course import Course
from ..errors import NumgradeError

_POLL_MILLISECONDS = 200  # short, so that Ctrl-C is heard


@contextmanager
def turn(course: Course, job: str = "grading") -> Iterator[None]:
    """Wait for any other run of this job to end, in any thread. A run that dies frees the lock.

    The lock is SQLite's, on an empty file, since that works alike on every system.
    """
    course.ensure_secret()
    try:
        lock = sqlite3.connect(course.private / f".{job}", timeout=0, isolation_level=None)
    except sqlite3.Error as error:
        raise NumgradeError(f"{course.private} cannot be written to ({error}).") from error
    with closing(lock):
        if not _take(lock):
            print(f"Waiting for another run that is {job} in this course.", file=sys.stderr)
            lock.execute(f"PRAGMA busy_timeout = {_POLL_MILLISECONDS}")
            while not _take(lock):
                pass
        yield


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if "locked" not in str(error):
            raise NumgradeError(f"A lock in .numgrade cannot be taken: {error}.") from error
        return False
    return True
