"""Running a submission's statements in order, each under its own guard and limit."""

import builtins
import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from ..judging.calls import Timer, steady
from ..judging.faults import Fault, Interruption, fault_from
from ..judging.output import silenced
from ..judging.seeding import bookmark
from ..limits import TASK_SECONDS
from .inert import Inert
from .interactive import run_code
from .libraries import Libraries
from .rules import Rules
from .siblings import Siblings
from .splitting import RUN_PREFIX, Broken
from .state import OWN_MODULE
from .statements import SELF_CHECK, Script, Statement

_UNKNOWN_NAME = re.compile(r"(?:name|attribute) '(\w+)'")
# Once statements have taken this many times the limit for one, the demos get a share of it.
_PATIENCE, _HURRIED_SHARE = 5, 0.1
_UNWATCHED = nullcontext()


class _MainName(str):
    """The main file's `__name__`. It equals "__main__", and leaves the real `__main__` alone."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return other in ("__main__", OWN_MODULE) if type(other) is str else self is other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> Any:
        return str, (OWN_MODULE,)


def _ignore(event: str, index: int) -> None:
    pass


@dataclass
class Guard:
    """How a process stops a statement, and tells the grader which one it is running.

    By their indices, `overran` holds the statements that used up their time, and `skipped` those
    that slept through it or ended an earlier process. So each costs its limit only once.
    """

    timer: Timer = nullcontext
    notify: Callable[[str, int], None] = _ignore
    # Given the scripts, a context that interrupts their code where it can be proved to hang.
    loop_watch: Callable[[Sequence[Script]], AbstractContextManager[Any]] = nullcontext
    overran: set[int] = field(default_factory=set)
    skipped: dict[int, Fault] = field(default_factory=dict)

    def note(self, event: str, index: int) -> None:
        """Remember a statement that ran out of time or slept. `event` is the kind of its fault."""
        if event == "time":
            self.overran.add(index)
        elif event == "asleep":
            self.skipped[index] = Fault("asleep")


class Execution:
    """The modules of one submission, as far as they have been run.

    A statement that fails is noted in `failures` and passed over. The statements in `needed`, which
    answers name, have as long as an answer has, however long the others have taken. Those others
    run inside `loop_watch`. A `shortcut` is given only some of the statements.
    """

    def __init__(
        self,
        scripts: Sequence[Script],
        rules: Rules,
        guard: Guard,
        forbid: Sequence[str] = (),
        needed: Set[Statement] = frozenset(),
        shortcut: bool = False,
        loop_watch: AbstractContextManager[Any] = _UNWATCHED,
    ) -> None:
        self.shortcut, self._loop_watch = shortcut, loop_watch
        self.forbid, self._guard, self._needed = forbid, guard, needed
        self._seconds, self._spent = rules.statement_seconds, 0.0
        self._libraries = Libraries(rules.libraries, forbid, guard.timer)
        self._siblings = Siblings(scripts, self._libraries.allows)
        self._modules: dict[Script, ModuleType] = {}
        self._done: set[Statement] = set()
        self._unbound: dict[str, Fault] = {}
        self._resume_generators: Callable[[], None] = lambda: None
        self._settings: tuple[int, Any, Any] | None = None
        self.failures: dict[Statement, Fault] = {}
        self.builtins: dict[str, Any] = {
            **vars(builtins),
            "__import__": self._import,
            "input": _prompt,
            "exit": sys.exit,
            "quit": sys.exit,
            **dict.fromkeys(("display", "get_ipython", "breakpoint", "help", SELF_CHECK), Inert()),
        }

    def run(self, script: Script, statements: Sequence[Statement]) -> dict[str, Any]:
        """Run those of `statements` that have not run, as the main file, and return its globals."""
        if script not in self._modules:
            self._modules[script] = self._new_module(_MainName(OWN_MODULE), script.file)
        namespace = vars(self._modules[script])
        with steady(0), self.own_settings():
            self._resume_generators()
            self._execute(namespace, statements, None if self.shortcut else script)
            if not self.shortcut:
                self._resume_generators = bookmark()
            self._settings = sys.getrecursionlimit(), np.geterr(), list(warnings.filters)
        return namespace

    @contextmanager
    def own_settings(self, timer: Timer = nullcontext, seconds: float = 0) -> Iterator[None]:
        """Inside `steady`, bring back what the statements set for recursion and for warnings.

        With them in place, the block runs under `timer`.
        """
        usual = sys.getrecursionlimit()
        if self._settings:
            sys.setrecursionlimit(self._settings[0])
            np.seterr(**self._settings[1])
            warnings.filters[:] = self._settings[2]  # type: ignore[index]
        try:
            with timer(seconds):
                yield
        finally:
            sys.setrecursionlimit(usual)

    def explain(self, fault: Fault) -> Fault:
        """Return the failure of the statement that left a name undefined, or else `fault`."""
        if fault.name in ("NameError", "AttributeError", "ImportError"):
            for name in _UNKNOWN_NAME.findall(fault.text):
                if cause := self.failure_to_bind(name):
                    return cause
        return fault

    def failure_to_bind(self, name: str) -> Fault | None:
        """Return how the last statement that should have bound `name` failed."""
        return self._unbound.get(name)

    def _new_module(self, name: str, file: str) -> ModuleType:
        module = ModuleType(name)
        sys.modules[str(name)] = module  # pickle and dataclasses look it up there
        # Data files are laid out as they lay beside the code.
        path = os.path.abspath(os.path.basename(file))
        vars(module).update(__builtins__=self.builtins, __file__=path, __submitted__=file)
        return module

    def _execute(
        self, namespace: dict[str, Any], statements: Sequence[Statement], whole: Script | None
    ) -> None:
        """Run those of `statements` that have not run yet.

        `whole` is the script that they come from. It is None for a shortcut, which holds no demo.
        """

        def is_used(name: str) -> bool:
            return any(
                name in s.names.mentions for s in (whole.statements if whole else statements)
            )

        for statement in statements:
            if statement in self._done:
                continue
            self._done.add(statement)
            index = statement.index if whole else -1
            self._tell("began", index)
            if fault := self._attempt(statement, namespace, is_used):
                self.failures[statement] = fault
                self._unbound.update(dict.fromkeys(statement.binds, fault))
                if fault.kind == "memory" and index >= 0 and index not in self._guard.skipped:
                    raise MemoryError  # what it hoarded would starve the rest, so start afresh
            self._tell(fault.kind if fault else "ended", index)

    def _tell(self, event: str, index: int) -> None:
        if index >= 0:
            self._guard.note(event, index)
            self._guard.notify(event, index)

    def _attempt(
        self, statement: Statement, namespace: dict[str, Any], is_used: Callable[[str], bool]
    ) -> Fault | None:
        here = ((statement.cell, statement.line),)
        if isinstance(statement.node, Broken):
            return Fault("broken", "SyntaxError", statement.node.message, here)
        if earlier := self._guard.skipped.get(statement.index):
            return replace(earlier, frames=here)
        # One that overran before still gets a moment, for what it sets before it hangs.
        is_late = self._spent > _PATIENCE * self._seconds and statement not in self._needed
        is_hurried = is_late or statement.index in self._guard.overran
        seconds = max(self._seconds, TASK_SECONDS if statement in self._needed else 0)
        seconds = self._seconds * _HURRIED_SHARE if is_hurried else seconds
        start = time.process_time()
        try:
            if statement.is_bare_function:  # it runs none of the student's code
                exec(statement.code(is_used), namespace)
                return None
            loop_watch = _UNWATCHED if statement in self._needed else self._loop_watch
            with silenced(), self._guard.timer(seconds), loop_watch:
                run_code(statement.code(is_used), namespace)
        except SyntaxError as error:  # found by the compiler, such as `return` outside a function
            line = max(error.lineno or 0, statement.line)
            return Fault("broken", "SyntaxError", str(error.msg), ((statement.cell, line),))
        except BaseException as error:
            fault = self.explain(fault_from(error))
            kind = "broken" if fault.kind == "raised" else fault.kind
            return replace(fault, kind=kind, frames=fault.frames or here)
        finally:
            self._spent += 0 if statement.is_import else time.process_time() - start
        return None

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if isinstance(fromlist, list) and not fromlist:
            # Compiled code inside a library imports through its caller's `__import__`, in this way.
            return __import__(name, globals, locals, fromlist, level)
        importer = (globals or {}).get("__submitted__", "")
        as_main, name = name.startswith(RUN_PREFIX), name.removeprefix(RUN_PREFIX)
        if name and not self._siblings.find(name, importer):
            flat = self._siblings.without_folder(name, fromlist[0], importer) if fromlist else None
            if flat is None:
                by_name = partial(self._import_module, importer)
                return self._libraries.load(name, fromlist or (), by_name)
            name = flat
        return self._sibling(name if fromlist else name.partition(".")[0], importer, as_main)

    def _import_module(self, importer: str, name: str, package: str | None = None) -> Any:
        return self._import(name.lstrip("."), {"__submitted__": importer}, None, ("__name__",))

    def _sibling(self, name: str, importer: str, as_main: bool = False) -> ModuleType:
        script = self._siblings.find(name, importer)
        if not isinstance(script, Script):  # a folder, or `from . import helpers`
            return self._package(name, importer)
        if script not in self._modules:
            self._modules[script] = self._package(name, importer, script.file)
            self._execute(vars(self._modules[script]), script.when_imported, script)
        if as_main and not self.shortcut:
            self._execute(vars(self._modules[script]), script.statements, script)
        return self._modules[script]

    def _package(self, name: str, importer: str, file: str = "") -> ModuleType:
        """Return an empty module, whose missing attributes are looked for among the files."""
        module = self._new_module(f"{OWN_MODULE} {name.replace('.', '/')}", file)

        def find_inside(attribute: str) -> ModuleType:
            inner = f"{name}.{attribute}".lstrip(".")
            if attribute.startswith("__") or not self._siblings.find(inner, importer):
                raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
            return self._sibling(inner, importer)

        vars(module)["__getattr__"] = find_inside
        return module


def _prompt(*arguments: Any) -> str:
    raise Interruption("prompt")
