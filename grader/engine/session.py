"""One submission's time in the sandbox."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from .. import limits
from ..errors import Unreadable
from ..judging.calls import Run
from ..loading.cells import Sources
from ..loading.rules import Rules
from ..sandbox import child, requests
from ..sandbox.sandbox import Sandbox
from ..sandbox.watching import Child, Stopped


class Session:
    """Keeps a child with the submission loaded, and forks another whenever that one is gone."""

    def __init__(
        self, sandbox: Sandbox, sources: Sources, rules: Rules, data: Mapping[str, bytes]
    ) -> None:
        self._sandbox = sandbox
        self._code = "\n".join(cell.text for cell in sources.cells)
        # The course's data files replace the student's copies, which may have been edited.
        files = {**_own_data(sources, self._code), **data}
        self._load = requests.pack(child.load, sources.cells, rules, files)
        self._child: Child | None = None
        self.uses: dict[str, list[str]] = {}

    def run(self, request: bytes, seconds: float) -> Run:
        return self.child().run(request, seconds)

    def child(self) -> Child:
        """Return a live child. Raises `Unreadable` if the submission cannot be loaded."""
        if self._child is None or not self._child.alive:
            self._child = self._sandbox.student(self._code)
            try:
                reply = self._child.ask(self._load, child.READING_SECONDS)
            except Stopped as stopped:
                cause = stopped.fault.text or stopped.fault.kind
                raise Unreadable(f"The submission's code could not be read ({cause}).") from None
            if "problem" in reply:
                raise Unreadable(reply["problem"])
            self.uses = reply["uses"]
        return self._child

    def close(self) -> None:
        """End the child, and with it all that the answers have seen or done."""
        if self._child:
            self._child.close()


def _own_data(sources: Sources, code: str) -> dict[str, bytes]:
    """Return the other submitted files that the code mentions, by their paths from the code."""
    folders = {PurePosixPath(file).parent for file in {cell.file for cell in sources.cells}}
    files, room = {}, limits.FILE_BYTES
    for name, content in sorted(sources.data.items(), key=lambda item: (len(item[1]), item[0])):
        path = PurePosixPath(name)
        safe = not path.is_absolute() and ".." not in path.parts
        if safe and path.stem in code and len(content) <= room:
            room -= len(content)
            home = next((folder for folder in path.parents if folder in folders), "")
            files[str(path.relative_to(home))] = content
    return files
