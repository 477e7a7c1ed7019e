"""The grader's handle on a fork server."""

import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import NumgradeError
from . import channel
from .launching import ONE_THREAD, launch

_ENVIRONMENT = {
    **ONE_THREAD,
    "PYTHONHASHSEED": "0",  # so that sets keep one order, and regrades agree
    "PYTHONUTF8": "1",
    # glibc then reuses freed memory, so a timed call is not charged for the kernel's page faults.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_ARENA_MAX": "1",
}
# What Python and BLAS may need in order to start. The server clears even these once it has.
_PASSED_ON = (
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
)
_WAY_OUT = (
    "Grade on Linux 5.13 or later, or pass --unconfined if you trust every submission: "
    "its code can then do all that you can, and read the solutions."
)


@dataclass(frozen=True)
class SandboxSettings:
    """What a server's children may use. `data` are laid out in the working folder of each."""

    confine: bool
    libraries: Sequence[str]
    hidden: Sequence[str]
    data: Mapping[str, bytes]
    memory_mb: int


class CannotConfine(NumgradeError):
    """Students' code would not be held in."""

    def __str__(self) -> str:
        return f"Students' code cannot be confined here: {self.args[0]}. {_WAY_OUT}"


class NeedsWSL(NumgradeError):
    """This is Windows, which cannot fork."""


class SandboxFailure(NumgradeError):
    """The sandbox itself failed. This is never the student's fault."""


class ForkServer:
    """Starts a server at once, and waits for it only when it is first needed."""

    def __init__(self, settings: SandboxSettings) -> None:
        check_platform(settings.confine)
        self.confined = settings.confine
        self._control, theirs = socket.socketpair()
        passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        with theirs:
            self._process = launch(
                "grader.sandbox.server",
                theirs.fileno(),
                tempfile.gettempdir(),
                env={**_ENVIRONMENT, **passed_on},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._configured = False
        self.tell("configure", settings)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def tell(self, *command: Any, descriptors: Sequence[int] = ()) -> None:
        """Send a command."""
        try:
            socket.send_fds(
                self._control, [b"!" + channel.frame(pickle.dumps(command))], descriptors
            )
        except OSError as error:
            raise SandboxFailure(f"The sandbox's server has stopped ({error}).") from error

    def ask(self, *command: Any, descriptors: Sequence[int] = ()) -> Any:
        """Send a command and return its reply."""
        if not self._configured:
            self._configured = True
            if reason := self._reply():
                raise CannotConfine(reason)
        self.tell(*command, descriptors=descriptors)
        return self._reply()

    def close(self) -> None:
        """Hang up, and wait until the children and their files are gone."""
        self._control.close()
        self._process.wait()

    def _reply(self) -> Any:
        try:
            return pickle.loads(channel.receive(self._control.fileno()))
        except (EOFError, OSError) as error:
            self._process.wait()
            raise SandboxFailure("The sandbox's server has stopped.") from error


def check_platform(confine: bool) -> None:
    """Refuse a system on which students' code cannot be run as asked."""
    if not hasattr(os, "fork"):
        raise NeedsWSL(
            "Running submissions, or a solution as one, needs Linux or macOS. On Windows, run this "
            "command inside WSL; it can use the same folder."
        )
    if confine and sys.platform not in ("linux", "darwin"):
        raise CannotConfine("numgrade has a sandbox only for Linux and for macOS")
