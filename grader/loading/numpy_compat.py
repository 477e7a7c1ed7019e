"""What numpy has dropped or added lately.

A student's numpy is often not the grader's, and work that is right under theirs must not lose
marks over the difference.
"""

import ctypes
import functools
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
_FIELDS_BEFORE_FLAGS = 21  # in CPython's struct for a type, each the size of a pointer


@contextmanager
def any_numpy() -> Iterator[None]:
    """Give this process's numpy what the versions before and after it have."""
    own = vars(np)
    added = {name: value for name, value in _names().items() if name not in own}
    for name in ("percentile", "quantile", "nanpercentile", "nanquantile"):
        added[name] = _also_taking(own[name], "interpolation", "method")
    if np.lib.NumpyVersion(np.__version__) >= "2.4.0":
        added["reshape"] = _also_taking(np.reshape, "newshape", "shape")
    with ExitStack() as stack:
        stack.callback(own.update, {name: own[name] for name in added if name in own})
        for name in added:
            stack.callback(own.pop, name)
        own.update(added)
        if np.lib.NumpyVersion(np.__version__) >= "2.4.0":
            stack.enter_context(_one_element_as_a_number())
        yield


def _names() -> dict[str, Any]:
    trapezoid = vars(np).get("trapezoid") or vars(np)["trapz"]
    return {
        **dict.fromkeys(("NaN", "NAN"), np.nan),
        **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
        **{kind.__name__: kind for kind in (float, int, bool, complex, object, str)},
        "NINF": -np.inf,
        "float_": np.float64,
        "complex_": np.complex128,
        "math": math,
        "mat": np.asmatrix,
        "asfarray": functools.partial(np.asarray, dtype=float),
        "asscalar": lambda array: array.item(),
        "row_stack": np.vstack,
        "concat": np.concatenate,
        "product": np.prod,
        "cumproduct": np.cumprod,
        "alltrue": np.all,
        "sometrue": np.any,
        "round_": np.round,
        "pow": np.power,
        "in1d": lambda values, *more, **settings: np.isin(values, *more, **settings).ravel(),
        "trapz": trapezoid,
        "trapezoid": trapezoid,
    }


def _also_taking(function: Callable[..., Any], old: str, new: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def renaming(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **{new if k == old else k: v for k, v in keywords.items()})

    return renaming


@contextmanager
def _one_element_as_a_number() -> Iterator[None]:
    """Let `float(a)`, `math.sqrt(a)` and `w[i] = a` take an array of one element, as before 2.4.

    All of them end in the array's own conversions, which Python lets us replace only while the
    class is not marked immutable.
    """
    address = id(np.ndarray) + _FIELDS_BEFORE_FLAGS * ctypes.sizeof(ctypes.c_void_p)
    flags = ctypes.c_ulong.from_address(address)
    if flags.value != np.ndarray.__flags__:  # an interpreter whose types are laid out otherwise
        yield
        return

    def replace(methods: dict[str, Any]) -> None:
        flags.value &= ~_IMMUTABLE
        for name, method in methods.items():
            setattr(np.ndarray, name, method)
        flags.value |= _IMMUTABLE

    def lenient(convert: Any) -> Any:
        return lambda array: convert(np.asarray(array).reshape(()) if array.size == 1 else array)

    strict = {name: vars(np.ndarray)[name] for name in ("__float__", "__int__", "__complex__")}
    replace({name: lenient(convert) for name, convert in strict.items()})
    try:
        yield
    finally:
        replace(strict)
