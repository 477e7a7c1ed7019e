"""What the grader sends to a child. Only this direction uses pickle: its sender is trusted."""

import io
import pickle
from typing import Any

from . import channel

_LARGE_BYTES = 1 << 16


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        module = getattr(value, "__module__", None)
        if isinstance(module, str) and module.partition(".")[0] in ("reference", "assignments"):
            raise TypeError(f"inputs must be plain values, not {value!r}: build that in a driver")
        return NotImplemented


def pack(function: Any, *arguments: Any) -> bytes:
    """Return a request that the child call `function`. Large arrays travel without a copy."""
    large: list[bytes] = []

    def keep_inside(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _LARGE_BYTES:
            return True
        large.append(channel.frame(buffer.raw().tobytes()))
        return False

    stream = io.BytesIO()
    _Pickler(stream, 5, buffer_callback=keep_inside).dump((function, arguments))
    return b"".join([channel.frame(stream.getvalue()), *large])


def unpack(descriptor: int) -> tuple[Any, tuple[Any, ...]]:
    """Return the next request's function and arguments."""
    head = channel.receive(descriptor)
    return pickle.loads(head, buffers=iter(lambda: channel.receive(descriptor), None))
