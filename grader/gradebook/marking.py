"""Giving and confirming marks by hand, and editing rubrics."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from ..errors import NumgradeError, unknown
from ..judging.text import points
from .book import Gradebook
from .decisions import Decisions, give_time, rubric_items
from .grade import Grade
from .grades import final_grade, read_decisions
from .marks import Mark, RubricItem, erase_mark, tied_to, write_mark
from .versions import versions_of_answer
from .work import Work


class MarkConflict(NumgradeError):
    """Somebody else has marked this answer meanwhile. `mark` is what they gave."""

    def __init__(self, mark: Mark) -> None:
        super().__init__(f"{mark.author} has marked this answer meanwhile.")
        self.mark = mark


def mark_id(grade: Grade, task: str) -> int:
    """Return what `give_mark` takes as `seen`: the id of the task's mark, or 0."""
    mark = grade.marks.get(task) or grade.waiting.get(task)
    return mark.id if mark else 0


def give_mark(
    book: Gradebook, work: Work, grade: Grade, mark: Mark, seen: int | None = None
) -> Mark:
    """Store a mark for the answer in `grade`, in place of any that it has, and return it.

    An empty mark clears it. Raises MarkConflict if its mark is no longer the one with the id
    `seen`, and ValueError, with a sentence for the user, for a mark that cannot be given.
    """
    student, task = grade.student.id, mark.task
    _check(work, mark, rubric_items(book, work) if mark.items else [])
    decisions = read_decisions(book, work, student)
    summary = f"{work.label}: {f'mark for {task}' if task else 'score or comment'} of {student}"
    with book.entry(summary), book.transaction():
        stored = Decisions.stored(book, work, decisions.policy, student)
        decisions = replace(stored, slip_days_left=decisions.slip_days_left)
        if seen is not None:
            fresh = final_grade(book, work, student, decisions)
            if mark_id(fresh, task) not in (0, seen):
                raise MarkConflict(fresh.marks.get(task) or fresh.waiting[task])
        attempt = grade.attempt if task or not grade.attempts else grade.attempts[-1]
        alone = not task or (mark.alone and bool(grade.group))
        holder = attempt.owner if attempt and not alone else student
        holder = mark.holder if mark.origin == "file" and mark.holder else holder
        versions = versions_of_answer(book, attempt, grade.attempts, task)
        for old in decisions.marks_of(student).get(task, ()):
            if old.alone == alone and (old.version in versions or not task):
                erase_mark(book, work, old)
        mark = tied_to(replace(mark, alone=alone, holder=holder), attempt)
        write_mark(book, work, mark)
        facts = book.journal.read(work.id, "mark", [holder])
        return next(Mark.from_fact(fact) for fact in facts if fact.key == mark.key)


def confirm_marks(
    book: Gradebook, work: Work, grade: Grade, tasks: Collection[str] | None = None
) -> list[str]:
    """Tie waiting marks to the answers in `grade`, and return in words what was confirmed.

    Without `tasks`, that is all of them. Any time that was given for an earlier attempt is then
    kept too, and where a group's members handed in different work, this student's is chosen.
    """
    student, confirmed = grade.student.id, []
    decisions = read_decisions(book, work, student)
    with book.entry(f"{work.label}: confirm the marks of {student}"), book.transaction():
        for task, mark in grade.waiting.items():
            if tasks is None or task in tasks:
                # The lines that were commented on may have moved or gone.
                give_mark(book, work, grade, replace(mark, lines=()), mark.id)
                worth = mark.points(decisions.rubric, work.points.get(task, work.max_score))
                confirmed.append(f"{points(worth)} for {task or 'the whole'}")
        own = [attempt for attempt in grade.attempts if attempt.owner == student]
        if tasks is None and own and any(doubt.kind == "group" for doubt in grade.doubts):
            book.prefer(own[-1])
            return ["their work as the group's"]
        times = [time for attempt in grade.attempts if (time := decisions.time_of(attempt))]
        lacks_time = any(doubt.kind == "time" for doubt in grade.doubts)
        if tasks is None and lacks_time and times and grade.attempt:
            give_time(book, work, grade.attempt, times[-1])
            confirmed.append(f"the time {times[-1]:%Y-%m-%d %H:%M}")
    return confirmed


def rubric(book: Gradebook, work: Work) -> dict[str, list[RubricItem]]:
    """Return each task's rubric items, oldest first."""
    items = defaultdict(list)
    for item in rubric_items(book, work):
        items[item.task].append(item)
    return dict(items)


def save_item(
    book: Gradebook, work: Work, task: str, worth: float, text: str, id: int | None = None
) -> RubricItem:
    """Add a rubric item, or change the one with this id for every answer that has it."""
    if task not in work.points:
        raise ValueError(unknown("task", task, work.points))
    if not abs(worth) <= work.points[task]:
        raise ValueError(f"An item can add or take at most {points(work.points[task])} here.")
    with book.entry(f"{work.label}: rubric item for {task}"), book.transaction():
        if id is None:
            # The id of a fact is never used twice, so neither is this.
            id = (book.journal.last_change(work.id, ["rubric"])[0] or 0) + 1
        book.journal.write(work.id, "rubric", "", str(id), [task, worth, text])
    return RubricItem(id, task, worth, text)


def remove_item(book: Gradebook, work: Work, id: int) -> None:
    """Take a rubric item from every answer. One whose mark was only that item is unmarked again."""
    with book.entry(f"{work.label}: remove a rubric item"):
        book.journal.write(work.id, "rubric", "", str(id), None)


def _check(work: Work, mark: Mark, items: list[RubricItem]) -> None:
    if mark.task and mark.task not in work.points:
        raise ValueError(unknown("task", mark.task, work.points))
    most = work.points[mark.task] if mark.task else work.max_score
    if mark.score is not None and not (math.isfinite(mark.score) and 0 <= mark.score <= most):
        raise ValueError(f"The score must be a number from 0 to {points(most)}.")
    if len(set(mark.items)) < len(mark.items):
        raise ValueError("A rubric item can be given only once.")
    if others := {item.id for item in items if item.task != mark.task} & set(mark.items):
        raise ValueError(f"The rubric item {min(others)} belongs to another task.")
