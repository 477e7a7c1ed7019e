"""Listing the files in a folder or a zip, without reading them and without leaving it."""

import io
import os
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ...errors import Unreadable
from ...limits import MB

DOWNLOAD_FILES = 200_000  # in one folder or zip of the whole class
ZIP_INDEX_BYTES = 48 * MB  # a zip's list of its files

_CLUTTER = re.compile(
    r"(^|/)(\.[^/]*|__MACOSX|__pycache__|node_modules|site-packages|Thumbs\.db|desktop\.ini)(/|$)"
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_ESCAPES = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


@dataclass(frozen=True, slots=True)
class ListedFile:
    """A file by its relative path. An empty folder's path ends in a slash."""

    path: str
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO
    refusal: str | None = None  # why it will not be read, as the end of a sentence
    dated: tuple[int, ...] = ()  # the year, month, day, hour, minute and second

    def at(self, path: str) -> "ListedFile":
        return ListedFile(path, self.size, self.open, self.refusal, self.dated)

    def read(self, most: int) -> bytes:
        """Return the contents, unless there are more than `most` bytes."""
        if self.refusal:
            raise Unreadable(f"{self.path} {self.refusal}.")
        if self.size > most:
            raise Unreadable(f"{self.path} is larger than {most / MB:g} MB.")
        try:
            with self.open() as file:
                data = file.read(self.size + 1)  # a zip may lie about a size, so never read all
        except _ZIP_FAULTS as error:
            raise Unreadable(f"{self.path} cannot be read: {error}.") from error
        if len(data) != self.size:
            raise Unreadable(f"{self.path} is damaged, or changed while it was being read.")
        return data


def clean_name(name: str) -> str:
    """Return a file's name as storable text, with accents composed as they are typed."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def file_entry(location: str, path: str, within: str | None = None) -> ListedFile:
    """Return the entry for a file on disk. A link is followed only to a file inside `within`."""
    try:
        status = os.lstat(location)
        if stat.S_ISLNK(status.st_mode):
            location = os.path.realpath(location)
            if not (within and Path(location).is_relative_to(within) and os.path.isfile(location)):
                return ListedFile(path, refusal="is a link, which is not followed")
            status = os.stat(location)
    except OSError as error:
        return ListedFile(path, refusal=f"cannot be read: {error.strerror}")
    if not stat.S_ISREG(status.st_mode):
        return ListedFile(path, refusal="is not an ordinary file")
    dated = time.localtime(max(status.st_mtime, 0))[:6]  # as it was in the zip that it came from
    return ListedFile(path, status.st_size, lambda: open(location, "rb"), dated=dated)


def list_folder(root: Path) -> list[ListedFile]:
    """Return the files under `root`, without clutter and virtual environments."""
    entries, pending = [], [(os.path.realpath(root), "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            with os.scandir(folder) as scan:
                children = [child for child in scan if not _CLUTTER.search(child.name)]
        except OSError as error:
            if not prefix:
                raise
            entries.append(ListedFile(prefix, refusal=f"cannot be read: {error.strerror}"))
            continue
        if prefix and _is_environment([child.name for child in children]):
            continue
        if prefix and not children:
            entries.append(ListedFile(prefix))
        for child in children:
            path = prefix + clean_name(child.name)
            if child.is_dir(follow_symlinks=False):
                pending.append((child.path, path + "/"))
            else:
                entries.append(file_entry(child.path, path, folder if prefix else None))
        if len(entries) + len(pending) > DOWNLOAD_FILES:
            raise Unreadable(f"{root} holds more than {DOWNLOAD_FILES:,} files.")
    return sorted(entries, key=lambda entry: entry.path)


def fetched_files(
    files: Iterable[tuple[str, int, Callable[[], IO[bytes]]]],
) -> tuple[ListedFile, ...]:
    """Return an LMS's files, from each one's path, size and opener, as its zip would list them."""
    listed = (ListedFile(clean_name(path), size, opener) for path, size, opener in files)
    return tuple(f for f in listed if not (_CLUTTER.search(f.path) or _ESCAPES.search(f.path)))


def is_code(path: str) -> bool:
    return path.lower().endswith((".py", ".ipynb"))


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def _is_environment(names: list[str]) -> bool:
    # After `python -m venv .`, the work itself lies beside the mark.
    return any(name in _ENVIRONMENT_MARKS for name in names) and not any(map(is_code, names))


class ZipSource:
    """A zip's file, which refuses a huge index: `zipfile` would build an object for each line."""

    def __init__(self, file: IO[bytes], name: str, most_files: int) -> None:
        self.name, self.files_left, self._most_files = name, most_files, most_files
        self._file, self._indexed = file, False
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def __del__(self) -> None:
        self._file.close()  # it stays open for as long as any of its entries may be read

    def read(self, size: int = -1) -> bytes:
        if self._indexed:
            return self._file.read(size)
        if size > ZIP_INDEX_BYTES:
            raise Unreadable(f"{self.name} lists more than {ZIP_INDEX_BYTES // MB} MB of names.")
        data = self._file.read(size)
        if data.count(b"PK\x01\x02") > self._most_files:
            raise Unreadable(f"{self.name} holds more than {self._most_files:,} files.")
        return data

    def entries(self) -> list[ListedFile]:
        """Return the files, without clutter and virtual environments."""
        try:
            archive = zipfile.ZipFile(self)
        except _ZIP_FAULTS as error:
            raise Unreadable(f"{self.name} is damaged, or is not a zip file.") from error
        self._indexed = True
        self.files_left -= len(archive.filelist)
        entries = []
        for info in archive.filelist:
            path = _zip_path(info)
            if _ESCAPES.search(path):
                raise Unreadable(f"{self.name} holds a path that leads out of it: {path[:100]}")
            if path and not _CLUTTER.search(path):
                opener = partial(archive.open, info)
                entries.append(
                    ListedFile(path, info.file_size, opener, _refusal(info), info.date_time)
                )
        return _without_environments(sorted(entries, key=lambda entry: entry.path))


def _zip_path(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # Canvas and macOS write UTF-8 without setting the flag for it
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    if name == "/":  # Dropbox lists the root
        return ""
    return re.sub(r"(?:^|(?<=/))\./|(?<=/)/", "", clean_name(name).replace("\\", "/"))


def _refusal(info: zipfile.ZipInfo) -> str | None:
    if stat.S_ISLNK(info.external_attr >> 16):
        return "is a link, which is not followed"
    if info.flag_bits & 1:
        return "is locked with a password"
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # `zipfile` expands the other methods without any bound on memory.
        return "is compressed by an unusual method; unpack the zip, and grade its files"
    return None


def _without_environments(entries: list[ListedFile]) -> list[ListedFile]:
    """Return sorted entries without virtual environments, and without folders that hold files."""
    marked = set()
    for entry in entries:
        for mark in _ENVIRONMENT_MARKS:
            folder, found, _ = entry.path.partition("/" + mark)
            if found:
                marked.add(folder + "/")
    marked -= {entry.path.rpartition("/")[0] + "/" for entry in entries if is_code(entry.path)}

    kept: list[ListedFile] = []
    environments = sorted(marked, reverse=True)
    for entry in entries:
        while environments and entry.path[: len(environments[-1])] > environments[-1]:
            environments.pop()
        if environments and entry.path.startswith(environments[-1]):
            continue
        if kept and kept[-1].path.endswith("/") and entry.path.startswith(kept[-1].path):
            kept.pop()
        kept.append(entry)
    return kept


def shared_start(names: list[str], separator: str) -> str:
    """Return what all the names begin with, up to and including its last separator."""
    shared = os.path.commonprefix(names)  # noqa: RUF071  (it is cut at a separator below)
    return shared[: shared.rfind(separator) + 1]


def unwrap(entries: list[ListedFile]) -> tuple[str, list[ListedFile]] | None:
    """If one folder holds all the entries, return its name and the entries as seen from inside."""
    folder, slash, _ = entries[0].path.partition("/") if entries else ("", "", "")
    if not slash or not all(entry.path.startswith(folder + "/") for entry in entries):
        return None
    inside = [entry.at(entry.path[len(folder) + 1 :]) for entry in entries]
    return folder, [entry for entry in inside if entry.path or entry.refusal]
