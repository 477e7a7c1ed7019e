"""`numgrade demo`: a new course, and its sample class graded and reported."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from ..course import Course
from ..course.creation import create_course
from ..gradebook import Gradebook
from ..gradebook.grading import Run
from ..integrations.downloads.grading import grade_paths
from ..reports import Reports, write_reports
from ..sandbox.client import CannotConfine, check_platform
from .terminal import progress


@dataclass(frozen=True)
class Demo:
    course: Course
    assignment: str
    samples: Path
    run: Run
    reports: Reports
    confined: bool


def run_demo(folder: Path | None) -> Demo:
    """Make a course in `folder`, or in a new `numgrade-demo`, and grade the samples in it."""
    check_platform(confine=False)
    if folder is None:
        names = (f"numgrade-demo{f'-{n}' * (n > 1)}" for n in itertools.count(1))
        folder = next(Path(name) for name in names if not Path(name).exists())
    course = create_course(folder)
    samples = min(course.root.glob("assignments/*/samples"))
    name, confined = samples.parent.name, True
    try:
        run = grade_paths(course, name, [samples], progress=progress)
    except CannotConfine:  # the samples are our own code, so they need no sandbox
        confined = False
        run = grade_paths(course, name, [samples], progress=progress, unconfined=True)
    with Gradebook.open(course) as book:
        return Demo(course, name, samples, run, write_reports(book, book.work(name)), confined)
