"""From the paths on a command line to the hand-ins that they hold."""

import os
from collections.abc import Iterable
from pathlib import Path

from ...errors import Unreadable, UsageError
from ...limits import MB, SUBMISSION_BYTES
from ..nbgrader.download import in_a_course
from . import plain
from .arrivals import Expected, FileListing, FoundWork
from .entries import DOWNLOAD_FILES, ListedFile, ZipSource, clean_name, is_zip, list_folder, unwrap
from .layouts import from_an_lms
from .named_files import in_named_files

DOWNLOAD_EXPANSION = 200  # times a zip's own size, for what it unpacks to
_ANY_EXPANSION_BYTES = 1024 * MB  # below this, nobody minds


def gather(paths: Iterable[Path], expected: Expected | None = None) -> FoundWork:
    """Return the hand-ins in some files, folders and downloads, reading as little as it can.

    One student's bad file is that hand-in's problem. Only a download that cannot be read at all
    raises an error.
    """
    expected = expected or Expected()
    paths = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"There is no file or folder at {path}.")
    collected, others = in_a_course(paths, expected.assignment)
    gathered, files = FoundWork(collected), []
    for path in others:
        if path.is_dir():
            gathered += _in_folder(path, expected)
        elif found := is_zip(path.name) and _in_zip(path, expected, alone=len(paths) == 1):
            gathered += found
        else:
            files.append(path)
    return gathered + in_named_files(files, expected)


def _in_folder(path: Path, expected: Expected) -> FoundWork:
    name, entries, roster = clean_name(path.name), list_folder(path), expected.roster
    if found := from_an_lms(FileListing(name, entries, path.stat().st_mtime), expected):
        return found
    if plain.names_anyone(entries, roster):
        return plain.gathered(entries, roster)
    is_handout = plain.is_a_handout(entries, expected.assignment)
    if plain.is_known(name, roster) or is_handout or plain.is_made_of(entries, expected.files):
        return FoundWork([plain.arrival(name, entries, roster)])
    found = plain.gathered(entries, roster)
    only = found.arrivals[0].entries if len(found.arrivals) == 1 else ()
    if len(only) == 1 and is_zip(only[0].path) and "/" not in only[0].path and not only[0].refusal:
        return _in_zip(path / only[0].path, expected, alone=False) or found
    return found


def _in_zip(path: Path, expected: Expected, alone: bool) -> FoundWork | None:
    """Return what a zip of the whole class holds, or None if it is one student's own."""
    name = plain.stem(clean_name(path.name))
    if plain.is_known(name, expected.roster) or not path.is_file():
        return None
    try:
        entries = ZipSource(path.open("rb"), path.name, DOWNLOAD_FILES).entries()
    except (Unreadable, OSError):
        if alone:
            raise
        return None  # loading it as a student's will say what is wrong

    found = from_an_lms(FileListing(name, entries, path.stat().st_mtime, is_zip=True), expected)
    # A zip among other paths is never a plain class: its owner could put work in others' names.
    found = found or (_plain_class(entries, expected) if alone else None)
    if found is None:
        return None
    sizes = (sum(entry.size for entry in arrival.entries) for arrival in found.arrivals)
    total = sum(size for size in sizes if size <= 2 * SUBMISSION_BYTES)  # the rest are never read
    if total > max(_ANY_EXPANSION_BYTES, DOWNLOAD_EXPANSION * path.stat().st_size):
        raise Unreadable(f"{path} unpacks to over {DOWNLOAD_EXPANSION} times its size.")
    return found


def _plain_class(entries: list[ListedFile], expected: Expected) -> FoundWork | None:
    """Read a zip as a plain folder, unless it is more likely one student's own."""
    roster, inside = expected.roster, (unwrap(entries) or ("", entries))[1]
    for level in (entries, inside):
        if plain.names_anyone(level, roster):
            return plain.gathered(level, roster)
    if any(plain.is_made_of(level, expected.files) for level in (entries, inside)):
        return None
    found = plain.gathered(inside, roster)
    is_own = len(found.arrivals) <= 1 or plain.has_self_check(inside) or plain.sole_work(inside)
    return None if is_own else found
