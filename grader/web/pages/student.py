"""One student: their attempts, their work, their feedback, and what is decided about them."""

from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, request

from ...errors import NumgradeError, UsageError
from ...gradebook import (
    Attempt,
    Grade,
    Mark,
    decide,
    final_grade,
    give_mark,
    mark_id,
    read_decisions,
)
from ...gradebook.term import term_grades
from ...judging.text import points
from ...reports import student_page
from ...reports.term import student_term_page
from ..answers import handle_of
from ..context import (
    book,
    changed,
    checking_input,
    course,
    grade_as_drawn,
    page,
    to_save,
    typed,
    work_with,
)
from ..notebooks import changes, whole_work
from ..rubrics import read_points

routes = Blueprint("student", __name__)


@routes.get("/student")
def term() -> Response:
    id = request.args.get("student", "")
    term = term_grades(book(), id)
    if not term.rows:
        raise UsageError(f"There is no student called {id!r}.")
    if "feedback" in request.args:
        return Response(student_term_page(course(), term, term.rows[0]))
    student = term.rows[0].student
    return page("person.html", title=student.name or student.id, term=term, row=term.rows[0])


@routes.get("/work/<int:id>/student")
def work(id: int) -> Response:
    work = work_with(id)
    decisions = read_decisions(book(), work, request.args.get("student", ""))
    grade = final_grade(book(), work, request.args.get("student", ""), decisions)
    if "feedback" in request.args:
        return Response(student_page(book(), work, grade))
    attempt = _chosen(grade)
    files = book().files(attempt) if attempt else {}
    place = grade.attempts.index(attempt) if attempt else 0
    before = book().files(grade.attempts[place - 1]) if place else None
    return page(
        "one_student.html",
        title=grade.student.name or grade.student.id,
        work=work,
        grade=grade,
        handle=handle_of(course().secret, grade.student.id),
        seen=mark_id(grade, ""),
        standing_extension=decisions.standing.get(grade.student.id, {}).get("extension"),
        time_of=decisions.time_of,
        zone=decisions.policy.zone,
        attempt=attempt,
        blocks=whole_work(files),
        changed_lines=None if before is None else changes(before, files),
    )


@routes.get("/work/<int:id>/file")
def file(id: int) -> Response:
    attempt = _chosen(final_grade(book(), work_with(id), request.args.get("student", "")))
    path = request.args.get("path", "")
    if attempt is None or path not in attempt.files:
        abort(404)
    return to_save(book().file(attempt.files[path]), PurePosixPath(path).name)


@routes.post("/work/<int:id>/extension")
def extension(id: int) -> Response:
    work = work_with(id)
    student, value = grade_as_drawn(work).student.id, _unless_taken_back("extension")
    with checking_input():
        scope = None if "standing" in request.form else work
        decide(book(), scope, student, "extension", value, reason=typed("reason"))
    return changed("The extension is given." if value else "The extension is taken back.")


@routes.post("/work/<int:id>/excusal")
def excusal(id: int) -> Response:
    work = work_with(id)
    student, excused = grade_as_drawn(work).student.id, "take back" not in request.form
    decide(book(), work, student, "excused", excused or None, reason=typed("reason"))
    return changed(f"{student} is {'excused' if excused else 'no longer excused'}.")


@routes.post("/work/<int:id>/override")
def override(id: int) -> Response:
    """Set the final score, or only leave a comment. The student reads the comment."""
    work = work_with(id)
    grade, taken_back = grade_as_drawn(work), "take back" in request.form
    score = None if taken_back or not typed("score") else read_points(typed("score"))
    mark = Mark("", score, comment="" if taken_back else typed("comment"))
    what = "no override" if score is None else f"override of {points(score)}"
    summary = f"{work.label}: {what} for {grade.student.id}"
    with book().entry(summary + f" ({mark.comment})" * bool(mark.comment)), checking_input():
        give_mark(book(), work, grade, mark, request.form.get("seen", 0, type=int))
    return changed("Stored." if score is None else f"The score is now {points(score)}.")


def _unless_taken_back(field: str) -> str | None:
    if "take back" in request.form:
        return None
    if not typed(field):
        raise NumgradeError("Type a span such as “2 days”, a new deadline, or “unlimited”.")
    return typed(field)


def _chosen(grade: Grade) -> Attempt | None:
    wanted = request.args.get("attempt", type=int)
    return next((attempt for attempt in grade.attempts if attempt.id == wanted), grade.attempt)
