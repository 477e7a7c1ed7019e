"""`numgrade demo`: a new course, with one sample class graded and another ready to mark by hand."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from ..course import Course
from ..course.course import read_toml
from ..course.creation import create_course
from ..gradebook import Gradebook
from ..gradebook.grading import GradingRun
from ..handouts import HandoutCell, forms
from ..integrations.downloads.grading import grade_paths
from ..loading.written import PLACEHOLDER, marker
from ..reports import Reports, write_reports
from ..sandbox.client import CannotConfine, check_platform
from .terminal import progress

TO_MARK = "overfitting"
_ITS_FILES = Path(__file__).with_name("demo_class")


@dataclass(frozen=True)
class Demo:
    course: Course
    assignment: str
    samples: Path
    run: GradingRun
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
    to_mark = add_class_to_mark(course)
    grade_paths(course, TO_MARK, [to_mark], progress=progress, unconfined=not confined)
    with Gradebook.open(course) as book:
        return Demo(course, name, samples, run, write_reports(book, book.work(name)), confined)


def add_class_to_mark(course: Course) -> Path:
    """Write an assignment with a written question, and return the folder of its sample class."""
    samples = course.root / "assignments" / TO_MARK / "samples"
    samples.mkdir(parents=True)
    (samples.parent / "tasks.py").write_bytes((_ITS_FILES / "tasks.py.txt").read_bytes())
    for student, work in read_toml(_ITS_FILES / "samples.toml").items():
        written = HandoutCell("written", f"{marker('why')}\n{work['why'] or PLACEHOLDER}")
        cells = [
            HandoutCell("given", "import numpy as np"),
            HandoutCell("answer", work["code"]),
            written,
        ]
        (samples / f"{student}.ipynb").write_text(forms.notebook(cells))
    return samples
