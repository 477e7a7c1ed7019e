"""Gradebooks filled with ready-made results, for what needs no engine."""

import json
from contextlib import contextmanager

from grader.course import Course
from grader.gradebook import Delivery, Gradebook, final_grades
from grader.gradebook.roster import Student
from grader.judging.records import Check, Record, TaskResult
from grader.loading.submissions import Submission

POINTS = {"code": 8.0, "why": 2.0}


def result(student, code, why=2.0):
    """Return a record out of 10. With `code` None it is unreadable; with "error", our fault."""
    if code is None:
        return Record(student, "needs_attention", None, 10.0, ("The file is empty.",))
    written = TaskResult("why", why, 2.0, ())
    if code == "error":
        tasks = (TaskResult("code", None, 8.0, (Check("correctness", "error"),)), written)
        return Record(student, "needs_attention", None, 10.0, ("tasks.py:3: fault",), tasks)
    tasks = (TaskResult("code", code, 8.0, ()), written)
    return Record(student, "graded", code + (why or 0), 10.0, tasks=tasks)


def add(course, student, code, why=2.0, source="lms", kind="assignment", **delivery):
    """Store one more attempt at `sums`."""
    student = Student(student) if isinstance(student, str) else student
    with Gradebook.open(course) as book:
        work = book.begin(kind, "sums", "Sums", POINTS)
        count = len(book.attempts(work).get(student.id, ()))
        files = {"sums.py": f"# attempt {count}".encode()}
        attempt = book.receive(
            work, student, Submission(student.id, files), Delivery(source, **delivery)
        )
        book.store(attempt, result(student.id, code, why), {})


def grades(course, settings="", adjustments="", quiz=False):
    """Return the final grades of `sums` under these decisions, by student."""
    (course.root / "course.toml").write_text(settings, "utf-8")
    (course.root / "adjustments.csv").write_text(adjustments, "utf-8")
    with Gradebook.open(Course(course.root)) as book:
        return {grade.student.id: grade for grade in final_grades(book, book.work("sums", quiz))}


@contextmanager
def opened(course, author=None):
    """Yield the gradebook, and `sums` in it."""
    with Gradebook.open(Course(course.root), author=author) as book:
        yield book, book.begin("assignment", "sums", "Sums", POINTS)


def hand_in(book, student, code, why, delivery=None, regraded_to=None):
    """Store and grade a script that earns `code` points, and the written answer `why`.

    `book` is an open gradebook, or its course.
    """
    if isinstance(book, Course):
        with Gradebook.open(Course(book.root)) as own:
            return hand_in(own, student, code, why, delivery, regraded_to)
    cells = [("code", f"points = {code}"), ("markdown", why)]
    notebook = {
        "nbformat": 4,
        "metadata": {},
        "cells": [{"cell_type": kind, "metadata": {}, "source": text} for kind, text in cells],
    }
    submission = Submission(student, {"sums.ipynb": json.dumps(notebook).encode()})
    code = code if regraded_to is None else regraded_to
    tasks = (
        TaskResult("code", code, 8.0, ()),
        TaskResult("why", None if why else 0.0, 2.0, (), answer=why),
    )
    with book.entry(f"grade {student}"):
        work = book.begin("assignment", "sums", "Sums", POINTS)
        attempt = book.receive(work, Student(student), submission, delivery or Delivery())
        book.store(attempt, Record(student, "graded", code, 10.0, tasks=tasks), {})
    return attempt
