"""Keeping a student's code from deciding a test that runs in the same process.

This stops replaced library functions, and objects that equal everything. It cannot stop code
that is written against numgrade itself.
"""

import builtins
import itertools
import re
import reprlib
import sys
from collections import deque
from collections.abc import Callable, Iterable, MutableMapping
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .plan import Trusted

_JUDGES = re.compile("assert|close|equal|approx", re.IGNORECASE)
_CLASSES_THAT_JUDGE = ("unittest.TestCase", "pandas.DataFrame", "pandas.Series", "torch.Tensor")
_SCALARS = frozenset({int, float, complex, bool, str, bytes, type(None), FunctionType, type, range})
_PLAIN_MODULES = ("builtins", "datetime", "decimal", "fractions")
_MAKE_WILDCARDS = ("_pytest", "dirty_equals", "mock")
_ITEMS = 100  # of one value that are looked at: an answer made of wildcards has them from the start
_UNEQUAL = (
    (0.8137, -7291.5),
    (48611, -90017),
    ("qzv", "jxwk"),
    ([0.8137], [-7291.5, 3.1]),
    ((0.8137,), (-7291.5, 3.1)),
)


class Tampering(BaseException):
    """The student's code would decide a test. It is no `Exception`, so tests let it through."""


class Originals:
    """The functions that tests rely on, as they were before any of the student's code ran."""

    def __init__(self, trusted: Trusted) -> None:
        self._patched = set(trusted.patched)
        self._names: dict[tuple[int, str], tuple[MutableMapping[str, Any], Any]] = {}
        self._methods: dict[tuple[type, str], Any] = {}
        self._code: dict[FunctionType, Any] = {}
        self._builtins = {n: v for n, v in vars(builtins).items() if n not in self._patched}
        self._builtins.pop("_", None)
        for path in (*trusted.paths, *_CLASSES_THAT_JUDGE):
            self._keep_path(path.split("."))

    def keep_module(self, module: ModuleType) -> None:
        """Remember a module of the course's that has just been imported."""
        self._keep(sys.modules, module.__name__)
        for name in list(vars(module)):
            if not name.startswith(("__", "<")):
                self._keep(vars(module), name)

    def restore_builtins(self) -> None:
        builtins.__dict__.update(self._builtins)

    def restore(self) -> str | None:
        """Put back every function that was replaced. Return the name of one, if any was."""
        now = builtins.__dict__
        changed = [name for name, value in self._builtins.items() if now.get(name) is not value]
        self.restore_builtins()
        for (_, name), (owner, value) in self._names.items():
            if owner.get(name) is not value:
                owner[name] = value
                changed.append(name)
        for (cls, name), method in self._methods.items():
            if vars(cls).get(name) is not method:
                setattr(cls, name, method)
                changed.append(name)
        for function, code in self._code.items():
            if function.__code__ is not code:
                function.__code__ = code
                changed.append(function.__name__)
        return changed[0] if changed else None

    def _keep_path(self, parts: list[str]) -> None:
        owner = sys.modules.get(parts[0])
        for depth, name in enumerate(parts[1:], start=1):
            if not isinstance(owner, ModuleType):
                return
            self._keep(sys.modules, ".".join(parts[:depth]))
            self._keep(vars(owner), name)
            owner = vars(owner).get(name)

    def _keep(self, owner: MutableMapping[str, Any], name: str, depth: int = 0) -> None:
        value = owner.get(name)
        if name in self._patched or not (callable(value) or isinstance(value, ModuleType)):
            return
        self._names[id(owner), name] = owner, value
        if type(value) is FunctionType and value not in self._code:
            self._code[value] = value.__code__
            if depth < 2 and _JUDGES.search(name):  # and the helpers that do its work
                for helper in value.__code__.co_names:
                    self._keep(value.__globals__, helper, depth + 1)
        elif isinstance(value, type) and depth == 0:
            for cls in value.__mro__[:-1]:
                judging = filter(_JUDGES.search, vars(cls).keys() - self._patched)
                self._methods.update({(cls, method): vars(cls)[method] for method in judging})


class Inspector:
    """Looks at the values that a test compares, for objects that claim to equal everything."""

    def __init__(self, trusted: Trusted) -> None:
        self._classes = set(trusted.classes)
        self._allows_wildcards = any(path.endswith("mock.ANY") for path in trusted.paths)
        self._honest: dict[type, bool] = {}
        self._sides: dict[int, tuple[int, Any]] = {}
        self.found_wildcard = False

    def reset(self) -> None:
        self._sides.clear()
        self.found_wildcard = False

    def seen(self, value: Any) -> Any:
        """Return `value`, unless it or something in it claims to equal everything."""
        if type(value) in _SCALARS:
            return value
        waiting = [value]
        for item in itertools.islice(waiting, _ITEMS):
            if type(item) in _SCALARS:
                continue
            if not self._is_honest(type(item)) and self._is_wildcard(item):
                self.found_wildcard = True
                raise Tampering
            waiting += itertools.islice(_contents(item), _ITEMS // 5)
        return value

    def side(self, value: Any, line: int, side: int) -> Any:
        self._sides[side] = line, value
        return value

    def sides(self, line: int) -> list[str]:
        """Return both sides of the comparison that was asserted at `line`, if one was."""
        if [self._sides.get(side, (0,))[0] for side in (0, 1)] != [line, line]:
            return []
        brief = reprlib.Repr()
        brief.maxother = brief.maxstring = brief.maxlong = 200
        brief.maxlist = brief.maxtuple = brief.maxset = brief.maxdict = 12
        return [brief.repr(self._sides[side][1]) for side in (0, 1)]

    def _is_honest(self, cls: type) -> bool:
        """Return whether `cls` is Python's own, or an installed library's."""
        if cls not in self._honest:
            name = str(cls.__module__)
            library, module = name.partition(".")[0], sys.modules.get(name)
            is_installed = "-packages" in str(getattr(sys.modules.get(library), "__file__", ""))
            is_known = name in _PLAIN_MODULES or (is_installed and library not in _MAKE_WILDCARDS)
            self._honest[cls] = is_known and getattr(module, cls.__name__, None) is cls
        return self._honest[cls]

    def _is_wildcard(self, value: Any) -> bool:
        if self._allows_wildcards and type(value).__module__ == "unittest.mock":
            return False
        if type(value).__name__ in self._classes:
            # The course's own classes may count comparisons, or build expressions from them.
            return _holds(lambda: (value == 0.8137) is True and (value == -7291.5) is True)
        return any(
            _holds(claim, *pair)
            for pair in _UNEQUAL
            for claim in (
                lambda a, b: value == a and value == b,
                lambda a, b: (value != a) is False and (value != b) is False,
                lambda a, b: value <= b < a <= value,
                lambda a, b: value < b < a < value,
                lambda a, b: abs(value - a) < 1e-9 and abs(value - b) < 1e-9,
            )
        )


def _holds(claim: Callable[..., Any], *arguments: Any) -> bool:
    with suppress(Exception):
        return bool(claim(*arguments))
    return False


def _contents(value: Any) -> Iterable[Any]:
    for container in (list, tuple, set, frozenset, deque):
        if isinstance(value, container):
            return container.__iter__(value)  # type: ignore[arg-type]
    if isinstance(value, dict):
        return dict.values(value)
    if type(value).__module__.startswith("pandas") and hasattr(value, "iloc"):
        return value.iloc[:2].to_numpy().flat
    return value.flat if isinstance(value, np.ndarray) and value.dtype == object else ()
