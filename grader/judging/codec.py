"""The format in which plain values travel: JSON, followed by the bytes of its arrays.

Decoding builds only plain values, so a message cannot run code, whoever wrote it.
"""

import json
import math
import struct
from typing import Any

import numpy as np

from .. import limits
from .values import KINDS, kind_of

_LENGTH = struct.Struct("<I")
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}
_AS_IN_JSON = (float, str, type(None))
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)
# A message wraps the values that it carries in a few levels of its own.
_DEPTH = limits.VALUE_DEPTH + 16


class Garbled(ValueError):
    """Bytes that `encode` did not write."""


def encode(value: Any) -> bytes:
    """Return the bytes for a plain value."""
    buffers: list[bytes] = []

    def describe(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            buffers.append(item.astype(_DTYPES[item.dtype.kind], copy=False).tobytes())
            return ["array", item.dtype.kind, *item.shape]
        if isinstance(item, np.generic):
            item = item.item()
        if isinstance(item, _AS_IN_JSON) or _is_small_integer(item):
            return item
        kind = kind_of(item)
        return [type(kind).__name__, *map(describe, kind.pack(item))]

    header = _JSON.encode(describe(value)).encode()
    return b"".join([_LENGTH.pack(len(header)), header, *buffers])


def decode(data: bytes | bytearray) -> Any:
    """Return the plain value in `data`, or raise `Garbled`. Its arrays are views of `data`."""
    offset = 0

    def build(item: Any, depth: int) -> Any:
        nonlocal offset
        if type(item) is not list:
            if isinstance(item, _AS_IN_JSON) or _is_small_integer(item):
                return item
            raise ValueError("not a plain value")
        if depth > _DEPTH:
            raise ValueError("nested too deeply")
        tag, *rest = item
        if tag == "array":
            kind, *shape = rest
            if len(shape) > 32 or not all(type(n) is int and 0 <= n < 1 << 32 for n in shape):
                raise ValueError("an impossible shape")
            array = np.frombuffer(data, _DTYPES[kind], math.prod(shape), offset)
            offset += array.nbytes
            return array.reshape(shape)
        return KINDS[tag].unpack([build(part, depth + 1) for part in rest])

    try:
        offset = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        value = build(json.loads(data[_LENGTH.size : offset].decode()), 0)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise Garbled(str(error)) from error
    if offset != len(data):
        raise Garbled("the message's length does not match its contents")
    return value


def _is_small_integer(item: Any) -> bool:
    return isinstance(item, int) and abs(item) < 1 << 64
