"""`nbgrader autograde`: the engine grades our assignments, and nbgrader the others."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from nbgrader.utils import rmtree
from traitlets import import_item

from ...course import Course
from ...course.creation import bundled_course
from ...engine.batch import grade_all
from ...errors import CourseError, NumgradeError, Unreadable, UsageError
from ...gradebook.roster import file_name
from ...judging.records import Record, TaskResult
from ...judging.text import printable
from ...loading.notebooks import read_notebook
from ...loading.submissions import Submission
from ...sandbox.client import CannotConfine
from ...sandbox.kernels import prove_confinement
from ..handing_in import submission_in, why_ungraded
from .confining import Confinement
from .download import OWN_FILES
from .marked import marked_notebook
from .shown import shown_cells
from .template import NotebookTemplate, Takeover, takeover_of
from .withdrawing import reinstate, withdraw

_WAY_OUT = "In nbgrader, --unconfined is `c.Numgrade.unconfined = True` in nbgrader_config.py."


@dataclass(frozen=True)
class Settings:
    """What `nbgrader_config.py` says.

    `inside` is any path in the course. `confinement` is None if students' code runs unconfined.
    """

    inside: Path
    confinement: Confinement | None
    jobs: int | None


def convert_notebooks(converter: Any, settings: Settings) -> None:
    """Stand in for the method of that name of nbgrader's `Autograde`."""
    place = converter.coursedir
    failures: list[str] = []
    try:
        with Gradebook(place.db_url, place.course_id) as book:
            for assignment, folders in _submitted(converter).items():
                takeover = takeover_of(book, assignment, settings.inside, place)
                if takeover is None:
                    continue
                for folder in folders.values():
                    converter.assignments.pop(folder, None)
                notebooks = [template.notebook for template in takeover.templates]
                if takeover.problem or any(fnmatch(name, place.notebook_id) for name in notebooks):
                    failures += _Batch(converter, book, assignment, takeover, folders).run(settings)
        try:
            if converter.assignments and settings.confinement:
                prove_confinement(settings.confinement.hidden, bundled_course() / "course.toml")
        except CannotConfine as error:
            failures.append(f"The ordinary assignments were not graded. {error} {_WAY_OUT}")
        else:
            Autograde.convert_notebooks(converter)
    finally:
        for where in settings.confinement.cut_off if settings.confinement else ():
            failures += _hold_failed_tests(place, *where)
        for failure in failures:
            converter.log.error("%s", failure)
    if failures:
        raise NbGraderException("\n".join(failures))


def private_paths(converter: Any, inside: Path) -> list[Path]:
    """Return what students' code must not read: both courses, the exchange and Jupyter's tokens."""
    exchange, place = Exchange(parent=converter), converter.coursedir
    paths = [place.root, exchange.root, exchange.cache, jupyter_runtime_dir(), bundled_course()]
    steps = ("source", "submitted", "autograded", "feedback")
    paths += [os.path.join(place.root, getattr(place, f"{step}_directory")) for step in steps]
    with suppress(UsageError):
        paths.append(Course.find(inside).root)
    return [Path(path).resolve() for path in paths]


def _hold_failed_tests(place: Any, notebook: str, assignment: str, student: str) -> Iterator[str]:
    """Leave to a person the points that a notebook may have lost for want of the network."""
    with Gradebook(place.db_url, place.course_id) as book:
        grades = book.find_submission_notebook(notebook, assignment, student).grades
        failed = [g for g in grades if g.auto_score is not None and g.auto_score < g.max_score]
        for grade in failed:
            _await_mark(grade)
        book.db.commit()
    if failed:
        yield (
            f"No score yet for the tests that {student} failed in {assignment}: {notebook}.ipynb "
            "tried to use the network, which is closed. Mark them in formgrader. If the assignment "
            f"needs the network, put `c.Numgrade.network = [{assignment!r}]` in "
            "nbgrader_config.py, and run autograde with --force."
        )


def _await_mark(grade: Any) -> None:
    grade.auto_score, grade.needs_manual_grade = None, grade.manual_score is None


def _submitted(converter: Any) -> dict[str, dict[str, str]]:
    """Return the chosen folders by assignment and student, also those that hold no notebook."""
    place = converter.coursedir
    found: dict[str, dict[str, str]] = defaultdict(dict)
    pattern = place.format_path(place.submitted_directory, place.student_id, place.assignment_id)
    for folder in sorted(filter(os.path.isdir, glob.glob(pattern))):
        ids = converter.init_single_notebook_resources(f"{folder}/any.ipynb")["nbgrader"]
        found[ids["assignment"]][ids["student"]] = folder
    return found


class _Batch:
    """One assignment's submissions. The engine works ahead while nbgrader records each result."""

    def __init__(
        self,
        converter: Any,
        book: Gradebook,
        assignment: str,
        takeover: Takeover,
        folders: dict[str, str],
    ) -> None:
        self._converter, self._book, self._place = converter, book, converter.coursedir
        self._assignment, self._takeover, self._folders = assignment, takeover, folders
        self._notebooks = [f"{template.notebook}.ipynb" for template in takeover.templates]
        self._source = self._folder(self._place.source_directory, ".")
        self._under_way: dict[str, Submission] = {}
        self._prose: set[str] = set()
        for notebook in self._notebooks:
            with suppress(OSError, Unreadable):  # then no HTML is let through
                cells = read_notebook(notebook, (self._source / notebook).read_bytes()).cells
                self._prose |= {cell.text for cell in cells if cell.kind != "code"}
        self._exporter = NotebookExporter(parent=converter, config=converter.config)
        for step in _recording_steps(converter.autograde_preprocessors):
            self._exporter.register_preprocessor(step)

    def run(self, settings: Settings) -> Iterator[str]:
        """Grade, and yield a line for each failure."""
        confinement = settings.confinement
        hidden = confinement.hidden if confinement else ()
        try:
            if self._takeover.problem:
                raise CourseError(self._takeover.problem)
            course, name = Course.find(settings.inside), self._takeover.name
            if source := course.assignment(name).source:  # or its starters would replace their work
                self._converter.exclude_overwriting[self._assignment] = list(source.plan.modules)
            work = self._submissions()
            records = grade_all(course, name, work, settings.jobs, not confinement, hidden=hidden)
            with closing(records):
                for _, record in records:
                    if reason := self._settle(course, record):
                        yield f"No grade for {record.student} in {self._assignment}: {reason}"
        except NumgradeError as error:
            advice = f" {_WAY_OUT}" * isinstance(error, CannotConfine)
            yield f"The grading of {self._assignment} stopped: {error}{advice}"

    def _submissions(self) -> Iterator[Submission]:
        for student, folder in self._folders.items():
            self._turn_to(student)
            try:
                if not self._converter.init_destination(self._assignment, student):
                    continue
            except Exception as error:  # as on a timestamp that it cannot read
                submission = Submission(student, {}, self._blame(error))
            else:
                self._converter.run_pre_convert_hook()
                submission = submission_in(Path(folder), student, OWN_FILES)
            self._under_way[student] = submission
            yield submission

    def _settle(self, course: Course, record: Record) -> str | None:
        """Record a grade, or leave none and return why."""
        student, submission = record.student, self._under_way.pop(record.student)
        kept = course.private / "nbgrader" / self._assignment / f"{file_name(student)}.json"
        if record.status != "graded":
            self._withdraw(student, kept)
            return why_ungraded(record)
        results = self._takeover.results(record)
        try:
            self._record(submission, results, kept)
        except BaseException as error:  # half a record would read as a zero, or as an old score
            self._withdraw(student, kept)
            if not isinstance(error, Exception):
                raise
            return self._blame(error)
        return None

    def _blame(self, error: Exception) -> str:
        self._converter.log.debug("The cause of the next failure:", exc_info=error)
        # nbgrader's own report of a bad timestamp fails, and hides the cause behind that failure.
        cause = error.__context__ if isinstance(error, AttributeError) else None
        return printable(f"nbgrader failed on it ({cause or error}). --debug shows where.")

    def _record(
        self, submission: Submission, results: list[dict[str, TaskResult]], kept: Path
    ) -> None:
        converter, student = self._converter, submission.student
        untouched = [name for name, data in submission.files.items() if self._is_ours(name, data)]
        paths = self._turn_to(student)
        converter.init_assignment(self._assignment, student)
        reinstate(self._book, self._assignment, student, kept)
        for template, path, own in zip(self._takeover.templates, paths, results, strict=True):
            file = os.path.basename(path)
            others = [notebook for notebook in self._notebooks if notebook != file]
            cells = shown_cells(submission.files, file, but=[*untouched, *others])
            notebook = marked_notebook(template, own, cells, self._prose)
            resources = converter.init_single_notebook_resources(path)
            converter.write_single_notebook(*self._exporter.from_notebook_node(notebook, resources))
            self._await_marks(student, template, own)
        converter.set_permissions(self._assignment, student)
        converter.run_post_convert_hook()

    def _await_marks(
        self, student: str, template: NotebookTemplate, results: dict[str, TaskResult]
    ) -> None:
        """Take back a score that nbgrader gave by itself where a person must give it."""
        for slot in template.slots:
            result = results.get(slot.name)
            if result and result.score is None and not slot.metadata["solution"]:
                self._book.db.rollback()  # nbgrader's other connections have written since
                where = template.notebook, self._assignment, student
                _await_mark(self._book.find_grade(slot.name, *where))
                self._book.db.commit()

    def _withdraw(self, student: str, kept: Path) -> None:
        for step in (self._place.autograded_directory, self._place.feedback_directory):
            if (folder := self._folder(step, student)).is_dir():
                rmtree(str(folder))
        withdraw(self._book, self._assignment, student, kept)

    def _turn_to(self, student: str) -> list[str]:
        """Have the converter see the notebooks under their proper names, and return those paths."""
        paths = [os.path.join(self._folders[student], name) for name in self._notebooks]
        self._converter.notebooks = paths
        return paths

    def _is_ours(self, name: str, content: bytes) -> bool:
        """Is this one of the handout's scripts, untouched?"""
        path = self._source / name
        return name.endswith(".py") and os.path.isfile(path) and path.read_bytes() == content

    def _folder(self, step: str, student: str) -> Path:
        return Path(self._place.format_path(step, student, self._assignment))


def _recording_steps(steps: list[Any]) -> list[Any]:
    """Return the course's steps from the saving of scores on. Those before it run the notebook."""
    for i, step in enumerate(steps):
        found = import_item(step) if isinstance(step, str) else step
        if issubclass(found if isinstance(found, type) else type(found), SaveAutoGrades):
            return steps[i:]
    return [SaveAutoGrades, AssignLatePenalties]
