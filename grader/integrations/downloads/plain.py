"""Work that no LMS has named: each file or subfolder is one student, called by its stem."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from ...course.variants.stamps import folded
from ...errors import Unreadable
from ...gradebook.names import letters
from ...gradebook.roster import Roster, Student
from ...limits import SUBMISSION_BYTES
from .arrivals import Arrival, FoundWork
from .entries import ListedFile, is_code, is_zip

_SUFFIX = re.compile(r"(?<=.)(\.tar|\.py|\.ipynb)?\.[^.]*$", re.IGNORECASE)
_INSTRUCTORS = re.compile(
    r"(readme|licen[cs]e|requirements)\b.*|.*\.(csv|tsv|xlsx?|md|toml|ya?ml|pyz|log|np[yz])", re.I
)
_IMPORT = re.compile(rb"\b(?:from +\.?(\S{1,200}) +)?import +([^\r\n#;\"]{1,500})")
_DEFINITION = re.compile(rb"""\b(?:def|class) +(\w{1,200})|(?:^|")(\w{1,200}) *=[^=]""", re.M)
_WORK_WORD = re.compile(
    r"(my)?(hw|homework|assignment|lab|ps|pset|problemset|project|exercises?|week|sheet|solutions?"
    r"|submission|answers?|work|main|code|notebook|starter|untitled)\d*"
)
_MOST_HELPERS = 10  # with more scripts than these at its top, a folder is a class


def stem(name: str) -> str:
    """Return `ann.lee` for `ann.lee.py`, and `ann` for `ann.tar.gz`."""
    return _SUFFIX.sub("", name).strip() or name


def arrival(name: str, entries: Iterable[ListedFile], roster: Roster) -> Arrival:
    """Return the work of the student or the group of this name."""
    members = () if roster.find(name) else tuple(roster.members(name))
    group = members[0].group if members else ""
    return Arrival(Student(name), tuple(entries), group=group, members=members)


def gathered(entries: list[ListedFile], roster: Roster) -> FoundWork:
    """Return each student's work, and the files that are plainly the instructor's own."""
    work, skipped = {}, []
    for files in _by_student(entries).values():
        name = _student(files[0].path)
        loose = all("/" not in entry.path for entry in files)
        if loose and all(_INSTRUCTORS.fullmatch(e.path) for e in files) and not roster.find(name):
            skipped += [entry.path for entry in files]
        else:
            work[name] = files
    ids = _ids_within([name for name in work if not is_known(name, roster)], roster)
    return FoundWork([arrival(ids.get(name, name), work[name], roster) for name in work], skipped)


def _ids_within(names: list[str], roster: Roster) -> dict[str, str]:
    """Find the ids in `lab_3_1001` and `lab_3_1002`: names that differ in one word, an id."""
    split = [re.split("[_ -]", name) for name in names]
    if len(set(map(len, split))) != 1:
        return {}
    differing = [words for words in zip(*split, strict=True) if len(set(words)) > 1]
    if len(differing) != 1 or 2 * sum(bool(roster.find(id)) for id in differing[0]) <= len(names):
        return {}
    return dict(zip(names, differing[0], strict=True))


def is_known(name: str, roster: Roster) -> bool:
    """Is this the name of a student or of a group on the roster?"""
    return bool(roster.find(name) or roster.members(name))


def names_work(name: str, assignment: str | None) -> bool:
    """Is this what work is called, such as `hw3` or the assignment's name, and so no person?"""
    return bool(_WORK_WORD.fullmatch(letters(name))) or (
        assignment is not None and letters(name) == letters(assignment)
    )


def _student(path: str) -> str:
    folder, slash, _ = path.partition("/")
    return folder if slash else stem(path)


def _by_student(entries: list[ListedFile]) -> dict[str, list[ListedFile]]:
    students = defaultdict(list)
    for entry in entries:
        students[folded(_student(entry.path))].append(entry)
    return students


def names_anyone(entries: list[ListedFile], roster: Roster) -> bool:
    """Is any file or subfolder called after a student or a group on the roster?"""
    return bool(roster) and any(is_known(name, roster) for name in _by_student(entries))


def has_self_check(entries: list[ListedFile]) -> bool:
    return any(entry.path == "check.pyz" for entry in entries)


def is_a_handout(entries: list[ListedFile], assignment: str | None) -> bool:
    """Is this folder one student's copy of the handout, and not a class?"""
    stems = {_student(entry.path) for entry in entries if is_code(entry.path) or is_zip(entry.path)}
    if assignment is None or not (len(stems) == 1 or has_self_check(entries)):
        return False
    return sole_work(entries) == assignment


def is_made_of(entries: list[ListedFile], handout: Collection[str]) -> bool:
    """Is all the code in this folder in the files and folders of an imported `handout`?"""
    tops = {entry.path.partition("/")[0] for entry in entries if is_code(entry.path)}
    return bool(tops) and tops <= {path.partition("/")[0] for path in handout}


def sole_work(entries: list[ListedFile]) -> str | None:
    """Return the stem of the one notebook or script at the top, if all other code only helps it."""
    code = [e for e in entries if is_code(e.path) or is_zip(e.path)]
    top = {entry.path: entry for entry in code if "/" not in entry.path}
    if not 0 < len(top) <= _MOST_HELPERS:
        return None
    stems = {_student(entry.path) for entry in code}
    stems -= {f"test_{name}" for name in stems}
    for entry in top.values():
        stems -= imported(entry) - {stem(entry.path)}
    return stems.pop() if len(stems) == 1 else None


def code_in(entry: ListedFile) -> bytes:
    """Return a script, or a notebook's JSON with its lines broken, for a search by pattern.

    Unlike parsing, that works on broken code.
    """
    try:
        return entry.read(SUBMISSION_BYTES).replace(b"\\n", b"\n") if is_code(entry.path) else b""
    except Unreadable:
        return b""  # loading the work will say why


def imported(entry: ListedFile) -> set[str]:
    """Return the top-level modules that a script or a notebook seems to import."""
    listed = (module or names for module, names in _IMPORT.findall(code_in(entry)))
    parts = (part for names in listed for part in names.decode(errors="replace").split(","))
    return {match[0] for part in parts if (match := re.search(r"\w+", part))}


def defined(code: bytes) -> set[str]:
    """Return the names that some code seems to define."""
    return {b"".join(names).decode() for names in _DEFINITION.findall(code)}
