"""What nbgrader and Gradescope share: work comes as a folder, and feedback goes back as text."""

import textwrap
from collections.abc import Collection
from pathlib import Path

from ..errors import Unreadable
from ..judging.records import Record, TaskResult
from ..judging.text import points, printable, task_text
from ..loading.submissions import Submission
from .downloads.entries import list_folder
from .downloads.unpacking import unpack

_WIDTH = 92  # their pages do not wrap text, and would hide the end of a hint


def submission_in(folder: Path, student: str, but: Collection[str] = ()) -> Submission:
    """Return the work in `folder` as `numgrade grade` reads it, less the system's own files."""
    try:
        return Submission(student, unpack(e for e in list_folder(folder) if e.path not in but))
    except (Unreadable, OSError) as error:
        return Submission(student, {}, str(error))


def feedback(result: TaskResult) -> str:
    """Return what a student reads of one task."""
    lines = []
    for line in task_text(result).encode(errors="replace").decode().splitlines():
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        lines += textwrap.wrap(line, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(lines) + "\n"


def why_ungraded(record: Record) -> str:
    """Return one line, for the instructor alone, on why `record` has no score."""
    scores = [f"{points(score)} by the {by}" for by, score in record.scores_by_variant.items()]
    either = [f"It would score {', and '.join(scores)}."] * bool(scores)
    return printable(" ".join([*record.notes, *either]))
