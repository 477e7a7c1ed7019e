"""Grading a class: on all of this machine's cores, or on a cluster."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from ..course import Course
from ..judging.records import Record
from ..loading.submissions import Submission
from ..sandbox.client import check_platform
from .pool import Pool
from .worker import Setup

Finished = Generator[tuple[int, Record], None, None]
_STUCK_SECONDS = 1.0


def grade_all(
    course: Course,
    name: str,
    submissions: Iterable[Submission],
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    hidden: Sequence[Path] = (),
) -> Finished:
    """Yield each submission's position and record, as it is finished. Few are held at a time.

    Answers cannot read the course, nor the paths in `hidden`. Closing the iterator, or an
    exception inside it, leaves no process and no file behind.
    """
    course.ensure_secret()  # before each worker could try to make it
    points = course.assignment(name).points
    setup = Setup(course.root, name, points, unconfined, [path.resolve() for path in hidden])
    if scheduler:
        from .cluster import connect

        with connect(scheduler, course, setup) as (submit, slots):
            yield from _as_finished(submit, submissions, jobs or slots, spare=0)
        return
    check_platform(confine=not unconfined)
    slots, spare = (jobs, 0) if jobs else (cores(), cores())
    rest = iter(submissions)
    first = list(islice(rest, slots))
    # Runs that each use a few of the cores would all choose the same ones.
    own = _usable_cores() if len(first) == cores() else ()
    with ThreadPoolExecutor(slots + spare) as threads, closing(Pool(setup, own)) as pool:
        work = chain(first, rest)
        yield from _as_finished(lambda s: threads.submit(pool.grade, s), work, slots, spare)


def cores() -> int:
    """Return how many cores this process may use."""
    return len(_usable_cores()) or os.cpu_count() or 1


def _usable_cores() -> set[int]:
    """Return the numbers of those cores, on a system that lets a process choose among them."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def _as_finished(
    submit: Callable[[Submission], "Future[Record]"],
    submissions: Iterable[Submission],
    slots: int,
    spare: int,
) -> Finished:
    """Keep `slots` submissions going. Up to `spare` stuck ones give their slots to others."""
    started: dict[Future[Record], float] = {}
    positions: dict[Future[Record], int] = {}
    finished: Iterable[Future[Record]] = ()
    for position, submission in enumerate(submissions):
        future = submit(submission)
        started[future], positions[future] = time.monotonic(), position
        # These waited until the workers were busy again.
        yield from ((positions.pop(future), future.result()) for future in finished)
        finished = ()
        while not finished and len(started) >= slots + min(spare, _stuck(started.values())):
            finished = wait(started, _STUCK_SECONDS / 4, FIRST_COMPLETED).done
            for future in finished:
                del started[future]
    for future in as_completed(positions):
        yield positions[future], future.result()


def _stuck(starts: Iterable[float]) -> int:
    return sum(time.monotonic() - start > _STUCK_SECONDS for start in starts)
