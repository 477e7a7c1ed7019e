"""Telling a new definition from a demo that reuses a name."""

from collections.abc import Iterable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from .inert import Inert
from .libraries import View

OWN_MODULE = "submitted"  # the name of each of the student's modules begins with this


def spoils(old: Any, new: Any, attributes: Iterable[str]) -> bool:
    """Return whether `new` lacks `attributes` that the function or module `old` has.

    So it is after `sum = 0`, `time = []` or `norm = plt.Normalize()`.
    """
    if isinstance(old, Inert) or not (callable(old) or isinstance(old, ModuleType | View)):
        return False
    return any(_has(old, name) and not _has(new, name) for name in attributes)


def is_own(value: Any) -> bool:
    """Return whether `value` is the student's work, and no library's function or object."""
    if isinstance(value, partial):
        return is_own(value.func)
    if isinstance(value, np.vectorize):
        return is_own(value.pyfunc)
    return _has(value, "__module__") and str(value.__module__).startswith(OWN_MODULE)


def _has(value: Any, attribute: str) -> bool:
    try:
        return not isinstance(value, Inert) and hasattr(value, attribute)
    except Exception:  # the student's own `__getattr__`
        return False
