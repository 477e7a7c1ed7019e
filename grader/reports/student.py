"""One student's page. Its template is never given what is for the instructor alone."""

import functools
import inspect
from contextlib import suppress
from dataclasses import replace

from ..errors import CourseError, UsageError
from ..gradebook import Grade, Gradebook, Work
from ..judging.records import AnswerCell, TaskResult
from ..quiz.marking import scanned_pictures
from ..quiz.pictures import data_url
from .excerpts import OwnFiles
from .pages import render
from .quizzes import questions_of


def student_page(book: Gradebook, work: Work, grade: Grade) -> bytes:
    """Return a self-contained page, in UTF-8, that may be given to this student."""
    questions = questions_of(book, work, grade)
    # Someone who may yet be asked what they meant must not have seen the key.
    tasks = () if questions and grade.standing != "graded" else grade.record.tasks
    lines = {task: mark.lines for task, mark in grade.marks.items() if mark.lines}
    shows_files = lines or any(t.cells or any(c.places for c in t.checks) for t in tasks)
    files = OwnFiles(book.files(grade.attempt) if shows_files and grade.attempt else {})
    by_hand = any(task.answer is not None for task in tasks)
    return render(
        "student.html",
        course=book.course.title,
        title=work.title,
        student=grade.student,
        group=grade.group,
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
        tasks=[_for_student(task, files) for task in tasks],
        questions=questions,
        prompts=prompts_of(book, work.name) if by_hand and work.kind == "assignment" else {},
        sheets=_sheets(book, grade) if work.kind == "quiz" else [],
        rubric=grade.rubric,
        line_comments=lines,
        excerpts_of=files.of_check,
        excerpt_for=files.of_comment,
    )


@functools.lru_cache(maxsize=1)
def prompts_of(book: Gradebook, name: str) -> dict[str, str]:
    """Return the text of each question that is marked by hand, read once for an open gradebook."""
    with suppress(CourseError, UsageError):  # pages can be written while the course is in mid-edit
        written = book.course.assignment(name).written
        return {question.name: inspect.cleandoc(question.prompt) for question in written}
    return {}


def _sheets(book: Gradebook, grade: Grade) -> list[str]:
    """Return the pages of a scanned answer sheet, as `data:` URLs."""
    # A sheet whose owner is in doubt may be somebody else's.
    pictures = scanned_pictures(book, grade.attempt) if grade.record.tasks else {}
    return [data_url("image/jpeg", pictures[name]) for name in pictures if name.startswith("page ")]


def _for_student(task: TaskResult, files: OwnFiles) -> TaskResult:
    checks = tuple(replace(check, detail="") for check in task.checks)
    cells = tuple(
        AnswerCell(cell.kind, cell.text, pictures=tuple(files.saved_pictures(cell.text)))
        for cell in task.cells
    )
    return replace(task, checks=checks, fingerprint=None, repair=None, cells=cells)
