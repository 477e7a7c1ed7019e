"""What the gradebook keeps of a scanned answer sheet: its pictures, its responses and its owner."""

import json
from dataclasses import astuple
from typing import Any

from ...gradebook import Attempt, Gradebook, Work
from ...gradebook.roster import Student
from .entries import Answered, Entry, Scan

_OWNERS = "named sheets"  # the gradebook's topic


def scanned_entry(
    student: Student, page: int, answers: tuple[Answered, ...], scan: Scan, problem: str = ""
) -> Entry:
    """Return a sheet as an entry, which is known again by its paper and its responses."""
    typed = (scan.paper, *(response for answered in answers for response in answered.responses))
    return Entry(student, page, answers, problem, typed=typed, scan=scan)


def keep_scan(book: Gradebook, work: Work, entry: Entry) -> dict[str, str]:
    """Store an entry's scan, if it has one, and return what its result must hold to find it."""
    if (scan := entry.scan) is None:
        return {}
    if scan.named:
        book.put(work, _OWNERS, scan.paper, entry.student.id)
    kept = {
        "paper": scan.paper,
        "answers": list(map(astuple, entry.answers)),
        "pictures": {name: book.keep_file(jpeg) for name, jpeg in scan.pictures.items()},
    }
    return {"file": scan.file, "scan": json.dumps(kept)}


def scanned_pictures(book: Gradebook, attempt: Attempt | None) -> dict[str, bytes]:
    """Return an attempt's JPEGs: "page 1" and so on, and each doubtful part, such as "q2a"."""
    pictures = _kept(attempt).get("pictures", {}) if attempt else {}
    return {name: book.file(digest) for name, digest in pictures.items()}


def named_sheets(book: Gradebook, work: Work) -> dict[str, str]:
    """Return whose each paper is, where a person has said so."""
    return book.facts(work, _OWNERS)


def scanned_paper(attempt: Attempt) -> str:
    """Return the code of the paper that an attempt is a scan of, or nothing."""
    return _kept(attempt).get("paper", "")


def is_same_sheet(attempt: Attempt, entry: Entry) -> bool:
    """Return whether a new scan may be of the very sheet that an attempt was read from."""
    if not entry.scan or entry.scan.paper != scanned_paper(attempt):
        return False
    return all(
        one == other or one.startswith("?") or other.startswith("?")
        for old, new in zip(_answers(attempt), entry.answers, strict=False)
        for one, other in zip(old.responses, new.responses, strict=True)
    )


def entry_for(book: Gradebook, attempt: Attempt, student: str) -> Entry | None:
    """Return a stored scan as an entry of `student`, or None if it is no whole sheet."""
    if not (answers := _answers(attempt)):
        return None
    file, page = attempt.dependencies["file"], int(attempt.dependencies["row"])
    scan = Scan(file, scanned_paper(attempt), scanned_pictures(book, attempt), named=True)
    return scanned_entry(Student(student), page, answers, scan)


def _kept(attempt: Attempt) -> dict[str, Any]:
    return json.loads(attempt.dependencies.get("scan", "{}"))


def _answers(attempt: Attempt) -> tuple[Answered, ...]:
    kept = _kept(attempt).get("answers", ())
    return tuple(Answered(task, code, tuple(responses)) for task, code, responses in kept)
