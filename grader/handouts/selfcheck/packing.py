"""Our own dataclasses of plain values, as bytes that any version of Python and numpy can read."""

import importlib
import zlib
from collections import Counter, OrderedDict
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ...judging import codec
from ...judging.kinds.tables import Labelled
from ...judging.wording import as_code, from_code

_OBJECT, _ARRAY, _CODE = "\0object", "\0array", "\0code"
_PACKAGE = __name__.partition(".")[0]  # which has another name inside check.pyz


def pack(value: Any) -> bytes:
    """Return the bytes for `value`. Equal arrays, which variants mostly share, are stored once."""
    arrays: list[np.ndarray] = []
    places: dict[tuple[Any, ...], int] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray) and item.dtype.kind in "biufc":
            key = item.dtype.str, item.shape, item.tobytes()
            if places.setdefault(key, len(arrays)) == len(arrays):
                arrays.append(item)
            return _ARRAY, places[key]
        if is_dataclass(item) and not isinstance(item, Labelled):  # the codec knows a table
            parts = (plain(getattr(item, field.name)) for field in fields(item))
            module = type(item).__module__.removeprefix(_PACKAGE)
            return _OBJECT, module, type(item).__name__, *parts
        if isinstance(item, Mapping) and not isinstance(item, Counter | OrderedDict):
            return {key: plain(part) for key, part in item.items()}
        if isinstance(item, tuple):
            return tuple(map(plain, item))
        if isinstance(item, list):
            return list(map(plain, item))
        if item is None or isinstance(item, str | int | float | np.bool_ | Labelled):
            return item
        return _CODE, as_code(item)  # such as a set, a date, or an input that is a DataFrame

    return zlib.compress(codec.encode((plain(value), arrays)))


def unpack(packed: bytes) -> Any:
    """Return the value that `pack` was given."""
    value, arrays = codec.decode(zlib.decompress(packed))

    def build(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: build(part) for key, part in item.items()}
        if not isinstance(item, list | tuple):
            return item
        if item[:1] == (_ARRAY,):
            return arrays[item[1]].copy()
        if item[:1] == (_CODE,):
            return from_code(item[1])
        if item[:1] == (_OBJECT,):
            module, name, *parts = item[1:]
            return getattr(importlib.import_module(module, _PACKAGE), name)(*map(build, parts))
        return type(item)(map(build, item))

    return build(value)
