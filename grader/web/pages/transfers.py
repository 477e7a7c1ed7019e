"""What comes in and goes out: downloads to grade, exports, and rubrics for another term."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, mkdtemp

from flask import Blueprint, Response, abort, request, send_from_directory, url_for

from ...errors import NumgradeError, UsageError
from ...gradebook import Grade
from ...gradebook.grading import GradingRun
from ...gradebook.tabular.workbooks import WORKBOOKS
from ...integrations.downloads.grading import grade_paths
from ...integrations.exports import export_grades, export_term
from ...integrations.quiz_formats import quiz_systems
from ...integrations.systems import offering
from ...phrases import counted, tally
from ...quiz.marking import mark_quiz
from ...quiz.scanning import require_extra
from ..context import book, changed, course, page, site, to_save, typed, work_with
from ..jobs import Job
from ..rubrics import read_rubrics, rubric_table

routes = Blueprint("transfers", __name__)

_TABLES = (".csv", ".tsv", *WORKBOOKS)
_BRIEF_SECONDS = 20


@routes.post("/grade")
def grade() -> Response:
    """Grade the uploaded files. A table among them is the roster, or Moodle's worksheet."""
    name, here, unconfined = typed("name"), course(), site().unconfined
    here.folder(name)

    def run(job: Job, uploads: list[Path]) -> list[str]:
        tables = [path for path in uploads if path.suffix.lower() in _TABLES]
        if len(tables) > 1:
            raise UsageError(f"Give one roster or worksheet, not {len(tables)} tables.")
        paths, roster = [path for path in uploads if path not in tables], next(iter(tables), None)
        return run_lines(
            grade_paths(
                here, name, paths, roster=roster, unconfined=unconfined, progress=job.progress
            )
        )

    return show_job(_start(f"Grading {name}", url_for("term.home"), run))


@routes.post("/responses")
def mark_responses() -> Response:
    """Mark a quiz from one table of responses, or from scans of its answer sheets."""
    name, here = typed("name"), course()

    def run(job: Job, uploads: list[Path]) -> list[str]:
        tables = [path for path in uploads if path.suffix.lower() in _TABLES]
        if not uploads or (tables and len(uploads) > 1):
            raise UsageError("Give one table of responses, or scans of the answer sheets.")
        if tables:
            marked = mark_quiz(here, name, tables[0], systems=quiz_systems().values())
        else:
            require_extra()
            from ...quiz.scanning.run import scan_quiz

            marked = scan_quiz(here, name, uploads, progress=job.progress)
        return [_counted(marked.grades), *marked.notices]

    return show_job(_start(f"Marking {name}", url_for("term.home"), run))


def run_lines(run: GradingRun) -> list[str]:
    """Return what to say of a run of grading."""
    return [_counted(run.grades), *run.summary()]


def _counted(grades: list[Grade]) -> str:
    return f"{tally(Counter[str](grade.standing for grade in grades)) or 'No students'}."


def regrade(name: str, message: str) -> Response:
    """Grade what is out of date, after a doubt was settled. Only a long wait gets its own page."""
    here, unconfined = course(), site().unconfined

    def run(job: Job) -> Iterable[str]:
        return grade_paths(here, name, unconfined=unconfined, progress=job.progress).summary()

    job = site().jobs.start(f"Grading {name}", url_for("attention.doubts"), run)
    is_done = job.ended.wait(_BRIEF_SECONDS) and not job.error
    return changed(message, None if is_done else url_for("transfers.job", number=job.number))


@routes.post("/export")
@routes.post("/work/<int:id>/export")
def export(id: int | None = None) -> Response:
    work, here = None if id is None else work_with(id), course()
    system, column, archive = typed("system"), typed("column") or None, "archive" in request.form
    feedback = [each for each in offering("feedback") if each == typed("feedback")]
    if system and system not in offering("grades"):
        abort(400)

    def run(job: Job, uploads: list[Path]) -> Iterator[str]:
        if system and len(uploads) != 1:
            raise UsageError(f"Choose the file of grades that {system.title()} gave you.")
        files = {system: uploads[0]} if system else {}
        if work is None:
            done = export_term(here, files, job.results)
        else:
            done = export_grades(
                here,
                work.name,
                quiz=work.kind == "quiz",
                files=files,
                column=column,
                feedback=feedback,
                archive=archive,
                out=job.results,
            )
        return (line.replace(f"{job.results}{os.sep}", "") for line in done.lines)

    back = url_for("term.work", id=id) if work else url_for("term.home")
    return show_job(_start(f"Exporting {work.label if work else 'the term'}", back, run))


@routes.get("/job/<int:number>")
def job(number: int) -> Response:
    job = _job(number)
    is_done = job.ended.is_set()
    files = sorted(path.name for path in job.results.iterdir()) if is_done else []
    return page("job.html", title=job.title, job=job, is_done=is_done, files=files)


@routes.get("/job/<int:number>/<name>")
def result(number: int, name: str) -> Response:
    return send_from_directory(_job(number).results, name, as_attachment=True)


@routes.get("/work/<int:id>/rubrics.csv")
def rubrics(id: int) -> Response:
    work = work_with(id)
    return to_save(rubric_table(book(), work), f"{work.label}-rubrics.csv")


@routes.post("/work/<int:id>/rubrics.csv")
def reuse_rubrics(id: int) -> Response:
    with TemporaryDirectory(prefix="numgrade-") as folder:
        uploads = _uploads(Path(folder))
        if not uploads:
            raise UsageError("Choose a file of rubrics.")
        try:
            added = read_rubrics(book(), work_with(id), uploads[0])
        except NumgradeError as error:
            raise UsageError(str(error).replace(f"{folder}{os.sep}", "")) from None
    return changed(f"Added {counted(added, 'rubric item')}.")


def _start(title: str, back: str, work: Callable[[Job, list[Path]], Iterable[str]]) -> Job:
    """Start a job on the request's files, which are deleted when it ends."""
    folder = Path(mkdtemp(prefix="numgrade-"))

    def run(job: Job) -> list[str]:
        try:
            return [line.replace(f"{folder}{os.sep}", "") for line in work(job, uploads)]
        except NumgradeError as error:
            raise NumgradeError(str(error).replace(f"{folder}{os.sep}", "")) from None
        finally:
            shutil.rmtree(folder)

    try:
        uploads = _uploads(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return site().jobs.start(title, back, run)


def show_job(job: Job) -> Response:
    """Answer a form by going to the page of the job that it started."""
    job.ended.wait(0.5)  # a quick job needs no progress bar
    return changed("", url_for("transfers.job", number=job.number))


def _uploads(folder: Path) -> list[Path]:
    """Save the request's files under their own names, which may say whose work they are."""
    paths: dict[Path, None] = {}
    for upload in request.files.getlist("files"):
        if not upload.filename:  # nothing was chosen
            continue
        name = PureWindowsPath(upload.filename).name  # without any folder, by either slash
        if name in ("", "..") or "\0" in name:
            raise UsageError(f"{upload.filename[:80]!r} cannot be the name of a file.")
        if folder / name in paths:
            raise UsageError(f"Two of the files are called {name}. Zip their folders instead.")
        upload.save(folder / name)
        paths[folder / name] = None
    return list(paths)


def _job(number: int) -> Job:
    started = site().jobs.started
    if not 1 <= number <= len(started):
        raise UsageError("The server has been restarted since. The log shows what was stored.")
    return started[number - 1]
