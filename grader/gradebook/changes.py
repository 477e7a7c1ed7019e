"""Two grades of one student, before and after a run, in words."""

from ..judging.text import points
from .grade import Grade


def score_words(grade: Grade) -> str:
    """Return the score or, where there is none, the reason."""
    if grade.score is not None:
        return points(grade.score)
    if grade.standing == "awaiting_marks":
        return f"{points(grade.subtotal)} so far"
    return grade.standing.replace("_", " ")


def moved_tasks(before: Grade, after: Grade) -> tuple[str, ...]:
    """Return a text such as "ridge 0 -> 3" for each task whose score moved."""
    scores = {task.name: task.score for task in before.record.tasks}
    return tuple(
        f"{task.name} {points(scores[task.name])} -> {points(task.score)}"
        for task in after.record.tasks
        if scores.get(task.name, task.score) != task.score
    )
