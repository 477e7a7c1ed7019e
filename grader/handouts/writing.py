"""Writing handouts to disk without destroying anything that someone else put there."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..course import stored_json, write_atomically
from ..course.variants import Release
from ..errors import NumgradeError

FORMAT = 1
Files = Mapping[str, bytes]


class WrittenFiles:
    """The names and digests of the files that releases have written, to know them again."""

    def __init__(self, release: Release) -> None:
        self._path = release.path.with_suffix(".files.json")
        self._digests: set[str] = set()
        self._names: set[str] = set()
        if self._path.exists():
            with stored_json(self._path, FORMAT, "Delete it, and release again.") as stored:
                self._digests = set(stored["digests"])
                self._names = set(stored.get("names", ()))

    def refuse_to_replace(
        self, out: Path, folders: Iterable[Path], sample: Files, advice: str
    ) -> None:
        """Stop if a handout like `sample` in each of `folders` would replace another's file."""
        foreign = [
            blocker
            for folder in folders
            for name, content in sample.items()
            if (blocker := self._blocker(out, folder / name, content))
        ]
        if foreign := list(dict.fromkeys(foreign)):
            what = "These files are in the way. They were edited, or no release wrote them:"
            raise _refusal(what, foreign, advice)

    def refuse_leftovers(self, folders: Iterable[Path], sample: Files) -> None:
        """Stop if `folders` hold a file that was once in the handout, and has been taken out."""
        names = sorted(self._names - sample.keys())
        paths = (folder / name for folder in folders for name in names)
        if left := [p for p in paths if p.is_file() and _digest(p.read_bytes()) in self._digests]:
            what = "An earlier release wrote these files, which are no longer part of the handout:"
            raise _refusal(what, left, "Delete them, so that they are not posted with it.")

    def write(self, handouts: Iterable[tuple[Path, Files]]) -> None:
        """Write each handout into its folder."""
        for folder, files in handouts:
            # The digests come first, so that a run which is killed leaves no file that is unknown.
            digests = {_digest(content) for content in files.values()}
            if digests - self._digests or files.keys() - self._names:
                self._digests |= digests
                self._names |= files.keys()
                stored = {"digests": sorted(self._digests), "names": sorted(self._names)}
                write_atomically(self._path, json.dumps({"format": FORMAT, **stored}).encode())
            for name, content in files.items():
                # A handout can be made again, and thousands of syncs take long.
                write_atomically(folder / name, content, sync=False)

    def _blocker(self, out: Path, path: Path, content: bytes) -> Path | None:
        """Return what stands where `path` must go, unless it can be replaced with no loss."""
        for folder in path.relative_to(out).parents:
            # A link among a handout's folders would lead out of the output.
            linked = folder.parts and (out / folder).is_symlink()
            if linked or (out / folder).is_file():
                return out / folder
        if not os.path.lexists(path):
            return None
        present = path.read_bytes() if path.is_file() else None
        ours = present is not None and (present == content or _digest(present) in self._digests)
        return None if ours else path


def _refusal(what: str, paths: list[Path], advice: str) -> NumgradeError:
    more = [f"and {len(paths) - 5} more"] if len(paths) > 5 else []
    listed = "\n  ".join([what, *map(str, paths[:5]), *more])
    return NumgradeError(f"{listed}\n{advice} Nothing was changed.")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
