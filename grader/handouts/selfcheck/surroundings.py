"""Making the student's own process behave as the sandbox does, for as long as a check lasts.

A check runs their top-level statements again, and must not touch their files or end their kernel.
"""

import functools
import io
import os
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...judging.seeding import bookmark
from ...loading.data import found_by_any_path, write_missing
from ...loading.numpy_compat import any_numpy
from .watchdog import is_watched

# Python's audit events for what the sandbox refuses, and for what it allows in one folder alone.
_REFUSED = {
    *("os.exec", "os.fork", "os.kill", "os.killpg", "os.posix_spawn", "os.spawn", "os.startfile"),
    *("subprocess.Popen", "socket.bind", "socket.connect", "socket.getaddrinfo", "webbrowser.open"),
}
_CHANGING = {
    "os.mkdir",
    "os.remove",
    "os.rename",
    "os.rmdir",
    "os.truncate",
    "shutil.rmtree",
    "sqlite3.connect",
}
_restricted_threads: set[int] = set()


class Scratch:
    """The working folder of a check, which holds only `data` at first."""

    def __init__(self, folder: Path, data: Mapping[str, bytes]) -> None:
        self.folder, self._data = folder, data
        self._laid_out: object = None
        self.empty()

    def empty(self) -> None:
        """Undo what answers have done to it."""
        os.chdir(self.folder)
        if self._listing() != self._laid_out:
            for path in self.folder.iterdir():
                with suppress(OSError):  # Windows keeps a file that is still open
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            write_missing(self._data, self.folder)
            self._laid_out = self._listing()

    def _listing(self) -> dict[Path, int]:
        return {path: path.lstat().st_mtime_ns for path in self.folder.rglob("*")}


@contextmanager
def as_at_grading(data: Mapping[str, bytes]) -> Iterator[Scratch]:
    """Work in a folder that holds only `data`, and put everything back afterwards."""
    _listen()
    with ExitStack() as stack:
        temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        folder = os.path.realpath(stack.enter_context(temporary))
        stack.callback(os.chdir, os.getcwd())
        stack.callback(bookmark())
        stack.callback(close_figures, open_figures())
        scratch = Scratch(Path(folder), data)
        plt = sys.modules.get("matplotlib.pyplot")
        for module, name, value in (
            *([(plt, "show", lambda *_, **__: None)] if plt else []),
            (tempfile, "tempdir", folder),
            (sys, "argv", ["-c"]),
            (sys, "stdin", io.StringIO()),
            (sys, "path", sys.path[:]),
            (os, "environ", os.environ.copy()),
            (os, "system", lambda command: -1),
            (os, "_exit", sys.exit),
            (os, "abort", sys.exit),
        ):
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
        stack.enter_context(any_numpy())
        stack.enter_context(found_by_any_path(data))
        yield scratch


@contextmanager
def refusing() -> Iterator[None]:
    """Apply the restrictions of `as_at_grading` to this thread too."""
    _restricted_threads.add(thread := threading.get_ident())
    try:
        yield
    finally:
        _restricted_threads.discard(thread)


def open_figures() -> set[int]:
    """Return the numbers of matplotlib's figures, without importing it."""
    plt = sys.modules.get("matplotlib.pyplot")
    return set(plt.get_fignums()) if plt else set()


def close_figures(kept: set[int]) -> None:
    for number in open_figures() - kept:
        sys.modules["matplotlib.pyplot"].close(number)


@functools.cache
def _listen() -> None:
    sys.addaudithook(_refuse)  # it cannot be removed, and affects only the threads of a check


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        paths = arguments[:1] if arguments[2] & (os.O_WRONLY | os.O_RDWR) else ()
    elif event in _CHANGING:
        paths = arguments[: 2 if event == "os.rename" else 1]
    elif event in _REFUSED:
        paths = ()
    else:
        return
    is_restricted = is_watched() or threading.get_ident() in _restricted_threads
    if is_restricted and (event in _REFUSED or any(map(_is_outside, paths))):
        # A library may fill its caches as it is imported, which grading has done beforehand.
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        if not any(file.startswith("<frozen importlib") for file in files):
            raise PermissionError(1, "Operation not permitted")


def _is_outside(path: Any) -> bool:
    if isinstance(path, int) or os.fsdecode(path) == os.devnull:
        return False
    return not Path(os.path.realpath(os.fsdecode(path))).is_relative_to(tempfile.gettempdir())
