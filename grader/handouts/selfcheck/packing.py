"""Frozen dataclasses of plain values, as bytes that any version of Python and numpy can read."""

import zlib
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ...judging import codec

_OBJECT, _ARRAY = "\0object", "\0array"


def pack(value: Any, classes: Mapping[str, type]) -> bytes:
    """Return the bytes for `value`. Equal arrays, which variants mostly share, are stored once."""
    arrays: list[np.ndarray] = []
    places: dict[tuple[Any, ...], int] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            key = item.dtype.str, item.shape, item.tobytes()
            if places.setdefault(key, len(arrays)) == len(arrays):
                arrays.append(item)
            return _ARRAY, places[key]
        if is_dataclass(item) and type(item) in classes.values():
            parts = (plain(getattr(item, field.name)) for field in fields(item))
            return _OBJECT, type(item).__name__, *parts
        if isinstance(item, Mapping):
            return {key: plain(part) for key, part in item.items()}
        if isinstance(item, tuple):
            return tuple(map(plain, item))
        if isinstance(item, list | Set | range):
            return list(map(plain, item))
        if item is None or isinstance(item, str | int | float | np.number | np.bool_):
            return item
        raise TypeError(f"a {type(item).__name__} is not a plain value, so it cannot be handed out")

    return zlib.compress(codec.encode((plain(value), arrays)))


def unpack(packed: bytes, classes: Mapping[str, type]) -> Any:
    """Return the value that `pack` was given."""
    value, arrays = codec.decode(zlib.decompress(packed))

    def build(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: build(part) for key, part in item.items()}
        if not isinstance(item, list | tuple):
            return item
        if item[:1] == (_ARRAY,):
            return arrays[item[1]].copy()
        if item[:1] == (_OBJECT,):
            return classes[item[1]](*map(build, item[2:]))
        return type(item)(map(build, item))

    return build(value)
