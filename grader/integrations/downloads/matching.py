"""Giving each attempt its student on the roster, or the reason why it has none."""

from dataclasses import replace

from ...gradebook.roster import Roster
from ..moodle.roster import Worksheet
from .attempts import Attempt

_ADVICE = {
    "canvas": "Use Canvas's gradebook export as the roster, or add a canvas_id column.",
    "moodle": "Use this assignment's grading worksheet as the roster, or add a moodle_id column.",
}


def match(attempts: list[Attempt], roster: Roster) -> list[Attempt]:
    """Return the attempts of one download, each with the roster's student or with a problem."""
    matches = roster.resolve_all(attempt.student for attempt in attempts)
    rows = roster.rows if isinstance(roster, Worksheet) else {}
    matched = []
    for attempt in attempts:
        claim, found = attempt.student, matches[attempt.student]
        if found.student:
            submitted = rows[claim.moodle_id].modified if claim.moodle_id in rows else None
            submitted = attempt.submitted or submitted
            matched.append(replace(attempt, student=found.student, submitted=submitted))
            continue
        advice = _ADVICE.get(attempt.source, "Correct the roster, or the name of the submission.")
        problem = " ".join(filter(None, (attempt.problem, found.problem, advice)))
        stranger = roster.stranger(claim, attempt.source)
        matched.append(replace(attempt, student=stranger, known=False, problem=problem))
    return matched
