"""Stand-ins for processes, which an answer cannot start.

A pool does its jobs in turn, and a process is a thread. Each gets copies of its arguments, as a
real process would.
"""

import copy
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from .inert import Inert

LIBRARIES = ("multiprocessing", "concurrent")
_Job = Callable[..., Any]


def _copies(arguments: Iterable[Any]) -> list[Any]:
    return [copy.copy(a) if type(a) in (np.ndarray, list, dict) else a for a in arguments]


class _Pool(Inert):
    def __init__(
        self, processes: Any = None, initializer: Any = None, initargs: Any = (), **rest: Any
    ) -> None:
        if initializer:
            initializer(*initargs)

    def apply(self, func: _Job, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return func(*_copies(args), **kwds or {})

    def map(self, func: _Job, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return [self.apply(func, [item]) for item in iterable]

    def starmap(self, func: _Job, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return [self.apply(func, item) for item in iterable]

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


class _ThreadPool(_Pool):
    """Stands in for a pool of threads. The real one needs a semaphore that processes share."""

    def apply(self, func: _Job, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return func(*args, **kwds or {})


class _Process(threading.Thread):
    exitcode = pid = 0
    terminate = kill = close = Inert()

    def __init__(self, *given: Any, args: Iterable[Any] = (), **rest: Any) -> None:
        rest.update(args=_copies(args), daemon=True)
        super().__init__(*given, **rest)


class _Queue(queue.Queue[Any]):
    close = join_thread = cancel_join_thread = Inert()


class _Manager(Inert):
    """Stands in for a manager of `multiprocessing`, and for one of its contexts."""

    list: Any = type("SharedList", (list,), {})  # of a type that `_copies` leaves shared
    dict: Any = type("SharedDict", (dict,), {})
    Namespace = SimpleNamespace
    cpu_count = staticmethod(os.cpu_count)

    def __getattr__(self, name: str) -> Any:
        return STAND_INS.get(name) or super().__getattr__(name)


def _ctype(kind: Any) -> Any:
    from multiprocessing import sharedctypes

    return vars(sharedctypes)["typecode_to_type"].get(kind, kind)


def _shared(ctype: Any, values: Iterable[Any]) -> Any:
    lock = threading.RLock()
    methods = {"get_lock": lambda self: lock, "get_obj": lambda self: self}
    return type("Shared", (ctype,), methods)(*values)


def _value(kind: Any, *initial: Any, lock: Any = True) -> Any:
    return _shared(_ctype(kind), initial)


def _array(kind: Any, initial: Any, lock: Any = True) -> Any:
    values = [0] * initial if isinstance(initial, int) else list(initial)
    return _shared(_ctype(kind) * len(values), values)


def _executor(max_workers: Any = None, mp_context: Any = None, **settings: Any) -> Any:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, **settings)


def _pipe(duplex: bool = True) -> Any:
    from multiprocessing.dummy import Pipe

    return Pipe(duplex)


STAND_INS: dict[str, Any] = {
    "Pool": _Pool,
    "ThreadPool": _ThreadPool,
    "ProcessPoolExecutor": _executor,
    "Process": _Process,
    "Manager": _Manager,
    "Pipe": _pipe,
    "get_context": lambda method=None: _Manager(),
    "set_start_method": Inert(),
    **dict.fromkeys(("Queue", "SimpleQueue", "JoinableQueue"), _Queue),
    **dict.fromkeys(("Value", "RawValue"), _value),
    **dict.fromkeys(("Array", "RawArray"), _array),
    **{name: getattr(threading, name) for name in ("Lock", "RLock", "Event", "Semaphore")},
}
