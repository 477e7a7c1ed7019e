"""Canvas's download: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...gradebook.roster import Student
from ..downloads.attempts import Attempt
from ..downloads.entries import Entry, is_code

NAME = re.compile(
    r"(?:(?P<name>[^/]*?)_)??(?P<late>LATE_|(?<=_)late_)?(?P<user>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))",
    re.DOTALL,
)
_RENUMBERED = re.compile(r"-\d{1,3}(?=\.[^./]+$)")  # Canvas's mark on a name that it has seen


def attempts(entries: list[Entry]) -> Iterator[Attempt]:
    """Yield the attempts in entries that all match `NAME`."""
    uploads = defaultdict(list)
    for entry in entries:
        if match := NAME.fullmatch(entry.path):
            uploads[match["user"]].append((match, entry.at(match["file"] or match["page"])))
    for user, files in uploads.items():
        files.sort(key=lambda upload: int(upload[0]["attachment"] or 0))
        yield from _attempts_of(Student(user, files[0][0]["name"] or "", canvas_id=user), files)


def _attempts_of(student: Student, files: list[tuple[re.Match[str], Entry]]) -> Iterator[Attempt]:
    """One download holds one attempt. Where several were unpacked together, a repeat starts one."""
    names = _original_names([entry.path for _, entry in files])
    current: dict[str, Entry] = {}
    fresh: set[str] = set()
    for index, (match, entry) in enumerate(files):
        name = names[entry.path]
        fresh.add(name)
        current[name] = entry.at(name)
        if name != entry.path and not is_code(name):
            current[entry.path] = entry  # `data-1.csv` may be its real name

        following = files[index + 1] if index + 1 < len(files) else None
        ends = following is None or bool(following[0]["late"]) != bool(match["late"])
        if ends or (following and names[following[1].path] in fresh):
            serial = int(match["attachment"]) if match["attachment"] else None
            entries, late = tuple(current.values()), bool(match["late"])
            yield Attempt(student, "canvas", match.string, entries, late=late, serial=serial)
            current, fresh = {} if ends else current, set()


def _original_names(paths: list[str]) -> dict[str, str]:
    """Map `helpers-1.py` back to `helpers.py`, but leave `part-1.py` beside `part-2.py`."""
    bare = {path: _RENUMBERED.sub("", path) for path in paths}
    counts = Counter(bare.values())
    return {
        path: name if counts[name] == 1 or (name in bare and is_code(name)) else path
        for path, name in bare.items()
    }
