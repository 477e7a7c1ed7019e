"""The sandbox as the engine sees it: a source of children, proved to be confined."""

import functools
import importlib.util
import pkgutil
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from .. import limits
from .client import ForkServer, SandboxSettings
from .proof import prove
from .watching import Child

_USED_THROUGH = {"matplotlib": ("pylab", "seaborn", ".plot")}
_NOT_FOR_ANSWERS = {"conftest", "distutils", "f2py", "tests"}


class Sandbox:
    """Forks children that may use `libraries`, and cannot read the files or folders `hidden`.

    Each finds the files `data` in its working folder, and may take `memory_mb` of memory.
    """

    def __init__(
        self,
        confine: bool,
        libraries: Sequence[str],
        hidden: Sequence[Path],
        data: Mapping[str, bytes] | None = None,
        memory_mb: int = limits.MEMORY_BYTES // limits.MB,
    ) -> None:
        self._libraries, self.data = libraries, data or {}
        paths = [str(path) for path in hidden]
        self._settings = SandboxSettings(confine, tuple(libraries), paths, self.data, memory_mb)
        # Large libraries make every fork slower, so answers that use them get a server apart.
        self._servers = {False: ForkServer(self._settings)}

    def prove(self, secrets: Sequence[Path]) -> None:
        """Raise `CannotConfine` if a child can open one of `secrets`, or get out in another way."""
        with closing(self.student("")) as confined:
            prove(confined.ask, secrets)

    def student(self, code: str, modules: Sequence[str] = (), memory: int = 0) -> Child:
        """Return a confined child that has imported `modules`, and the libraries in `code`.

        It may take `memory` bytes, if that is more than the sandbox's own limit.
        """
        named = [module for library in self._libraries for module in _named_in(code, library)]
        large = any(not module.startswith("numpy") for module in named)
        return Child(self._server(large), True, [*modules, *named], memory)

    def author(self) -> Child:
        """Return a child that is not confined, for timing the course's own code."""
        return Child(self._server(large=False), student=False)

    def close(self) -> None:
        for server in self._servers.values():
            server.close()

    def _server(self, large: bool) -> ForkServer:
        if large not in self._servers or not self._servers[large].alive:
            self._servers[large] = ForkServer(self._settings)
        return self._servers[large]


def _named_in(code: str, library: str) -> list[str]:
    """Return the modules of `library` that `code` seems to use. A wrong guess costs only time."""
    is_imported = library in code and re.search(rf"(import|from|,) *{re.escape(library)}\b", code)
    if not is_imported and not any(sign in code for sign in _USED_THROUGH.get(library, ())):
        return []
    parts = [part for part in _subpackages(library) if f".{part}" in code or f" {part}" in code]
    return [library, *(f"{library}.{part}" for part in parts if _is_named(code, library, part))]


def _is_named(code: str, library: str, part: str) -> bool:
    return bool(re.search(rf"\.{part}\b|from {library} import[ (][^\n]*\b{part}\b", code))


@functools.cache
def _subpackages(library: str) -> list[str]:
    spec = importlib.util.find_spec(library)
    found = pkgutil.iter_modules((spec and spec.submodule_search_locations) or [])
    public = (module.name for module in found if module.ispkg and module.name[0] != "_")
    return [name for name in public if name not in _NOT_FOR_ANSWERS]
