"""The fork server: a clean interpreter that imports numpy once, and forks a child on request.

It never loads the course, the secret or an expectation, so a child's memory holds none of them.
When the grader hangs up, for whatever reason, it ends its children and removes their folder.
"""

import gc
import importlib
import os
import pickle
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from .. import limits
from ..loading.data import found_by_any_path, write_missing
from ..loading.numpy_compat import any_numpy
from . import channel, child, jobs  # noqa: F401
from .client import SandboxSettings
from .launching import ONE_THREAD
from .visibility import Unconfinable, for_answers
from .warmup import warm_up, warm_up_library

if sys.platform == "linux":
    from . import linux
    from .linux import Jail
else:
    from .macos import SeatbeltJail as Jail

# What answers often import, and what numpy imports on first use.
_COMMON = """
    collections copy dataclasses decimal fractions functools heapq itertools math operator random
    statistics time typing numpy.linalg numpy.ma numpy.polynomial numpy.random numpy.typing
"""
# Figures are drawn without a screen, and `n_jobs` in scikit-learn starts no process.
_FOR_LIBRARIES = {"MPLBACKEND": "agg", "JOBLIB_MULTIPROCESSING": "0"}
_MAY_WARM_UP = sys.platform == "linux"  # elsewhere, BLAS may not survive a fork once it has run
_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # most children then end before their first
_COPIED_BYTES = 8 * limits.MB
_LIFETIME_SECONDS = 3600  # the kernel's own backstop, far above any check's limit


class _Server:
    def __init__(self, control: socket.socket, scratch: Path) -> None:
        self._control, self._scratch = control, scratch
        self._children: dict[int, bool] = {}  # whether each runs a student's code
        self._jail: Any = None
        self._tried: set[str] = set()  # the modules that were imported, or failed to be
        self._mapped = self._memory = 0
        self._data_folder = scratch.with_name("data")
        self._data: dict[str, int] = {}  # the size of each file

    def run(self) -> None:
        while True:
            try:
                _, descriptors, _, _ = socket.recv_fds(self._control, 1, 1)
                command, *arguments = pickle.loads(channel.receive(self._control.fileno()))
                reply = getattr(self, command)(*descriptors, *arguments)
                if command != "discard":
                    channel.write(self._control.fileno(), channel.frame(pickle.dumps(reply)))
            except (EOFError, ConnectionError):
                return

    def configure(self, settings: SandboxSettings) -> str | None:
        """Prepare the confinement. Return why that is impossible, or None."""
        self._memory = settings.memory_mb * limits.MB
        self._data_folder.mkdir()
        write_missing(settings.data, self._data_folder)
        self._data = {name: len(content) for name, content in settings.data.items()}
        if settings.confine:
            try:
                folders = self._data_folder, self._scratch
                access = for_answers(settings.libraries, settings.hidden, *folders)
                self._jail = Jail(access, self._scratch)
            except Unconfinable as error:
                return str(error)
        for_blas = {n: v for n, v in os.environ.items() if "BLAS" in n or n in ONE_THREAD}
        os.environ.clear()
        for name, value in for_blas.items():
            os.putenv(name, value)  # unseen by Python, but read by scipy's own BLAS when it loads
        child.for_life.enter_context(any_numpy())
        tempfile.tempdir = str(self._scratch.parent)  # for what a library keeps as it is imported
        if _MAY_WARM_UP:
            warm_up()
        self._preload(_COMMON.split())
        return None

    def spawn(self, descriptor: int, student: bool, modules: Sequence[str], memory: int) -> int:
        """Fork a child that serves `descriptor`, and return its id."""
        if missing := [module for module in modules if module not in self._tried]:
            self._preload(missing)
        if student:
            self._lay_out_data()
        if student and self._jail:
            self._jail.prepare()
        pid = os.fork()
        if pid == 0:
            self._become_child(descriptor, student, max(memory, self._memory))
        os.close(descriptor)
        self._children[pid] = student
        return pid

    def clock(self, pid: int) -> float:
        return linux.exact_cpu_seconds(pid)

    def end(self, pid: int) -> int:
        """End a child, and return its exit status, or minus the signal that ended it."""
        os.kill(pid, signal.SIGKILL)
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # what an unconfined child started
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if self._children.pop(pid):
            _remove([entry.path for entry in os.scandir(self._scratch)])
        return status

    discard = end  # for a grader that does not wait to hear how

    def close(self) -> None:
        for pid in list(self._children):
            self.end(pid)

    def _lay_out_data(self) -> None:
        """Copy the small files, which a student may overwrite, and link to the large ones."""
        for name, size in self._data.items():
            source, path = self._data_folder / name, self._scratch / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if size <= _COPIED_BYTES:
                shutil.copyfile(source, path)
            else:
                path.symlink_to(source)

    def _preload(self, modules: Sequence[str]) -> None:
        os.environ.update(_FOR_LIBRARIES)
        for module in modules:
            with suppress(Exception):  # an answer that needs it will meet the error itself
                importlib.import_module(module)
        if _MAY_WARM_UP:
            for library in sorted(_libraries(modules) - _libraries(self._tried)):
                with suppress(Exception):
                    warm_up_library(library)
        os.environ.clear()
        self._tried.update(modules)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.freeze()  # else a child's collector would touch, and so copy, every page
        self._mapped = linux.address_space() if sys.platform == "linux" else 0

    def _become_child(self, descriptor: int, student: bool, memory: int) -> NoReturn:
        try:
            self._control.close()
            os.setpgid(0, 0)
            os.dup2(1, 2)  # from here on, nothing reaches the grader's terminal
            if sys.platform == "linux":
                linux.die_with_parent()
                _limit(resource.RLIMIT_AS, self._mapped + memory)
            _limit(resource.RLIMIT_CORE, 0)
            _limit(resource.RLIMIT_FSIZE, limits.FILE_BYTES)
            _limit(resource.RLIMIT_NOFILE, limits.OPEN_FILES)
            _limit(resource.RLIMIT_CPU, _LIFETIME_SECONDS)
            if student:
                os.chdir(self._scratch)
                tempfile.tempdir = str(self._scratch)
                if self._data:
                    child.for_life.enter_context(found_by_any_path(self._data))
                if self._jail:
                    self._jail.enter()
            child.serve(descriptor)
        finally:
            os._exit(1)


def _libraries(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}


def _limit(kind: int, value: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def _remove(paths: Sequence[str]) -> None:
    for path in paths:
        try:
            shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
        except (OSError, RecursionError):  # folders made unreadable, or nested thousands deep
            subprocess.run(["chmod", "-R", "u+rwX", path], check=False)
            subprocess.run(["rm", "-rf", path], check=True)


def main(descriptor: int, temporary: str) -> NoReturn:
    """Serve the grader at the other end of `descriptor`."""
    os.umask(0o077)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    signal.signal(child.WAKE, child.wake)  # for the children to inherit
    folder = tempfile.mkdtemp(prefix="numgrade-", dir=temporary)
    server = _Server(socket.socket(fileno=descriptor), Path(folder, "scratch").resolve())
    try:
        Path(folder, "scratch").mkdir()
        server.run()
    finally:
        server.close()
        _remove([folder])
    os._exit(0)  # there is nothing to flush, and the grader is waiting
