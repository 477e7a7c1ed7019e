"""Imports inside the kernel: the assignment's own modules, and libraries that are not there."""

import ast
import builtins
import linecache
import marshal
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from ...judging.faults import cell_filename
from .. import inert, processes
from ..cells import read_sources
from ..interactive import compile_code, run_code
from ..libraries import Libraries, View
from ..splitting import RUN_PREFIX, split
from .rewriting import statements

_IMPORT = builtins.__import__
_REPLACED = {"otter", *inert.LIBRARIES, *processes.LIBRARIES}


def remember_source(file: str, text: str) -> None:
    """Let `inspect.getsource` find code that is in no file, as it can in a notebook."""
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)


class OwnModules:
    """Imports the course's modules and the student's from memory, whatever the files now hold.

    `prepare` is called with each of the course's before it runs, and `finish` after.
    """

    def __init__(
        self,
        courses: Mapping[str, bytes],
        students: Mapping[str, tuple[int, str]],
        prepare: Callable[[ModuleType], None],
        finish: Callable[[ModuleType], None],
    ) -> None:
        self.courses = {os.path.realpath(path): code for path, code in courses.items()}
        self.students = {os.path.realpath(path): cell for path, cell in students.items()}
        self.prepare, self.finish = prepare, finish

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            origin = os.path.abspath(spec.origin)
            if origin in self.courses or origin in self.students:
                spec.loader = _Loader(name, origin, self)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, modules: OwnModules) -> None:
        super().__init__(name, path)
        self._modules = modules

    def exec_module(self, module: ModuleType) -> None:
        if self.path in self._modules.students:
            index, text = self._modules.students[self.path]
            remember_source(cell_filename(index), text)
            exec(compile(text, cell_filename(index), "exec", dont_inherit=True), vars(module))
        else:
            self._modules.prepare(module)
            exec(marshal.loads(self._modules.courses[self.path]), vars(module))
            self._modules.finish(module)


def import_with_stand_ins(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Any = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    """Import as Python does, with stand-ins for Otter, for processes and for missing displays."""
    library = name.partition(".")[0]
    if name.startswith(RUN_PREFIX):
        return _run_file(name.removeprefix(RUN_PREFIX), sys._getframe(1).f_globals)
    if level or library not in _REPLACED:
        return _IMPORT(name, globals, locals, fromlist, level)
    importer = globals or {}
    if importer.get("__name__") != "__main__" and not isinstance(
        importer.get("__loader__"), _Loader
    ):
        return _IMPORT(name, globals, locals, fromlist, level)
    if library in processes.LIBRARIES:
        return View(_IMPORT(name, globals, locals, fromlist), Libraries((), (), nullcontext))
    try:
        return _Absent() if library == "otter" else _IMPORT(name, globals, locals, fromlist)
    except ModuleNotFoundError:
        if _is_inside_try(sys._getframe(1)):  # as in code that asks whether it is on Colab
            raise
        is_for_notebooks = library in ("IPython", "ipywidgets", "google")
        return _Absent() if is_for_notebooks else inert.stand_in(name if fromlist else library)


def _is_inside_try(frame: FrameType) -> bool:
    """Return whether the line that `frame` is running has an `except` clause to fall back on."""
    pieces = split("".join(linecache.getlines(frame.f_code.co_filename)))
    nodes = (part for node, _ in pieces if isinstance(node, ast.stmt) for part in ast.walk(node))
    bodies = (node.body for node in nodes if isinstance(node, ast.Try) and node.handlers)
    return any(body[0].lineno <= frame.f_lineno <= (body[-1].end_lineno or 0) for body in bodies)


def _run_file(stem: str, namespace: dict[str, Any]) -> ModuleType:
    """Do what `%run` does with a script or a notebook, and return nothing more to import."""
    paths = (path for suffix in ("py", "ipynb") for path in Path().rglob(f"{stem}.{suffix}"))
    if path := min(paths, key=lambda path: len(path.parts), default=None):  # IPython only warns
        for cell in read_sources({path.name: path.read_bytes()}).cells:
            run_code(compile_code(ast.Module(statements(cell.text), []), str(path)), namespace)
    return ModuleType(stem)


class _Absent(inert.Inert):
    __all__ = ("HTML", "Image", "Latex", "Markdown", "Math", "clear_output", "fixed", "interact")


def nose_modules() -> dict[str, ModuleType]:
    """Return `nose.tools`, which older courses import and today's Pythons cannot install."""
    import unittest

    nose, tools, case = ModuleType("nose"), ModuleType("nose.tools"), unittest.TestCase()
    for name in dir(case):
        if name.startswith("assert") and "_" not in name:
            setattr(tools, re.sub("[A-Z]", r"_\g<0>", name).lower(), getattr(case, name))
    vars(tools).update(
        ok_=case.assertTrue,
        eq_=case.assertEqual,
        assert_equals=case.assertEqual,
        assert_not_equals=case.assertNotEqual,
        assert_almost_equals=case.assertAlmostEqual,
    )
    vars(nose).update(tools=tools, __path__=[])
    return {"nose": nose, "nose.tools": tools} if "nose" not in sys.modules else {}
