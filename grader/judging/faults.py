"""What can happen in place of a returned value."""

from dataclasses import dataclass
from types import TracebackType
from typing import Literal

FaultKind = Literal[
    "missing",  # the name is never defined
    "unfinished",  # it is still the starter's stub
    "broken",  # a statement that the answer needs has failed
    "raised",
    "refused",  # a library or a call that the assignment does not allow
    "recursion",
    "exit",
    "prompt",
    "opaque",  # the returned value is not a plain one
    "unconverted",  # our own code failed as it copied the returned value
    "oversized",
    "time",
    "asleep",
    "memory",
    "flood",
    "disk",
    "threads",
    "crash",
]
# After one of these the remaining cases are not tried, and the process is not used again.
FATAL = frozenset({"time", "asleep", "memory", "flood", "disk", "threads", "crash", "oversized"})

Frame = tuple[int, int]  # the index of a cell among all of the submission's, and a line in it
CELL_PREFIX = "<submitted cell "


@dataclass(frozen=True)
class Fault:
    """A call that gave no value. `name` and `text` may come from the student's code."""

    kind: FaultKind
    name: str = ""
    text: str = ""
    frames: tuple[Frame, ...] = ()
    classes: tuple[str, ...] = ()  # the names of the error's class and of those above it


class Interruption(BaseException):
    """Stops an answer from outside. It is no `Exception`, so ordinary handlers let it through."""

    def __init__(self, kind: FaultKind = "time") -> None:
        self.kind = kind


class Stopped(Exception):
    """The process gave no reply, and is gone. It is `overdue` if a whole request took too long."""

    def __init__(self, fault: Fault, overdue: bool = False) -> None:
        self.fault, self.overdue = fault, overdue


class Refused(ImportError):
    """The answer used a library or a call that the assignment does not allow."""


class NotPlain(Exception):
    """A returned value that cannot be judged."""

    def __init__(self, kind: FaultKind, name: str = "") -> None:
        self.kind, self.name = kind, name


def cell_filename(index: int) -> str:
    """Return the name under which a cell is compiled, by which its frames are known."""
    return f"{CELL_PREFIX}{index}>"


def fault_from(error: BaseException) -> Fault:
    """Return the fault that `error` stands for, with the student's frames only."""
    frames = _own_frames(error.__traceback__)
    if isinstance(error, Interruption):
        return Fault(error.kind, frames=frames)
    if isinstance(error, NotPlain):
        return Fault(error.kind, error.name)
    kinds: dict[type, FaultKind] = {
        Refused: "refused",
        MemoryError: "memory",
        RecursionError: "recursion",
        SystemExit: "exit",
        NotImplementedError: "unfinished",
    }
    known = [kind for cls, kind in kinds.items() if isinstance(error, cls)]
    try:
        text = str(error)
        text = text if len(text) <= 500 else text[:497] + "..."
    except Exception:  # the student's own `__str__`
        text = ""
    classes = tuple(cls.__name__[:100] for cls in type(error).__mro__[:20])
    return Fault(known[0] if known else "raised", classes[0], text, frames, classes)


def _own_frames(traceback: TracebackType | None) -> tuple[Frame, ...]:
    frames: dict[Frame, None] = {}
    while traceback:
        filename = traceback.tb_frame.f_code.co_filename
        index = filename.removeprefix(CELL_PREFIX).removesuffix(">")
        if filename.startswith(CELL_PREFIX) and index.isdecimal():
            frame = (int(index), traceback.tb_lineno or 1)
            frames.pop(frame, None)  # recursion shows each line once
            frames[frame] = None
        traceback = traceback.tb_next
    return tuple(frames)[-5:]
