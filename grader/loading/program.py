"""A submission, ready to have its answers called."""

import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from ..errors import Unreadable
from ..judging.calls import Inputs, Run, Target, Timer, call_all, steady
from ..judging.faults import Fault
from .cells import Cell
from .choosing import choose
from .inert import Inert
from .rules import Rules
from .running import Execution
from .slicing import LOOKUPS, Slicer
from .splitting import Broken
from .statements import Script, Statement, read_scripts


@dataclass(frozen=True)
class _Answer:
    script: Script
    statements: list[Statement]


class Program:
    """Reads `cells` and finds each task's answer, without running anything.

    Raises `Unreadable` where a grade would be a guess.
    """

    def __init__(self, cells: Sequence[Cell], rules: Rules) -> None:
        self._rules = rules
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._scripts = read_scripts(cells)
        slicers = {script: Slicer(script, rules) for script in self._scripts}
        self._answers: dict[str, _Answer] = {}
        for task in rules.tasks:
            if script := choose(slicers, task):
                slicer = (
                    Slicer(script, rules, exact=True)
                    if task in rules.variables
                    else slicers[script]
                )
                self._answers[task] = _Answer(script, slicer.needed_by([task]))
        self._named = {t for t in rules.tasks if any(t in s.binders for s in self._scripts)}
        self._refuse_doubtful_files()
        self._loaded: tuple[str, Execution, Any] | None = None
        self._own_limit = sys.getrecursionlimit()  # as the loaded answer's statements set it

    @property
    def uses(self) -> dict[str, list[str]]:
        """For each task, the student's other functions and answers that its answer rests on."""
        return {
            task: sorted(
                {
                    name
                    for statement in answer.statements
                    for name in statement.binds
                    if name != task and (statement.is_definition or name in self._rules.tasks)
                }
            )
            if all(LOOKUPS.isdisjoint(s.names.later.reads) for s in answer.statements)
            else []  # it may use anything, so nothing can be blamed
            for task, answer in self._answers.items()
        }

    def run(
        self,
        target: Target,
        inputs: Iterable[Inputs],
        seed: int = 0,
        timer: Timer = nullcontext,
        racing: bool = False,
    ) -> Run:
        """Call one answer on `inputs`. While it is `racing`, printing costs it nothing."""
        recursion_limit = sys.getrecursionlimit()
        try:
            if self._loaded is None or self._loaded[0] != target.name:
                self._loaded = None  # free the last task's memory first
                self._loaded = (target.name, *self._load(target, timer))
                self._own_limit = sys.getrecursionlimit()
            _, execution, answer = self._loaded
            if isinstance(answer, Fault):
                return Run([answer])
            sys.setrecursionlimit(self._own_limit)
            execution.builtins["print"] = Inert() if racing else print
            outcomes = call_all(answer, target, inputs, seed, timer)
        finally:
            sys.setrecursionlimit(recursion_limit)
        outcomes = [execution.explain(o) if isinstance(o, Fault) else o for o in outcomes]
        return Run(outcomes, next(iter(execution.setbacks), None))

    def _load(self, target: Target, timer: Timer) -> tuple[Execution, Any]:
        execution = Execution(self._scripts, self._rules, target, timer)
        found = self._answers.get(target.name)
        if found is None:
            return execution, Fault("unfinished" if target.name in self._named else "missing")
        with steady(0):
            namespace = execution.main(found.script, found.statements)
        answer = namespace.get(target.name)
        if callable(answer) or (target.variable and target.name in namespace):
            return execution, answer
        return execution, execution.failure_to_bind(target.name) or Fault("missing")

    def _refuse_doubtful_files(self) -> None:
        whole = len(self._answers) == len(self._rules.tasks)
        for script in self._scripts:
            last = script.statements[-1] if script.cut_short else None
            if last and (not whole or any(last in a.statements for a in self._answers.values())):
                assert isinstance(last.node, Broken)
                raise Unreadable(
                    f"{script.file} looks truncated: it ends in the middle of a statement "
                    f"(line {last.line}: {last.node.message})."
                )
        for task, answer in self._answers.items():
            if any(
                isinstance(s.node, Broken) and s.node.needs_newer_python for s in answer.statements
            ):
                raise Unreadable(
                    f"{answer.script.file}: {task} needs an f-string that only Python 3.12 and "
                    "later can read. Grade it with one of those."
                )
        if self._rules.tasks and not self._named:
            files = " and ".join(script.file for script in self._scripts[:5]) or "The submission"
            raise Unreadable(
                f"{files}: none of this assignment's tasks is defined "
                f"({', '.join(self._rules.tasks)}). It may be empty, or the wrong file."
            )
