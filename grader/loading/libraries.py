"""The rules on libraries: which may be imported, and which of their calls would do the task.

These keep a grade independent of what happens to be installed. They are not the security
boundary; the sandbox is.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from ..judging.faults import Refused
from . import inert, pools


class Libraries:
    """Imports for one task."""

    def __init__(self, allowed: Sequence[str], forbid: Sequence[str]) -> None:
        self._allowed = allowed
        self._forbid = [name.split(".") for name in forbid]

    def allows(self, library: str) -> bool:
        return library in self._allowed or library in sys.stdlib_module_names

    def load(self, name: str, fromlist: Sequence[str], import_module: Callable[..., Any]) -> Any:
        """Return what `__import__` would, under the rules, which `import_module` keeps too."""
        library = name.partition(".")[0]
        if library in inert.LIBRARIES:
            return inert.stand_in(name if fromlist else library)
        if not self.allows(library):
            allowed = ", ".join(self._allowed)
            raise Refused(
                f"{library} is neither a file that you submitted nor a library that this "
                f"assignment allows: the standard library{', ' * bool(allowed)}{allowed}"
            )
        module = __import__(name, fromlist=fromlist)
        if module is importlib:
            return View(module, self, import_module=import_module, reload=lambda same: same)
        watched = library in pools.LIBRARIES or any(path[0] == library for path in self._forbid)
        return View(module, self) if watched else module

    def guard(self, module: ModuleType, name: str) -> Any:
        """Return an attribute of a watched module, or what refuses to be used in its place."""
        value = getattr(module, name)
        if isinstance(value, ModuleType):
            return View(value, self)
        reached = [*module.__name__.split("."), name]
        if reached[0] in pools.LIBRARIES:
            return pools.STAND_INS.get(name, value)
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
    """Importing a forbidden name costs nothing. Using it does."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise Refused(f"{self._name} would do this task for you, so it is not allowed here")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self
