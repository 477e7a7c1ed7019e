"""Running the statements that one task needs, in namespaces of its own."""

import ast
import builtins
import os
import re
import sys
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from .. import limits
from ..calling.calls import Target, Timer
from ..calling.faults import Fault, Interruption, fault_from
from .inert import Inert
from .libraries import Libraries
from .rules import Rules
from .slicing import Slicer
from .splitting import Broken
from .statements import Script, Statement

_IMPORT_SECONDS = 30.0  # a large library on a slow machine is not the student's fault
_UNKNOWN_NAME = re.compile(r"(?:name|attribute) '(\w+)'")


class Execution:
    """The modules of one submission, run as far as one task needs.

    A statement that fails is noted and passed over: it matters only if the answer then fails.
    """

    def __init__(
        self, scripts: Sequence[Script], rules: Rules, target: Target, timer: Timer
    ) -> None:
        self._scripts, self._rules, self._timer = scripts, rules, timer
        self._seconds = target.seconds if target.variable else limits.STATEMENT_SECONDS
        self._libraries = Libraries(rules.libraries, target.forbid)
        self._modules: dict[Script, ModuleType] = {}
        self._done: set[Statement] = set()
        self._mentioned: set[str] = set()
        self._called = set(rules.functions)
        self._unbound: dict[str, Fault] = {}
        self.setbacks: list[Fault] = []
        self.builtins: dict[str, Any] = {
            **vars(builtins),
            "__import__": self._import,
            "input": _prompt,
            "exit": sys.exit,
            "quit": sys.exit,
            **dict.fromkeys(("display", "get_ipython", "breakpoint", "help"), Inert()),
        }

    def main(self, script: Script, statements: Sequence[Statement]) -> dict[str, Any]:
        """Run `statements` of the file that holds the answer, and return its globals."""
        module = self._modules[script] = self._new_module("__main__", script.file)
        self._execute(module, statements)
        return vars(module)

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
        vars(module).update(__builtins__=self.builtins, __file__=os.path.abspath(file))
        vars(module)["__submitted__"] = file
        return module

    def _execute(self, module: ModuleType, statements: Sequence[Statement]) -> None:
        for statement in statements:
            names = statement.names
            self._mentioned |= names.mentions
            self._called |= names.later.calls
        namespace = vars(module)
        for statement in statements:
            if statement in self._done:
                continue
            self._done.add(statement)
            touched = self._rules.functions if "*" in statement.binds else statement.binds
            visible = ChainMap(namespace, self.builtins)
            before = {name: visible.get(name) for name in touched if name in self._called}
            if fault := self._attempt(statement, namespace):
                self._unbound.update(dict.fromkeys(statement.binds, fault))
                if "*" not in statement.binds:
                    self.setbacks.append(fault)
            for name, old in before.items():
                # No function is replaced by a demo's `sum = 0`, nor a task by a library's namesake.
                library = name in self._rules.functions and self._is_library(statement, namespace)
                if callable(old) and (library or not callable(visible.get(name))):
                    namespace[name] = old

    def _attempt(self, statement: Statement, namespace: dict[str, Any]) -> Fault | None:
        here = ((statement.cell, statement.line),)
        if isinstance(statement.node, Broken):
            return Fault("broken", "SyntaxError", statement.node.message, here)
        try:
            with self._timer(_IMPORT_SECONDS if statement.is_import else self._seconds):
                exec(statement.code(self._mentioned), namespace)
        except SyntaxError as error:  # found by the compiler, such as `return` outside a function
            line = (
                error.lineno if error.lineno and error.lineno >= statement.line else statement.line
            )
            return Fault("broken", "SyntaxError", str(error.msg), ((statement.cell, line),))
        except BaseException as error:
            fault = self.explain(fault_from(error))
            kind = "broken" if fault.kind == "raised" else fault.kind
            return replace(fault, kind=kind, frames=fault.frames or here)
        return None

    def _is_library(self, statement: Statement, namespace: dict[str, Any]) -> bool:
        node = statement.node
        if not isinstance(node, ast.ImportFrom) or node.level:
            return False
        return not self._find(node.module or "", namespace["__submitted__"])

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
        if not name:  # `from . import helpers`
            return self._package("", importer)
        if not self._find(name, importer):
            return self._libraries.load(name, fromlist or ())
        self._mentioned.update(fromlist or ())
        return self._sibling(name if fromlist else name.partition(".")[0], importer)

    def _find(self, name: str, importer: str) -> Script | bool:
        """Return the submitted file that `name` imports, True for a folder of them, or False."""
        wanted = tuple(name.split("."))
        files, is_folder = [], False
        for script in self._scripts:
            parts = _dotted(script.file)
            if parts[-len(wanted) :] == wanted and script.file != importer:
                files.append(script)
            inside = (parts[i : i + len(wanted)] for i in range(len(parts) - len(wanted)))
            is_folder |= wanted in inside and not self._libraries.allows(wanted[0])
        if self._libraries.allows(wanted[0]):  # as in Python, only a file beside it shadows those
            folder = PurePosixPath(importer).parent
            files = [script for script in files if PurePosixPath(script.file).parent == folder]

        def nearness(script: Script) -> tuple[int, bool]:
            shared = set(PurePosixPath(script.file).parents) & set(PurePosixPath(importer).parents)
            return len(shared), script.file.endswith(".py")

        return max(files, key=nearness) if files else is_folder

    def _sibling(self, name: str, importer: str) -> ModuleType:
        script = self._find(name, importer)
        if not isinstance(script, Script):
            return self._package(name, importer)
        if script not in self._modules:
            self._modules[script] = self._package(name, importer, script.file)
        module = self._modules[script]
        slicer = Slicer(script, self._rules, imported=True)
        self._execute(module, slicer.needed_by(list(self._mentioned)))
        return module

    def _package(self, name: str, importer: str, file: str = "") -> ModuleType:
        """Return an empty module, whose missing attributes are looked for among the files."""
        module = self._new_module(f"submitted.{name}", file)
        sys.modules[module.__name__] = module  # dataclasses look their module up here

        def find_inside(attribute: str) -> ModuleType:
            inner = f"{name}.{attribute}".lstrip(".")
            if attribute.startswith("__") or not self._find(inner, importer):
                raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
            return self._sibling(inner, importer)

        vars(module)["__getattr__"] = find_inside
        return module


def _dotted(file: str) -> tuple[str, ...]:
    *folders, name = file.split("/")
    name = name.partition(".")[0]
    return tuple(folders) if name == "__init__" else (*folders, name)


def _prompt(*arguments: Any) -> str:
    raise Interruption("prompt")
