"""A submission as plain data, so that it can come from a folder, a zip or a gradebook alike."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Submission:
    """One student's files, by relative path with forward slashes.

    `problem` says why the files could not be gathered; such a submission needs attention.
    `variant` settles a doubt: it is the one of `Record.scores_by_variant` that was chosen.
    """

    student: str
    files: Mapping[str, bytes]
    problem: str | None = None
    variant: str = ""
