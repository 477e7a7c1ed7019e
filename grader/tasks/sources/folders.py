"""The files of an instructor's folder."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from ... import limits
from ...errors import CourseError, Unreadable
from ...loading.notebooks import StoredNotebook, read_notebook

_NOT_SOURCE = ("__pycache__", "venv", "*.pyc", "*.egg-info", "*~", ".*", "nbgrader_config.py")


def source_files(folder: Path) -> dict[str, bytes]:
    """Return the files under `folder`, without caches and hidden files, by relative path."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder.")
    files: dict[str, bytes] = {}
    size = 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not matches(name, _NOT_SOURCE))
        for path in (Path(parent, n) for n in sorted(names) if not matches(n, _NOT_SOURCE)):
            size += path.stat().st_size
            if size > limits.SOURCE_BYTES or len(files) >= limits.SOURCE_FILES:
                raise CourseError(
                    f"{folder} holds over {limits.SOURCE_BYTES // limits.MB} MB or "
                    f"{limits.SOURCE_FILES:,} files, the limit."
                )
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Return whether `path`, or a folder that holds it, is one of `patterns` or fits one."""
    names = [path, *map(str, PurePosixPath(path).parents[:-1])]
    return any(name == pattern or fnmatch(name, pattern) for pattern in patterns for name in names)


def source_notebook(file: str, content: bytes) -> StoredNotebook:
    """Return one of the instructor's notebooks, or raise `CourseError` with the cause."""
    try:
        notebook = read_notebook(file, content)
    except Unreadable as error:
        raise CourseError(str(error)) from None
    if notebook.is_format_3:
        raise CourseError(f"{file} is in an old format. Open it in Jupyter and save it again.")
    return notebook
