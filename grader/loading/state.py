"""Telling whether an answer is in the same state at two moments."""

import dis
import hashlib
import math
import pickle
from collections.abc import Iterable
from functools import cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from .inert import Inert
from .libraries import View

OWN_MODULE = "submitted"  # the name of each of the student's modules begins with this

_CLOSED_BYTES = 1 << 20  # a larger state would take too long to digest
_CLOSED_LIBRARIES = ("builtins", "math", "numpy")
# The names in those libraries through which code reaches something that no digest holds.
_OPEN = frozenset(
    """
    __import__ eval exec getattr globals hash id locals open vars ctypeslib datetime64 fromfile
    fromregex genfromtxt lib load loadtxt matlib memmap random testing
    """.split()  # noqa: SIM905
)
_IMPORT = dis.opmap["IMPORT_NAME"]


def state_of(answer: Any) -> str:
    """Return a digest of `answer` and of all the student's values that it names, or "".

    Equal digests save work. They prove nothing of files, or of a library's own settings.
    """
    return _digest(answer, _Describer, math.inf)


def closed_state_of(values: Any, words: Iterable[str]) -> str:
    """Return a digest of `values`, if they alone decide what code with these `words` does, or "".

    That is so of arithmetic in Python and numpy. It is not so once a clock, a file, chance or
    another library is within reach.
    """
    return _digest(values, _ClosedDescriber, _CLOSED_BYTES) if _OPEN.isdisjoint(words) else ""


def _digest(value: Any, describer: type[pickle.Pickler], room: float) -> str:
    digest = hashlib.sha256()

    def write(data: Any) -> None:
        nonlocal room
        if (room := room - memoryview(data).nbytes) < 0:
            raise OverflowError
        digest.update(data)

    try:
        describer(SimpleNamespace(write=write), 5).dump(value)
    except Exception:  # such as an open file or a generator
        return ""
    return digest.hexdigest()


class _Describer(pickle.Pickler):
    """Writes the student's functions and classes by their contents. Nothing reads this back."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Inert | View):
            return str, ()
        if isinstance(value, staticmethod | classmethod | property):
            return str, (), value.fget if isinstance(value, property) else value.__func__
        if isinstance(value, ModuleType):
            is_own = value.__name__.startswith(OWN_MODULE)
            return str, (value.__name__,), _public(vars(value)) if is_own else None
        if not str(getattr(value, "__module__", "")).startswith(OWN_MODULE):
            return NotImplemented
        if isinstance(value, FunctionType):
            code, scope = value.__code__, value.__globals__
            named = [(name, scope[name]) for name in _names(code) if name in scope]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            contents = named, cells, value.__defaults__, value.__kwdefaults__, vars(value)
            return str, (code.co_filename, code.co_firstlineno, code.co_code), contents
        if isinstance(value, type):
            methods = {name: part for name, part in vars(value).items() if callable(part)}
            return str, (value.__name__,), (value.__bases__, methods, _public(vars(value)))
        if hasattr(value, "cache_info"):
            return str, tuple(value.cache_info()), value.__wrapped__
        return NotImplemented


class _ClosedDescriber(_Describer):
    """Refuses the code that `closed_state_of` cannot vouch for."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType | View):
            path = value.__name__.split(".")
        elif callable(value):
            home = getattr(value, "__module__", None) or type(value).__module__
            path = [*home.split("."), getattr(value, "__name__", "")]
        else:  # its class comes here next
            return super().reducer_override(value)
        is_own = path[0].startswith(OWN_MODULE)
        words = _names(value.__code__) if is_own and isinstance(value, FunctionType) else path
        if not (is_own or path[0] in _CLOSED_LIBRARIES) or not _OPEN.isdisjoint(words):
            raise TypeError(value)
        return super().reducer_override(value)


def _public(namespace: Any) -> dict[str, Any]:
    return {name: part for name, part in namespace.items() if not name.startswith(("__", "_abc"))}


@cache
def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    imports = ["__import__"] if _IMPORT in code.co_code[::2] else []
    return (*code.co_names, *imports, *inner)
