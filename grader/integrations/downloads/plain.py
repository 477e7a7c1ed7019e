"""Work that no LMS has named: each file or subfolder is one student, called by its stem."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...course.variants.stamps import folded
from ...errors import Unreadable
from ...gradebook.roster import Roster, Student
from ...limits import SUBMISSION_BYTES, SUBMISSION_FILES
from .attempts import Attempt
from .entries import Entry, is_code, is_zip

_SUFFIX = re.compile(r"(?<=.)(\.tar|\.py|\.ipynb)?\.[^.]*$", re.IGNORECASE)
_INSTRUCTORS = re.compile(
    r"(readme|licen[cs]e|requirements)\b.*|.*\.(csv|tsv|xlsx?|md|toml|ya?ml|pyz|log|np[yz])", re.I
)
_IMPORT = re.compile(rb"\b(?:from +\.?(\S{1,200}) +)?import +([^\r\n#;\"]{1,500})")
_MOST_HELPERS = 10  # with more scripts than these at its top, a folder is a class


def stem(name: str) -> str:
    """Return `ann.lee` for `ann.lee.py`, and `ann` for `ann.tar.gz`."""
    return _SUFFIX.sub("", name).strip() or name


def attempt(student: str, where: str, entries: Iterable[Entry]) -> Attempt:
    return Attempt(Student(student), "plain", where, tuple(entries))


def attempts(entries: list[Entry], roster: Roster | None) -> tuple[list[Attempt], list[str]]:
    """Return each student's attempt, and the files that are plainly the instructor's own."""
    found, skipped = [], []
    for files in _by_student(entries).values():
        name = _student(files[0].path)
        loose = all("/" not in entry.path for entry in files)
        theirs = loose and all(_INSTRUCTORS.fullmatch(e.path) for e in files)
        if theirs and not (roster and roster.find(name)):
            skipped += [entry.path for entry in files]
        else:
            found.append(attempt(name, files[0].path.partition("/")[0], files))
    return found, skipped


def _student(path: str) -> str:
    folder, slash, _ = path.partition("/")
    return folder if slash else stem(path)


def _by_student(entries: list[Entry]) -> dict[str, list[Entry]]:
    students = defaultdict(list)
    for entry in entries:
        students[folded(_student(entry.path))].append(entry)
    return students


def names_anyone(entries: list[Entry], roster: Roster) -> bool:
    """Is any file or subfolder called after a student on the roster?"""
    return any(map(roster.find, _by_student(entries)))


def has_self_check(entries: list[Entry]) -> bool:
    return any(entry.path == "check.pyz" for entry in entries)


def is_a_handout(entries: list[Entry], assignment: str | None) -> bool:
    """Is this folder one student's copy of the handout, and not a class?"""
    stems = {_student(entry.path) for entry in entries if is_code(entry.path) or is_zip(entry.path)}
    if assignment is None or not (len(stems) == 1 or has_self_check(entries)):
        return False
    return sole_work(entries) == assignment


def sole_work(entries: list[Entry]) -> str | None:
    """Return the stem of the one notebook or script at the top, if all other code only helps it."""
    code = [e for e in entries if is_code(e.path) or is_zip(e.path)]
    top = {entry.path: entry for entry in code if "/" not in entry.path}
    if not 0 < len(top) <= _MOST_HELPERS:
        return None
    stems = {_student(entry.path) for entry in code}
    stems -= {f"test_{name}" for name in stems}
    for entry in top.values():
        stems -= _imported(entry) - {stem(entry.path)}
    return stems.pop() if len(stems) == 1 else None


def with_imports(named: list[Entry], siblings: Mapping[str, Entry]) -> list[Entry]:
    """Return `named`, and those of `siblings` (by module name) that they import, however deep."""
    files = {entry.path: entry for entry in named}
    pending = list(named) if siblings else []
    while pending and len(files) <= SUBMISSION_FILES:
        for module in _imported(pending.pop()):
            if (helper := siblings.get(module)) and helper.path not in files:
                files[helper.path] = helper
                pending.append(helper)
    return list(files.values())


def _imported(entry: Entry) -> set[str]:
    """Return the top-level modules that a script or a notebook seems to import.

    This reads text, not syntax, so that it works on broken code and on a notebook's JSON.
    """
    try:
        data = entry.read(SUBMISSION_BYTES) if is_code(entry.path) else b""
    except Unreadable:
        return set()  # loading the attempt will say why
    lines = data.replace(b"\\n", b"\n")
    listed = (module or names for module, names in _IMPORT.findall(lines))
    parts = (part for names in listed for part in names.decode(errors="replace").split(","))
    return {match[0] for part in parts if (match := re.search(r"\w+", part))}
