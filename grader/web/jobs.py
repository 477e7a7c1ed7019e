"""Work that outlasts a request, such as grading a download."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import NumgradeError

OUR_FAULT = "numgrade itself failed. The terminal that runs the server has the details."


@dataclass
class Job:
    """A job's progress, and then its `lines` or its `error`."""

    number: int
    title: str
    back: str  # the address of the page to go on to
    label: str = "Working"
    total: int = 0
    done: int = 0
    lines: list[str] = field(default_factory=list)
    error: str = ""
    push_url: str = ""  # of a preview: where to ask that what it shows be sent
    version: str = ""  # of that preview
    ended: threading.Event = field(default_factory=threading.Event)

    @cached_property
    def results(self) -> Path:
        """A folder for the files that it makes, which lasts as long as the server."""
        self._folder = TemporaryDirectory(prefix="numgrade-")
        return Path(self._folder.name).resolve()

    @contextmanager
    def progress(self, total: int, label: str = "Grading") -> Iterator[Callable[[], None]]:
        """Stand in for the terminal's progress bar."""

        def advance() -> None:
            self.done += 1

        self.label, self.total, self.done = label, total, 0
        yield advance


class Jobs:
    """The jobs that this server has started, oldest first."""

    def __init__(self) -> None:
        self.started: list[Job] = []
        self._numbering = threading.Lock()

    def start(self, title: str, back: str, work: Callable[[Job], Iterable[str]]) -> Job:
        """Run `work` in a thread. It returns the lines that the command would print."""
        with self._numbering:
            job = Job(len(self.started) + 1, title, back)
            self.started.append(job)
        threading.Thread(target=_run, args=(job, work), daemon=True).start()
        return job


def _run(job: Job, work: Callable[[Job], Iterable[str]]) -> None:
    try:
        job.lines = list(work(job))
    except (NumgradeError, OSError) as error:
        job.error = str(error)
    except Exception:
        logging.getLogger(__name__).exception("%s failed", job.title)
        job.error = OUR_FAULT
    finally:
        job.ended.set()
