"""Where kernels run. The sandbox and the self-check's forked copy are hosts too."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from ...judging.calls import Timer
from . import kernel


class Host(Protocol):
    """Runs requests in one process. A new process is begun by the first request after `close`."""

    @property
    def timer(self) -> Timer: ...

    @property
    def files(self) -> Mapping[str, bytes]:
        """The files that each process finds in its working folder."""

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        """Return the result of `job`, or the `Fault` that ended its process."""

    def close(self) -> None: ...


class OwnProcess:
    """A host in which each kernel takes over this process in turn, with no confinement.

    `tidy` clears up after a kernel.
    """

    files: Mapping[str, bytes] = {}

    def __init__(self, timer: Timer, tidy: Callable[[], None] = lambda: None) -> None:
        self.timer, self._tidy = timer, tidy
        self._has_kernel = False

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        reply = job(*arguments)
        self._has_kernel |= job is kernel.start and not reply
        return reply

    def close(self) -> None:
        if self._has_kernel:
            self._has_kernel = False
            kernel.current.close()
            self._tidy()
