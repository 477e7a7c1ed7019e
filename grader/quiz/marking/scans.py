"""What the gradebook keeps of a scanned answer sheet: its pictures, its responses and its owner."""

import json
from dataclasses import astuple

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
    if attempt is None or "scan" not in attempt.dependencies:
        return {}
    pictures = json.loads(attempt.dependencies["scan"])["pictures"]
    return {name: book.file(digest) for name, digest in pictures.items()}


def named_sheets(book: Gradebook, quiz: str) -> dict[str, str]:
    """Return whose each paper is, where a person has said so."""
    works = (work for work in book.works() if (work.kind, work.name) == ("quiz", quiz))
    return {paper: id for work in works for paper, id in book.facts(work, _OWNERS).items()}


def entry_for(book: Gradebook, attempt: Attempt, student: str) -> Entry | None:
    """Return a stored scan as an entry of `student`, or None if it is no whole sheet."""
    kept = json.loads(attempt.dependencies.get("scan", "{}"))
    answers = tuple(Answered(task, code, tuple(own)) for task, code, own in kept.get("answers", ()))
    if not answers:
        return None
    scan = Scan(
        attempt.dependencies["file"], kept["paper"], scanned_pictures(book, attempt), named=True
    )
    return scanned_entry(Student(student), int(attempt.dependencies["row"]), answers, scan)
