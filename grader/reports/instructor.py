"""The instructor's pages: the class report, and the answers to mark by hand, by question."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..course import Course
from ..gradebook import Gradebook, Work, final_grades
from ..gradebook.adjustment_rows import COLUMNS, USUAL_COLUMNS, adjustments_path
from ..gradebook.tabular import Dialect, header_key, read_table, table_bytes
from .excerpts import OwnFiles
from .pages import Render, render
from .plots import histogram
from .prose import ProseSetter
from .quizzes import shown_question
from .student import prompts_of
from .summary import ClassSummary, WrittenAnswer


@dataclass(frozen=True)
class WrittenQuestion:
    """A question that is marked by hand, with everybody's answers."""

    name: str
    prompt: str
    points: float
    unmarked: list[WrittenAnswer]
    marked: list[WrittenAnswer]
    rows: str  # for adjustments.csv, with the scores left blank


def summarise(book: Gradebook, work: Work, link: Callable[[str], str]) -> ClassSummary:
    """Return what `class_page` shows. `link` gives the address of a student's page, by id."""
    summary = ClassSummary(book, work)
    for grade in final_grades(book, work):
        summary.add(grade, link(grade.student.id))
    return summary


def class_page(
    summary: ClassSummary, marking: str = "answers.html", render: Render = render
) -> bytes:
    """Return the class report. `marking` is the address at which answers are marked by hand."""
    scores, work, analysis = summary.scores, summary.work, summary.analysis
    return render(
        "class.html",
        course=summary.book.course.title,
        title=work.title,
        work=work,
        summary=summary,
        marking=marking,
        shown_question=shown_question,
        overtaken=summary.overtaken,
        analysis=analysis if analysis and analysis.students else None,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        histogram=histogram(scores, work.max_score),
        excerpts_of=OwnFiles({}).of_check,
    )


def answers_page(summary: ClassSummary) -> bytes:
    """Return every answer to each written question, those without a mark first."""
    course, work = summary.book.course, summary.work
    prompts = prompts_of(summary.book, work.name) if work.kind == "assignment" else {}
    questions = []
    for name, answers in summary.answers.items():
        unmarked = [answer for answer in answers if answer.task.score is None]
        marked = [answer for answer in answers if answer.task.score is not None]
        points, rows = summary.tasks[name].max_score, _blank_rows(course, work, name, unmarked)
        prompt = prompts.get(name, "")
        questions.append(WrittenQuestion(name, prompt, points, unmarked, marked, rows))
    prose: dict[str, ProseSetter] = defaultdict(ProseSetter)  # one for each student
    return render(
        "answers.html", course=course.title, title=work.title, questions=questions, prose=prose
    )


def _blank_rows(course: Course, work: Work, question: str, answers: list[WrittenAnswer]) -> str:
    """Return a row for each answer, in the columns of the instructor's own file if they serve."""
    path, header, delimiter = adjustments_path(course.root), [work.kind, *USUAL_COLUMNS[1:]], ","
    if path and path.stat().st_size:
        table = read_table(path, COLUMNS)
        if all(table.columns(name) for name in (work.kind, "task", "score")):
            header, delimiter = list(table.header), table.dialect.delimiter
    known = {work.kind: work.name, "task": question}
    # An answer whose mark waits has a row already, or a mark from elsewhere.
    cells = ({**known, "student": answer.person.id} for answer in answers if not answer.waiting)
    rows = [[row.get(header_key(column)) for column in header] for row in cells]
    return table_bytes([header, *rows], Dialect(delimiter, "utf-8")).decode()
