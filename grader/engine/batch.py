"""Grading a class: on all of this machine's cores, or on a cluster."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from ..course import Course
from ..judging.records import Record
from ..loading.submissions import Submission
from ..sandbox.client import check_platform
from .pool import Pool
from .worker import Setup

_STUCK_SECONDS = 1.0


def grade_all(
    course: Course,
    name: str,
    submissions: Iterable[Submission],
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    hidden: Sequence[Path] = (),
) -> Iterator[Record]:
    """Yield a record for each submission, as each is finished. Only a few are held at a time.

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
) -> Iterator[Record]:
    """Keep `slots` submissions going. Up to `spare` stuck ones give their slots to others."""
    started: dict[Future[Record], float] = {}
    finished: Iterable[Future[Record]] = ()
    for submission in submissions:
        started[submit(submission)] = time.monotonic()
        yield from (future.result() for future in finished)  # while the workers are busy
        finished = ()
        while not finished and len(started) >= slots + min(spare, _stuck(started.values())):
            finished = wait(started, _STUCK_SECONDS / 4, FIRST_COMPLETED).done
            for future in finished:
                del started[future]
    yield from (future.result() for future in finished)
    while started:
        for future in wait(started, return_when=FIRST_COMPLETED).done:
            del started[future]
            yield future.result()


def _stuck(starts: Iterable[float]) -> int:
    return sum(time.monotonic() - start > _STUCK_SECONDS for start in starts)
