"""The instructor's pages: the class report, and the answers to mark by hand, by question."""

from collections import defaultdict
from functools import partial

from ..course import Course
from ..gradebook import Work
from ..gradebook.adjustment_rows import COLUMNS, USUAL_COLUMNS, adjustments_path
from ..gradebook.tabular import Dialect, header_key, read_table, table_bytes
from .excerpts import OwnFiles
from .pages import Render, render
from .prose import ProseSetter
from .quizzes import shown_question
from .student import prompts_of
from .summary import ClassSummary, WrittenAnswer


def class_page(
    summary: ClassSummary, marking: str = "answers.html", render: Render = render
) -> bytes:
    """Return the class report. `marking` is the address at which answers are marked by hand."""
    return render(
        "class.html",
        course=summary.book.course.title,
        title=summary.work.title,
        work=summary.work,
        summary=summary,
        marking=marking,
        shown_question=shown_question,
        excerpts_of=OwnFiles({}).of_check,
    )


def answers_page(summary: ClassSummary) -> bytes:
    """Return every answer to each written question, those without a mark first."""
    course, work = summary.book.course, summary.work
    return render(
        "answers.html",
        course=course.title,
        title=work.title,
        summary=summary,
        prompts=prompts_of(summary.book, work.name) if work.kind == "assignment" else {},
        blank_rows=partial(_blank_rows, course, work),
        prose=defaultdict(ProseSetter),  # one for each student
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
