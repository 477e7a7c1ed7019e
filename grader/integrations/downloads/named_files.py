"""Files that were named one by one: whose each is, and which scripts beside it belong to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from glob import escape
from pathlib import Path

from ...gradebook.names import letters
from ...limits import SUBMISSION_FILES
from . import plain
from .arrivals import Arrival, Expected, FileListing, FoundWork
from .entries import ListedFile, clean_name, file_entry
from .layouts import from_an_lms

_HELPER = re.compile(r"help|util|tool|common|lib(rary)?$|^my_|func|module|model", re.IGNORECASE)


def in_named_files(paths: list[Path], expected: Expected) -> FoundWork:
    """Return the hand-ins in these files, each with the helpers that it imports."""
    folders = defaultdict(list)
    for path in paths:
        folders[path.parent].append(file_entry(str(path), clean_name(path.name)))
    stems = Counter(s for named in folders.values() for s in {plain.stem(e.path) for e in named})
    gathered = FoundWork()
    for folder, named in folders.items():
        found = from_an_lms(FileListing("", named), expected)
        if found is None:
            found = plain.gathered(named, expected.roster)
            scripts = _other_scripts(folder, named, expected)
            for index, arrival in enumerate(found.arrivals):
                is_theirs = len(found.arrivals) == 1 and _names_it(folder, arrival, stems, expected)
                if is_theirs:
                    name = clean_name(folder.name)
                    arrival = plain.arrival(name, arrival.entries, expected.roster)
                found.arrivals[index] = _with_helpers(arrival, scripts, is_theirs, expected)
        gathered += found
    return gathered


def _names_it(folder: Path, arrival: Arrival, stems: Counter[str], expected: Expected) -> bool:
    """Is it the folder that names the student, as in `ann/regression.py` and `*/solution.py`?"""
    name = arrival.claim.id
    if plain.is_known(name, expected.roster) or (folder / "course.toml").exists():
        return False
    if plain.is_known(clean_name(folder.name), expected.roster) or stems[name] > 1:
        return True
    if letters(re.sub(r" ?\(\d+\)$", "", name)) == letters(expected.assignment or ""):
        return True
    others = (path.parent for path in folder.parent.glob("*/" + escape(arrival.entries[0].path)))
    return plain.names_work(name, expected.assignment) and any(each != folder for each in others)


def _other_scripts(
    folder: Path, named: list[ListedFile], expected: Expected
) -> dict[str, ListedFile]:
    """Return a folder's scripts by module name, except those that are some student's own work."""
    taken = {plain.stem(entry.path) for entry in named}
    scripts = {clean_name(path.stem): path for path in folder.glob("*.py")}
    return {
        module: file_entry(str(path), module + ".py")
        for module, path in scripts.items()
        if module not in taken and not plain.is_known(module, expected.roster)
    }


def _with_helpers(
    arrival: Arrival, scripts: Mapping[str, ListedFile], in_own_folder: bool, expected: Expected
) -> Arrival:
    """Add the scripts that the work imports, however deep, unless one may be a classmate's."""
    files = {entry.path: entry for entry in arrival.entries}
    pending = list(arrival.entries) if scripts else []
    while pending and len(files) <= SUBMISSION_FILES:
        for module in sorted(plain.imported(pending.pop()) & scripts.keys()):
            helper = scripts[module]
            if not in_own_folder and _may_be_a_classmates(module, helper, expected):
                return replace(
                    arrival,
                    problem=f"{arrival.entries[0].path} imports {helper.path}, which answers this "
                    "assignment and may be a classmate's. If both are one student's, put them in a "
                    "folder with that student's id, and grade it. If not, grade the two together.",
                )
            if helper.path not in files:
                files[helper.path] = helper
                pending.append(helper)
    return replace(arrival, entries=tuple(files.values()))


def _may_be_a_classmates(module: str, script: ListedFile, expected: Expected) -> bool:
    if _HELPER.search(module) or plain.names_work(module, expected.assignment):
        return False
    return bool(plain.defined(plain.code_in(script)) & set(expected.tasks))
