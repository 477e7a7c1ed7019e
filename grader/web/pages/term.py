"""The term, each assignment and quiz in it, the log, and the markers' links."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from flask import Blueprint, Response, request, url_for

from ...errors import NumgradeError
from ...gradebook import Grade, LogEntry, Work, final_grades, rubric
from ...gradebook.staleness import overtaken_in_term
from ...gradebook.term import term_grades
from ...gradebook.undoing import current_log, undo_and_describe
from ...integrations.live import site_title
from ...integrations.systems import offering
from ...reports.instructor import class_page
from ...reports.summary import ClassSummary
from ...reports.term import term_page
from ..context import book, changed, course, page, render, site, typed, visitor, work_with

routes = Blueprint("term", __name__)

_LOG_ROWS = 200


@dataclass
class WorkProgress:
    """Where one assignment or quiz stands. With an `error`, its grades could not be read."""

    work: Work
    grades: list[Grade] = field(default_factory=list)
    error: str = ""

    @property
    def standings(self) -> Counter[str]:
        return Counter(grade.standing for grade in self.grades)

    @property
    def unmarked(self) -> Counter[str]:
        """For each question, the answers that need a mark. A team's counts once."""
        wanted = {
            (doubt.task, grade.attempt.id)
            for grade in self.grades
            for doubt in grade.doubts
            if doubt.kind in ("unmarked", "confirm") and doubt.task and grade.attempt
        }
        return Counter(task for task, _ in wanted)

    @property
    def written(self) -> set[str]:
        """The questions that only a person can mark."""
        outlines = (grade.attempt.outline for grade in self.grades if grade.attempt)
        tasks = (task for outline in outlines if outline for task in outline.tasks)
        return {task.name for task in tasks if task.score is None and not task.checks}

    @property
    def short(self) -> Counter[str]:
        """For each question, the students who have less than all its points."""
        tasks = (task for grade in self.grades for task in grade.record.tasks)
        return Counter(t.name for t in tasks if t.score is not None and t.score < t.max_score)


def progress_of(work: Work) -> WorkProgress:
    try:
        return WorkProgress(work, list(final_grades(book(), work, records=False)))
    except NumgradeError as error:  # one broken file must not hide the rest of the term
        return WorkProgress(work, error=str(error))


@routes.get("/")
def home() -> Response:
    works = book().works()
    graded = {(work.kind, work.name) for work in works}
    built = sorted(path.name for path in course().private.glob("quizzes/[!.]*"))
    return page(
        "home.html",
        title="To mark" if visitor().name else "The term",
        works=[progress_of(work) for work in reversed(works)],
        ungraded=[name for name in course().assignment_names if ("assignment", name) not in graded],
        unmarked_quizzes=[name for name in built if ("quiz", name) not in graded],
        running=[job for job in site().jobs.started if not job.ended.is_set()],
        systems=offering("grades"),
        lms=site_title(course()),
    )


@routes.get("/work/<int:id>")
def work(id: int) -> Response:
    work = work_with(id)
    return page(
        "work.html",
        title=work.title,
        progress=progress_of(work),
        rubrics=rubric(book(), work),
        systems=offering("grades"),
        lms=site_title(course()),
        feedback_systems=offering("feedback"),
    )


@routes.get("/work/<int:id>/report")
def report(id: int) -> Response:
    summary = ClassSummary(book(), work_with(id))
    for grade in final_grades(book(), summary.work):
        summary.add(grade, url_for("student.work", id=id, student=grade.student.id))
    return Response(class_page(summary, url_for("term.work", id=id), render))


@routes.get("/grades")
def grades() -> Response:
    term = term_grades(book())
    term.refuse_if_empty()
    edited = overtaken_in_term(course(), term)
    return Response(
        term_page(course(), term, lambda s: url_for("student.term", student=s), edited, render)
    )


@routes.get("/log")
def log() -> Response:
    def likeness(entry: LogEntry) -> tuple[str, str]:
        return entry.author, re.sub("(: mark .*) for .*", r"\1", entry.summary)

    before = request.args.get("before", type=int)
    entries = [e for e in reversed(current_log(book())) if before is None or e.id < before]
    runs = [list(run) for _, run in groupby(entries[:_LOG_ROWS], likeness)]
    older = entries[_LOG_ROWS - 1].id if len(entries) > _LOG_ROWS else None
    return page("log.html", title="The log", runs=runs, older=older)


@routes.post("/undo/<int:entry>")
def undo(entry: int) -> Response:
    return changed("\n".join(undo_and_describe(book(), entry)))


@routes.get("/markers")
def markers() -> Response:
    links = {v.name: f"{site().url}/{v.token}/" for v in site().links.visitors() if v.name}
    return page("markers.html", title="Markers", links=links, port=request.environ["SERVER_PORT"])


@routes.post("/markers/add")
def add_marker() -> Response:
    site().links.add(typed("name"))
    return changed(f"Send {typed('name')} their link.")


@routes.post("/markers/withdraw")
def withdraw_marker() -> Response:
    site().links.withdraw(typed("name"))
    return changed(f"The link of {typed('name')} no longer works. Their marks stay.")
