"""Finding the submitted file that an import means."""

from collections.abc import Callable, Sequence

from . import inert
from .statements import Script


class Siblings:
    """A submission's files, by every name under which some `sys.path` would import them."""

    def __init__(self, scripts: Sequence[Script], is_library: Callable[[str], bool]) -> None:
        self._is_library = is_library
        self._files: dict[str, list[Script]] = {}
        self._folders: set[str] = set()
        for script in scripts:
            parts = _dotted(script.file)
            for start in range(len(parts)):
                self._files.setdefault(".".join(parts[start:]), []).append(script)
                self._folders.update(".".join(parts[start:i]) for i in range(start + 1, len(parts)))

    def find(self, name: str, importer: str) -> Script | bool:
        """Return the submitted file that `name` imports, True for a folder of them, or False."""
        files = [script for script in self._files.get(name, []) if script.file != importer]
        home = importer.split("/")[:-1]
        is_library = self._is_library(name.partition(".")[0])
        if is_library:  # as in Python, only a file beside the importer shadows one
            files = [script for script in files if script.file.split("/")[:-1] == home]

        def nearness(script: Script) -> tuple[int, bool]:
            folders = script.file.split("/")[:-1]
            shared = sum(folders[:i] == home[:i] for i in range(1, len(home) + 1))
            return shared, script.file.endswith(".py")

        return max(files, key=nearness) if files else name in self._folders and not is_library

    def without_folder(self, name: str, item: str, importer: str) -> str | None:
        """Return what `from name import item` means, if an upload has dropped the folders."""
        library = name.partition(".")[0]
        if self._is_library(library) or library in inert.LIBRARIES:
            return None
        last = name.rpartition(".")[2]
        script = self.find(last, importer)
        if isinstance(script, Script) and (item == "*" or item in script.binders):
            return last
        return "" if self.find(item, importer) else None


def _dotted(file: str) -> tuple[str, ...]:
    *folders, name = file.split("/")
    name = name.partition(".")[0]
    return tuple(folders) if name == "__init__" else (*folders, name)
