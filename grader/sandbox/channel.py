"""Messages over a file descriptor: a length, and then that many bytes."""

import os
import struct

LENGTH = struct.Struct("<Q")


def frame(payload: bytes) -> bytes:
    """Return `payload` as one message."""
    return LENGTH.pack(len(payload)) + payload


def write(descriptor: int, data: bytes) -> None:
    """Write all of `data`."""
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def receive(descriptor: int) -> bytearray:
    """Return the next message from a trusted sender, or raise `EOFError`."""
    return _read(descriptor, LENGTH.unpack(_read(descriptor, LENGTH.size))[0])


def _read(descriptor: int, size: int) -> bytearray:
    data = bytearray(size)
    view = memoryview(data)
    while view:
        count = os.readv(descriptor, [view])
        if not count:
            raise EOFError
        view = view[count:]
    return data
