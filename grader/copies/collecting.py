"""What is compared: a class's work from the gradebook, earlier terms' work, and the handout."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from ..course import Course
from ..errors import Unreadable
from ..gradebook import Gradebook, Work, final_grades
from ..handouts.imported import handouts_of
from ..loading.cells import Cell, Sources, read_sources
from ..loading.submissions import Submission
from .pairs import Candidate, ClassComparison, compare

_EARLIER = "earlier work"


def compare_class(book: Gradebook, work: Work) -> ClassComparison:
    """Compare the attempts that count, with each other and with any remembered earlier work."""
    return compare([*_of_class(book, work), *_earlier(book, work)], _handout(book.course, work))


def remember_earlier(
    book: Gradebook, work: Work, term: str, submissions: Iterable[Submission]
) -> int:
    """Keep the code of an earlier term's submissions for later comparisons, and count them."""
    code = {s.student: cells for s in submissions if (cells := code_cells(s.files))}
    with book.entry(f"{work.label}: compare with the earlier work in {term}"), book.transaction():
        for student, cells in code.items():
            stored = json.dumps([[c.file, c.number, c.text, c.module] for c in cells]).encode()
            book.put(work, _EARLIER, f"{term}/{student}", book.keep_file(stored))
    return len(code)


def _of_class(book: Gradebook, work: Work) -> Iterator[Candidate]:
    seen = set()
    for grade in final_grades(book, work):
        if grade.attempt and grade.attempt.id not in seen:
            seen.add(grade.attempt.id)
            if cells := code_cells(book.files(grade.attempt)):
                yield Candidate(grade.student.id, cells, grade.record, grade.group)


def _earlier(book: Gradebook, work: Work) -> Iterator[Candidate]:
    for id, digest in sorted(book.facts(work, _EARLIER).items()):
        cells = tuple(Cell(*cell) for cell in json.loads(book.file(digest)))
        yield Candidate(id, cells, earlier=True)


def _handout(course: Course, work: Work) -> Iterator[Sources]:
    for name, content in handouts_of(course, work.name).of().files().items():
        with suppress(Unreadable):
            if name.endswith((".py", ".ipynb")):
                yield read_sources({name: content})


def code_cells(files: Mapping[str, bytes]) -> tuple[Cell, ...]:
    """Return a submission's code, or nothing if it cannot be read."""
    with suppress(Unreadable):
        return read_sources(files).cells
    return ()
