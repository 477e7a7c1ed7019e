"""Confining a process on macOS, with the system's own sandbox, Seatbelt.

This has never been run on a Mac. Only the proof at start-up gives a reason to trust it.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .visibility import Access, Unconfinable

# Processes, the network and the system's services fall under the default.
_FOR_ANSWERS = """
(version 1)
(deny default)
(deny process-info*)
(allow process-info* signal (target self))
(allow file-read-metadata)
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.hostname") (sysctl-name "kern.version") (sysctl-name "kern.usrstack64"))
"""
_FOR_KERNELS = """
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$"))
"""
_NO_NETWORK = """
(deny network* (local ip "*:*") (remote ip "*:*"))
"""


class SeatbeltJail:
    """The confinement of a child on macOS.

    It is built once, in the fork server. Each child enters it before any student's code runs.
    """

    def __init__(self, access: Access, scratch: Path) -> None:
        self.enter = _compiled(*profile(_FOR_ANSWERS, access))

    def prepare(self) -> None:
        """Make ready for the next child, for which nothing is needed here."""


@contextmanager
def kernel_confinement(access: Access, network: bool) -> Iterator[Callable[[], None]]:
    """Yield a function that holds its process, and all that it starts, to `access`."""
    yield _compiled(*profile(_FOR_KERNELS + ("" if network else _NO_NETWORK), access))


def profile(start: str, access: Access) -> tuple[str, dict[str, Path]]:
    """Return a profile and its parameters. Paths are parameters, so none needs quoting.

    The last rule that matches decides, so the deeper paths come later.
    """
    rules = [
        *(("allow file-read-data", path) for path in access.readable),
        *(("deny file-read-data", path) for path in access.closed),
        *(("allow file-read-data file-write*", path) for path in access.writable),
    ]
    rules.sort(key=lambda rule: len(rule[1].parts))
    lines = [f'({rule} (subpath (param "P{i}")))' for i, (rule, _) in enumerate(rules)]
    return start + "\n".join(lines), {f"P{i}": path for i, (_, path) in enumerate(rules)}


def _compiled(text: str, parameters: dict[str, Path]) -> Callable[[], None]:
    try:
        apply = ctypes.CDLL("/usr/lib/libSystem.B.dylib").sandbox_init_with_parameters
    except (OSError, AttributeError) as error:
        raise Unconfinable(f"Seatbelt is not available ({error})") from error
    words = [os.fsencode(word) for pair in parameters.items() for word in pair]
    array = (ctypes.c_char_p * (len(words) + 1))(*words, None)

    def enter() -> None:
        message = ctypes.c_char_p()
        if apply(text.encode(), ctypes.c_uint64(0), array, ctypes.byref(message)):
            raise OSError(f"Seatbelt refused the profile: {message.value!r}")

    return enter
