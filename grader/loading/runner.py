"""The handle on a process that holds a `Program`: what the sandbox and the self-check share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .. import limits
from ..errors import Unreadable
from ..judging.calls import Run, Target
from ..judging.checking import Route
from ..judging.faults import Fault, Frame, Stopped
from ..judging.records import Place
from .cells import Cell, places
from .program import Program
from .running import Guard


class ProgramRunner(ABC):
    """The part of a `Runner` that loads answers. A subclass adds the calls.

    It learns which statements hang, or end their process.
    """

    routes: dict[str, list[Route]]
    uses: dict[str, list[str]]

    def __init__(self, cells: Sequence[Cell], markdown: Sequence[Cell] = ()) -> None:
        self.cells, self.markdown = cells, markdown
        self._guard, self._stops = Guard(), 0
        self._running: list[int] = []  # statements that have begun; an import nests them

    @abstractmethod
    def _send(self, job: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        """Return `job(program, *arguments)` from a live process, or raise `Stopped`."""

    @abstractmethod
    def close(self) -> None:
        """End the process. The next request gets a new one, which has seen and done nothing."""

    def apart(self) -> "ProgramRunner":
        self.close()
        return self

    def locate(self, frames: Iterable[Frame]) -> tuple[Place, ...]:
        return places(self.cells, frames)

    def ask(self, job: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
        """Return `job(program, *arguments)`, or raise `Stopped`.

        If a top-level statement ends the process, a new one is asked, which skips that statement.
        """
        while True:
            self._running.clear()
            try:
                return self._send(job, arguments, seconds)
            except Stopped as stopped:
                self.close()
                if stopped.overdue or not self._skip_running(stopped.fault):
                    raise

    def load(self, target: Target, route: Route, digest: bool = False) -> str | Fault:
        request = Program.load, target, route, digest
        try:
            state = self.ask(*request, seconds=limits.LOADING_SECONDS)
            if state is None:
                self.close()
                state = self.ask(*request, seconds=limits.LOADING_SECONDS)
        except Stopped as stopped:
            if stopped.overdue:
                raise Unreadable(
                    f"The statements before {target.name} ran for over {limits.LOADING_SECONDS:g} "
                    "s together, so it could not be checked. Remove the long demos."
                ) from None
            return stopped.fault
        return str(state)

    def _after(self, run: Run) -> Run:
        """Return `run`. An answer's own import may have met a statement that ends the process."""
        if run.fatal:
            self._skip_running(run.fatal)
        return run

    def _notice(self, event: str, index: int) -> None:
        if event == "began":
            self._running.append(index)
        elif self._running:
            self._guard.note(event, self._running.pop())

    def _skip_running(self, fault: Fault) -> bool:
        """Have later processes skip the statement that was running, if one was."""
        if not self._running:
            return False
        self._guard.skipped[self._running.pop()] = fault
        self._stops += 1
        if self._stops > limits.STOPPED_STATEMENTS:
            raise Unreadable(
                f"Over {limits.STOPPED_STATEMENTS} top-level statements crash, run out of memory "
                "or cannot be stopped, so the answers could not be checked. Remove those demos."
            )
        return True
