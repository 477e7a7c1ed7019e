"""Reading one attempt's files into memory, within the limits, opening the student's own zips."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import Unreadable
from ...limits import MB, SUBMISSION_BYTES, SUBMISSION_FILES
from .entries import ListedFile, ZipSource, is_code, is_zip, shared_start

ZIP_DEPTH = 3  # a student's zips, one inside another
ZIP_FILES = 50_000  # in all of a student's zips, before a virtual environment is left out

_NEVER_WORK = (".pyz", ".pyc", ".html", ".htm")  # the self-check, the handout's page, exports
_DISGUISED = re.compile(r"(.*\.(?:py|ipynb))\.(?:txt|json)", re.IGNORECASE)  # by a browser


@dataclass
class _Allowance:
    """What one submission may still use. Zips have bytes of their own, as they are not kept."""

    files: int = SUBMISSION_FILES
    size: int = SUBMISSION_BYTES
    zip_files: int = ZIP_FILES
    zip_size: int = SUBMISSION_BYTES

    def spend(self, entries: list[ListedFile]) -> None:
        self.files -= len(entries)
        self.size -= sum(entry.size for entry in entries if not is_zip(entry.path))
        self.zip_size -= sum(entry.size for entry in entries if is_zip(entry.path))
        if self.files < 0:
            raise Unreadable(f"The submission holds more than {SUBMISSION_FILES:,} files.")
        if min(self.size, self.zip_size) < 0:
            raise Unreadable(f"The submission is larger than {SUBMISSION_BYTES // MB} MB.")


def unpack(entries: Iterable[ListedFile]) -> dict[str, bytes]:
    """Return the student's own files by path, or raise `Unreadable`."""
    entries = list(entries)
    files = _read(entries, _Allowance(), depth=0)
    if entries and not files:
        names = ", ".join(entry.path for entry in entries[:5] if entry.path.rpartition("/")[2])
        raise Unreadable(f"There is no notebook or script{names and ', only '}{names}.")
    if not any(map(is_code, files)):
        files = {_DISGUISED.sub(r"\1", path): data for path, data in files.items()}
    own = {path: data for path, data in files.items() if not _is_beside_work(path, data, files)}
    return _from_common_folder(own if any(map(is_code, own)) else files)


def _read(entries: list[ListedFile], allowance: _Allowance, depth: int) -> dict[str, bytes]:
    wanted = [entry for entry in entries if entry.refusal or _is_wanted(entry.path)]
    allowance.spend(wanted)
    files: dict[str, bytes] = {}
    for entry in sorted(wanted, key=lambda entry: is_zip(entry.path)):
        data = entry.read(SUBMISSION_BYTES)
        found = _open_zip(entry.path, data, files, allowance, depth) if is_zip(entry.path) else None
        for path, content in ({entry.path: data} if found is None else found).items():
            if files.setdefault(path, content) != content:
                raise Unreadable(f"Two different files are both called {path}.")
    return files


def _is_wanted(path: str) -> bool:
    return bool(path) and not path.lower().endswith(("/", *_NEVER_WORK))


def _open_zip(
    path: str, data: bytes, beside: dict[str, bytes], allowance: _Allowance, depth: int
) -> dict[str, bytes]:
    """Return a zip's files where the zip stood or, if they would replace any, in a folder."""
    if depth == ZIP_DEPTH:
        raise Unreadable(f"{path} is inside {ZIP_DEPTH} other zips, which is too deep.")
    source = ZipSource(io.BytesIO(data), path, allowance.zip_files)
    entries = source.entries()
    allowance.zip_files = source.files_left
    files = _read(entries, allowance, depth + 1)
    if any(map(is_code, files)):  # data keeps its folder, since code opens it by that path
        files = _from_common_folder(files)
    folder = path[: path.rfind("/") + 1]
    if any(beside.get(folder + name, content) != content for name, content in files.items()):
        folder = path[: -len(".zip")] + "_zip/"
    return {folder + name: content for name, content in files.items()}


def _is_beside_work(path: str, data: bytes, files: dict[str, bytes]) -> bool:
    """Is this the handout's test file, or Jupyter's spare copy of a notebook that also came?"""
    if path.endswith("-checkpoint.ipynb"):
        return path.removesuffix("-checkpoint.ipynb") + ".ipynb" in files
    is_test = path.rpartition("/")[2].startswith("test_") and path.endswith(".py")
    return is_test and b"check.pyz" in data and b"numgrade:" not in data


def _from_common_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    start = len(shared_start(list(files), "/"))
    return {path[start:]: files[path] for path in sorted(files)}
