"""The instructor's pages: the class report, and the written answers by question."""

import statistics
from contextlib import suppress
from dataclasses import dataclass

from ..course import Course
from ..errors import CourseError, UsageError
from ..gradebook import Work
from ..gradebook.adjustment_rows import COLUMNS, USUAL_COLUMNS, adjustments_path
from ..gradebook.tabular import Dialect, header_key, read_table, table_bytes
from ..quiz.marking import Analysis
from .pages import render
from .plots import histogram
from .quizzes import shown_question
from .summary import Answer, Summary


@dataclass(frozen=True)
class Question:
    name: str
    prompt: str
    points: float
    unmarked: list[Answer]
    marked: list[Answer]
    rows: str  # for adjustments.csv, with the scores left blank


def class_page(
    course: Course, work: Work, summary: Summary, overtaken: int, analysis: Analysis | None
) -> bytes:
    """Return the class report, which links to the students' pages."""
    scores = summary.scores
    return render(
        "class.html",
        course=course.title,
        title=work.title,
        work=work,
        summary=summary,
        overtaken=overtaken,
        shown_question=shown_question,
        analysis=analysis if analysis and analysis.students else None,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        histogram=histogram(scores, work.max_score),
    )


def answers_page(course: Course, work: Work, summary: Summary) -> bytes:
    """Return every answer to each written question, those without a mark first."""
    prompts = {}
    with suppress(CourseError, UsageError):  # answers can be marked while the course is in mid-edit
        if work.kind == "assignment":
            prompts = {q.name: q.prompt for q in course.assignment(work.name).written}
    questions = []
    for name, answers in summary.answers.items():
        unmarked = [answer for answer in answers if answer.mark is None]
        marked = [answer for answer in answers if answer.mark is not None]
        points, rows = summary.tasks[name].max_score, _blank_rows(course, work, name, unmarked)
        questions.append(Question(name, prompts.get(name, ""), points, unmarked, marked, rows))
    return render("answers.html", course=course.title, title=work.title, questions=questions)


def _blank_rows(course: Course, work: Work, question: str, answers: list[Answer]) -> str:
    """Return a row for each answer, in the columns of the instructor's own file if they serve."""
    path, header, delimiter = adjustments_path(course.root), list(USUAL_COLUMNS), ","
    if path and path.stat().st_size:
        table = read_table(path, COLUMNS)
        if all(table.columns(name) for name in (work.kind, "task", "score")):
            header, delimiter = list(table.header), table.dialect.delimiter
    known = {work.kind: work.name, "task": question}
    cells = ({**known, "student": answer.person.id} for answer in answers)
    rows = [[row.get(header_key(column)) for column in header] for row in cells]
    return table_bytes([header, *rows], Dialect(delimiter, "utf-8")).decode()
