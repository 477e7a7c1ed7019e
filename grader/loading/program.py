"""A submission inside the process that runs it, ready to have its answers loaded and called."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ..errors import Unreadable
from ..judging.calls import Inputs, Run, Target, Timer, call_all
from ..judging.checking import SHORTCUT, Route
from ..judging.faults import Fault, Interruption
from .cells import Cell
from .choosing import choose
from .inert import Inert
from .routes import Routes
from .rules import Rules
from .running import Execution, Guard
from .splitting import Broken
from .state import state_of
from .statements import Script, Statement, read_scripts
from .testing.answer_tests import TestGuard

_ONLY_READ = "only read"  # the state of a variable, which no check can change
_LOOKUPS = frozenset({"eval", "globals"})  # these reach a function without spelling its name


@dataclass
class _Loaded:
    script: Script
    route: Route
    execution: Execution
    namespace: dict[str, Any]
    answer: Any  # or the fault that takes its place
    state: str


class Program:
    """Reads `cells` and finds each task's answer, without running anything.

    Raises `Unreadable` where a grade would be a guess. `objects` are answers that have no source,
    which are called as they are.
    """

    def __init__(
        self,
        cells: Sequence[Cell],
        rules: Rules,
        guard: Guard | None = None,
        objects: Mapping[str, Any] | None = None,
    ) -> None:
        self._objects = objects
        self.cells, self.rules, self.guard = cells, rules, guard or Guard()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.scripts = read_scripts(cells)
        files = [Routes(script, rules) for script in self.scripts or [Script("The submission")]]
        self._files = {task: choose(files, task) for task in rules.tasks}
        if objects is None:
            self._refuse_doubtful_files()
        self.loop_watch = self.guard.loop_watch(self.scripts)
        self._loaded: _Loaded | None = None
        self._test_guard = TestGuard(rules.relied_on) if rules.relied_on else None

    @property
    def routes(self) -> dict[str, list[Route]]:
        """For each task, the ways in which its answer can be loaded."""
        return {task: file.to(task) for task, file in self._files.items()}

    @property
    def uses(self) -> dict[str, list[str]]:
        """For each task, the student's other functions and answers that its answer rests on."""
        uses: dict[str, list[str]] = {}
        for task in self._files:
            needed, tasks = self.needed_by(task), self.rules.tasks
            names = {n for s in needed for n in s.binds if s.is_definition or n in tasks}
            # An answer that looks names up may use anything, so nothing can be blamed.
            is_known = all(_LOOKUPS.isdisjoint(s.names.later.reads) for s in needed)
            uses[task] = sorted(names - {task}) if is_known else []
        return uses

    @property
    def namespace(self) -> dict[str, Any]:
        """The globals of the file whose answer is loaded."""
        assert self._loaded
        return self._loaded.namespace

    def needed_by(self, task: str) -> list[Statement]:
        """Return the statements that set the names which the answer to `task` uses."""
        return self._files[task].needed_by(task)

    def statements(self, task: str, route: Route) -> tuple[Script, list[Statement]]:
        """Return the file that answers `task`, and the statements that `route` runs."""
        script = self._files[task].script
        return script, self.needed_by(task) if route == SHORTCUT else script.statements[:route]

    def execution(self, forbid: Sequence[str] = (), shortcut: bool = False) -> Execution:
        """Return new, empty namespaces in which to run statements."""
        needed = self._needed.keys() if shortcut else self._needed.keys() | self._preparing()
        return Execution(
            self.scripts, self.rules, self.guard, forbid, needed, shortcut, self.loop_watch
        )

    def load(self, target: Target, route: Route, digest: bool = False) -> str | None:
        """Run the statements of `route`, and return the answer's state: see `state_of`.

        A run in order goes on from where the last one stopped. Where it cannot, this returns None,
        since that run may have left files and settings behind: only a new process can load it.
        """
        script, statements = self.statements(target.name, route)
        last, self._loaded = self._loaded, None
        if last is None or last.route == SHORTCUT:
            del last  # free the last task's memory first
            execution = self.execution(target.forbid, shortcut=route == SHORTCUT)
        elif self._can_go_on(last, script, target, route):
            execution = last.execution
        else:
            return None
        namespace = execution.run(script, statements)
        answer = self._answer(target, route, execution, namespace)
        if target.variable and not target.driver:
            state = _ONLY_READ
        else:
            state = self._state_of(answer) if digest or route != SHORTCUT else ""
        self._loaded = _Loaded(script, route, execution, namespace, answer, state)
        return state

    def call(
        self, target: Target, inputs: Iterable[Inputs], seed: int = 0, clock: Timer | None = None
    ) -> Run:
        """Call the loaded answer on `inputs`. A timed call runs inside `clock`, and is silent."""
        assert self._loaded
        execution, answer = self._loaded.execution, self._loaded.answer
        if isinstance(answer, Fault):
            return Run([answer])
        timer = partial(execution.own_settings, clock or self.guard.timer)
        execution.builtins["print"] = Inert() if clock else print
        inputs = self._test_guard.around(inputs) if self._test_guard else inputs
        outcomes = call_all(answer, target, inputs, seed, timer)
        execution.builtins["print"] = print
        outcomes = [execution.explain(o) if isinstance(o, Fault) else o for o in outcomes]
        needed = (s for s in self.needed_by(target.name) if not s.is_import)
        return Run(outcomes, next(filter(None, map(execution.failures.get, needed)), None))

    @cached_property
    def _needed(self) -> dict[Statement, str]:
        """The statements that any answer needs, each with one such task."""
        return {statement: task for task in self._files for statement in self.needed_by(task)}

    def _preparing(self) -> set[Statement]:
        """Return the statements that use an answer's data, and so may prepare it, as `fit` does."""
        setters = (s for s in self._needed if not (s.is_definition or s.is_import))
        data = {name for statement in setters for name in statement.binds}
        everything = (s for script in self.scripts for s in script.statements) if data else ()
        return {s for s in everything if not data.isdisjoint(s.names.mentions)}

    def _can_go_on(self, last: _Loaded, script: Script, target: Target, route: Route) -> bool:
        if (last.script, last.execution.forbid) != (script, target.forbid) or route < last.route:
            return False
        return last.state == _ONLY_READ or "" != last.state == self._state_of(last.answer)

    def _state_of(self, answer: Any) -> str:
        try:
            with self.guard.timer(self.rules.statement_seconds):
                return state_of(answer)
        except Interruption:
            return ""

    def _answer(
        self, target: Target, route: Route, execution: Execution, namespace: dict[str, Any]
    ) -> Any:
        name, file = target.name, self._files[target.name]
        if self._objects is not None:
            namespace = dict(self._objects)
        elif route == SHORTCUT and not file.attempts(name):
            return Fault("unfinished" if name in file.script.binders else "missing")
        answer = namespace.get(name)
        failure = execution.failure_to_bind(name)
        if callable(answer) or (target.variable and name in namespace and answer is not None):
            return answer
        return failure or (answer if target.variable and name in namespace else Fault("missing"))

    def _refuse_doubtful_files(self) -> None:
        whole = all(file.attempts(task) for task, file in self._files.items())
        for script in self.scripts:
            last = script.statements[-1] if script.cut_short and script.statements else None
            if last and isinstance(last.node, Broken) and (not whole or last in self._needed):
                raise Unreadable(
                    f"{script.file} looks truncated: it ends in the middle of a statement "
                    f"(line {last.line}: {last.node.message})."
                )
        for statement, task in self._needed.items():
            if isinstance(statement.node, Broken) and statement.node.needs_newer_python:
                raise Unreadable(
                    f"{self._files[task].script.file}: {task} needs an f-string that only Python "
                    "3.12 and later can read. Grade it with one of those."
                )
        if self._files and not any(task in f.script.binders for task, f in self._files.items()):
            files = " and ".join(script.file for script in self.scripts[:5]) or "The submission"
            raise Unreadable(
                f"{files}: none of this assignment's tasks is defined "
                f"({', '.join(self.rules.tasks)}). It may be empty, or the wrong file."
            )
