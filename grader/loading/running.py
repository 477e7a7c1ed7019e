"""Running the statements that one task needs, in namespaces of its own."""

import builtins
import os
import re
import sys
from collections import ChainMap, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

from .. import limits
from ..judging.calls import Target, Timer
from ..judging.faults import Fault, Interruption, fault_from
from .inert import Inert
from .libraries import Libraries
from .names import Names
from .rebinding import OWN_MODULE, is_own, spoils
from .rules import Rules
from .siblings import Siblings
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
        self._rules, self._timer = rules, timer
        self._seconds = target.seconds if target.variable else limits.STATEMENT_SECONDS
        self._libraries = Libraries(rules.libraries, target.forbid)
        self._siblings = Siblings(scripts, self._libraries.allows)
        self._modules: dict[Script, ModuleType] = {}
        self._unsliced: dict[Script, tuple[Slicer, set[str]]] = {}
        self._done: set[Statement] = set()
        self._mentioned: set[str] = set()
        self._wanted: set[str] = set()  # the names that a sibling file may have to give
        # For each global, the attributes that functions use.
        self._used = defaultdict(set, {name: {"__call__"} for name in rules.functions})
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
        module = self._modules[script] = self._new_module(OWN_MODULE, script.file)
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
        module = sys.modules[name] = ModuleType(name)  # pickle and dataclasses look it up there
        # Data files are laid out as they lay beside the code.
        path = os.path.abspath(os.path.basename(file))
        vars(module).update(__builtins__=self.builtins, __file__=path, __submitted__=file)
        return module

    def _execute(self, module: ModuleType, statements: Sequence[Statement]) -> None:
        for statement in statements:
            self._note(statement.names)
        namespace = vars(module)
        visible = ChainMap(namespace, self.builtins)
        for statement in statements:
            if statement in self._done:
                continue
            self._done.add(statement)
            touched = self._rules.functions if "*" in statement.binds else statement.binds
            before = {name: visible[name] for name in touched if name in visible}
            if fault := self._attempt(statement, namespace):
                self._unbound.update(dict.fromkeys(statement.binds, fault))
                if self._is_setback(statement):
                    self.setbacks.append(fault)
            for name, old in before.items():
                new = visible.get(name)
                namesake = name in self._rules.functions and is_own(old) and not is_own(new)
                if (namesake and not statement.is_definition) or spoils(old, new, self._used[name]):
                    namespace[name] = old

    def _note(self, names: Names) -> None:
        self._mentioned |= names.mentions
        self._wanted |= names.now.reads | names.later.reads
        for owner, attribute in names.attributes:
            self._wanted.add(attribute)
            if owner in names.later.reads:
                self._used[owner].add(attribute)

    def _is_setback(self, statement: Statement) -> bool:
        """Return whether its failure could explain a wrong result, as `ridge = Ridge()` cannot."""
        reuses = not statement.binds.isdisjoint(self._rules.functions)
        return statement.is_definition or not (statement.is_import or reuses)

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
        if name and not self._siblings.find(name, importer):
            flat = self._siblings.without_folder(name, fromlist[0], importer) if fromlist else None
            if flat is None:
                by_name = partial(self._import_module, importer)
                return self._libraries.load(name, fromlist or (), by_name)
            name = flat
        return self._sibling(name if fromlist else name.partition(".")[0], importer)

    def _import_module(self, importer: str, name: str, package: str | None = None) -> Any:
        return self._import(name.lstrip("."), {"__submitted__": importer}, None, ("__name__",))

    def _sibling(self, name: str, importer: str) -> ModuleType:
        script = self._siblings.find(name, importer)
        if not isinstance(script, Script):  # a folder, or `from . import helpers`
            return self._package(name, importer)
        if is_new := script not in self._modules:
            self._modules[script] = self._package(name, importer, script.file)
        if script not in self._unsliced:
            slicer = Slicer(script, self._rules, imported=True)
            self._unsliced[script] = slicer, slicer.names
        slicer, unsliced = self._unsliced[script]
        # An import inside a function comes here at every call, and must then cost next to nothing.
        if (fresh := unsliced & self._wanted) or is_new:
            unsliced -= fresh
            self._execute(self._modules[script], slicer.needed_by(fresh))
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
