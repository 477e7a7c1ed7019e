"""Which files a confined process may use."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_SYSTEM_LIBRARIES = (
    *("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/local/lib"),
    *("/System/Library", "/opt/homebrew/lib", "/opt/local/lib"),
)
_SYSTEM_FILES = (
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/dev/urandom", "/sys/devices/system/cpu"),
    *("/Library/Fonts", "/System/Volumes/Preboot/Cryptexes", "/opt/homebrew/Cellar"),
    "/usr/local/Cellar",
)
_OURS = ("grader", "reference", "assignments")


class Unconfinable(Exception):
    """This system cannot confine a process. The message says what it lacks."""


@dataclass(frozen=True)
class Access:
    """Files and folders, with all beneath them. Of two that hold a path, the nearer decides."""

    readable: frozenset[Path]
    closed: frozenset[Path]
    writable: frozenset[Path]


def for_answers(libraries: Iterable[str], hidden: Iterable[str], data: Path, own: Path) -> Access:
    """Return Python, the libraries and `data` to read, and the folder `own` to write in.

    Nothing here comes from `sys.path`, which may hold the course.
    """
    roots = [*_library_folders(), *_package_folders(), *_SYSTEM_FILES, str(data)]
    roots += [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    for library in libraries:
        if spec := importlib.util.find_spec(library):
            for place in spec.submodule_search_locations or [spec.origin or ""]:
                roots += [place, f"{place}.libs"]
    for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":"):
        roots += map(str, Path(folder).glob("*.so*")) if os.path.isabs(folder) else ()
    return Access(_existing(roots), _closed(hidden), _existing([own, os.devnull]))


def for_kernels(hidden: Iterable[str | Path], own: Iterable[str | Path]) -> Access:
    """Return all but `hidden` to read, and the folders `own` to write in.

    A Jupyter kernel may be of any language, and its data may be anywhere.
    """
    closed, python = _closed(hidden), _existing([sys.prefix, sys.base_prefix])
    kept = [*closed, *python]
    shared = [p for p in _existing(["/tmp"]) if not any(path.is_relative_to(p) for path in kept)]
    devices = [path for path in Path("/dev").iterdir() if path.is_char_device()]
    writable = [*own, *shared, *devices, "/dev/pts", "/dev/shm", "/dev/dri"]
    return Access(python | {Path("/")}, closed, _existing(writable))


def _closed(hidden: Iterable[str | Path]) -> frozenset[Path]:
    # Any Python on this machine may have numgrade installed, with its copy of the course.
    others = (p for folder in _library_folders() for p in Path(folder).glob("python*/*-packages"))
    folders = [*_package_folders(), *map(str, others)]
    copies = [Path(folder, name) for folder in folders for name in _OURS]
    return _existing([*copies, Path(__file__).parent.parent, *hidden])


def _library_folders() -> list[str]:
    return [*_SYSTEM_LIBRARIES, f"{sys.base_prefix}/lib", f"{sys.prefix}/lib"]


def _package_folders() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages()]


def _existing(paths: Iterable[str | Path]) -> frozenset[Path]:
    return frozenset(Path(p).resolve() for p in paths if os.path.isabs(p) and os.path.exists(p))
