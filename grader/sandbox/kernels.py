"""Keeping a Jupyter kernel, and all that it starts, away from the course's files.

This is for notebooks that nbgrader itself runs. It governs files alone: a kernel needs sockets, and
such notebooks may start programs.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .client import CannotConfine, check_platform
from .visibility import Unconfinable, for_kernels


@contextmanager
def fenced(hidden: Sequence[Path], own: Sequence[Path]) -> Iterator[Callable[[], None]]:
    """Yield a `preexec_fn`, whose process cannot read `hidden`, and writes only in `own`."""
    check_platform(confine=True)
    if sys.platform == "linux":
        from .linux import kernel_fence
    else:
        from .macos import kernel_fence
    try:
        with kernel_fence(for_kernels(hidden, own)) as enter:
            yield enter
    except Unconfinable as error:
        raise CannotConfine(str(error)) from error


def prove_fence(hidden: Sequence[Path], secret: Path) -> None:
    """Raise `CannotConfine` unless a fenced process can read Python, but not `secret`."""
    with fenced(hidden, ()) as enter:

        def can_read(path: Path | str) -> bool:
            command = [sys.executable, "-I", "-S", "-c", "import sys; open(sys.argv[1])", str(path)]
            return not subprocess.run(command, preexec_fn=enter, capture_output=True).returncode

        try:
            if can_read(secret) or not can_read(subprocess.__file__):
                raise CannotConfine("a kernel could read the course, or could not read Python")
        except subprocess.SubprocessError as error:
            raise CannotConfine("the system refused the sandbox's rules") from error
