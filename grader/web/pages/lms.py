"""Pulling work from the course's LMS, and pushing grades back after a preview."""

from flask import Blueprint, Response, request, url_for

from ...integrations import live
from ..context import course, site, typed, work_with
from ..jobs import Job
from .transfers import run_lines, show_job

routes = Blueprint("lms", __name__)


@routes.post("/pull")
def pull() -> Response:
    name, here, unconfined = typed("name"), course(), site().unconfined

    def run(job: Job) -> list[str]:
        return run_lines(live.pull(here, name, unconfined=unconfined, progress=job.progress))

    return show_job(site().jobs.start(f"Pulling {name}", url_for("term.home"), run))


@routes.post("/work/<int:id>/preview")
def preview(id: int) -> Response:
    work, here, overwrite = work_with(id), course(), request.form.get("overwrite")
    action = url_for("lms.push", id=id, overwrite=overwrite)

    def run(job: Job) -> list[str]:
        plan = live.plan_push(here, work.name, work.kind == "quiz", bool(overwrite))
        if plan.count:
            job.push_url, job.version = action, plan.version
        return plan.lines

    title = f"What pushing {work.label} would change"
    return show_job(site().jobs.start(title, url_for("term.work", id=id), run))


@routes.post("/work/<int:id>/push")
def push(id: int) -> Response:
    work, here, version = work_with(id), course(), request.form["version"]
    is_quiz, overwrite = work.kind == "quiz", "overwrite" in request.args

    def run(job: Job) -> list[str]:
        return live.push(here, work.name, is_quiz, overwrite, version, job.progress).lines

    return show_job(site().jobs.start(f"Pushing {work.label}", url_for("term.work", id=id), run))
