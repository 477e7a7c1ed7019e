"""What a cell prints and draws."""

import base64
import io
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from ... import limits
from ...judging.faults import CELL_PREFIX, Interruption
from .rewriting import GIVEN_FILE, SEEN, TEST_FILE


class Printed(io.TextIOBase):
    """Standard output. It keeps what the running cell writes, up to a limit.

    `is_answer` tells the frames of the student's own code, if what that prints is to be known.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self.is_answer: Callable[[FrameType], bool] | None = None
        self._parts: list[tuple[str, bool]] = []  # each with whether an answer printed it
        self._count = 0

    @property
    def buffer(self) -> "Printed":
        return self

    def reconfigure(self, **settings: Any) -> None:
        """Accept the settings of a real stream, which make no difference here."""

    def write(self, text: Any) -> int:
        if self._count < limits.TEST_OUTPUT_CHARACTERS:
            part = text if isinstance(text, str) else text.decode(errors="replace")
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
            self._parts.append((part, bool(self.is_answer and any(map(self.is_answer, frames)))))
        self._count += len(text)
        if self._count > limits.PRINTED_CHARACTERS:
            raise Interruption("flood")
        return len(text)

    def without_answers(self) -> str:
        """Return what `take` would, without what the student's own code printed."""
        parts = (part for part, by_answer in self._parts if not by_answer)
        return "".join(parts)[: limits.TEST_OUTPUT_CHARACTERS]

    def take(self) -> str:
        """Return what was written since the last time."""
        text = "".join(part for part, _ in self._parts)[: limits.TEST_OUTPUT_CHARACTERS]
        self._parts, self._count = [], 0
        return text


class ErrorOutput(Printed):
    """Standard error. It keeps only what the course's code writes, by which a test may fail."""

    def write(self, text: Any) -> int:
        return super().write(text) if _is_from_the_course(sys._getframe(1)) else len(text)


def _is_from_the_course(frame: FrameType | None) -> bool:
    writer = None
    while frame:
        module = str(frame.f_globals.get("__name__")).partition(".")[0]
        if module.endswith("warnings") or frame.f_code.co_filename.startswith(CELL_PREFIX):
            return False
        if writer is None and (module == "__main__" or module not in sys.stdlib_module_names):
            writer = frame
        frame = frame.f_back
    if writer is None:
        return False
    return writer.f_code.co_filename in (TEST_FILE, GIVEN_FILE) or SEEN in writer.f_globals


class Figures:
    """Does with figures what a notebook does: shows and closes them when a cell ends."""

    def __init__(self) -> None:
        self._shown: list[Any] = []
        self._room = limits.PICTURES

    def show(self, *arguments: Any, **settings: Any) -> None:
        """Stand in for `pyplot.show`."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and (numbers := pyplot.get_fignums()):
            self._shown += map(pyplot.figure, numbers)
            del self._shown[self._room :]
            pyplot.close("all")

    def take(self, wanted: bool) -> list[str]:
        """Return a picture of each figure shown since the last time, if they are `wanted`."""
        shown, self._shown = self._shown, []
        pictures = []
        for figure in shown if wanted else ():
            with suppress(Exception):  # a label that cannot be typeset costs only the picture
                if figure.axes:
                    pictures.append(_picture(figure))
        self._room -= len(pictures)
        return pictures


def _picture(figure: Any) -> str:
    png = io.BytesIO()
    dots = min(80, limits.PICTURE_PIXELS / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dots, bbox_inches="tight")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
