"""One student's page. Its template is never given what is for the instructor alone."""

from contextlib import suppress
from dataclasses import dataclass, replace

from ..errors import Unreadable
from ..gradebook import Grade, Gradebook, Work
from ..judging.records import Place, TaskResult
from ..loading.cells import read_sources
from .pages import render
from .plots import comparison
from .quizzes import questions_of

_FRAMES = 3  # the innermost, of a long chain of calls
_CONTEXT = 2  # lines on either side of the failing one


@dataclass(frozen=True)
class Line:
    number: int
    code: str


def student_page(book: Gradebook, work: Work, grade: Grade) -> bytes:
    """Return a self-contained page, in UTF-8, that may be given to this student."""
    questions = questions_of(book, work, grade)
    # Someone who may yet be asked what they meant must not have seen the key.
    withheld = questions and grade.standing != "graded"
    tasks = [] if withheld else [_for_student(task) for task in grade.record.tasks]
    places = {place for task in tasks for check in task.checks for place in check.places}
    files = book.files(grade.attempt) if places and grade.attempt else {}
    return render(
        "student.html",
        course=book.course.title,
        title=work.title,
        student=grade.student,
        standing=grade.standing,
        score=grade.score,
        max_score=grade.max_score,
        subtotal=grade.subtotal,
        penalty=grade.penalty,
        lateness=grade.lateness,
        adjustment=grade.adjustment,
        files=list(grade.attempt.files) if grade.attempt else [],
        attempt=grade.attempts.index(grade.attempt) + 1 if grade.attempt else 0,
        attempts=len(grade.attempts),
        tasks=tasks,
        questions=questions,
        excerpts=_excerpts(places, files),
        comparison=comparison,
    )


def _for_student(task: TaskResult) -> TaskResult:
    checks = tuple(replace(c, detail="", places=c.places[-_FRAMES:]) for c in task.checks)
    return replace(task, checks=checks, fingerprint=None)


def _excerpts(places: set[Place], files: dict[str, bytes]) -> dict[Place, list[Line]]:
    """Return the lines around each place; only its own if the files do not show them."""
    cells: dict[tuple[str, int | None], str] = {}
    with suppress(Unreadable):
        if files:
            cells = {(cell.file, cell.number): cell.text for cell in read_sources(files).cells}
    excerpts = {}
    for place in places:
        lines = cells.get((place.file, place.cell), "").split("\n")
        near = range(max(1, place.line - _CONTEXT), min(len(lines), place.line + _CONTEXT) + 1)
        if place.line not in near or not lines[place.line - 1].strip().startswith(place.code):
            excerpts[place] = [Line(place.line, place.code)]
            continue
        filled = [number for number in near if lines[number - 1].strip()] or [place.line]
        excerpts[place] = [Line(n, lines[n - 1]) for n in range(filled[0], filled[-1] + 1)]
    return excerpts
