"""Whose each row is. Where there is doubt, the row needs attention."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...course.variants.stamps import folded
from ...gradebook.roster import Roster, Student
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
    """Are these rows all from one account in an LMS? Then they are attempts, not namesakes."""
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
        students = (roster.resolve(claim, by_name=False).student for roster in known)
        new = replace(claim, id=spelt.setdefault(folded(claim.id), claim.id))
        found[claim] = next(filter(None, students), new), ""
    return found


def _on_roster(
    claims: list[Student], roster: Roster, medium: str
) -> dict[Student, tuple[Student, str]]:
    found = {}
    for claim, match in roster.resolve_all(claims).items():
        # A typed id keeps its student waiting, and not missing, while the name is in doubt.
        typed = roster.find(claim.id) if medium == "pdf" else None
        student = match.student or typed or roster.stranger(claim, medium)
        found[claim] = student, match.problem and f"{match.problem} {_ADVICE[medium]}"
    return found
