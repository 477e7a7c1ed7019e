"""Which of the gradebook's students each of the LMS's participants is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...gradebook import Gradebook, Work
from ...gradebook.owners import is_anonymous, whole_class
from ...gradebook.roster import Roster, Student
from .remote import Participant


def as_known(
    book: Gradebook, work: Work, participants: Sequence[Participant]
) -> dict[int, Student]:
    """Return the students by user. Whoever was on a roster before keeps the id that it gave."""
    students, enrolled = book.students(work), book.enrolled(work)
    # A quiz is never pulled, so its students are as its sheets named them.
    own = (s for s in students.values() if s.id in enrolled or work.kind == "quiz")
    rosters = Roster(tuple(s for s in own if not is_anonymous(s))), whole_class(book)
    found: dict[int, Student] = {}
    for roster in rosters:
        claims = {p.user: p.student for p in participants if p.user not in found}
        matches = roster.resolve_all(claims.values())
        for user, claim in claims.items():
            match = matches[claim]
            if match.student and not (match.by_name and work.kind == "quiz"):
                found[user] = replace(claim, id=match.student.id)
    everyone = {p.user: found.get(p.user, p.student) for p in participants}
    # An LMS lets two accounts share a number or an address, and they must stay two students.
    counts = Counter(student.id.casefold() for student in everyone.values())
    return {
        user: student if counts[student.id.casefold()] == 1 else replace(student, id=f"user-{user}")
        for user, student in everyone.items()
    }
