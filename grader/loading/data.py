"""The data files that answers may read, and the paths from other machines that lead to them."""

import builtins
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from numpy.lib import _datasource

# Where students keep their work on Colab, Kaggle, a Mac, a hub and Windows.
_STUDENTS_ROOT = r"(?:/(?:content|gdrive|kaggle)|/(?:Users|home)/[^/]+|[A-Za-z]:)(?=[\\/]|$)"


def write_missing(files: Mapping[str, bytes], folder: Path) -> None:
    """Put `files` in `folder`, leaving alone any that are there."""
    for name, content in files.items():
        if not os.path.lexists(path := folder / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def shared_ending(one: str, other: str) -> int:
    """Return how many parts two paths have in common at their ends, whatever their case."""
    ends = (reversed(_parts(path.casefold())) for path in (one, other))
    return sum(takewhile(bool, map(eq, *ends)))


@contextmanager
def found_by_any_path(names: Iterable[str], even_without_data: bool = False) -> Iterator[None]:
    """Have a path from another machine, such as `/content/a.csv`, lead into the working folder.

    `names` are the data files there. A call is redirected only after it has failed.
    """
    paths = _Paths(list(names))
    if not paths.names and not even_without_data:
        yield
        return
    with ExitStack() as stack:
        for owner, name, retry in (
            *((module, "open", paths.open) for module in (builtins, io, _datasource)),
            *((os, name, paths.use_folder) for name in ("chdir", "listdir", "scandir")),
            (os, "stat", paths.stat),
            (os, "mkdir", paths.make_folder),
        ):
            stack.callback(setattr, owner, name, function := getattr(owner, name))
            setattr(owner, name, _Retrying(function, retry))
        # pandas asks this before it writes a file, and pathlib before it lists a folder.
        stack.callback(setattr, Path, "is_dir", is_dir := Path.is_dir)
        Path.is_dir = lambda path, **how: is_dir(path, **how) or _is_foreign_folder(path)  # type: ignore[method-assign]
        yield


class _Retrying:
    """A function of a path. When it fails, it is called again on the path that `retry` gives.

    This is a class because libraries keep such functions in classes of their own, where a plain
    function would become a method.
    """

    def __init__(self, function: Callable[..., Any], retry: Callable[..., Any]) -> None:
        self.__wrapped__, self.__name__, self._retry = function, function.__name__, retry

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self.__wrapped__(*arguments, **keywords)
        except OSError:
            if not (arguments and isinstance(arguments[0], str | os.PathLike)):
                raise
            mode = arguments[1] if len(arguments) > 1 else keywords.get("mode", "r")
            if (path := self._retry(os.fsdecode(arguments[0]), mode)) is None:
                raise
        return self.__wrapped__(path, *arguments[1:], **keywords) if path else None


class _Paths:
    """Each method returns the path to use in place of one that failed, or None if there is none."""

    def __init__(self, names: list[str]) -> None:
        self.names, self._home = names, os.getcwd()

    def open(self, path: str, mode: str) -> str | None:
        if set(mode) <= set("rbt"):
            return self._data_file(path) or self._existing(path)
        *folders, name = _parts(path)
        folder = self.use_folder("/".join(folders), mode)
        return folder and os.path.join(folder, name)

    def stat(self, path: str, mode: Any) -> str | None:
        # Code asks whether `/content` exists to learn where it runs, so a mere folder does not.
        return self._existing(path) or (self._data_file(path) if _is_foreign(path) else None)

    def use_folder(self, path: str, mode: Any) -> str | None:
        return self._existing(path) or (self._home if _is_foreign(path) else None)

    def make_folder(self, path: str, mode: Any) -> str | None:
        """Return "", for nothing to be done: the working folder serves as any such folder."""
        return "" if _is_foreign(path) else None

    def _data_file(self, path: str) -> str | None:
        """Return the one data file whose path ends most like `path`."""
        shared = {name: shared_ending(name, path) for name in self.names}
        most = max(shared.values(), default=0)
        best = [name for name, count in shared.items() if count == most > 0]
        return os.path.join(self._home, best[0]) if len(best) == 1 else None

    def _existing(self, path: str) -> str | None:
        """Return the longest ending of another machine's path that the working folder has."""
        parts = [part for part in _parts(path) if part.strip(".")] if _is_foreign(path) else []
        endings = (os.path.join(self._home, *parts[i:]) for i in range(1, len(parts)))
        return next((ending for ending in endings if os.access(ending, os.F_OK)), None)


def _is_foreign(path: str) -> bool:
    root = re.match(_STUDENTS_ROOT, path)
    return bool(root and not os.access(root[0], os.F_OK))


def _is_foreign_folder(path: Path) -> bool:
    return not path.suffix and _is_foreign(str(path))


def _parts(path: str) -> list[str]:
    return re.split(r"[\\/]+", path)
