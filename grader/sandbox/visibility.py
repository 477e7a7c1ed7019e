"""Which files a confined answer may read: Python and the libraries, less anything hidden."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM_LIBRARIES = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/local/lib")
_SYSTEM_FILES = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/dev/urandom",
    "/sys/devices/system/cpu",
)
_OURS = ("grader", "reference", "assignments")


def visible(libraries: Iterable[str], hidden: Iterable[str]) -> Iterator[tuple[Path, bool]]:
    """Yield paths, each with whether all beneath it may be read, or may only be listed.

    Nothing here comes from `sys.path`, which may hold the course. A folder with something hidden
    inside is not allowed whole: it may be listed, and its other children are allowed one by one.
    """
    shared = [*_SYSTEM_LIBRARIES, f"{sys.base_prefix}/lib", f"{sys.prefix}/lib"]
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    roots = [*shared, *packages, *_SYSTEM_FILES]
    roots += [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    for library in libraries:
        if spec := importlib.util.find_spec(library):
            for place in spec.submodule_search_locations or [spec.origin or ""]:
                roots += [place, f"{place}.libs"]
    for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":"):
        roots += map(str, Path(folder).glob("*.so*")) if os.path.isabs(folder) else ()

    # Any Python on this machine may have numgrade installed, with its copy of the course.
    packages += [str(p) for folder in shared for p in Path(folder).glob("python*/*-packages")]
    secret = [Path(folder, name) for folder in packages for name in _OURS]
    secret += [Path(__file__).parent.parent, *map(Path, hidden)]
    closed = {path.resolve() for path in secret if path.exists()}
    above = {parent for path in closed for parent in path.parents}

    def expand(path: Path) -> Iterator[tuple[Path, bool]]:
        if path in closed:
            return
        yield path, path not in above
        if path in above:
            # A link needs no rule: what it points to is judged by its own place.
            for child in path.iterdir():
                if not child.is_symlink():
                    yield from expand(child)

    for root in {Path(root).resolve() for root in roots if os.path.isabs(root)}:
        if root.exists():
            yield from expand(root)
