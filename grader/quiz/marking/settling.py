"""The responses that a person must read, and settling one of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...course import Course
from ...errors import UsageError
from ...gradebook import Gradebook, Work, final_grade, final_grades
from ..items import LETTERS, Item, Part
from ..numbers import readings
from .entries import Answered, quoted
from .keys import load_keys
from .scoring import answers_in, mark_part, marked_variants, score
from .typed import LONGEST_RESPONSE

SETTLED = "settled responses"  # the gradebook's topic


@dataclass(frozen=True)
class DoubtfulResponse:
    """A response that keeps a student from a score. `place` names its file and row."""

    student: str
    task: str
    label: str
    response: str
    reason: str
    item: Item
    part: Part
    place: str

    @property
    def choices(self) -> list[str]:
        """The responses that are likeliest to settle it. Any other may be typed."""
        part, likely = self.part, []
        if part.kind == "number":
            numbers = readings(self.response[:LONGEST_RESPONSE], part.decimals)
            likely = [f"{number:.12g}" for number in numbers]
        elif part.kind == "single":
            likely = list(LETTERS[: len(part.answers)])
        elif part.kind == "true_false":
            likely = ["True", "False"]
        elif part.kind == "text":
            likely = [part.key]
        clear = [text for text in likely if not mark_part(self.item, part, 1, text).doubt]
        return [*clear, "-"]


def doubts(book: Gradebook, work: Work) -> list[DoubtfulResponse]:
    """Return the doubtful responses in a quiz, but for those whose question has a mark by hand."""
    found, keys = [], load_keys(book.course, work.name)
    for grade in final_grades(book, work, records=False):
        attempt = grade.attempt
        if grade.standing != "needs_attention" or not attempt or not attempt.result:
            continue
        place = place_of(attempt.dependencies)
        for task, variants in marked_variants(book.record(attempt.result), keys).items():
            found += [
                DoubtfulResponse(
                    grade.student.id,
                    task,
                    marked.part.label,
                    marked.response,
                    f"{quoted(marked.response)} {marked.doubt}.",
                    variant.item,
                    marked.part,
                    place,
                )
                for variant, parts in variants
                for marked in parts
                if marked.doubt and task not in grade.adjustment.marks
            ]
    return found


def settle(course: Course, quiz: str, student: str, task: str, label: str, response: str) -> None:
    """Take `response` for what a student meant in one part, and mark their attempt again.

    It is remembered, so that marking the same file again does not bring the doubt back.
    """
    keys, response = load_keys(course, quiz), response.strip()
    summary = f"read {student}'s {task}{label} in {quiz} as {quoted(response)}"
    with Gradebook.open(course) as book, book.entry(summary), book.transaction():
        work = book.work(quiz, quiz=True)
        attempt = final_grade(book, work, student).attempt
        record = book.record(attempt.result) if attempt and attempt.result else None
        answers = list(answers_in(record, keys)) if record else []
        places = [
            (answered, index)
            for answered in answers
            for index, part in enumerate(keys.variants[answered.code].item.parts)
            if (answered.task, part.label) == (task, label)
        ]
        if not attempt or not places:
            raise UsageError(f"{student} has no response to {task}{label} in {quiz}.")
        answered, index = places[0]
        item, given = keys.variants[answered.code].item, answered.responses[index]
        if not mark_part(item, item.parts[index], 1, given).doubt:
            raise UsageError(f"{student}'s {task}{label} is not in doubt: it is {quoted(given)}.")
        if doubt := mark_part(item, item.parts[index], 1, response).doubt:
            raise UsageError(f"{quoted(response)} {doubt}.")
        key = _key(student, answered.code, index, given)
        book.put(work, SETTLED, key, response)
        settled = with_settled(student, answers, {key: response})
        record = score(student, settled, keys, place_of(attempt.dependencies))
        book.store(attempt, record, attempt.dependencies)


def with_settled(
    student: str, answers: Iterable[Answered], settled: Mapping[str, str]
) -> tuple[Answered, ...]:
    """Return a student's answers, with each response that was settled replaced by its reading."""

    def read(code: str, responses: Sequence[str]) -> tuple[str, ...]:
        return tuple(settled.get(_key(student, code, i, r), r) for i, r in enumerate(responses))

    return tuple(replace(one, responses=read(one.code, one.responses)) for one in answers)


def place_of(dependencies: Mapping[str, str]) -> str:
    """Return the file, and the row or the page, from which an attempt came."""
    unit = "page" if "scan" in dependencies else "row"
    return f"{dependencies['file']}, {unit} {dependencies['row']}"


def _key(student: str, code: str, index: int, response: str) -> str:
    return f"{student} {code} {index} {response[:LONGEST_RESPONSE]}"
