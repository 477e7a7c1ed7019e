"""A table of every student, with the steps from the tasks to the final score."""

from collections.abc import Iterable, Iterator

from ...gradebook import Grade, Work
from ...gradebook.tabular import score_cell, table_bytes


def plain_table(work: Work, grades: Iterable[Grade]) -> bytes:
    """Return a CSV file with one row a student."""
    return table_bytes(_rows(work, grades))


def _rows(work: Work, grades: Iterable[Grade]) -> Iterator[list[str]]:
    yield [
        *("student", "name", "email", "section", "status", "score", "max_score"),
        *work.points,
        *("subtotal", "submitted", "lateness", "penalty", "override", "comments", "notes"),
    ]
    for grade in grades:
        student, decided, late = grade.student, grade.adjustment, grade.lateness
        counted = grade.record.tasks if grade.subtotal is not None else ()
        scores = {task.name: task.score for task in counted}
        on_tasks = (f"{task}: {comment}" for task, comment in decided.task_comments.items())
        yield [
            *(student.id, student.name, student.email, student.section, grade.standing),
            *map(score_cell, (grade.score, grade.max_score, *map(scores.get, work.points))),
            score_cell(grade.subtotal),
            late.submitted.isoformat(" ", "minutes") if late.submitted else "",
            "" if late.late is False else str(late),
            score_cell(grade.penalty or None),
            score_cell(decided.override),
            "\n".join([*decided.comments, *on_tasks]),
            "\n".join(dict.fromkeys([*grade.reasons, *grade.record.notes])),
        ]
