"""Deciding who on the roster handed in an attempt. Where there is doubt, nobody is chosen."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

from ...gradebook.roster import Roster, Student
from .attempts import Attempt

_LMS_IDS = {"canvas": "canvas_id", "moodle": "moodle_id", "blackboard": "username"}
_ADVICE = {
    "canvas": "Use Canvas's gradebook export as the roster, or add a canvas_id column.",
    "moodle": "Use this assignment's grading worksheet as the roster, or add a moodle_id column.",
}


def match(attempts: list[Attempt], roster: Roster) -> list[Attempt]:
    """Return the attempts of one download, each with the roster's student or with a problem."""
    names = _Names(roster)
    found = [_candidates(attempt, roster, names) for attempt in attempts]
    claims = defaultdict(set)  # namesakes in the LMS must not become one student's two attempts
    for attempt, (students, by_name) in zip(attempts, found, strict=True):
        if len(students) == 1:
            claims[students[0].id].add((attempt.student.id, by_name))

    matched = []
    for attempt, (students, by_name) in zip(attempts, found, strict=True):
        if len(students) == 1 and not (by_name and len(claims[students[0].id]) > 1):
            matched.append(_adopted(attempt, students[0], roster))
        else:
            matched.append(_unknown(attempt, students, roster))
    return matched


def _candidates(attempt: Attempt, roster: Roster, names: "_Names") -> tuple[list[Student], bool]:
    """Return who it may be, and whether that rests on a name alone."""
    claim, kind = attempt.student, _LMS_IDS.get(attempt.source)
    if kind and (students := roster.having(kind, claim.id)):
        return students, False
    if attempt.source not in ("canvas", "moodle"):
        students = list({s: None for i in claim.identifiers if (s := roster.find(i))})
        if students or attempt.source == "nbgrader":
            return students, False
        # A namesake whom the roster knows by another username or address is somebody else.
        namesakes = names.find(claim.name or claim.id)
        return [s for s in namesakes if not _contradicts(claim, s)], True

    # These LMSs' numbers may equal somebody else's id by chance. Moodle's name must then agree.
    # Canvas mangles names, so there it is enough that the name is nobody else's.
    namesakes = [s for s in names.find(claim.name) if not _contradicts(claim, s)]
    for student in roster.having("id", claim.id):
        if _contradicts(claim, student):
            continue
        if student in namesakes or not student.name:
            return [student], False
        if attempt.source == "canvas":
            return [student, *namesakes], False
    return namesakes, True


def _contradicts(claim: Student, student: Student) -> bool:
    # Not `moodle_id`: the roster may be the worksheet of another assignment.
    kinds = ("canvas_id", "username", "number", "email")
    return any(getattr(claim, kind) and getattr(student, kind) for kind in kinds)


def _adopted(attempt: Attempt, student: Student, roster: Roster) -> Attempt:
    claim = attempt.student
    added = {field: value for field, value in vars(claim).items() if not getattr(student, field)}
    student = replace(student, **added | {"moodle_id": claim.moodle_id or student.moodle_id})
    submitted = attempt.submitted or roster.submitted.get(claim.moodle_id)
    return replace(attempt, student=student, submitted=submitted)


def _unknown(attempt: Attempt, candidates: list[Student], roster: Roster) -> Attempt:
    claim = attempt.student
    who = f"{claim.name} ({claim.id})" if claim.name else claim.id
    if not candidates:
        problem = f"{who} is not on the roster."
    elif len(candidates) == 1:
        problem = f"{who} has the name of {candidates[0].id}, but so has another submission."
    else:
        problem = f"{who} could be {' or '.join(s.id for s in candidates[:5])} on the roster."
    advice = _ADVICE.get(attempt.source, "Correct the roster, or the name of the submission.")
    if roster.having("id", claim.id):  # never in the place of the student who has that id
        claim = replace(claim, id=f"{attempt.source}-{claim.id}")
    problem = " ".join(filter(None, (attempt.problem, problem, advice)))
    return replace(attempt, student=claim, known=False, problem=problem)


class _Names:
    """Finds `Ann Lee` as `Lee, Ann` and as Canvas's `leeann`; without accents only if need be."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._index: dict[tuple[bool, str], dict[Student, None]] = defaultdict(dict)

    def find(self, name: str) -> list[Student]:
        if not self._index:
            for student in self._roster:
                words = re.split(r"[\s,]+", student.name[:200])
                for start in range(len(words)):
                    for key in self._keys("".join(words[start:] + words[:start])):
                        self._index[key][student] = None
        found = (self._index.get(key) for key in self._keys(name) if key[1])
        return list(next(filter(None, found), ()))

    @staticmethod
    def _keys(name: str) -> list[tuple[bool, str]]:
        letters = unicodedata.normalize("NFKD", name.casefold())
        exact = "".join(c for c in letters if unicodedata.category(c)[0] in "LMN")
        return [(True, exact), (False, re.sub("[\u0300-\u036f]", "", exact))]
