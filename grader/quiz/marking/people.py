"""Whose each row is. Where there is doubt, the row needs attention."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...course.variants.stamps import folded
from ...gradebook import Attempt, Gradebook, Work
from ...gradebook.owners import whole_class
from ...gradebook.roster import Roster, Student
from ...phrases import some
from .entries import Entry, Responses

Found = dict[Student, tuple[Student, str]]  # for each claim, who that is and any problem

_ADVICE = {
    "pdf": "Correct the id, or the roster.",
    "moodle": "Give the roster their email address, username or ID number.",
    "canvas": "Use Canvas's gradebook export as the roster, or add a canvas_id column.",
}


def enrol_and_identify(
    book: Gradebook,
    work: Work,
    responses: Responses,
    roster: Roster | None,
    stored: Mapping[str, Sequence[Attempt]],
) -> tuple[dict[str, list[Entry]], bool]:
    """Return the entries by their student's id, and whether the quiz's own roster decided that.

    The roster may have been given earlier. Without one, a file that lists who was absent is taken
    for the class list, so that they are known to be missing.
    """
    students, enrolled = book.students(work), book.enrolled(work)
    earlier = [student for id, student in students.items() if id in enrolled]
    if roster is None and any("roster" in a.dependencies for own in stored.values() for a in own):
        roster = Roster(tuple(earlier))
    claims = [e.student for e in responses.entries + responses.absent if e.student.id]
    claims = list(dict.fromkeys(claims))
    scored = [students[id] for id, own in stored.items() if any(map(_has_tasks, own))]
    listed = roster if roster is not None else _usual_class(book, claims, scored)
    if listed is None:
        known = [Roster(tuple(students.values())), Roster(tuple(book.everyone().values()))]
        found = _as_known(claims, known)
    else:
        found = _on_roster(claims, listed, responses.medium, roster is not None)
    if roster is None and responses.absent:
        book.enrol(work, [*earlier, *(s for s, problem in found.values() if not problem)])
    return _by_student(responses, found), roster is not None


def _has_tasks(attempt: Attempt) -> bool:
    return bool(attempt.outline and attempt.outline.tasks)


def _usual_class(book: Gradebook, claims: list[Student], scored: list[Student]) -> Roster | None:
    """Return those on the course's rosters or with a score here, if the quiz is that class's."""
    listed, sitting = whole_class(book), {s.id: s for s in (*scored, *claims)}.values()
    known = sum(bool(listed.resolve(student, by_name=False).student) for student in sitting)
    if 2 * known <= len(sitting):
        return None
    # Marking a file again must not move anybody into the section that other work gave them.
    sections = {student.id: student.section for student in scored}
    usual = (replace(s, section=sections.get(s.id, s.section)) for s in listed)
    return Roster((*usual, *(s for s in scored if not listed.having("id", s.id))))


def _by_student(responses: Responses, found: Found) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in responses.entries:
        claim = entry.student
        student, problem = found.get(claim) or (
            Student(f"{responses.name} row {entry.row}"),
            "it does not say whose it is. Type the student's id.",
        )
        is_nameless = entry.scan and claim.id == entry.scan.paper  # its own problem says so
        problem = " Also, ".join(filter(None, (entry.problem, "" if is_nameless else problem)))
        groups[student.id].append(replace(entry, student=student, problem=problem))
    return {id: own if _has_account(own) else [_only(own)] for id, own in groups.items()}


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


def _as_known(claims: list[Student], known: Sequence[Roster]) -> Found:
    """Give each student the id by which the first of `known` to have them goes."""
    found, spelt = {}, dict[str, str]()
    for claim in claims:
        students = (roster.resolve(claim, by_name=False).student for roster in known)
        new = replace(claim, id=spelt.setdefault(folded(claim.id), claim.id))
        found[claim] = next(filter(None, students), new), ""
    return found


def _on_roster(claims: list[Student], roster: Roster, medium: str, is_own: bool) -> Found:
    advice = _ADVICE[medium] + " If they are new to the class, give --roster." * (not is_own)
    found = {}
    for claim, match in roster.resolve_all(claims).items():
        # A typed id keeps its student waiting, and not missing, while the name is in doubt.
        typed = roster.find(claim.id) if medium == "pdf" else None
        student = match.student or typed or roster.stranger(claim, medium)
        found[claim] = student, match.problem and f"{match.problem} {advice}"
    return found
