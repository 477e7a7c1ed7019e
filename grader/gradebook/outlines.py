"""The part of a record that decides a grade, kept beside it so that a term is quick to read."""

import hashlib
import json
from functools import lru_cache
from typing import Any

from ..judging.records import Check, Record, TaskResult

WITH_PICTURE = "!"  # begins the digest of an answer whose text only refers to a picture
_ERROR = (Check("correctness", "error"),)

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def outline_text(record: Record) -> str:
    """Return the outline of a record, as JSON."""
    tasks = [
        [task.name, task.score, task.max_score, has_error(task), _answer(task, record)]
        for task in record.tasks
    ]
    outline = [record.status, record.score, record.max_score, record.notes]
    return compact_json([*outline, record.scores_by_variant, tasks])


@lru_cache(maxsize=4096)  # many students have the same scores
def read_outline(text: str) -> Record:
    """Return a record that names no student, and whose only checks stand for errors.

    Each task's `answer` is a digest of the written answer or of a quiz's responses. For code it is
    None.
    """
    status, score, max_score, notes, by_variant, rows = json.loads(text)
    tasks = tuple(_task(*row) for row in rows)
    return Record("", status, score, max_score, tuple(notes), tasks, scores_by_variant=by_variant)


def has_error(task: TaskResult) -> bool:
    """Did a fault of the course or of the grader keep this task from being judged?"""
    return any(check.outcome == "error" for check in task.checks)


def names_a_picture(answer: str) -> bool:
    return "![" in answer or "<img" in answer


def short_digest(value: Any) -> str:
    """Return a short text that is equal for equal plain data."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


@lru_cache(maxsize=4096)
def _task(name: str, score: float | None, most: float, error: bool, answer: str) -> TaskResult:
    return TaskResult(name, score, most, _ERROR if error else (), answer=answer)


def _answer(task: TaskResult, record: Record) -> str | None:
    if responses := [check.response for check in task.checks if check.response is not None]:
        return short_digest([record.variant.get(task.name), responses])
    if task.answer is None:
        return None
    # A cell that is marked by hand may draw or print something else, although its text is the same.
    shown = [[cell.output, cell.pictures] for cell in task.cells if cell.output or cell.pictures]
    digest = short_digest([task.answer, shown] if shown else task.answer)
    return WITH_PICTURE + digest if names_a_picture(task.answer) else digest
