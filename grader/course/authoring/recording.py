"""Running a solution file once, to see how its functions are called and what it reads."""

import ast
import builtins
import copy
import doctest
import functools
import inspect
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ...judging.calls import steady
from ...judging.faults import Interruption, NotPlain
from ...judging.values import Flattener
from ...loading import inert
from ...tasks.files import working_in
from ...timers import interrupt_after
from .document import Document, Step

STATEMENT_SECONDS = 30.0  # CPU time for one statement of a solution file
_CALLS_A_LINE = 2  # a loop repeats itself
_CALLS_A_FUNCTION = 24
_CHANGES_FILES = {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"}


@dataclass(frozen=True)
class Call:
    """One call, with copies of its arguments from before it ran. `method` is "" for a function."""

    method: str
    arguments: inspect.BoundArguments


@dataclass
class Use:
    """A call of a function; or the making of an object, and the first call of each method."""

    calls: list[Call]
    is_direct: bool  # the file made it, and not another of the file's functions


@dataclass
class Recording:
    """What happened. `values` are plain copies of what each step set."""

    uses: dict[str, list[Use]] = field(default_factory=dict)
    passed: set[str] = field(default_factory=set)  # functions given to others as arguments
    files: dict[Step, set[str]] = field(default_factory=dict)  # by the paths that opened them
    values: dict[Step, dict[str, Any]] = field(default_factory=dict)
    failures: dict[Step, str] = field(default_factory=dict)


def record(document: Document, path: Path) -> Recording:
    """Run each step beside `path`, without plots, output or any change to the author's files."""
    recorder = _Recorder(path)
    with working_in(path.parent), _as_script(path), steady(0), recorder.watching_files():
        for step in document.steps:
            recorder.run(step)
        for example in _doctests(document):
            with suppress(SyntaxError):
                recorder.run(Step(ast.parse(example).body[0], example, "", -1, is_test=True))
    return recorder.recording


class _Recorder:
    def __init__(self, path: Path) -> None:
        self.recording, self._path = Recording(), path
        own = {"__import__": _import, "display": inert.Inert(), "get_ipython": inert.Inert()}
        module = sys.modules["<solution>"] = ModuleType("<solution>")  # dataclasses look it up
        self._namespace = vars(module)
        self._namespace.update(__builtins__=vars(builtins) | own, __file__=path.name)
        self._step: Step | None = None
        self._running: list[str] = []
        self._counts: dict[tuple[Any, ...], int] = {}
        self._objects: dict[int, tuple[Any, Use]] = {}

    def run(self, step: Step) -> None:
        self._step = step
        try:
            code = compile(ast.Module([step.node], []), "<solution>", "exec", dont_inherit=True)
            with interrupt_after(STATEMENT_SECONDS):
                exec(code, self._namespace)
        except Interruption:
            problem = f"it ran for over {STATEMENT_SECONDS:g} s, or printed without end"
            self.recording.failures[step] = problem
        except (Exception, SystemExit) as error:
            self.recording.failures[step] = f"{type(error).__name__}: {error}"
        else:
            self._note(step)
        self._step = None

    def _note(self, step: Step) -> None:
        values = self.recording.values[step] = {}
        for name in step.sets & self._namespace.keys():
            value = self._namespace[name]
            if inspect.isclass(value) and step.defines:
                for method, function in list(vars(value).items()):
                    public = method in ("__init__", "__call__") or not method.startswith("_")
                    if public and isinstance(function, FunctionType):
                        setattr(value, method, self._watched(name, method, function))
            elif callable(value) and (step.defines or getattr(value, "__name__", "") == "<lambda>"):
                self._namespace[name] = self._watched(name, "", value)
            elif not isinstance(value, Iterator | inert.Inert):
                with suppress(NotPlain, ValueError, TypeError):
                    values[name] = Flattener().plain(value)

    def _watched(self, name: str, method: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            frame = sys._getframe(1)
            line = name, method, self._step, frame.f_code, frame.f_lasti
            self._counts[line] = self._counts.get(line, 0) + 1
            call = None
            if name not in self._running and self._counts[line] <= _CALLS_A_LINE:
                call = self._copied(method, function, arguments, keywords)
            self._running.append(name)
            try:
                output = function(*arguments, **keywords)
            finally:
                self._running.pop()
            if call:
                self._keep(name, call, arguments[0] if method else None)
            return output

        return watched

    def _copied(self, method: str, function: Any, arguments: Any, keywords: Any) -> Call | None:
        given = (*arguments, *keywords.values())
        self.recording.passed.update(f.__name__ for f in given if isinstance(f, FunctionType))
        try:
            arguments = (None, *arguments[1:]) if method else arguments
            bound = inspect.signature(function).bind(
                *copy.deepcopy(arguments), **copy.deepcopy(keywords)
            )
        except (TypeError, RecursionError):  # a wrong call, or an argument such as an open file
            return None
        return Call(method, bound)

    def _keep(self, name: str, call: Call, owner: Any) -> None:
        uses = self.recording.uses.setdefault(name, [])
        if call.method and id(owner) in self._objects:
            calls = self._objects[id(owner)][1].calls
            if sum(earlier.method == call.method for earlier in calls) < _CALLS_A_LINE:
                calls.append(call)
        elif len(uses) < _CALLS_A_FUNCTION:
            uses.append(Use([call], is_direct=not self._running))
            self._objects[id(owner)] = owner, uses[-1]  # held, so that its id is not used again

    @contextmanager
    def watching_files(self) -> Iterator[None]:
        """Note the data that the steps open, and refuse to write outside the temporary folder."""
        folder, scratch = self._path.parent, Path(tempfile.gettempdir()).resolve()
        installed = tuple({sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev", "/usr", "/etc"})

        def hook(event: str, details: tuple[Any, ...]) -> None:
            if self._step is None or (event != "open" and event not in _CHANGES_FILES):
                return
            if not isinstance(details[0], str | os.PathLike) or self._step.library:
                return
            name = os.fspath(details[0])
            path = Path(name).resolve()
            if event != "open" or details[2] & (os.O_WRONLY | os.O_RDWR):
                spare = path.is_relative_to(scratch) and not path.is_relative_to(folder)
                if not (spare and os.path.isabs(name)) and name != os.devnull:
                    raise PermissionError(f"a solution file may not change {name} here")
            elif path.is_file() and path.suffix not in (".py", ".pyc"):
                theirs = "site-packages" in path.parts or name.startswith(installed)
                if name in self._step.text or not theirs:
                    self.recording.files.setdefault(self._step, set()).add(name)

        sys.addaudithook(hook)  # a hook cannot be removed, but this one is idle between steps
        try:
            yield
        finally:
            self._step = None


def _import(name: str, *details: Any, **keywords: Any) -> Any:
    library = name.partition(".")[0]
    if library in inert.LIBRARIES:
        return inert.stand_in(library)
    return __import__(name, *details, **keywords)


@contextmanager
def _as_script(path: Path) -> Iterator[None]:
    saved = sys.argv, sys.stdin
    sys.argv, sys.stdin = [path.name], io.StringIO()
    try:
        yield
    finally:
        sys.argv, sys.stdin = saved


def _doctests(document: Document) -> Iterator[str]:
    for step in document.steps:
        for node in ast.walk(step.node):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                with suppress(ValueError):
                    examples = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
                    yield from (example.source for example in examples)
