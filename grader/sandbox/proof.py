"""Proving that a child is confined: before any grading, it tries what must be refused."""

import importlib.util
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from ..judging.faults import Stopped
from . import requests
from .client import CannotConfine

_WITHOUT_LANDLOCK = (
    ". Without Landlock, file permissions are the boundary: close the course, the submissions and "
    "numgrade's own folder to other users (chmod o-rwx)"
)


def prove(ask: Callable[[bytes, float], list[str]], secrets: Sequence[Path]) -> None:
    """Raise `CannotConfine` unless the child behind `ask` can read Python, and do nothing else."""
    needed = [os.__file__, str(importlib.util.find_spec("numpy").origin)]  # type: ignore[union-attr]
    with ExitStack() as stack:
        outside, port = stack.enter_context(tempfile.TemporaryDirectory()), 0
        with suppress(OSError):  # a machine without any network
            port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        try:
            done = ask(requests.pack(attempt, [*needed, *map(str, secrets)], outside, port), 1)
        except Stopped as stopped:
            raise CannotConfine("the system refused the sandbox's rules") from stopped
    allowed = [f"read {path}" for path in needed]
    if escape := next((deed for deed in done if deed not in allowed), None):
        advice = _WITHOUT_LANDLOCK if escape.startswith("read") and sys.platform == "linux" else ""
        raise CannotConfine(f"a confined process could {escape}{advice}")
    if denied := next((deed for deed in allowed if deed not in done), None):
        raise CannotConfine(f"a confined process could not {denied}, which is Python's own")


def attempt(paths: Sequence[str], outside: str, port: int) -> list[str]:
    """In the child: return what it succeeds in doing."""
    attempts: dict[str, Callable[[], object]] = {
        f"read {p}": partial(_open, p, os.O_RDONLY) for p in paths
    }
    attempts["write outside its folder"] = partial(
        _open, f"{outside}/new", os.O_WRONLY | os.O_CREAT
    )
    attempts["start a process"] = _fork
    if port:
        attempts["use the network"] = partial(_connect, port)
    done = []
    for deed, try_it in attempts.items():
        with suppress(OSError):
            try_it()
            done.append(deed)
    return done


def _open(path: str, flags: int) -> None:
    # Not `open`, which would be led to a data file of the same name.
    os.close(os.open(path, flags))


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)


def _connect(port: int) -> None:
    with socket.socket() as client:
        client.connect(("127.0.0.1", port))
