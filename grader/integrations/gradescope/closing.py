"""File permissions, which are all that holds an answer in where the kernel has no Landlock.

Each answer then runs as a user of its own, who is "other" to every file.
"""

import errno
import os
import stat
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import py_landlock

_LIBRARIES = "venv"
_OFTEN_MOUNTED = ("tmp", "var/tmp", "run", "run/lock", "dev", "dev/shm", "dev/mqueue")


def close_autograder(root: Path) -> None:
    """Close all of the autograder's folder to other users, but for the libraries."""
    _set_mode(root, _mode(root) & ~0o022 | 0o011)
    for path in root.iterdir():
        if path.name != _LIBRARIES and not path.is_symlink():
            _set_mode(path, _mode(path) & ~0o077)


@contextmanager
def nothing_shared(system: Path) -> Iterator[None]:
    """For a while, let other users write nowhere under `system`.

    Otherwise an answer could leave a hidden input in /tmp, and quote it in its own feedback.
    """
    with ExitStack() as restoring:
        if os.geteuid() == 0 and not _has_landlock():
            for path in _writable(system):
                with suppress(FileNotFoundError):
                    restoring.callback(_set_mode, path, _mode(path))
                    _set_mode(path, _mode(path) & ~stat.S_IWOTH)
        yield


def _has_landlock() -> bool:
    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return False
    return True


def _writable(system: Path) -> set[Path]:
    """Return the files and folders that other users can reach and write to."""
    starts = [system, *(system / name for name in _OFTEN_MOUNTED if (system / name).is_dir())]
    unreachable = "-type d ! -perm -o+x -prune"
    tests = f"-xdev {unreachable} -o ( -type d -o -type f ) -perm -o+w -print0".split()
    found = subprocess.run(["find", *starts, *tests], stdout=subprocess.PIPE, check=False).stdout
    return {Path(os.fsdecode(name)) for name in found.split(b"\0") if name}


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _set_mode(path: Path, mode: int) -> None:
    try:
        path.chmod(mode)
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.ENOENT):  # nobody can write to these anyway
            raise
