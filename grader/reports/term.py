"""The term's pages: the instructor's table, and each student's own."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..course import Course
from ..gradebook.term import Term, TermGrade
from .pages import Render, render


def term_page(
    course: Course,
    term: Term,
    link: Callable[[str], str],
    overtaken: list[str],
    render: Render = render,
) -> bytes:
    """Return the instructor's page. `link` gives the address of a student's own page, by id.

    `overtaken` names the assignments that were edited after they were graded.
    """
    percents = [row.percent for row in term.rows if row.percent is not None]
    columns = {work.label: [row.grades[work.label] for row in term.rows] for work in term.works}
    scores = {
        label: [grade.score for grade in grades if grade.score is not None]
        for label, grades in columns.items()
    }
    people = {
        s.id: {"id": s.id, "name": s.name, "page": link(s.id)}
        for s in (row.student for row in term.rows)
    }
    held_up = defaultdict(list)  # those without a total, by the work and the reason
    for row in term.rows:
        for label in row.open:
            held_up[label, " ".join(row.grades[label].reasons)].append(people[row.student.id])
    return render(
        "term.html",
        course=course.title,
        title="The term",
        term=term,
        people=people,
        held_up=list(held_up.items()),
        overtaken=overtaken,
        standings={label: Counter(g.standing for g in grades) for label, grades in columns.items()},
        scores=scores,
        percents=percents,
        letters=Counter(row.letter for row in term.rows),
    )


def student_term_page(course: Course, term: Term, row: TermGrade) -> bytes:
    """Return a self-contained page, in UTF-8, that may be given to the student of `row`."""
    return render(
        "student_term.html",
        course=course.title,
        title="Your term",
        term=replace(term, rows=[]),
        row=row,
    )
