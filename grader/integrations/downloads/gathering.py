"""From the paths on a command line to every student's attempts."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...course.variants.stamps import folded
from ...errors import Unreadable, UsageError
from ...gradebook.roster import Roster
from ...limits import MB, SUBMISSION_BYTES
from . import plain
from .attempts import Attempt, Gathered
from .entries import (
    DOWNLOAD_FILES,
    Entry,
    ZipSource,
    clean_name,
    file_entry,
    is_zip,
    list_folder,
    unwrap,
)
from .layouts import Found, from_an_lms
from .matching import match

DOWNLOAD_EXPANSION = 200  # times a zip's own size, for what it unpacks to
_ANY_EXPANSION_BYTES = 1024 * MB  # below this, nobody minds


def gather(
    paths: Iterable[Path], roster: Roster | None = None, assignment: str | None = None
) -> Gathered:
    """Return the attempts in some files, folders and downloads, reading as little as it can.

    `assignment` picks the folder in nbgrader's `submitted/`, and tells a student's own folder from
    a class's. One student's bad file is that attempt's `problem`; only a download that cannot be
    read at all raises an error.
    """
    paths = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    attempts: list[Attempt] = []
    skipped: list[str] = []
    for found, left_out in _find(paths, roster, assignment):
        attempts += found
        skipped += left_out
    if roster is not None:
        attempts = match(attempts, roster)
    present = {attempt.student.id for attempt in attempts}
    missing = tuple(student for student in roster or () if student.id not in present)
    return Gathered(tuple(_in_order(attempts)), missing, tuple(skipped))


def _find(paths: list[Path], roster: Roster | None, assignment: str | None) -> Iterator[Found]:
    files = []
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"There is no file or folder at {path}.")
        if path.is_dir():
            yield _in_folder(path, roster, assignment)
        elif found := is_zip(path.name) and _in_zip(path, roster, assignment, len(paths) == 1):
            yield found
        else:
            files.append(path)
    yield from _in_named_files(files, roster, assignment)


def _in_folder(path: Path, roster: Roster | None, assignment: str | None) -> Found:
    name, entries = clean_name(path.name), list_folder(path)
    if found := from_an_lms(name, entries, roster, assignment):
        return found
    if roster and plain.names_anyone(entries, roster):
        return plain.attempts(entries, roster)
    if (roster and roster.find(name)) or plain.is_a_handout(entries, assignment):
        return [plain.attempt(name, name, entries)], []
    attempts, skipped = plain.attempts(entries, roster)
    only = attempts[0].entries if len(attempts) == 1 else ()
    if len(only) == 1 and is_zip(only[0].path) and "/" not in only[0].path and not only[0].refusal:
        return _in_zip(path / only[0].path, roster, assignment, False) or (attempts, skipped)
    return attempts, skipped


def _in_zip(path: Path, roster: Roster | None, assignment: str | None, alone: bool) -> Found | None:
    """Return what a zip of the whole class holds, or None if it is one student's own."""
    name = plain.stem(clean_name(path.name))
    if (roster and roster.find(name)) or not path.is_file():
        return None
    try:
        entries = ZipSource(path.open("rb"), path.name, DOWNLOAD_FILES).entries()
    except (Unreadable, OSError):
        if alone:
            raise
        return None  # loading it as a student's will say what is wrong

    found = from_an_lms(name, entries, roster, assignment) or _plain_class(entries, roster, alone)
    if found is None:
        return None
    sizes = (sum(entry.size for entry in attempt.entries) for attempt in found[0])
    total = sum(size for size in sizes if size <= 2 * SUBMISSION_BYTES)  # the rest are never read
    if total > max(_ANY_EXPANSION_BYTES, DOWNLOAD_EXPANSION * path.stat().st_size):
        raise Unreadable(f"{path} unpacks to over {DOWNLOAD_EXPANSION} times its size.")
    return found


def _plain_class(entries: list[Entry], roster: Roster | None, alone: bool) -> Found | None:
    """Read a zip as a plain folder, unless it is more likely one student's own.

    A zip among other paths is never a class: its owner could put work in others' names.
    """
    if not alone:
        return None
    inside = (unwrap(entries) or ("", entries))[1]
    for level in (entries, inside):
        if roster and plain.names_anyone(level, roster):
            return plain.attempts(level, roster)
    found = plain.attempts(inside, roster)
    is_own = len(found[0]) <= 1 or plain.has_self_check(inside) or plain.sole_work(inside)
    return None if is_own else found


def _in_named_files(
    paths: list[Path], roster: Roster | None, assignment: str | None
) -> Iterator[Found]:
    """Yield the attempts in files that were named one by one, with the helpers that they import."""
    folders = defaultdict(list)
    for path in paths:
        folders[path.parent].append(file_entry(str(path), clean_name(path.name)))
    stems = Counter(s for named in folders.values() for s in {plain.stem(e.path) for e in named})
    for folder, named in folders.items():
        if found := from_an_lms("", named, roster, assignment):
            yield found
            continue
        attempts, skipped = plain.attempts(named, roster)
        helpers = _helpers_in(folder, named, roster)
        for index, attempt in enumerate(attempts):
            name, outer = attempt.student.id, clean_name(folder.name)
            # As in `*/solution.py`, where it is the folder that names the student.
            by_folder = roster.find(outer) if roster else stems[name] > 1
            if by_folder and len(attempts) == 1 and not (roster and roster.find(name)):
                name = outer
            entries = plain.with_imports(list(attempt.entries), helpers)
            attempts[index] = plain.attempt(name, attempt.where, entries)
        yield attempts, skipped


def _helpers_in(folder: Path, named: list[Entry], roster: Roster | None) -> dict[str, Entry]:
    """Return a folder's scripts by module name, except those that are some student's own work."""
    taken = {plain.stem(entry.path) for entry in named}
    scripts = {clean_name(path.stem): path for path in folder.glob("*.py")}
    return {
        module: file_entry(str(path), module + ".py")
        for module, path in scripts.items()
        if module not in taken and not (roster and roster.find(module))
    }


def _in_order(attempts: list[Attempt]) -> Iterator[Attempt]:
    """Sort each student's attempts by the LMS's times or numbers, or else as they were found."""
    students = defaultdict(list)
    for attempt in attempts:
        students[folded(attempt.student.id)].append(attempt)
    for _, own in sorted(students.items()):
        if len({attempt.source for attempt in own}) == 1:
            if all(attempt.submitted for attempt in own):
                own.sort(key=lambda attempt: (attempt.submitted, attempt.serial or 0))
            elif all(attempt.serial for attempt in own):
                own.sort(key=lambda attempt: attempt.serial or 0)
        for order, attempt in enumerate(own):
            student = replace(attempt.student, id=own[0].student.id)
            yield replace(attempt, student=student, order=order)
