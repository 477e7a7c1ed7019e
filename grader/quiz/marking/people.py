"""Whose each row is. Where there is doubt, the row needs attention."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...course.variants.stamps import folded
from ...gradebook.roster import Roster, Student
from ...integrations.downloads import Attempt, Source
from ...integrations.downloads.matching import match
from ...phrases import some
from .entries import Entry, Responses

_ADVICE = {
    "pdf": "Correct the id, or the roster.",
    "moodle": "Give the roster their email address, username or ID number.",
    "canvas": "Use Canvas's gradebook export as the roster, or add a canvas_id column.",
}


def identify(
    responses: Responses, roster: Roster | None, known: Sequence[Roster]
) -> tuple[dict[str, list[Entry]], list[Student]]:
    """Return the entries by their student's id, and those who were absent.

    Without a roster, a student keeps the id by which the first of `known` to have them goes.
    """
    claims = list(dict.fromkeys(e.student for e in responses.entries + responses.absent))
    claims = [claim for claim in claims if claim.id]
    if roster is None:
        found = _as_known(claims, known)
    else:
        found = _on_roster(claims, roster, responses.medium)

    groups = defaultdict(list)
    for entry in responses.entries:
        claim = entry.student
        student, problem = found.get(claim) or (
            Student(f"{responses.name} row {entry.row}"),
            "it does not say whose it is. Type the student's id.",
        )
        problem = " Also, ".join(filter(None, (entry.problem, problem)))
        groups[student.id].append(replace(entry, student=student, problem=problem))
    entries = {id: own if _has_account(own) else [_only(own)] for id, own in groups.items()}
    listed = (found[entry.student] for entry in responses.absent)
    return entries, [s for s, problem in listed if not problem and s.id not in entries]


def _has_account(entries: list[Entry]) -> bool:
    """One account in an LMS tells attempts from namesakes. A name or a typed id does not."""
    return bool(entries[0].account) and len({entry.account for entry in entries}) == 1


def _only(entries: list[Entry]) -> Entry:
    """Return the one row that a student may have. The same row twice is no conflict."""
    if len({(entry.answers, entry.problem) for entry in entries}) == 1:
        return entries[0]
    rows = some([str(entry.row) for entry in entries])
    problem = (
        f"{entries[0].student.id} has different responses in rows {rows}. "
        "Keep one row, or give each student their own id."
    )
    return replace(entries[0], problem=problem)


def _as_known(claims: list[Student], known: Sequence[Roster]) -> dict[Student, tuple[Student, str]]:
    found, spelt = {}, dict[str, str]()
    for claim in claims:
        student = next(filter(None, (_by_identifier(claim, roster) for roster in known)), None)
        if student is None:
            student = replace(claim, id=spelt.setdefault(folded(claim.id), claim.id))
        found[claim] = _joined(student, claim), ""
    return found


def _on_roster(
    claims: list[Student], roster: Roster, medium: str
) -> dict[Student, tuple[Student, str]]:
    source: Source = "canvas" if medium == "canvas" else "plain"
    asked = (replace(claim, id=claim.canvas_id or claim.id) for claim in claims)
    matches = _matches(asked, source, roster)
    names = _matches((Student(claim.name) for claim in claims), "plain", roster)
    found = {}
    for claim, matched, named in zip(claims, matches, names, strict=True):
        if medium == "canvas" and matched and matched.name and matched != named:
            matched = None  # only the numbers agree
        student, problem = _by_identifier(claim, roster) or matched, ""
        if student is None:
            who = claim.id if claim.name in ("", claim.id) else f"{claim.name} ({claim.id})"
            problem = f"{who} matches no one student on the roster. {_ADVICE[medium]}"
            is_taken = roster.having("id", claim.id)
            student = replace(claim, id=f"{medium}-{claim.id}") if is_taken else claim
        elif medium == "pdf" and named and named.id != student.id:
            problem = (
                f"the id is that of {student.name or student.id}, but the name is that of "
                f"{named.id}. Correct one of them."
            )
        found[claim] = _joined(student, claim), problem
    return found


def _matches(claims: Iterable[Student], source: Source, roster: Roster) -> list[Student | None]:
    attempts = match([Attempt(claim, source, "") for claim in claims], roster)
    found = (roster.having("id", a.student.id) if a.known else [] for a in attempts)
    return [students[0] if students else None for students in found]


def _by_identifier(claim: Student, roster: Roster) -> Student | None:
    if own := roster.having("canvas_id", claim.canvas_id):
        return own[0]
    # Canvas's number may equal somebody else's id by chance.
    found = {roster.find(text) for text in claim.identifiers if text != claim.canvas_id} - {None}
    return found.pop() if len(found) == 1 else None


def _joined(student: Student, claim: Student) -> Student:
    return replace(claim, **{field: text for field, text in vars(student).items() if text})
