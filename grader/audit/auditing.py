"""One run of `numgrade audit`: what is to be proved, spread over the cores."""

import functools
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from ..course import Course
from ..engine.batch import cores
from ..engine.engine import Engine
from ..errors import CourseError, NumgradeError, UsageError, unknown
from ..quiz.audit import audit_question
from ..quiz.questions import question_names
from ..quiz.quizzes import load_quiz, quiz_names
from ..sandbox.client import NeedsWSL
from .arguments import audit_arguments
from .cases import audit_cases
from .handout import audit_handout
from .imported import audit_tests
from .margins import audit_accuracy, audit_timing
from .mutation import audit_mutants
from .report import Report

Job = Callable[[], Report]
_MEMORY_BYTES = 4 << 30  # a mutant may ask for any amount


def plan(course: Course, name: str | None, seeds: int) -> list[Job]:
    """Return the jobs for an assignment, a quiz, a question or `assignment.task`; or for all."""
    course.ensure_secret()  # before two workers could each make one
    assignments, quizzes = course.assignment_names, quiz_names(course)
    questions = question_names(course)
    first, _, task = (name or "").partition(".")
    if name and first not in (*assignments, *quizzes, *questions):
        known = {*assignments, *quizzes, *questions}
        raise UsageError(unknown("assignment, quiz or question", first, known))
    jobs: list[Job] = []
    for assignment in (a for a in assignments if name is None or a == first):
        jobs += _assignment_jobs(course, assignment, task, seeds)
    if task:
        return jobs
    asked = {
        q for quiz in quizzes if name in (None, quiz) for q in load_quiz(course, quiz).questions
    }
    chosen = [question for question in questions if name in (None, question) or question in asked]
    return jobs + [functools.partial(_question, course, question) for question in chosen]


def reports(jobs: list[Job], workers: int | None = None) -> Iterator[Report]:
    """Yield each job's report, in order."""
    pool = ProcessPoolExecutor(workers or cores(), initializer=_prepare_worker)
    try:
        yield from (future.result() for future in [pool.submit(job) for job in jobs])
    except BrokenProcessPool as error:
        raise NumgradeError(
            "The course's code crashed the interpreter during the audit."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _assignment_jobs(course: Course, name: str, only: str, seeds: int) -> list[Job]:
    try:
        assignment = course.assignment(name)
    except CourseError as error:
        return [functools.partial(Report, name, [], [str(error)])]
    tasks = [task.name for task in assignment.tasks]
    if only and only not in tasks:
        raise UsageError(unknown(f"task in {name}", only, tasks))
    jobs: list[Job] = [
        functools.partial(_task, course, name, t, seeds) for t in tasks if only in ("", t)
    ]
    wholes = [_tests, _handout] if assignment.source else [_handout]
    return jobs if only else jobs + [functools.partial(whole, course, name) for whole in wholes]


def _tests(course: Course, name: str) -> Report:
    with _reporting(f"{name}'s tests") as report:
        audit_tests(course, name, report)
    return report


def _handout(course: Course, name: str) -> Report:
    with _reporting(f"{name}'s handout") as report:
        audit_handout(course, name, report)
    return report


def _task(course: Course, assignment: str, name: str, seeds: int) -> Report:
    task = next(task for task in course.assignment(assignment).tasks if task.name == name)
    with _reporting(f"{assignment}.{name}") as report:
        audit_cases(task, course.secret, seeds, report)
        if task.accuracy_check:
            audit_accuracy(task, course.secret, seeds, report)
        if not task.variable:
            audit_arguments(task, course.secret, report)
            audit_mutants(task, course.root, report)
        if task.timing_check:
            with Engine(course, assignment, unconfined=True) as engine:
                audit_timing(engine, task, report)
    return report


def _question(course: Course, name: str) -> Report:
    with _reporting(f"question {name}") as report:
        report.problems += audit_question(course, name)
    return report


@contextmanager
def _reporting(subject: str) -> Iterator[Report]:
    report = Report(subject)
    try:
        yield report
    except CourseError as error:
        report.problems.append(str(error))
    except NeedsWSL:
        report.problems.append("What only the engine can show was not audited: that needs WSL.")


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and quietly
    with open(os.devnull, "wb") as nowhere:  # LAPACK prints its complaints about mutants
        os.dup2(nowhere.fileno(), 1)
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, hard))
