"""Finding the statements that change a value without binding its name."""

import ast
from collections import defaultdict
from collections.abc import Set

from .names import Scope
from .statements import Script, Statement

_Actor = Statement | str  # a top-level statement, or a function by its name


class Changes:
    """Who changes what in one script, directly or through the functions that it calls.

    What the answers in `functions` do is left out, so that their demos are. If it must be
    `exact`, nothing is left out, and a method counts even when its result is used.
    """

    def __init__(self, script: Script, functions: Set[str], exact: bool) -> None:
        self._binders, self._functions, self._exact = script.binders, functions, exact
        self._surely: dict[str, list[_Actor]] = defaultdict(list)
        self._perhaps: dict[str, list[_Actor]] = defaultdict(list)
        self._callers: dict[str, list[_Actor]] = defaultdict(list)
        for statement in script.statements:
            if statement.is_decorated or not (statement.is_import or statement.is_definition):
                now = statement.names.now
                self._note(statement, now, now.reads if statement.is_decorated else now.calls)
        waiting, seen = list(self._callers), set() if exact else set(functions)
        while waiting:
            if (function := waiting.pop()) not in seen:
                seen.add(function)
                for statement in self._binders.get(function, []):
                    if statement.is_definition:
                        later = statement.names.later
                        self._note(function, later, later.calls)
                        waiting += later.calls

    @property
    def names(self) -> set[str]:
        """The names that something stores into."""
        return set(self._surely)

    def to(self, name: str) -> set[Statement]:
        """Return the statements that may change the value of `name`."""
        waiting = list(self._surely.get(name, []))
        if name in self._perhaps and self._holds_data(name):
            waiting += self._perhaps[name]
        actors: set[_Actor] = set()
        while waiting:
            if (actor := waiting.pop()) not in actors:
                actors.add(actor)
                waiting += self._callers.get(actor, []) if isinstance(actor, str) else []
        return {actor for actor in actors if isinstance(actor, Statement)}

    def _note(self, actor: _Actor, scope: Scope, called: Set[str]) -> None:
        for name in scope.stores_into:
            self._surely[name].append(actor)
        for name in scope.may_change | scope.might_change if self._exact else scope.may_change:
            self._perhaps[name].append(actor)
        for name in called:
            self._callers[name].append(actor)

    def _holds_data(self, name: str) -> bool:
        """Return whether it is data, or a helper class: a call leaves the rest alone."""
        binders = self._binders.get(name, [])
        return name not in self._functions and any(map(_may_hold_data, binders))


def _may_hold_data(statement: Statement) -> bool:
    if isinstance(statement.node, ast.ImportFrom):  # `from settings import TABLE`
        return True
    if isinstance(statement.node, ast.ClassDef) or statement.is_decorated:
        return True
    return not statement.is_definition and not statement.names.has_imports
