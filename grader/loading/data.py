"""The data files that answers may read."""

import builtins
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from numpy.lib import _datasource


def write_missing(files: Mapping[str, bytes], folder: Path) -> None:
    """Put `files` in `folder`, leaving alone any that are there."""
    for name, content in files.items():
        if not os.path.lexists(path := folder / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


@contextmanager
def found_by_any_path(names: Iterable[str]) -> Iterator[None]:
    """Have a path from another machine, such as `/content/a.csv`, lead to the data of that name.

    `names` are relative to the working folder. Only a path that cannot be read is redirected.
    """
    files = [(name.lower().split("/")[::-1], os.path.abspath(name)) for name in names]

    def meant_by(path: Any) -> str | None:
        """Return the one file whose path ends most like `path`."""
        if not isinstance(path, str | os.PathLike):
            return None
        parts = re.split(r"[\\/]+", os.fsdecode(path).lower())[::-1]
        shared = {file: len([*takewhile(bool, map(eq, own, parts))]) for own, file in files}
        best = [file for file, count in shared.items() if count == max(shared.values()) > 0]
        return best[0] if len(best) == 1 else None

    def redirecting(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def redirected(*arguments: Any, **keywords: Any) -> Any:
            try:
                return function(*arguments, **keywords)
            except OSError:
                mode = arguments[1] if len(arguments) > 1 else keywords.get("mode", "r")
                if not (arguments and set(mode) <= set("rbt") and (file := meant_by(arguments[0]))):
                    raise
            return function(file, *arguments[1:], **keywords)

        return redirected

    with ExitStack() as stack:
        for module in (builtins, io, _datasource) if files else ():
            stack.callback(setattr, module, "open", module.open)
            vars(module)["open"] = redirecting(module.open)
        yield
