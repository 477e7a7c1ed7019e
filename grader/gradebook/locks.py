"""Taking turns, so that two long runs in one course do not work against each other."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..course import Course
from ..sandbox.client import check_platform


@contextmanager
def turn(course: Course, job: str = "grading") -> Iterator[None]:
    """Wait for any other run of this job to end, in any thread. A run that dies frees the lock."""
    check_platform(confine=False)
    import fcntl

    course.ensure_secret()
    with (course.private / f".{job}").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            print(f"Waiting for another run that is {job} in this course.", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
