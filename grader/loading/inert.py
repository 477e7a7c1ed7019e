"""Stand-ins for plotting and progress bars, which do nothing inside an answer."""

import dis
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

LIBRARIES = frozenset(
    [
        "IPython",
        "bokeh",
        "fastprogress",
        "google",
        "ipywidgets",
        "matplotlib",
        "mpl_toolkits",
        "plotly",
        "progressbar",
        "pylab",
        "seaborn",
        "tqdm",
    ]
)
_STARRED = [
    "axis",
    "bar",
    "clf",
    "close",
    "cm",
    "colorbar",
    "contour",
    "contourf",
    "figure",
    "gca",
    "grid",
    "hist",
    "imshow",
    "legend",
    "loglog",
    "plot",
    "plt",
    "savefig",
    "scatter",
    "semilogx",
    "semilogy",
    "show",
    "subplot",
    "subplots",
    "text",
    "title",
    "xlabel",
    "xlim",
    "xticks",
    "ylabel",
    "ylim",
    "yticks",
]
_UNPACK = dis.opmap["UNPACK_SEQUENCE"]


class Inert:
    """Takes any attribute, call, index or arithmetic, and does nothing."""

    __array_ufunc__ = None  # so that numpy leaves arithmetic to the methods below

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _itself(self, *arguments: Any, **keywords: Any) -> Any:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __neg__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _itself
    __truediv__ = __rtruediv__ = _itself

    def __exit__(self, *error: object) -> None:
        return None

    def __iter__(self) -> Iterator[Any]:
        # `fig, (left, right) = plt.subplots(1, 2)` needs exactly as many items as it unpacks.
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if operation == _UNPACK else 0))


class _Bar(Inert):
    def __init__(self, iterable: Iterable[Any] = (), *arguments: Any, **keywords: Any) -> None:
        self._iterable = iterable

    def __call__(self, iterable: Any = (), *arguments: Any, **keywords: Any) -> "_Bar":
        return _Bar(iterable)  # `ProgressBar()(range(n))`

    def __iter__(self) -> Iterator[Any]:
        return iter(self._iterable)


class _BarMaker(Inert):
    """Both the module `tqdm` and the class in it."""

    __all__ = ("tqdm", "trange")

    def __call__(self, *arguments: Any, **keywords: Any) -> _Bar:
        return _Bar(*arguments, **keywords)

    def trange(self, *arguments: int, **keywords: Any) -> _Bar:
        return _Bar(range(*arguments))

    tnrange = trange


class _Plotting(Inert):
    __all__ = tuple(_STARRED)


class _Pylab(Inert):
    """pylab is plotting and numpy in one namespace."""

    def __getattr__(self, name: str) -> Any:
        modules = (np, np.linalg, np.random)
        if name == "__all__":
            public = {n for module in modules for n in vars(module)["__all__"] if n in vars(module)}
            return ["np", *_STARRED, *public - {"max", "min", "round", "abs", "bool", "pow"}]
        owner = next((module for module in modules if name in vars(module)), None)
        return np if name == "np" else getattr(owner, name) if owner else super().__getattr__(name)


def stand_in(module: str) -> Inert:
    """Return what importing one of `LIBRARIES`, or any module in it, gives."""
    if module.partition(".")[0] in ("tqdm", "progressbar", "fastprogress"):
        return _BarMaker()
    return _Pylab() if module.endswith("pylab") else _Plotting()
