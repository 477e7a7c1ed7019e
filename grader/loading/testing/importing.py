"""Imports inside the kernel: the assignment's own modules, and libraries that are not there."""

import builtins
import linecache
import marshal
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from ...judging.faults import cell_filename
from .. import inert, processes
from ..libraries import Libraries, View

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


def forgiving_import(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Any = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    """Import as Python does, with stand-ins for Otter, for processes and for missing displays."""
    library = name.partition(".")[0]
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
        is_for_notebooks = library in ("IPython", "ipywidgets", "google")
        return _Absent() if is_for_notebooks else inert.stand_in(name if fromlist else library)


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
