"""What both systems share: work that comes as one folder, and no way to leave a score blank."""

from collections.abc import Collection
from pathlib import Path

from ..errors import Unreadable
from ..intake.entries import list_folder
from ..intake.unpacking import unpack
from ..judging.text import points, printable
from ..records import Record
from ..submissions import Submission


def submission_in(folder: Path, student: str, but: Collection[str] = ()) -> Submission:
    """Return the work in `folder` as `numgrade grade` reads it, less the system's own files."""
    try:
        return Submission(student, unpack(e for e in list_folder(folder) if e.path not in but))
    except (Unreadable, OSError) as error:
        return Submission(student, {}, str(error))


def why_ungraded(record: Record) -> str:
    """Return one line, for the instructor alone, on why `record` has no score."""
    scores = [f"{points(score)} by the {by}" for by, score in record.scores_by_variant.items()]
    either = [f"It would score {', and '.join(scores)}."] * bool(scores)
    return printable(" ".join([*record.notes, *either]))
