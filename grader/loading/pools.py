"""Stand-ins for pools of processes, which an answer cannot start. They do the jobs in turn."""

from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from .inert import Inert

LIBRARIES = ("multiprocessing", "concurrent")
_Job = Callable[..., Any]


class _Pool(Inert):
    def __init__(
        self, processes: Any = None, initializer: Any = None, initargs: Any = (), **rest: Any
    ) -> None:
        if initializer:
            initializer(*initargs)

    def apply(self, func: _Job, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return func(*args, **kwds or {})

    def map(self, func: _Job, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return [func(item) for item in iterable]

    def starmap(self, func: _Job, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return [func(*item) for item in iterable]

    def imap(self, func: _Job, iterable: Iterable[Any], chunksize: Any = None) -> Iterator[Any]:
        return iter(self.map(func, iterable))

    imap_unordered = imap

    def __getattr__(self, name: str) -> Any:
        if not name.endswith("_async"):
            return super().__getattr__(name)

        def at_once(*arguments: Any, callback: Any = None, **keywords: Any) -> Any:
            keywords.pop("error_callback", None)
            result = getattr(self, name.removesuffix("_async"))(*arguments, **keywords)
            if callback:
                callback(result)
            return SimpleNamespace(get=lambda timeout=None: result, wait=self, ready=lambda: True)

        return at_once


def _executor(max_workers: Any = None, mp_context: Any = None, **settings: Any) -> Any:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, **settings)


# Even `ThreadPool` needs a semaphore that processes share.
STAND_INS = {"Pool": _Pool, "ThreadPool": _Pool, "ProcessPoolExecutor": _executor}
