"""The process in which a student's cells and the course's tests run, one step at a time.

It does what a notebook's kernel does: the cells share one namespace, an error ends its own cell
and no other, and figures are shown as a cell ends. The functions at the end are its requests.
"""

import __future__

import builtins
import functools
import io
import os
import sys
from collections.abc import Mapping, MutableMapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from importlib.machinery import PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from ... import limits
from ...judging.calls import Timer
from ...judging.faults import CELL_PREFIX, Interruption, cell_filename
from ...judging.seeding import seeded
from ..cells import written_file
from ..data import found_by_any_path
from ..inert import Inert
from ..interactive import History, run_code
from ..splitting import Broken, split
from .capturing import Figures
from .importing import OwnModules, import_with_stand_ins, nose_modules, remember_source
from .outcomes import Outcome
from .plan import Trusted
from .rewriting import GIVEN_FILE, CompiledTest, compile_cell, statements
from .tester import Tester

_ANNOTATIONS = __future__.annotations.compiler_flag
_DRAWING_SECONDS = 20.0
_split = functools.lru_cache(maxsize=1)(split)


@dataclass(frozen=True)
class KernelSetup:
    """What a kernel begins with: files to lay out, and the modules among them."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    courses: Mapping[str, bytes] = field(default_factory=dict)  # compiled
    students: Mapping[str, tuple[int, str]] = field(default_factory=dict)  # a cell, and its text
    trusted: Trusted = field(default_factory=Trusted)
    seeding: str = ""
    seed: int = 0
    given: tuple[int, ...] = ()  # those of the student's cells that came ready in the handout


class Kernel:
    """Takes over this process for one notebook or package, until it is closed."""

    def __init__(self, setup: KernelSetup, timer: Timer) -> None:
        self._seeding = compile(setup.seeding, GIVEN_FILE, "exec")
        self._figures, self._flags = Figures(), 0
        self._given_files = set(map(cell_filename, setup.given))
        self._home = os.path.join(os.getcwd(), "")
        # Only their number: a forked process copies the memory of every object that it touches.
        self._earlier_modules = len(sys.modules)
        self._undo = ExitStack()
        self._undo.enter_context(seeded(setup.seed))
        main = ModuleType("__main__")
        vars(main).update(dict.fromkeys(("get_ipython", "grader", "self_check"), Inert()))
        vars(main).update(__builtins__=builtins)
        self._history = History(vars(main))
        for path, content in setup.files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).unlink(missing_ok=True)
            Path(path).write_bytes(content)
        self._undo.enter_context(found_by_any_path(setup.files, even_without_data=True))
        self._set(sys.modules, __main__=main)
        # Courses read these, and the sandbox has no environment.
        usual = {"USER": "student", "HOME": os.getcwd(), "NBGRADER_EXECUTION": "autograde"}
        self._set(os.environ, **{name: usual[name] for name in usual.keys() - os.environ.keys()})
        if any(path.startswith("nose") for path in setup.trusted.paths):
            self._set(sys.modules, **nose_modules())
        self._set(vars(builtins), __import__=import_with_stand_ins, display=_display)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            self._set(vars(pyplot), show=self._figures.show)
        self.tester = tester = Tester(vars(main), setup.trusted, timer, self.is_answer)
        finder: Any = OwnModules(
            setup.courses,
            setup.students,
            lambda module: tester.add_guards(vars(module)),
            tester.originals.keep_module,
        )
        self._set(
            vars(sys),
            stdin=io.StringIO(),
            stdout=tester.printed,
            stderr=tester.complaints,
            argv=[""],
            dont_write_bytecode=True,
            path=[os.getcwd(), *sys.path, *map(os.path.abspath, filter(os.path.isdir, ["src"]))],
            meta_path=[finder if each is PathFinder else each for each in sys.meta_path]
            + [PathFinder],
        )

    def close(self) -> None:
        """Give the process back, and forget the modules of the assignment."""
        self.tester.originals.restore()
        for name, module in list(sys.modules.items())[self._earlier_modules :]:
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(self._home):
                del sys.modules[name]
        self._undo.close()

    def cell(self, text: str, index: int | None, seconds: float, keep: str) -> Outcome:
        """Run the student's cell of that `index`, or the course's.

        `keep` is "all" to keep its output and pictures, "pictures" for only those, or "".
        """
        file = GIVEN_FILE if index is None else cell_filename(index)

        def run() -> None:
            self.seed()
            self._history.begin_cell(text)
            if written := written_file(text):
                path, mode, content = written
                with open(path, mode) as target:
                    target.write(content)
                return
            try:
                nodes = statements(text)
            except SyntaxError as error:
                error.filename = file
                raise
            self._run(nodes, text, file, shows=keep == "all")

        return self._with_figures(self.tester.attempt(run, seconds), keep)

    def statement(self, text: str, index: int, position: int, seconds: float) -> Outcome:
        """Run one statement of a script. Its figures stay open, as they would under Python."""
        node, file = _split(text)[position][0], cell_filename(index)

        def run() -> None:
            if position == 0:
                self.seed()
            if isinstance(node, Broken):
                raise SyntaxError(node.message, (file, node.line, 0, ""))
            self._run([node], text, file, shows=False)

        outcome = self.tester.attempt(run, seconds)
        self.tester.originals.restore_builtins()
        return outcome

    def test(self, test: CompiledTest, seconds: float, first: bool) -> Outcome:
        """Run a test. Random generators are seeded before the `first` of a cell."""
        if first:
            self.seed()
            self._history.begin_cell("# A test.")
        outcome = self.tester.test(test, seconds)
        return self._with_figures(outcome, "pictures" if test.style == "cell" else "")

    def is_answer(self, frame: FrameType) -> bool:
        """Return whether `frame` runs code that the student wrote."""
        file = frame.f_code.co_filename
        return file.startswith(CELL_PREFIX) and file not in self._given_files

    def seed(self) -> None:
        exec(self._seeding, self.tester.namespace)

    def _run(self, nodes: list[Any], text: str, file: str, shows: bool) -> None:
        remember_source(file, text)
        body, last = compile_cell(nodes, text, file, self._flags)
        self._flags |= body.co_flags & _ANNOTATIONS
        run_code(body, self.tester.namespace)
        if last and (value := run_code(last, self.tester.namespace)) is not None:
            self._history.end_cell(value)
            if shows:
                _display(value)

    def _with_figures(self, outcome: Outcome, keep: str) -> Outcome:
        self.tester.originals.restore_builtins()
        pictures: list[str] = []
        if "matplotlib.pyplot" in sys.modules:
            with suppress(Exception, Interruption), self.tester.timer(_DRAWING_SECONDS):
                self._figures.show()
                pictures = self._figures.take(wanted=bool(keep))
        return replace(outcome, pictures=tuple(pictures))

    def _set(self, names: MutableMapping[str, Any], /, **values: Any) -> None:
        for name, value in values.items():
            if name in names:
                self._undo.callback(names.__setitem__, name, names[name])
            else:
                self._undo.callback(names.pop, name, None)
            names[name] = value


def _display(*values: Any, **settings: Any) -> None:
    for value in values:
        print(repr(value))


current: Kernel


def start(setup: KernelSetup, timer: Timer) -> str:
    """Make the kernel, and return why that is impossible, or ""."""
    global current
    try:
        current = Kernel(setup, timer)
    except OSError as error:
        return str(error)
    return ""


def run_cell(text: str, index: int | None, keep: str, seconds: float) -> Any:
    outcome = current.cell(text, index, seconds, keep)
    kept = outcome.output[: limits.ANSWER_CHARACTERS + 1] if keep == "all" else ""
    return replace(outcome, output=kept, complaint="").flattened()


def statement_lines(text: str) -> list[int]:
    """Return the line on which each statement of a script begins."""
    return [node.line if isinstance(node, Broken) else node.lineno for node, _ in _split(text)]


def run_statement(text: str, index: int, position: int, seconds: float) -> Any:
    return current.statement(text, index, position, seconds).flattened()


def run_test(test: CompiledTest, first: bool, seconds: float) -> Any:
    outcome = current.test(test, seconds, first)
    return (outcome if test.style == "output" else replace(outcome, output="")).flattened()
