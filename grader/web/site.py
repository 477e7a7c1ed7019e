"""What a running server keeps in memory. Everything that matters is in the gradebook."""

from dataclasses import dataclass, field
from pathlib import Path

from ..copies import ClassComparison
from ..limits import MB
from .access import Links
from .answers import AnswerCache
from .jobs import Jobs

UPLOAD_BYTES = 4096 * MB


@dataclass(frozen=True)
class ServedCourse:
    """One course, as it is served. `url` is where other markers reach it."""

    root: Path
    links: Links
    url: str
    unconfined: bool = False
    answers: AnswerCache = field(default_factory=AnswerCache)
    jobs: Jobs = field(default_factory=Jobs)
    # For each work's id: what was compared, and the result.
    comparisons: dict[int, tuple[object, ClassComparison]] = field(default_factory=dict)
