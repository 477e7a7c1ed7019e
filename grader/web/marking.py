"""Storing what a marker gave a batch of answers, unless something changed while they read it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import NumgradeError
from ..gradebook import Gradebook, Mark, Work, give_mark, mark_id, rubric
from ..judging.text import points
from ..phrases import counted, some
from .answers import ClassAnswers, StudentAnswer, revision_of
from .rubrics import starts_full


@dataclass(frozen=True)
class AnswerAsShown:
    """One answer as it was when the marker's page was drawn."""

    handle: str
    key: str
    attempt: int  # the one that was shown
    latest: int  # the student's latest at that time
    mark: int  # the id of its mark, or 0

    @classmethod
    def of(cls, answer: StudentAnswer, task: str) -> "AnswerAsShown":
        grade = answer.grade
        assert grade.attempt
        attempts = grade.attempt.id, grade.attempts[-1].id
        return cls(answer.handle, answer.content.key, *attempts, mark_id(grade, task))


class PageOutdated(NumgradeError):
    """The answer or the rubric is no longer what the marker read."""


class MarkedMeanwhile(NumgradeError):
    """Another mark was given. To replace it knowingly, send the mark again with `seen`."""

    def __init__(self, message: str, seen: list[AnswerAsShown]) -> None:
        super().__init__(message)
        self.seen = seen


def mark_batch(
    book: Gradebook, work: Work, found: ClassAnswers, batch: Sequence[AnswerAsShown], mark: Mark
) -> tuple[list[AnswerAsShown], float | None]:
    """Give `mark` to all of a batch or to none. Return the batch as it then is, and the points.

    Comments on lines are for the first answer alone, which is the one on the page. With rubric
    items, the mark starts from where the question's rubric does.
    """
    task = mark.task
    listed = found.answers(book, task)
    whose = some([listed[s.handle].grade.student.id for s in batch if s.handle in listed], 3)
    with book.entry(f"{work.label}: mark {task} for {whose}"), book.transaction():
        if found.revision != revision_of(book):  # nobody else can write now
            found.read(book, work)
        items = {item.id: item for item in rubric(book, work).get(task, ())}
        if set(mark.items) - items.keys():
            raise PageOutdated("Somebody has removed that rubric item. Nothing was stored.")
        current = found.answers(book, task)
        answers = [_as_read(book, found, current.get(seen.handle), seen, task) for seen in batch]
        full = starts_full(book, work, task, is_written=answers[0].content.automatic is None)
        marks = [_own(mark, answer, full, answer is answers[0]) for answer in answers]
        _refuse_to_overwrite(batch, answers, marks)

        for answer, own in zip(answers, marks, strict=True):
            give_mark(book, work, answer.grade, own)
        students = [answer.grade.student.id for answer in answers]
        found.read(book, work, students)
    ids = (mark_id(found.grades[student], task) for student in students)
    after = [replace(seen, mark=id) for seen, id in zip(batch, ids, strict=True)]
    return after, marks[0].points(items, answers[0].content.most)


def _as_read(
    book: Gradebook,
    found: ClassAnswers,
    answer: StudentAnswer | None,
    seen: AnswerAsShown,
    task: str,
) -> StudentAnswer:
    """Return the answer in the attempt that the marker read.

    Where the best attempt counts, giving a mark can make another attempt the best.
    """
    if answer and answer.grade.attempts[-1].id == seen.latest:
        for attempt in answer.grade.attempts:
            content = found.content(book, attempt, task) if attempt.id == seen.attempt else None
            if content and content.key == seen.key:
                return replace(
                    answer, grade=replace(answer.grade, attempt=attempt), content=content
                )
    raise PageOutdated(
        "This work was handed in or graded again while you read it, so your mark was not stored. "
        "Here is the answer as it is now."
    )


def _own(mark: Mark, answer: StudentAnswer, full: bool, is_shown: bool) -> Mark:
    if mark.items:
        mark = replace(mark, full=full, score=None if full else answer.content.automatic)
    lines = mark.lines if is_shown else answer.mark.lines if answer.mark else ()
    old = answer.mark or answer.waiting
    return replace(mark, lines=lines, alone=bool(old and old.alone))


def _refuse_to_overwrite(
    batch: Sequence[AnswerAsShown], answers: Sequence[StudentAnswer], marks: Sequence[Mark]
) -> None:
    now = [(answer.mark or answer.waiting) for answer in answers]
    for seen, answer, theirs, ours in zip(batch, answers, now, marks, strict=True):
        # An equal mark may be our own, stored just before the connection broke.
        if theirs and theirs.id != seen.mark and theirs != ours:
            gave = "a comment" if answer.points is None else counted(answer.points, "point")
            which = "this answer" if len(batch) == 1 else "one of these answers"
            said = f" They wrote: “{theirs.comment}”" if theirs.comment else ""
            raise MarkedMeanwhile(
                f"{theirs.author} gave {which} {gave} of {points(answer.content.most)} while "
                f"you had it open.{said}",
                [replace(s, mark=m.id if m else 0) for s, m in zip(batch, now, strict=True)],
            )
