"""Finding the statements that some names need, and no others."""

import ast
from collections.abc import Iterable
from functools import cached_property

from .changes import Changes
from .names import RANDOM_STATE, SETTINGS, root_name
from .rules import Rules
from .statements import Script, Statement

LOOKUPS = frozenset({"eval", "globals"})  # these reach a function without spelling its name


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
        self._sources: dict[str, list[Statement]] = {}

    @property
    def names(self) -> set[str]:
        """The names to which the script may give a value."""
        return self._changes.names.union(self._script.binders)

    def needed_by(self, names: Iterable[str]) -> list[Statement]:
        """Return, in order, the statements that give `names` their final values."""
        end = len(self._position)
        wanted = [(name, end) for name in (*names, "*", SETTINGS)]
        taken: dict[str, int] = {}  # how many of each name's sources are already chosen
        chosen: set[Statement] = set()
        while wanted:
            name, before = wanted.pop()
            sources = self._sources_of(name)
            while (i := taken.get(name, 0)) < len(sources) and self._position[sources[i]] < before:
                taken[name] = i + 1
                if (statement := sources[i]) not in chosen:
                    chosen.add(statement)
                    # Its own reads must be met before it runs; those of its functions need not.
                    now, here = statement.names.now, self._position[statement]
                    wanted += [(read, here) for read in now.reads]
                    wanted += [(read, end) for read in statement.names.later.reads]
                    if statement in self._draws:
                        wanted.append((RANDOM_STATE, here))
        return sorted(chosen, key=self._position.__getitem__)

    def attempts(self, name: str) -> list[Statement]:
        """Return the statements that bind `name` in earnest: neither stubs nor demos."""
        binders = self._script.binders.get(name, [])
        found = [s for s in binders if not s.is_stub]
        if name in self._functions:
            first = next((s.node for s in found if isinstance(s.node, ast.FunctionDef)), None)
            found = [s for s in found if not self._is_demo(s, first)]
        classes = [s for s in binders if isinstance(s.node, ast.ClassDef)]
        # The methods of an empty class may be attached afterwards.
        return classes if classes and not found and self._changes.to(name) else found

    def _sources_of(self, name: str) -> list[Statement]:
        """Return the statements that bind or change `name`, in order."""
        if name not in self._sources:
            found = {*self._bindings(name), *self._changers(name)}
            if name in LOOKUPS:
                found.update(
                    s for s in self._script.statements if s.is_definition and not s.is_stub
                )
            finite = (statement for statement in found if not statement.is_endless)
            self._sources[name] = sorted(finite, key=self._position.__getitem__)
        return self._sources[name]

    def _bindings(self, name: str) -> list[Statement]:
        if name not in self._script.binders:
            return []
        attempts = self.attempts(name)
        if self._imported:
            attempts = [s for s in attempts if not s.guarded] or attempts
        stubs = [s for s in self._script.binders[name] if s.is_stub]
        if not (attempts and stubs):
            return attempts or stubs
        # A stub gives way, unless it is a plain `cache = None`, or `class Tree(Tree)` builds on it.
        first = attempts[0]
        base = self._position[first] if name in first.names.now.reads else 0
        return attempts + [
            s
            for s in stubs
            if self._position[s] < base or not (s.is_definition or name in self._tasks)
        ]

    def _changers(self, name: str) -> set[Statement]:
        changers = self._changes.to(name)
        if self._imported and not all(s.guarded for s in self._script.binders.get(name, [])):
            return {s for s in changers if not s.guarded}
        return changers

    def _is_demo(self, statement: Statement, definition: ast.FunctionDef | None) -> bool:
        """Return whether it gives a task's name to a result: `entropy = entropy(y)`.

        So does `fit_line = lambda x: a * x + b`, which cannot take the `definition`'s arguments.
        """
        value = getattr(statement.node, "value", None)
        if isinstance(value, ast.Lambda) and definition and not value.args.vararg:
            return len(value.args.args) < len(definition.args.args) - len(definition.args.defaults)
        return isinstance(value, ast.Call) and root_name(value) in self._functions

    @cached_property
    def _changes(self) -> Changes:
        return Changes(self._script, self._functions, self._exact)

    @cached_property
    def _draws(self) -> set[Statement]:
        return self._changers(RANDOM_STATE)
