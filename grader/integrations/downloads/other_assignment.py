"""Noticing that a download is another assignment's, before it displaces this one's grades."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ...course import Course
from ...course.variants.stamps import stamps_in
from ...errors import NumgradeError
from ...gradebook import Gradebook
from ...gradebook.owners import Owners
from . import plain
from .arrivals import Arrival, Expected
from .entries import is_code

_SAMPLE = 25  # submissions that are looked at
_ENOUGH = 3  # with fewer, a download that resembles no assignment may be a few students' mistake


@dataclass(frozen=True)
class _Clues:
    """What one submission shows of the assignment that it answers."""

    stamps: set[str]  # the assignments whose handouts it was made from
    defined: set[str]

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "_Clues":
        code = b"\n".join(data for path, data in files.items() if is_code(path))
        code = code.replace(b"\\n", b"\n").replace(b'\\"', b'"')  # as in a notebook's JSON
        stamps = stamps_in([code.decode(errors="replace")])
        return cls({stamp.assignment for stamp in stamps}, plain.defined(code))

    def fit(self, name: str, tasks: Collection[str]) -> tuple[bool, float]:
        return name in self.stamps, len(self.defined & set(tasks)) / max(len(tasks), 1)


def refuse_other_assignment(
    book: Gradebook, arrivals: Sequence[Arrival], expected: Expected, owners: Owners
) -> None:
    """Raise an error if most of the hand-ins answer something other than this assignment."""
    name, tasks = expected.assignment or "", expected.tasks
    if len(arrivals) == 1 and not expected.earlier(arrivals[0]):
        return  # it displaces nothing, and its own verdicts will say what is wrong
    step = len(arrivals) // _SAMPLE + 1
    sample = _clues(arrival.load().files for arrival in arrivals[::step])
    # A stamp is the surest sign: two assignments may have tasks of the same names.
    doubtful = [
        clues
        for clues in sample
        if name not in clues.stamps and (clues.stamps or clues.fit(name, tasks)[1] <= 0.5)
    ]
    if 2 * len(doubtful) <= len(sample):
        return

    known = {name: tasks} | _other_assignments(book.course, name)
    votes = Counter(max(known, key=lambda each: clues.fit(each, known[each])) for clues in doubtful)
    other, count = votes.most_common(1)[0]
    if other != name and 2 * count > len(sample):
        raise NumgradeError(
            f"This looks like the work for {other}, and not for {name}. Nothing was stored. "
            f"Run `numgrade grade {other}` with it."
        )
    latest = (book.files(attempts[-1]) for attempts in islice(owners.stored.values(), _SAMPLE))
    is_foreign = len(sample) >= _ENOUGH and not _answer(sample, name, tasks)
    if is_foreign and _answer(_clues(latest), name, tasks):
        raise NumgradeError(
            f"This does not look like the work for {name}: none of it defines any of its tasks, as "
            "the work in the gradebook does. Nothing was stored. Is it another assignment's?"
        )


def _clues(submissions: Iterable[Mapping[str, bytes]]) -> list[_Clues]:
    return [clues for clues in map(_Clues.of, submissions) if clues.stamps or clues.defined]


def _answer(sample: list[_Clues], name: str, tasks: Collection[str]) -> bool:
    """Does any of these submissions answer the assignment?"""
    return any(any(clues.fit(name, tasks)) for clues in sample)


def _other_assignments(course: Course, but: str) -> dict[str, Collection[str]]:
    """Return their tasks' names. One that is in mid-edit can still be known by its stamp."""
    found: dict[str, Collection[str]] = {n: () for n in course.assignment_names if n != but}
    for name in found:
        with suppress(NumgradeError):
            found[name] = course.assignment(name).answer_names
    return found
