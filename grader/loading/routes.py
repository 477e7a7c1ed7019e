"""Choosing the statements that are run before an answer is called.

Python decides what a file does, so an answer is tried with every earlier statement run in order:
where the handout checks it, and at the end of the file. Most answers rest only on imports,
definitions and constants. For those, running these alone is tried first, as a shortcut.
"""

import ast
import builtins
from collections.abc import Sequence

from ..judging.checking import SHORTCUT, Route
from .names import root_name
from .rules import Rules
from .statements import Script, Statement


class Routes:
    """The ways to reach the answers in one script."""

    def __init__(self, script: Script, rules: Rules) -> None:
        self.script, self._rules = script, rules
        self._position = {statement: i for i, statement in enumerate(script.statements)}
        self._needed: dict[str, list[Statement]] = {}

    def to(self, task: str) -> list[Route]:
        """Return the routes to the answer, in the order in which they are tried."""
        end, attempts = len(self._position), self.attempts(task)
        if not attempts:
            return [SHORTCUT, end]
        places = sorted({*self._checked_at(task, attempts), end})
        needed = self.needed_by(task)
        is_plain = all(s.is_plain and s.binds.isdisjoint(self.script.changed) for s in needed)
        return [SHORTCUT, *places] if is_plain and task in self._rules.functions else places

    def attempts(self, name: str) -> list[Statement]:
        """Return the statements that bind `name` in earnest: neither stubs nor demos."""
        found = [s for s in self.script.binders.get(name, []) if not s.is_stub]
        if name in self._rules.functions:
            return self._definitions(found) or [s for s in found if not self._calls_a_task(s)]
        return found

    def needed_by(self, task: str) -> list[Statement]:
        """Return, in order, the statements that set the names which the answer uses.

        This is no analysis of what else may change their values.
        """
        if task not in self._needed:
            end = len(self._position)
            wanted = [(task, end, task in self._rules.functions), ("*", end, False)]
            seen, chosen = set(wanted), set()
            while wanted:
                name, before, is_called = wanted.pop()
                for statement in self._sources(name, is_called):
                    if (here := self._position[statement]) < before and statement not in chosen:
                        chosen.add(statement)
                        # Its own reads must be met before it runs; those of its functions need not.
                        now, later = statement.names.now, statement.names.later
                        reads = {(read, here, read in now.calls) for read in now.reads}
                        reads |= {(read, end, read in later.calls) for read in later.reads}
                        wanted += reads - seen
                        seen |= reads
            self._needed[task] = sorted(chosen, key=self._position.__getitem__)
        return self._needed[task]

    def _sources(self, name: str, is_called: bool) -> list[Statement]:
        """Return the statements that may give `name` its value.

        A name that is called means a function or a module, even if a demo says `sum = 0`.
        """
        binders = self.script.binders.get(name, [])
        if not binders or not (is_called or name in self._rules.functions):
            return binders
        found = self.attempts(name)
        tools = self._definitions(found) or [s for s in found if s.is_import]
        if tools or hasattr(builtins, name):
            return tools
        return found or binders

    def _definitions(self, binders: Sequence[Statement]) -> list[Statement]:
        """Return those that define a function or a class, or give a second name to one."""
        first = next((s.node for s in binders if isinstance(s.node, ast.FunctionDef)), None)

        def defines(statement: Statement) -> bool:
            value = statement.node.value if isinstance(statement.node, ast.Assign) else None
            if isinstance(value, ast.Name):
                return any(s.is_definition for s in self.script.binders.get(value.id, []))
            if isinstance(value, ast.Lambda) and first and not value.args.vararg:
                # `fit_line = lambda x: a * x + b` cannot take the arguments of the answer.
                return len(value.args.args) >= len(first.args.args) - len(first.args.defaults)
            return statement.is_definition

        return list(filter(defines, binders))

    def _calls_a_task(self, statement: Statement) -> bool:
        value = getattr(statement.node, "value", None)
        return isinstance(value, ast.Call) and root_name(value) in self._rules.functions

    def _checked_at(self, task: str, attempts: list[Statement]) -> list[int]:
        """Return the end of the cell that last defines the answer, and its check line's place."""
        is_variable = task in self._rules.variables
        if is_variable:  # `wet = wet.sort_values()` changes an answer, and does not define it
            attempts = [s for s in attempts if task not in s.names.now.reads] or attempts
        last, statements = attempts[-1], self.script.statements
        since = self._position[attempts[0] if is_variable else last]
        checks = [i for i in self.script.check_lines.get(task, []) if i > since][-1:]
        end = self._position[last] + 1
        if last.block is None:  # a script without cells
            return checks or [end]
        while end < len(statements) and statements[end].block == last.block:
            end += 1
        return [end, *checks]
