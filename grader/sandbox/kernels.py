"""Keeping a Jupyter kernel, and all that it starts, from the course's files and the network.

This is for notebooks that nbgrader itself runs. Unlike answers, they may start programs.
"""

import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .client import CannotConfine, check_platform
from .visibility import Unconfinable, for_kernels


@contextmanager
def confined_kernel(
    hidden: Sequence[Path], own: Sequence[Path], network: bool = False
) -> Iterator[Callable[[], None]]:
    """Yield a `preexec_fn`, whose process cannot read `hidden`, and writes only in `own`.

    Without `network`, it can talk to others only over Unix sockets.
    """
    check_platform(confine=True)
    if sys.platform == "linux":
        from .linux import kernel_confinement
    else:
        from .macos import kernel_confinement
    try:
        with kernel_confinement(for_kernels(hidden, own), network) as enter:
            yield enter
    except Unconfinable as error:
        raise CannotConfine(str(error)) from error


def prove_confinement(hidden: Sequence[Path], secret: Path) -> None:
    """Raise `CannotConfine` unless a confined kernel runs, and reaches no `secret` or listener."""
    with confined_kernel(hidden, ()) as enter, socket.create_server(("127.0.0.1", 0)) as listener:

        def succeeds(code: str) -> bool:
            command = [sys.executable, "-I", "-S", "-c", f"import socket; {code}"]
            return not subprocess.run(command, preexec_fn=enter, capture_output=True).returncode

        try:
            if not succeeds("pass"):
                raise CannotConfine("a kernel could not read Python")
            if succeeds(f"open({str(secret)!r})"):
                raise CannotConfine("a kernel could read the course")
            if succeeds(f"socket.create_connection({listener.getsockname()!r})"):
                raise CannotConfine("a kernel could use the network")
        except subprocess.SubprocessError as error:
            raise CannotConfine("the system refused the sandbox's rules") from error
