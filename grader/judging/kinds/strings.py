"""Text, bytes and None, which must be exactly right."""

from collections.abc import Iterable
from typing import Any

from ..expectations import Exactly, Expectation, Strictness
from ..values import Flattener, ValueKind


class String(ValueKind):
    types = (str, bytes, bytearray, type(None))

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if value is None:
            return None
        flattener.spend(len(value))
        return str.__str__(value) if isinstance(value, str) else bytes(memoryview(value))

    def pack(self, value: Any) -> Iterable[Any]:
        return [value.hex()]  # text and None travel as themselves

    def unpack(self, parts: list[Any]) -> Any:
        [digits] = parts
        return bytes.fromhex(digits)

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        return Exactly(value)

    def show(self, value: Any) -> str:
        return repr(str.__str__(value) if isinstance(value, str) else value)

    def describe(self, value: Any) -> str:
        return "None" if value is None else "a string" if isinstance(value, str) else "bytes"

    def code(self, value: Any) -> str:
        return self.show(value)
