"""The rules on libraries: which may be imported, and which of their calls would do the task.

These keep a grade independent of what happens to be installed. They are not the security
boundary; the sandbox is.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from types import ModuleType
from typing import Any

from ..judging.calls import Timer
from ..judging.faults import Refused
from . import inert, processes

_IMPORT_SECONDS = 30.0  # a large library on a slow machine is not the student's fault
_PARTS_OF = {"pylab": "matplotlib", "mpl_toolkits": "matplotlib"}


class Libraries:
    """Imports modules for one task's answer, under the rules on libraries and forbidden calls."""

    def __init__(self, allowed: Sequence[str], forbid: Sequence[str], timer: Timer) -> None:
        self._allowed, self._timer = allowed, timer
        self._forbid = [name.split(".") for name in forbid]

    def allows(self, library: str) -> bool:
        return (
            _PARTS_OF.get(library, library) in self._allowed or library in sys.stdlib_module_names
        )

    def load(self, name: str, fromlist: Sequence[str], import_module: Callable[..., Any]) -> Any:
        """Return what `__import__` would, under the rules, which `import_module` keeps too."""
        library = name.partition(".")[0]
        if library in inert.LIBRARIES and not self.allows(library):
            return inert.stand_in(name if fromlist else library)
        if not self.allows(library):
            allowed = ", ".join(self._allowed)
            raise Refused(
                f"{library} is neither a file that you submitted nor a library that this "
                f"assignment allows: the standard library{', ' * bool(allowed)}{allowed}"
            )
        loaded = vars(sys.modules[name]) if name in sys.modules else None
        is_loaded = loaded is not None and all(item in loaded for item in fromlist)
        with nullcontext() if is_loaded else self._timer(_IMPORT_SECONDS):
            module = __import__(name, fromlist=fromlist)
        if module is importlib:
            return View(module, self, import_module=import_module, reload=lambda same: same)
        watched = library in processes.LIBRARIES or any(path[0] == library for path in self._forbid)
        return View(module, self) if watched else module

    def guard(self, module: ModuleType, name: str) -> Any:
        """Return an attribute of a watched module, or what refuses to be used in its place."""
        value = getattr(module, name)
        if isinstance(value, ModuleType):
            return View(value, self)
        reached = [*module.__name__.split("."), name]
        if reached[0] in processes.LIBRARIES:
            is_threaded = name == "Pool" and "dummy" in reached
            return processes.STAND_INS.get("ThreadPool" if is_threaded else name, value)
        for path in self._forbid:
            # Libraries export one function from several modules of a subpackage.
            alias = len(path) > 2 and reached[:2] == path[:2] and name == path[-1]
            if not name.startswith("__") and (alias or reached[: len(path)] == path):
                return _Forbidden(".".join(reached))
        return value


class View:
    """A module, seen through the rules."""

    def __init__(self, module: ModuleType, libraries: Libraries, **replaced: Any) -> None:
        vars(self).update(replaced, _seen=(module, libraries))

    def __getattr__(self, name: str) -> Any:
        module, libraries = self._seen
        if name == "__all__" and not hasattr(module, name):
            return [public for public in vars(module) if not public.startswith("_")]
        vars(self)[name] = value = libraries.guard(module, name)
        return value


class _Forbidden:
    """Stands in for a forbidden function. It can be imported, and raises only when it is called."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise Refused(f"{self._name} would do this task for you, so it is not allowed here")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self
