"""What `quiz` asks of an LMS. Each system's folder in `integrations` fills it in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from ..gradebook.tabular import Table
from .builds import Build
from .items import Item
from .quizzes import Slot

if TYPE_CHECKING:
    from .marking.entries import Responses
    from .marking.keys import Keys

Pool = tuple[Slot, list[Item]]


@dataclass(frozen=True)
class QuizSystem:
    """How to write a quiz for one LMS, and how to read its export of responses.

    name: what `--format` calls it.
    suffix: that of the file to import.
    write: writes that file.
    next_steps: returns what to do with the file, and what the build did in place of anything
        that the system cannot ask.
    export: says which export holds the responses, in a message.
    headers: some of that export's headers, by which its header row is found.
    recognises: tells that export from other tables.
    read: returns its attempts.
    regroup: turns a pool into the pools that the system can ask.
    """

    name: str
    suffix: str
    write: Callable[[Build, BinaryIO], None]
    next_steps: Callable[[Build], Iterable[str]]
    export: str
    headers: tuple[str, ...]
    recognises: Callable[[Table], bool]
    read: Callable[[Table, "Keys"], "Responses"]
    regroup: Callable[[Slot, list[Item]], list[Pool]] = lambda slot, items: [(slot, items)]
