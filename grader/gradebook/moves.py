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


def describe_move(before: Grade, after: Grade | None, cause: str = "") -> str:
    """Return a line such as "ann: 12 -> 15 (ridge 0 -> 3)", or "" if the score stood still."""
    was, now = score_words(before), score_words(after) if after else "removed"
    if was == now:
        return ""
    scores = {task.name: task.score for task in before.record.tasks}
    tasks = ", ".join(
        f"{task.name} {points(scores[task.name])} -> {points(task.score)}"
        for task in (after.record.tasks if after else ())
        if scores.get(task.name, task.score) != task.score
    )
    line = f"{before.student.id}: {was} -> {now}" + (f", as {cause}" if cause else "")
    return f"{line} ({tasks})" if tasks else line


def cause_of_move(before: Grade, after: Grade) -> str:
    """Return what changed between two gradings of one student's assignment."""
    assert before.attempt and after.attempt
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
    return " and ".join(causes.values()) or "it was graded again after an error"
