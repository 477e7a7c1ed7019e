"""What an answer prints: counted, and thrown away."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import limits
from .faults import Interruption


class _Sink(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self) -> None:
        self.count = 0

    @property
    def buffer(self) -> "_Sink":
        return self

    def reconfigure(self, **settings: Any) -> None:
        """Accept the settings of a real stream, which make no difference here."""

    def write(self, text: Any) -> int:
        self.count += len(text)
        if self.count > limits.PRINTED_CHARACTERS:
            raise Interruption("flood")
        return len(text)


@contextmanager
def silenced() -> Iterator[_Sink]:
    """Discard what is printed, and interrupt code that floods its output."""
    saved = sys.stdout, sys.stderr
    sink: Any = _Sink()
    sys.stdout = sys.stderr = sink
    try:
        yield sink
    finally:
        sys.stdout, sys.stderr = saved
