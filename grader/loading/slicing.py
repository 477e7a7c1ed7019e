"""Finding the statements that some names need, and no others."""

import ast
from collections.abc import Iterable
from functools import cached_property

from .names import RANDOM_STATE, SETTINGS, Scope, root_name
from .rules import Rules
from .statements import Script, Statement


class Slicer:
    """Slices one script.

    If it is `imported`, its main guard gives only what nothing else does. An `exact` slice, as a
    variable needs, has every statement that might change a value, such as a draw from a generator.
    """

    def __init__(
        self, script: Script, rules: Rules, imported: bool = False, exact: bool = False
    ) -> None:
        self._script, self._imported, self._exact = script, imported, exact
        self._tasks, self._functions = set(rules.tasks), set(rules.functions)
        self._position = {statement: i for i, statement in enumerate(script.statements)}
        self._scopes: dict[str, Scope] = {}

    def needed_by(self, names: Iterable[str]) -> list[Statement]:
        """Return, in order, the statements that give `names` their final values."""
        end = len(self._position)
        wanted = [(name, end) for name in (*names, "*", SETTINGS)]
        taken: dict[str, int] = {}  # how many of each name's sources are already chosen
        chosen: set[Statement] = set()
        while wanted:
            name, before = wanted.pop()
            sources = self._sources.get(name, [])
            while (i := taken.get(name, 0)) < len(sources) and self._position[sources[i]] < before:
                taken[name] = i + 1
                if (statement := sources[i]) not in chosen:
                    chosen.add(statement)
                    # Its own reads must be met before it runs; those of its functions need not.
                    now, here = statement.names.now, self._position[statement]
                    wanted += [(read, here) for read in now.reads]
                    wanted += [(read, end) for read in statement.names.later.reads]
                    if RANDOM_STATE in self._changes(statement):
                        wanted.append((RANDOM_STATE, here))
        return sorted(chosen, key=self._position.__getitem__)

    def attempts(self, name: str) -> list[Statement]:
        """Return the statements that bind `name` in earnest: neither stubs nor demos."""
        binders = self._script.binders.get(name, [])
        return [s for s in binders if not s.is_stub and not self._is_demo(s, name)]

    @cached_property
    def _sources(self) -> dict[str, list[Statement]]:
        """For each name, the statements that bind or change it, in order."""
        sources: dict[str, set[Statement]] = {}
        for name, binders in self._script.binders.items():
            attempts = self.attempts(name)
            if self._imported:
                attempts = [s for s in attempts if not s.guarded] or attempts
            stubs = [s for s in binders if s.is_stub]
            if attempts:  # A stub gives way, but a plain `cache = None` is no stub.
                stubs = [s for s in stubs if not s.is_definition and name not in self._tasks]
            sources[name] = {*attempts, *stubs}
        for statement in self._script.statements:
            for name in self._changes(statement):
                sources.setdefault(name, set()).add(statement)
        return {
            name: sorted((s for s in found if not s.is_endless), key=self._position.__getitem__)
            for name, found in sources.items()
        }

    def _is_demo(self, statement: Statement, name: str) -> bool:
        """Return whether it is like `entropy = entropy(y)`: a task's result under a task's name."""
        value = getattr(statement.node, "value", None)
        if name not in self._functions or not isinstance(value, ast.Call):
            return False
        return root_name(value) in self._functions

    def _changes(self, statement: Statement) -> set[str]:
        """Return the names whose values running `statement` may change, without binding them."""
        if statement.is_import or (statement.is_definition and not _is_decorated(statement)):
            return set()
        now = statement.names.now
        called = now.calls | now.reads if statement.is_definition else now.calls
        changes: set[str] = set()
        for scope in (now, *map(self._behind, called)):
            doubtful = scope.may_change | scope.might_change if self._exact else scope.may_change
            changes |= scope.stores_into | (doubtful & self._changeable)
        if self._imported and statement.guarded:
            binders = self._script.binders
            return {name for name in changes if all(s.guarded for s in binders.get(name, []))}
        return changes

    def _behind(self, function: str) -> Scope:
        """Return what calling `function` does, short of what the tasks that it calls do."""
        if function not in self._scopes:
            total, waiting = Scope(), [function]
            seen = set() if self._exact else set(self._functions)
            while waiting:
                if (name := waiting.pop()) in self._scopes:
                    total.absorb(self._scopes[name])
                elif name not in seen:
                    seen.add(name)
                    for statement in self._script.binders.get(name, []):
                        if statement.is_definition:
                            total.absorb(statement.names.later)
                            waiting += statement.names.later.calls
            self._scopes[function] = total
        return self._scopes[function]

    @cached_property
    def _changeable(self) -> set[str]:
        """The names of data, and of the student's own classes: a call leaves the rest alone."""
        return {
            name
            for name, binders in self._script.binders.items()
            if name not in self._functions and any(map(_may_hold_data, binders))
        }


def _is_decorated(statement: Statement) -> bool:
    return bool(getattr(statement.node, "decorator_list", None))


def _may_hold_data(statement: Statement) -> bool:
    if isinstance(statement.node, ast.ImportFrom):  # `from settings import TABLE`
        return True
    if isinstance(statement.node, ast.ClassDef) or _is_decorated(statement):
        return True
    return not statement.is_definition and not statement.names.has_imports
