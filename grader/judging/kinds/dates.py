"""Dates, times and durations, from Python, numpy or pandas. They may be a microsecond off."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np

from ..expectations import Exactly, Expectation, Strictness
from ..values import Flattener, ValueKind, inherits

_BY_NAME: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}


class Date(ValueKind):
    """A date equals the midnight that begins it. Times with zones are equal if they coincide."""

    types = (date, time, timedelta, np.datetime64, np.timedelta64)

    def copy(self, value: Any, flattener: Flattener) -> Any:
        if isinstance(value, np.datetime64 | np.timedelta64):
            return flattener.plain(value.astype(f"{value.dtype.kind}8[us]").item())
        if inherits(type(value), "pandas", "NaTType"):
            return None
        plain = self.unpack(list(self.pack(value)))
        is_midnight = isinstance(plain, datetime) and not plain.tzinfo and plain.time() == time()
        return plain.date() if is_midnight else plain

    def pack(self, value: Any) -> Iterable[Any]:
        if isinstance(value, timedelta):
            return [value.days, value.seconds, value.microseconds]
        cls: Any = next(cls for cls in (datetime, date, time) if isinstance(value, cls))
        return [cls.__name__, cls.isoformat(value)]

    def unpack(self, parts: list[Any]) -> Any:
        match parts:
            case [int(days), int(seconds), int(microseconds)]:
                return timedelta(days, seconds, microseconds)
            case [str(name), str(text)]:
                return _BY_NAME[name].fromisoformat(text)
        raise ValueError("not a date")

    def expect(self, value: Any, strictness: Strictness) -> Expectation:
        return Exactly(value) if isinstance(value, time) else SameTime(value)

    def show(self, value: Any) -> str:
        return str(value)

    def describe(self, value: Any) -> str:
        return "a duration" if isinstance(value, timedelta) else f"a {type(value).__name__}"

    def code(self, value: Any) -> str:
        if isinstance(value, np.datetime64):
            return f"np.datetime64('{value}')"
        if isinstance(value, np.timedelta64):
            return f"np.timedelta64({value.astype(int)}, '{np.datetime_data(value.dtype)[0]}')"
        if inherits(type(value), "pandas", "Timestamp", "Timedelta", "NaTType"):
            return f"pd.{value!r}"
        zone = getattr(value, "tzinfo", None)
        if zone and type(zone).__module__ not in ("datetime", "zoneinfo"):
            return f"datetime.{type(value).__name__}.fromisoformat('{value.isoformat()}')"
        return repr(value)


@dataclass(frozen=True, eq=False)
class SameTime(Exactly):
    """A date or a duration. One library rounds its last microsecond, and another cuts it off."""

    def accepts(self, got: Any) -> bool:
        ours, theirs = (
            datetime.combine(each, time()) if type(each) is date else each
            for each in (self.value, got)
        )
        if type(ours) is not type(theirs) or _has_zone(ours) != _has_zone(theirs):
            return False
        return abs(ours - theirs) <= timedelta(microseconds=1)


def _has_zone(value: Any) -> bool:
    return getattr(value, "tzinfo", None) is not None
