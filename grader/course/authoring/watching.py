"""Noting the arguments with which functions and classes are called."""

import copy
import functools
import inspect
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any

from ...judging import codec
from ...judging.values import Flattener, inherits
from ...loading.inert import Inert

_CALLS_A_LINE = 2  # a loop repeats itself
_CALLS_A_FUNCTION = 24


@dataclass(frozen=True)
class Call:
    """One call, with copies of its arguments from before it ran. `method` is "" for a function."""

    method: str
    arguments: inspect.BoundArguments
    changed: tuple[str, ...] = ()  # the arguments that it changed, if it returned None


@dataclass
class Use:
    """A call of a function; or the making of an object, and the first calls of each method."""

    calls: list[Call]
    is_direct: bool  # it was not made by another of the watched functions


class CallLog:
    """Records how the functions and classes of a solution file are used, by their names.

    `passed` names those that were given to another function as an argument.
    """

    def __init__(self) -> None:
        self.uses: dict[str, list[Use]] = {}
        self.passed: set[str] = set()
        self.running: list[str] = []
        self._names: dict[Any, str] = {}
        self._counts: Counter[tuple[Any, ...]] = Counter()
        self._objects: dict[int, tuple[Any, Use]] = {}

    def watched(self, name: str, value: Any) -> Any:
        """Return a function or a class that does what `value` does, and notes its calls."""
        if not inspect.isclass(value):
            self._names[function := self._wrapped(name, "", value)] = name
            return function
        for method, function in list(vars(value).items()):
            public = method in ("__init__", "__call__") or not method.startswith("_")
            if public and isinstance(function, FunctionType):
                setattr(value, method, self._wrapped(name, method, function))
        return value

    def _wrapped(self, name: str, method: str, function: Callable[..., Any]) -> Any:
        @functools.wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            frame = sys._getframe(1)
            line = name, method, frame.f_code, frame.f_lasti
            self._counts[line] += 1
            call = None
            if name not in self.running and self._counts[line] <= _CALLS_A_LINE:
                call = self._copied(method, function, arguments, keywords)
            self.running.append(name)
            try:
                output = function(*arguments, **keywords)
            finally:
                self.running.pop()
            if call and output is None and not method:
                before = call.arguments.arguments
                after = call.arguments.signature.bind(*arguments, **keywords).arguments
                changed = (key for key in after if state_of(after[key]) != state_of(before[key]))
                call = replace(call, changed=tuple(changed))
            if call:
                self._keep(name, call, arguments[0] if method else None)
            return output

        return watched

    def _copied(self, method: str, function: Any, arguments: Any, keywords: Any) -> Call | None:
        given = (f for f in (*arguments, *keywords.values()) if isinstance(f, FunctionType))
        self.passed.update(self._names[f] for f in given if f in self._names)
        try:
            arguments = (None, *arguments[1:]) if method else arguments
            keywords = {key: _copy(value) for key, value in keywords.items()}
            bound = inspect.signature(function).bind(*map(_copy, arguments), **keywords)
        except (TypeError, RuntimeError):  # a wrong call, or an argument such as an open file
            return None
        return Call(method, bound)

    def _keep(self, name: str, call: Call, owner: Any) -> None:
        uses = self.uses.setdefault(name, [])
        if call.method and id(owner) in self._objects:
            calls = self._objects[id(owner)][1].calls
            if sum(earlier.method == call.method for earlier in calls) < _CALLS_A_LINE:
                calls.append(call)
        elif len(uses) < _CALLS_A_FUNCTION:
            uses.append(Use([call], is_direct=not self.running))
            self._objects[id(owner)] = owner, uses[-1]  # held, so that its id is not used again


def state_of(value: Any) -> bytes | None:
    """Return the contents of a value as bytes, or None if they cannot be had."""
    if not isinstance(value, Iterator | Inert | ModuleType | FunctionType | type):
        with suppress(Exception):  # a table's own bytes change with its caches
            return codec.encode(Flattener().plain(value))
        with suppress(Exception):
            return pickle.dumps(value)
    return None


def _copy(value: Any) -> Any:
    if inherits(type(value), "torch", "Tensor"):  # only a leaf can be copied with its gradient
        return value.detach().clone().requires_grad_(value.requires_grad)
    return copy.deepcopy(value)
