"""Reporting a fault in the course at the author's file and line."""

import inspect
import os
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import CourseError
from ..judging.faults import Interruption

_ENGINE = str(Path(__file__).parent.parent) + os.sep
_NOT_THE_AUTHORS = ("<", _ENGINE, sysconfig.get_path("stdlib") + os.sep)


def place_of(function: Callable[..., Any]) -> str:
    """Return "file:line" for the definition of an author's function or class."""
    function = getattr(function, "func", function)  # a partial
    try:
        return f"{_short(inspect.getfile(function))}:{inspect.getsourcelines(function)[1]}"
    except (OSError, TypeError):
        return getattr(function, "__name__", "the course")


@contextmanager
def authors_fault(culprit: Callable[..., Any] | str) -> Iterator[None]:
    """Turn any exception into a `CourseError` at the author's innermost line.

    If the traceback holds no line of the author's, `culprit` is blamed: a function or a file.
    """
    try:
        yield
    except CourseError:
        raise
    except (Exception, SystemExit, Interruption) as error:
        frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        text = "it ran past its time limit" if isinstance(error, Interruption) else str(error)
        if isinstance(error, SyntaxError) and error.filename:
            frames.append((error.filename, error.lineno))
            text = error.msg
        own = [f"{_short(file)}:{line}" for file, line in frames if is_authors(file)]
        place = own[-1] if own else culprit if isinstance(culprit, str) else place_of(culprit)
        raise CourseError(f"{place}: {type(error).__name__}: {text}") from error


def is_authors(file: str) -> bool:
    """Return whether a file is the course's own, and not a library's or numgrade's."""
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return os.path.isabs(file) and not installed and not file.startswith(_NOT_THE_AUTHORS)


def _short(file: str) -> str:
    course = next((p for p in Path(file).parents if (p / "course.toml").exists()), None)
    return Path(file).relative_to(course).as_posix() if course else file
