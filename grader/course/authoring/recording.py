"""Running a solution file once, to see how its functions are called and what it reads."""

import ast
import builtins
import doctest
import io
import os
import pickle
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np

from ...judging.calls import steady
from ...judging.faults import Interruption, NotPlain
from ...judging.values import Flattener
from ...loading import inert
from ...tasks.files import working_in
from ...tasks.sources.names import walk
from ...timers import interrupt_after
from .document import Document, SolutionStep
from .watching import CallLog, state_of

STATEMENT_SECONDS = 30.0  # CPU time for one statement of a solution file
RANDOM_STATE = "<random state>"  # the global generators, under a name that no variable can have
_LARGE_BYTES = 20_000
_CHANGES_FILES = {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"}


@dataclass
class Recording:
    """What a solution file did when it ran. `values` are plain copies of what each step set."""

    calls: CallLog = field(default_factory=CallLog)
    files: dict[SolutionStep, set[str]] = field(default_factory=dict)  # as their paths were typed
    readers: set[str] = field(default_factory=set)  # functions that open a file when called
    values: dict[SolutionStep, dict[str, Any]] = field(default_factory=dict)
    failures: dict[SolutionStep, str] = field(default_factory=dict)


def record(document: Document, path: Path) -> Recording:
    """Run each step beside `path`, without plots, output or any change to the author's files."""
    with (
        working_in(path.parent),
        patch.multiple(sys, argv=[path.name], stdin=io.StringIO()),
        steady(0),
        (recorder := _Recorder(path, document)).watching_files(),
    ):
        for step in document.steps:
            recorder.run(step)
        for example in _doctests(document):
            with suppress(SyntaxError):
                recorder.run(SolutionStep(ast.parse(example).body[0], example, "", is_test=True))
    return recorder.recording


class _Recorder:
    def __init__(self, path: Path, document: Document) -> None:
        self._read_in_functions = {name for s in document.steps for name in s.names.later.reads}
        self.recording, self._path = Recording(), path
        own = {"__import__": _import, "display": inert.Inert(), "get_ipython": inert.Inert()}
        module = sys.modules["<solution>"] = ModuleType("<solution>")  # dataclasses look it up
        self._namespace = vars(module)
        self._namespace.update(__builtins__=vars(builtins) | own, __file__=path.name)
        self._step: SolutionStep | None = None
        self._states: dict[str, bytes | None] = {RANDOM_STATE: _random_state()}

    def run(self, step: SolutionStep) -> None:
        objects = dict(self._namespace)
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
        self._step = None
        if step in self.recording.failures:
            return
        step.changes = {n for n, value in self._namespace.items() if objects.get(n) is not value}
        before, self._states = self._states, self._states_after(step)
        step.changes |= {name for name in before if self._states.get(name) != before[name]}
        step.changes -= {RANDOM_STATE} if step.is_test or step.library else set()
        step.changes -= {"__annotations__", "__warningregistry__"}
        self._note(step)

    def _states_after(self, step: SolutionStep) -> dict[str, bytes | None]:
        """Return something for each variable that differs once its value has changed.

        A large value is looked at again only if the step may have touched it by its name.
        """
        touched = set() if step.defines else step.sets | step.reads | self._read_in_functions
        states = {}
        for name, value in self._namespace.items():
            known = self._states.get(name)
            if len(known or b"") > _LARGE_BYTES and name not in touched | step.sets:
                states[name] = known
            elif not name.startswith("__"):
                states[name] = state_of(value)
        return states | {RANDOM_STATE: _random_state()}

    def _note(self, step: SolutionStep) -> None:
        values = self.recording.values[step] = {}
        for name in () if step.library else step.sets & self._namespace.keys():
            value = self._namespace[name]
            if callable(value) and step.defines:
                self._namespace[name] = self.recording.calls.watched(name, value)
            elif not isinstance(value, Iterator | inert.Inert):
                with suppress(NotPlain):
                    values[name] = Flattener().plain(value)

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
                    self.recording.readers.update(self.recording.calls.running)

        sys.addaudithook(hook)  # a hook cannot be removed, but this one is idle between steps
        try:
            yield
        finally:
            self._step = None


def _random_state() -> bytes | None:
    torch = sys.modules.get("torch")
    return pickle.dumps(
        (random.getstate(), np.random.get_state(), torch and torch.get_rng_state().numpy())
    )


def _import(name: str, *details: Any, **keywords: Any) -> Any:
    library = name.partition(".")[0]
    if library in inert.LIBRARIES:
        return inert.stand_in(library)
    return __import__(name, *details, **keywords)


def _doctests(document: Document) -> Iterator[str]:
    for node in walk(step.node for step in document.steps):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            with suppress(ValueError):
                examples = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
                yield from (example.source for example in examples)
