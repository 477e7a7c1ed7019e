"""Workers that several threads share, started as they are needed."""

import threading
from collections.abc import Collection

from ..errors import NumgradeError
from ..judging.records import Record
from ..loading.submissions import Submission
from .worker import Setup, Worker


class Pool:
    """Lets several threads grade at once. A worker is started only when none is idle.

    The first workers each keep to one of `cores`, with all the processes that they start.
    """

    def __init__(self, setup: Setup, cores: Collection[int] = ()) -> None:
        self._setup, self._cores = setup, set(cores)
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._changed = threading.Condition()
        self._closed = False

    def grade(self, submission: Submission) -> Record:
        with self._changed:
            self._refuse_if_closed()
            worker = self._idle.pop() if self._idle else self._new_worker()
            self._busy.add(worker)
        usable = False
        try:
            record = worker.grade(submission)
            usable = worker.alive
        finally:
            if not usable:
                worker.close()
            with self._changed:
                self._busy.remove(worker)
                if usable:
                    self._idle.append(worker)
                self._changed.notify_all()
        self._refuse_if_closed()  # an interrupted grading is no record
        return record

    def close(self) -> None:
        """Interrupt every worker, and wait until all have cleaned up."""
        with self._changed:
            self._closed = True
            for worker in (*self._idle, *self._busy):
                worker.interrupt()
            self._changed.wait_for(lambda: not self._busy)
        for worker in self._idle:
            worker.close()

    def _new_worker(self) -> Worker:
        free = self._cores - {worker.core for worker in self._busy}
        return Worker(self._setup, min(free, default=None))

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise NumgradeError("Grading was stopped.")
