"""Taking a submission out of nbgrader's gradebook, which would show a 0 for one with no grade.

What people had entered for it waits in a file, and goes back when the submission is next graded.
"""

import json
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry

from ...course import stored_json, write_atomically

FORMAT = 1
_BY_HAND = {"grades": ("manual_score", "extra_credit"), "comments": ("manual_comment",)}


def withdraw(book: Gradebook, assignment: str, student: str, kept: Path) -> None:
    """Remove a submission, after saving its extension, flag, marks and comments in `kept`."""
    with suppress(MissingEntry):
        submission = _find(book, assignment, student)
        entered = _read(kept)
        for key, (row, field) in _fields(submission).items():
            value = getattr(row, field)
            if value is not None and value is not False:
                entered[key] = value.total_seconds() if field == "extension" else value
        if entered:
            write_atomically(kept, json.dumps({"format": FORMAT, "entered": entered}).encode())
        book.remove_submission(assignment, student)


def reinstate(book: Gradebook, assignment: str, student: str, kept: Path) -> None:
    """Give a submission back what `withdraw` saved, except where something newer was entered."""
    if not (entered := _read(kept)):
        return
    for key, (row, field) in _fields(_find(book, assignment, student)).items():
        present = getattr(row, field)
        if key in entered and (present is None or present is False):
            value = entered[key]
            setattr(row, field, timedelta(seconds=value) if field == "extension" else value)
    book.db.commit()
    kept.unlink()


def _find(book: Gradebook, assignment: str, student: str) -> Any:
    book.db.rollback()  # nbgrader's other connections have written since this one last read
    return book.find_submission(assignment, student)


def _fields(submission: Any) -> dict[str, tuple[Any, str]]:
    """Return each row and column that a person may fill in, under a name that outlasts the row."""
    fields = {"extension": (submission, "extension")}
    for notebook in submission.notebooks:
        fields[f"{notebook.name}/flagged"] = notebook, "flagged"
        for table, names in _BY_HAND.items():
            for row in getattr(notebook, table):
                fields |= {f"{notebook.name}/{row.name}/{name}": (row, name) for name in names}
    return fields


def _read(kept: Path) -> dict[str, Any]:
    if not kept.exists():
        return {}
    advice = "It holds marks given by hand: restore your backup, or delete it."
    with stored_json(kept, FORMAT, advice) as stored:
        return dict(stored["entered"])
