"""The Flask application: its pages, who may see each, and what becomes of errors."""

from contextlib import ExitStack

from flask import Flask, Response, abort, g, jsonify, request
from werkzeug.exceptions import HTTPException

from ..errors import NumgradeError, UsageError
from ..limits import SUBMISSION_FILES
from .context import ServedCourse, course, page, visitor
from .jobs import OUR_FAULT
from .pages import attention, copies, lms, marking, rubrics, student, term, transfers

# Nothing is loaded from elsewhere, and only our own files run, whatever a student has written.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src data:; style-src 'self' 'unsafe-inline'; script-src 'self'; "
        "connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; form-action 'self'; "
        "base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # an address holds the token
    "Cache-Control": "no-store",
}


def create_app(site: ServedCourse) -> Flask:
    """Return the application, which must stand behind a `Gate`."""
    app = Flask(__package__)
    app.config.update(SITE=site, MAX_FORM_PARTS=10 * SUBMISSION_FILES)
    for module in (term, transfers, lms, marking, rubrics, attention, student, copies):
        app.register_blueprint(module.routes)
    app.before_request(_begin)
    app.after_request(_with_headers)
    app.teardown_request(lambda _: g.get("resources", ExitStack()).close())
    for kind in (NumgradeError, OSError, HTTPException):
        app.register_error_handler(kind, _refusal)
    return app


def _begin() -> None:
    g.resources = ExitStack()
    if request.endpoint in ("static", None):
        return
    is_marking = request.blueprint in ("marking", "rubrics") or request.endpoint == "term.home"
    if visitor().name and not is_marking:
        abort(403, "A marker's link is for marking. This needs the instructor's own link.")
    g.title = course().title


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _refusal(error: Exception) -> tuple[Response, int]:
    message, status = str(error), 400 if isinstance(error, UsageError) else 422
    if isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 400
    if status == 500:
        message = OUR_FAULT
    if request.method == "POST":
        return jsonify(error=message), status
    return page("refusal.html", title="This cannot be shown", message=message), status
