"""Grading on a dask.distributed cluster.

Each Dask worker gets a copy of the course, and runs the same pool of engines as a local batch
does. So it needs no shared disk, confines answers in the same way, and times the reference itself.
"""

import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..course import Course
from ..errors import NumgradeError
from ..judging.records import Record
from ..loading.submissions import Submission
from ..package import digest, modules
from .pool import Pool
from .snapshot import course_files
from .worker import Setup

try:
    import distributed
except ImportError as error:
    raise NumgradeError("--scheduler needs the extra: install numgrade[cluster].") from error

_WAIT_SECONDS = 30
_AHEAD = 3  # submissions sent for each thread, so that the network's delay is hidden


@contextmanager
def connect(
    address: str, course: Course, setup: Setup
) -> Iterator[tuple[Callable[[Submission], "Future[Record]"], int]]:
    """Yield a function that starts one grading, and how many to keep going."""
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise NumgradeError(f"No Dask scheduler could be reached at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except (TimeoutError, dask.exceptions.WorkerStartTimeoutError) as error:
            raise NumgradeError(f"The scheduler at {address} has no workers.") from error
        plugin = _CourseCopy(course_files(course, setup.assignment), setup)
        executor = client.get_executor(pure=False)
        try:
            try:
                client.register_plugin(plugin)
            except ImportError as error:
                raise NumgradeError(
                    f"Install numgrade[cluster] for the scheduler and every worker: {error}"
                ) from error
            threads = sum(client.nthreads().values())
            yield (
                lambda work: _surviving(executor.submit(_grade, plugin.name, work), work, setup),
                _AHEAD * threads,
            )
        finally:
            with suppress(Exception):  # the cluster may be gone, and the first error says more
                executor.shutdown(wait=False)
                client.unregister_worker_plugin(plugin.name)


class _CourseCopy(distributed.WorkerPlugin):
    """Dask sets this up on every worker, also on one that joins or restarts midway."""

    def __init__(self, files: dict[str, bytes], setup: Setup) -> None:
        self.name = f"numgrade-{secrets.token_hex(8)}"
        self._files, self._setup, self.engine = files, setup, digest(modules().items())

    def setup(self, worker: Any) -> None:
        self._root = Path(tempfile.mkdtemp(dir=worker.local_directory))
        for name, content in self._files.items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_bytes(content)
        # Dask may spill other students' files to its own folder.
        self.pool = Pool(
            replace(self._setup, root=self._root, hidden=[Path(worker.local_directory)])
        )
        self.same_engine = self.engine == digest(modules().items())

    def teardown(self, worker: Any) -> None:
        self.pool.close()
        shutil.rmtree(self._root)


def _grade(plugin: str, submission: Submission) -> Record:
    worker: Any = distributed.get_worker()
    copy = worker.plugins[plugin]
    if not copy.same_engine:
        raise NumgradeError(f"The worker {worker.address} has another version of numgrade.")
    try:
        return copy.pool.grade(submission)
    except NumgradeError:
        if worker.status.name in ("closing", "closed"):
            raise distributed.Reschedule from None
        raise


def _surviving(remote: "Future[Record]", work: Submission, setup: Setup) -> "Future[Record]":
    """Return a future in which work that Dask gave up on needs attention, and stops nothing."""
    local: Future[Record] = Future()

    def finish(remote: "Future[Record]") -> None:
        try:
            local.set_result(remote.result())
        except distributed.KilledWorker:
            note = "Several workers died while they held this submission. Grade again."
            local.set_result(
                Record(work.student, "needs_attention", None, setup.points, (note,), transient=True)
            )
        except BaseException as error:
            lost = NumgradeError(f"The cluster failed: {error!r}. Finished results are kept.")
            local.set_exception(error if isinstance(error, NumgradeError) else lost)

    remote.add_done_callback(finish)
    return local
