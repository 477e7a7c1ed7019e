"""Reading an earlier term's submissions, to look for copies of them."""

from collections.abc import Iterator
from pathlib import Path

from ..copies import remember_earlier
from ..course import Course
from ..errors import UsageError
from ..gradebook import Gradebook, Work
from ..loading.submissions import Submission
from .downloads import Expected, gather


def add_earlier_term(book: Gradebook, work: Work, path: Path) -> None:
    """Remember the work in a download, a folder of submissions or another course's gradebook."""
    path = path.resolve()
    if path == book.course.root:
        raise UsageError(f"{path} is this course. Name an earlier term's course or download.")
    if (path / "course.toml").is_file():
        submissions = _in_course(Course(path), work.name)
    else:
        submissions = (
            arrival.load() for arrival in gather([path], Expected(assignment=work.name)).arrivals
        )
    if not remember_earlier(book, work, path.stem, submissions):
        raise UsageError(f"There are no scripts or notebooks in {path}.")


def _in_course(course: Course, name: str) -> Iterator[Submission]:
    with Gradebook.open(course) as book:
        if not (work := book.find("assignment", name)):
            raise UsageError(f"Nothing was graded for {name} in {course.root}.")
        for student, attempts in book.attempts(work).items():
            yield Submission(student, book.files(attempts[-1]))
