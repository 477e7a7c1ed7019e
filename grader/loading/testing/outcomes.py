"""How one step went, and the plain form in which that comes back from a student's process."""

from dataclasses import dataclass
from typing import Any, get_args

from ... import limits
from ...judging.faults import Fault, FaultKind
from ...judging.text import printable
from ..notebooks import is_picture

GARBLED = Fault("crash", text="it wrote to the grader's channel")


@dataclass(frozen=True)
class Outcome:
    """What a cell or a test did. Without a `fault`, it ran to its end.

    `line` is the test's own line at which it failed, and `sides` are those of the comparison
    there. `complaint` is what the test wrote to standard error. `value_kind` is that of its last
    expression: "none", "truth", "number", "numpy" (one of numpy's numbers) or "other".
    `tests_own_output` is `output` without what the student's own code printed.
    """

    fault: Fault | None = None
    line: int = 0
    sides: tuple[str, ...] = ()
    output: str = ""
    complaint: str = ""
    value_kind: str = "none"
    value: float = 0.0
    pictures: tuple[str, ...] = ()
    seconds: float = 0.0
    tests_own_output: str = ""

    def flattened(self) -> tuple[Any, ...]:
        fault = self.fault
        parts = fault and (fault.kind, fault.name, fault.text, fault.frames)
        return parts, *list(vars(self).values())[1:]


def unflattened(reply: Any) -> Outcome:
    """Return the outcome in a reply, which the student's code may have written."""
    match reply:
        case (
            fault,
            int(line),
            tuple(sides),
            str(output),
            str(complaint),
            str(kind),
            float(value),
            tuple(pictures),
            float(seconds),
            str(tests_own_output),
        ) if all(type(text) is str for text in (*sides, *pictures)):
            return Outcome(
                None if fault is None else _fault(fault),
                line,
                tuple(_lines(side[:400]) for side in sides[:2]),
                _lines(output),
                _lines(complaint[:2000]),
                kind,
                value,
                tuple(filter(is_picture, pictures[: limits.PICTURES])),
                seconds,
                _lines(tests_own_output),
            )
    return Outcome(GARBLED)


def _fault(parts: Any) -> Fault:
    match parts:
        case (str(kind), str(name), str(text), tuple(frames)):
            lines = all(type(f) is tuple and list(map(type, f)) == [int, int] for f in frames)
            # Only this side may say that the process crashed, since those words are shown as ours.
            if lines and kind in get_args(FaultKind) and kind != "crash":
                return Fault(kind, printable(name[:100]), _lines(text[:500]), frames[-5:])  # type: ignore[arg-type]
    return GARBLED


def _lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in text.split("\n")) if text else ""
