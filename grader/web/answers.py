"""The answers to one question, grouped and put in order for marking."""

import hashlib
import re
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..gradebook import (
    Attempt,
    Grade,
    Gradebook,
    Mark,
    Work,
    final_grade,
    final_grades,
    read_decisions,
)
from ..gradebook.outlines import names_a_picture, short_digest
from ..judging.records import Record, TaskResult
from .ordering import by_likeness

_CLAIM_SECONDS = 600  # after this long on one answer, a marker has probably walked away
_DOCUMENTS = (".pdf", ".png", ".jpg", ".jpeg", ".heic", ".doc", ".docx", ".odt", ".md", ".txt")
_COMPARED = 5000  # characters; two longer answers are not equal by chance, and may have been cut
_FEW = 20  # students whose grades are quicker to read one by one than with the whole class


@dataclass(frozen=True)
class AnswerContent:
    """What an answer says. Answers with the same `key` can be marked together."""

    key: str
    is_blank: bool
    words: tuple[str, ...]
    automatic: float | None  # None if only a person can give the points
    most: float


@dataclass(frozen=True)
class StudentAnswer:
    """One student's answer, or one team's. Its `handle` names it without naming them."""

    handle: str
    grade: Grade  # without its record's tasks
    content: AnswerContent
    mark: Mark | None
    waiting: Mark | None
    points: float | None  # by hand

    @property
    def is_listed(self) -> bool:
        """Is it one to look at? Right code is not, nor the work of somebody who is excused."""
        if self.mark or self.waiting:
            return True
        lost_points = self.content.automatic is None or self.content.automatic < self.content.most
        return lost_points and not self.grade.is_settled_by_hand


Batch = list[StudentAnswer]  # equal answers with equal marks


@dataclass
class ClassAnswers:
    """One work's grades, kept in step with the gradebook so that the next answer comes at once."""

    revision: object = None
    grades: dict[str, Grade] = field(default_factory=dict)
    _contents: dict[int, dict[str, AnswerContent]] = field(default_factory=dict)  # by result
    _answers: dict[str, dict[str, StudentAnswer | None]] = field(default_factory=dict)
    _orders: dict[str, dict[str, int]] = field(default_factory=dict)  # by task, then by key
    _claims: dict[str | None, tuple[str, str, float]] = field(default_factory=dict)  # by marker

    def read(self, book: Gradebook, work: Work, only: Collection[str] | None = None) -> None:
        """Read the grades again: all of them, or `only` those that a mark has just changed."""
        self.revision = None
        revision = revision_of(book)
        if only is None or len(only) > _FEW:
            grades = final_grades(book, work, records=False)
            self.grades, self._answers = {grade.student.id: grade for grade in grades}, {}
        else:
            teams = {self.grades[id].group for id in only} - {""}
            for id in {*only, *(id for id, grade in self.grades.items() if grade.group in teams)}:
                grade = final_grade(book, work, id)
                self.grades[id] = replace(grade, record=replace(grade.record, tasks=()))
                for answers in self._answers.values():
                    answers.pop(id, None)
        self.revision = revision

    def content(self, book: Gradebook, attempt: Attempt, task: str) -> AnswerContent | None:
        if attempt.result is None:
            return None
        if attempt.result not in self._contents:
            record = book.record(attempt.result)
            contents = {result.name: _content(result, record, attempt) for result in record.tasks}
            self._contents[attempt.result] = contents
        return self._contents[attempt.result].get(task)

    def answers(self, book: Gradebook, task: str) -> dict[str, StudentAnswer]:
        """Return everybody's answer to `task`, by handle."""
        known = self._answers.setdefault(task, {})
        for id in self.grades.keys() - known.keys():
            known[id] = self._answer(book, self.grades[id], task)
        return {answer.handle: answer for id in self.grades if (answer := known[id])}

    def batches(self, book: Gradebook, task: str) -> list[Batch]:
        """Return the answers to look at: the commonest first, and then like next to like."""
        alike: dict[tuple[str, object], Batch] = defaultdict(list)
        seen = set()
        for answer in self.answers(book, task).values():
            mark, grade = answer.mark or answer.waiting, answer.grade
            if not answer.is_listed or (grade.group and _shared(answer) in seen):
                continue
            seen.add(_shared(answer))
            given = mark and (mark.score, mark.full, mark.items, mark.comment, not answer.mark)
            alike[answer.content.key, given].append(answer)
        order = self._order(task, alike.values())
        return sorted(
            alike.values(), key=lambda batch: (order[batch[0].content.key], batch[0].handle)
        )

    def claim(self, marker: str | None, task: str, answer: StudentAnswer) -> None:
        """Note that a marker has this answer open, so that others are given different ones."""
        self._claims[marker] = task, answer.content.key, time.monotonic()

    def release(self, marker: str | None) -> None:
        self._claims.pop(marker, None)

    def claimed(self, marker: str | None, task: str) -> dict[str, str]:
        """Return who else has which answers open, by their keys."""
        return {
            key: other or "The instructor"
            for other, (theirs, key, since) in self._claims.items()
            if other != marker and theirs == task and time.monotonic() - since < _CLAIM_SECONDS
        }

    def _answer(self, book: Gradebook, grade: Grade, task: str) -> StudentAnswer | None:
        if not grade.attempt or any(doubt.kind == "ungraded" for doubt in grade.doubts):
            return None
        if not (content := self.content(book, grade.attempt, task)):
            return None
        marks = grade.marks.get(task), grade.waiting.get(task), grade.adjustment.marks.get(task)
        return StudentAnswer(
            handle_of(book.course.secret, grade.student.id), grade, content, *marks
        )

    def _order(self, task: str, batches: Collection[Batch]) -> dict[str, int]:
        """The order changes only when a new answer comes, and never through marking."""
        order = self._orders.get(task, {})
        if any(batch[0].content.key not in order for batch in batches):
            contents = [answer.content for batch in batches for answer in batch]
            keys = by_likeness([(content.key, content.words) for content in contents])
            order = self._orders[task] = {key: place for place, key in enumerate(keys)}
        return order


class AnswerCache:
    """Every work's answers. One request at a time may use them, for a few milliseconds."""

    def __init__(self) -> None:
        self._works: dict[int, ClassAnswers] = defaultdict(ClassAnswers)
        self._lock = threading.RLock()

    @contextmanager
    def open(self, book: Gradebook, work: Work) -> Iterator[ClassAnswers]:
        """Yield the answers as the gradebook has them now."""
        read_decisions(book, work, "")  # which takes in any edit of adjustments.csv
        with self._lock:
            found = self._works[work.id]
            if found.revision != revision_of(book):
                found.read(book, work)
            try:
                yield found
            except BaseException:
                found.revision = None  # a change may have been rolled back
                raise


def revision_of(book: Gradebook) -> object:
    """Return a value that changes with the gradebook, and with the rules in `course.toml`."""
    return book.revision(), book.course.settings


@lru_cache(maxsize=65536)
def handle_of(secret: str, student: str) -> str:
    return hashlib.sha256(f"{secret} answer of {student}".encode()).hexdigest()[:12]


def documents(attempt: Attempt) -> dict[str, str]:
    """Return those of an attempt's files that a person would read, with their digests."""
    return {p: digest for p, digest in attempt.files.items() if p.lower().endswith(_DOCUMENTS)}


def _shared(answer: StudentAnswer) -> tuple[object, ...]:
    """Return what is equal for the members of a team, but for one who has a mark of their own."""
    mark, grade = answer.mark or answer.waiting, answer.grade
    return grade.group, grade.attempt and grade.attempt.id, mark and mark.alone and mark.id


def _content(result: TaskResult, record: Record, attempt: Attempt) -> AnswerContent:
    said: object
    if result.answer is not None:
        text = result.answer
        is_blank = not (text or any(cell.pictures for cell in result.cells))
        is_code = any(cell.kind == "code" for cell in result.cells)
        shown = [(cell.output, cell.pictures) for cell in result.cells]
        # The same words may be right under one variant and wrong under another.
        said = [text if is_code else text.split(), shown, sorted(record.variant.items())]
        if names_a_picture(text) or len(text) > _COMPARED:  # the record does not hold all of it
            said = attempt.id
    else:
        text = "\n".join(listing.text for check in result.checks for listing in check.listings)
        is_blank = result.cause == "not attempted"
        said = [result.fingerprint or attempt.id, result.mistake, result.likely_cause]
        text += f" {result.mistake or ''} {result.repair or ''} {result.cause or ''}" * 3
    # An answer in words may stand in a photograph or a PDF, whatever the notebook says.
    beside = sorted(documents(attempt).values()) if result.answer is not None else []
    key = short_digest([None if is_blank else said, result.score, beside])
    words = tuple({*re.findall(r"\w+", text.casefold())})
    return AnswerContent(key, is_blank, words, result.score, result.max_score)
