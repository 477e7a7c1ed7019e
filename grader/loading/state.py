"""Telling whether an answer is in the same state at two moments."""

import hashlib
import pickle
from functools import cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from .inert import Inert
from .libraries import View

OWN_MODULE = "submitted"  # the name of each of the student's modules begins with this


def state_of(answer: Any) -> str:
    """Return a digest of `answer` and of all the student's values that it names, or "".

    Equal digests save work. They prove nothing of files, or of a library's own settings.
    """
    digest = hashlib.sha256()
    try:
        _Describer(SimpleNamespace(write=digest.update), 5).dump(answer)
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


def _public(namespace: Any) -> dict[str, Any]:
    return {name: part for name, part in namespace.items() if not name.startswith(("__", "_abc"))}


@cache
def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    return (*code.co_names, *inner)
