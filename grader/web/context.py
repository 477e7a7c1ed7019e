"""What every page needs of the request in hand, and the two ways in which it can answer."""

import functools
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from flask import Response, current_app, g, jsonify, request, send_file, url_for

from ..copies import ClassComparison
from ..course import Course
from ..errors import NumgradeError, UsageError
from ..gradebook import Grade, Gradebook, Work, final_grade
from ..reports.pages import environment
from .access import VISITOR, Links, Visitor
from .answers import AnswerCache
from .jobs import Jobs
from .notebooks import highlighted

LONGEST_TEXT = 2000  # characters in a comment, a reason or a rubric item
_ADVICE = re.compile(r"`numgrade (serve|confirm)|in adjustments\.csv")


@dataclass(frozen=True)
class ServedCourse:
    """What a running server keeps in memory. `url` is where other markers reach it."""

    root: Path
    links: Links
    url: str
    unconfined: bool = False
    answers: AnswerCache = field(default_factory=AnswerCache)
    jobs: Jobs = field(default_factory=Jobs)
    # For each work's id: what was compared, and the result.
    comparisons: dict[int, tuple[object, ClassComparison]] = field(default_factory=dict)


def site() -> ServedCourse:
    return current_app.config["SITE"]


def visitor() -> Visitor:
    return request.environ[VISITOR]


def course() -> Course:
    """Return the course as it is now: its settings may have been edited since the last request."""
    if "course" not in g:
        g.course = Course(site().root)
    return g.course


def book() -> Gradebook:
    """Return the gradebook, which stays open until the request ends."""
    if "book" not in g:
        g.book = g.resources.enter_context(Gradebook.open(course(), author=visitor().name))
    return g.book


def work_with(id: int) -> Work:
    for work in book().works():
        if work.id == id:
            return work
    raise UsageError("That assignment or quiz is no longer in the gradebook.")


def grade_as_drawn(work: Work) -> Grade:
    """Return the grade that a form is about, unless new work has come since it was drawn."""
    grade = final_grade(book(), work, request.form["student"])
    if request.form["latest"] != str(grade.attempts[-1].id if grade.attempts else 0):
        raise NumgradeError("Their work has changed since this page was drawn. Reload it.")
    return grade


@contextmanager
def checking_input() -> Iterator[None]:
    """Turn the gradebook's refusal of a typed value into a message beside the form."""
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)[:1].upper() + str(error)[1:]) from None


def typed(name: str) -> str:
    """Return what was typed into a field of the form."""
    return checked_text(request.form.get(name, ""))


def checked_text(text: str) -> str:
    text = text.replace("\r\n", "\n").strip().encode(errors="replace").decode()
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"That is over the limit of {LONGEST_TEXT:,} characters.")
    return text


def page(template: str, **values: Any) -> Response:
    """Answer with a page."""
    return Response(render(template, **values))


def render(template: str, **values: Any) -> bytes:
    """Fill in one of our templates, or one of the reports', within the server's frame."""
    shared = {"course": g.get("title", "numgrade"), "url": url_for, "visitor": visitor()}
    text = _environment().get_template(template).render(shared | values, longest_text=LONGEST_TEXT)
    return text.encode(errors="replace")


def to_save(content: bytes, name: str) -> Response:
    """Answer with a file that the browser saves. It never shows it, so nothing in it can run."""
    name = "".join(c if c.isprintable() else "_" for c in name)
    return send_file(io.BytesIO(content), "application/octet-stream", True, name)


def changed(message: str, location: str | None = None) -> Response:
    """Answer a form, once its change is stored. The browser draws `location`, or its page again."""
    return jsonify(message=message, location=location)


def _cause(message: str) -> str:
    """Return a doubt without its advice on files and commands, for which a page has buttons."""
    sentences = re.split(r"(?<=\.) (?=[A-Z])", message)
    return " ".join(s for s in sentences if not _ADVICE.search(s)) or message


@functools.cache
def _environment() -> jinja2.Environment:
    reports = environment()
    assert reports.loader
    # Our page.html stands in for the reports' own, which it extends.
    ours = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    loaders = [ours, reports.loader, jinja2.PrefixLoader({"reports": reports.loader})]
    served = reports.overlay(loader=jinja2.ChoiceLoader(loaders), cache_size=100)
    served.filters = reports.filters | {"highlighted": highlighted, "cause": _cause}
    return served
