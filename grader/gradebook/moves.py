"""Whose score a run moved, and why, in words."""

from ..judging.text import points
from .grade import Grade

_CAUSES = {  # by the part of a result's dependencies that differs
    "problem": "the submission was gathered anew",
    "assignment": "the assignment changed",
    "reference": "the reference changed",
    "secret": "the course's secret changed",
    "variant": "their variant changed",
    "chosen": "the choice of variant changed",
    "engine": "numgrade changed",
    "libraries": "Python or a library changed",
}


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


def describe_move(before: Grade, after: Grade) -> str:
    """Return what happened between two grades of one student, or "" if the score stood still."""
    was, now = score_words(before), score_words(after)
    if was == now or not (before.attempt and after.attempt):
        return ""
    old, new = before.attempt.dependencies, after.attempt.dependencies
    causes = {part: words for part, words in _CAUSES.items() if old.get(part) != new.get(part)}
    if "assignment" in causes:
        causes.pop("variant", None)  # it follows from the assignment's options
    is_new = all(attempt.id != after.attempt.id for attempt in before.attempts)
    if is_new or after.attempts[-1].id != before.attempts[-1].id:
        causes.pop("problem", None)
        causes = {"files": "the submission changed", **causes}
    if before.attempt.id == after.attempt.id and before.lateness != after.lateness:
        causes["lateness"] = "the LMS's word on its lateness changed"
    why = " and ".join(causes.values()) or "it was graded again after an error"
    tasks = ", ".join(moved_tasks(before, after))
    return f"{after.student.id}: {was} -> {now}, as {why}" + (f" ({tasks})" if tasks else "")
