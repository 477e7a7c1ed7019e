"""Whose score a run moved, and why."""

from dataclasses import dataclass

from . import Grade
from .changes import moved_tasks, score_words
from .staleness import changes


@dataclass(frozen=True)
class Move:
    """A student's score before and after a run, in words.

    In place of a missing score stands the reason for it, such as "needs attention".
    """

    student: str
    before: str
    after: str
    causes: tuple[str, ...]
    tasks: tuple[str, ...]  # such as "ridge 0 -> 3"

    def __str__(self) -> str:
        tasks = f" ({', '.join(self.tasks)})" if self.tasks else ""
        causes = " and ".join(self.causes)
        return f"{self.student}: {self.before} -> {self.after}, as {causes}{tasks}"


def move(before: Grade, after: Grade) -> Move | None:
    """Return what happened between two grades of one student, unless the score stood still."""
    if score_words(before) == score_words(after) or not (before.attempt and after.attempt):
        return None
    earlier = {attempt.id: attempt for attempt in before.attempts}
    causes = changes(before.attempt.dependencies, after.attempt.dependencies)
    if after.attempt.id not in earlier or after.attempts[-1].id != before.attempts[-1].id:
        causes = ["the submission changed", *(c for c in causes if "submission" not in c)]
    if before.attempt.id == after.attempt.id and before.lateness != after.lateness:
        causes.append("the LMS's word on its lateness changed")
    tasks = moved_tasks(before, after)
    causes = causes or ["it was graded again after an error"]
    return Move(after.student.id, score_words(before), score_words(after), tuple(causes), tasks)
