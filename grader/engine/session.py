"""One submission's time in the sandbox."""

from collections.abc import Callable, Collection
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any
from weakref import WeakKeyDictionary

from .. import limits
from ..errors import Unreadable
from ..judging.calls import Run, Target, separate
from ..judging.checking import SHORTCUT, Route
from ..judging.expectations import Raises
from ..judging.faults import Fault, Stopped
from ..judging.suites import HardSuite, Suite
from ..loading.cells import Sources
from ..loading.rules import Rules
from ..loading.runner import ProgramRunner
from ..sandbox import child, requests
from ..sandbox.sandbox import Sandbox
from ..sandbox.watching import Child

_requests: WeakKeyDictionary[Suite | HardSuite, dict[object, bytes]] = WeakKeyDictionary()


class Session(ProgramRunner):
    """The sandbox's `Runner`. It keeps a child that has read the submission, or forks another."""

    def __init__(self, sandbox: Sandbox, sources: Sources, rules: Rules) -> None:
        super().__init__(sources.cells, sources.markdown)
        self._sandbox, self._rules = sandbox, rules
        self._code = "\n".join(cell.text for cell in sources.cells)
        self._own_data = _own_data(sources, self._code, sandbox.data)
        self._is_one_file = len({cell.module for cell in sources.cells}) == 1
        self._child: Child | None = None
        self._live_child()

    def load(self, target: Target, route: Route, digest: bool = False) -> str | Fault:
        """Load an answer, as `Runner.load` does.

        The shortcut through a single file needs no reply, so it is sent along with the next
        request.
        """
        process = self._live_child()
        self._has_run_in_order |= route != SHORTCUT
        if digest or self._has_run_in_order or not self._is_one_file:
            return super().load(target, route, digest)
        process.send_later(_load_request(target))
        return ""

    def call(self, target: Target, suite: Suite | HardSuite, seed: int) -> Run:
        self._running.clear()
        request = call_request(target, suite, seed)
        return self._after(self._live_child().run(request, target.seconds))

    def timed_call(self, target: Target, suite: Suite) -> tuple[Run, float]:
        request = call_request(target, suite, suite.seed, timed=True)
        return self._live_child().timed_run(request, target.seconds)

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _send(self, job: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        return self._live_child().ask(requests.pack(child.on_program, job, *arguments), seconds)

    def _live_child(self) -> Child:
        """Return a child that has read the submission, or raise `Unreadable`."""
        if self._child is None or not self._child.alive:
            self._child = self._sandbox.student(self._code)
            self._child.on_notice, self._has_run_in_order = self._notice, False
            request = requests.pack(
                child.read, self.cells, self._rules, self._own_data, self._guard
            )
            try:
                reply = self._child.ask(request, child.READING_SECONDS)
            except Stopped as stopped:
                cause = stopped.fault.text or stopped.fault.kind
                raise Unreadable(f"The submission's code could not be read ({cause}).") from None
            if "problem" in reply:
                raise Unreadable(reply["problem"])
            self.routes, self.uses = reply["routes"], reply["uses"]
        return self._child


@lru_cache(maxsize=1024)
def _load_request(target: Target) -> bytes:
    return requests.pack(child.load_quietly, target)


def call_request(target: Target, suite: Suite | HardSuite, seed: int, timed: bool = False) -> bytes:
    """Return the request that holds the inputs of `suite` and nothing else of it. It is kept."""
    kept = _requests.setdefault(suite, {})
    if (name := (target.seconds, timed)) not in kept:
        strict = isinstance(suite, HardSuite) or not (
            suite.case_shares or any(isinstance(case.expected, Raises) for case in suite.cases)
        )
        kept[name] = requests.pack(child.call, target, separate(suite.inputs), seed, timed, strict)
    return kept[name]


def _own_data(sources: Sources, code: str, given: Collection[str]) -> dict[str, bytes]:
    """Return the other submitted files that the code mentions, by their paths from the code.

    The course's data, `given`, replace the student's copies, which may have been edited.
    """
    if not sources.data:
        return {}
    folders = {PurePosixPath(file).parent for file in {cell.file for cell in sources.cells}}
    files, room = {}, limits.FILE_BYTES
    for name, content in sorted(sources.data.items(), key=lambda item: (len(item[1]), item[0])):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or path.stem not in code:
            continue
        home = next((folder for folder in path.parents if folder in folders), "")
        if (own := str(path.relative_to(home))) not in given and len(content) <= room:
            room -= len(content)
            files[own] = content
    return files
