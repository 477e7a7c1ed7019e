"""A term, as simply as it can be stated, for the gradebook to be held against.

What has happened is a list of changes to one dict. To undo is to leave a change out.
"""

import math
from dataclasses import dataclass

WORKS = {"one": "latest", "two": "best"}  # in order of deadline, with the attempt that counts
SLIP_DAYS, PERCENT_A_DAY = 2, 10


@dataclass(frozen=True, order=True)
class Upload:
    """`hour` counts from the deadline, and no two uploads share one."""

    hour: int
    student: str
    code: int
    prose: str

    @property
    def content(self):
        return self.code, self.prose

    def automatic(self, edition):
        """Each edition of the course marks the code differently."""
        return (self.code + edition) % 9


@dataclass(frozen=True)
class Outcome:
    """A score, or the reason for having none."""

    score: float | str
    slip_days: int | None = 0
    upload: Upload | None = None


class Model:
    def __init__(self):
        self.changes = {}  # by the id of the entry
        self.undone = set()

    @property
    def facts(self):
        """The facts in force, in the order in which they were last written."""
        facts = {}
        for id, change in self.changes.items():
            for key, value in () if id in self.undone else change.items():
                facts.pop(key, None)
                facts |= {} if value is None else {key: value}
        return facts

    def outcomes(self, edition_of):
        """Return each listed student's outcome, by work. `edition_of` is that of an upload."""
        facts, found = self.facts, {}
        for work in (work for work in WORKS if ("work", work) in facts):
            listed = {k[2] for k in facts if k[1] == work and k[0] in _LISTING}
            found[work] = {}
            for student in listed:
                first = (
                    found.get("one", {}).get(student, Outcome(0)) if work == "two" else Outcome(0)
                )
                spent = first.slip_days
                budgets = range(SLIP_DAYS + 1) if spent is None else [SLIP_DAYS - spent]
                found[work][student] = _outcome(facts, work, student, budgets, edition_of)
        return found


_LISTING = ("enrolled", "upload", "excused", "override")


def team_of(facts, work, student):
    members = [k[2] for k in facts if k[:2] == ("team", work)]
    return members if student in members else [student]


def uploads_of(facts, work, student):
    team = team_of(facts, work, student)
    return sorted(k[3] for k in facts if k[:2] == ("upload", work) and k[2] in team)


def marks_on(facts, work, student, upload=None):
    """Return the keys of the team's marks; or only of those given to the prose of `upload`."""
    team = team_of(facts, work, student)
    keys = [k for k in facts if k[:2] == ("mark", work) and k[2] in team]
    if upload is None:
        return keys
    alike = {u.content for u in uploads_of(facts, work, student) if u.prose == upload.prose}
    return [key for key in keys if key[3] in alike]


def _outcome(facts, work, student, budgets, edition_of):
    uploads = uploads_of(facts, work, student)
    candidates = uploads if WORKS[work] == "best" else uploads[-1:]
    scored = [_scored(facts, work, student, u, budgets, edition_of(work, u)) for u in candidates]
    best = max(reversed(scored), key=lambda pair: pair[0], default=(0, Outcome("missing")))[1]
    if ("excused", work, student) in facts:
        return Outcome("excused", 0, best.upload)
    if override := facts.get(("override", work, student)):
        is_current = override[1] == (uploads[-1].content if uploads else None)
        if is_current:
            return Outcome(override[0], 0, best.upload)
        return Outcome("confirm", best.slip_days, best.upload)
    return best


def _scored(facts, work, student, upload, budgets, edition):
    """Return how this upload ranks among the student's, and its outcome."""
    hours = upload.hour - facts.get(("extension", work, student), 0)
    days = max(0, math.ceil(hours / 24))
    spent = {min(days, budget) for budget in budgets}
    kept = 1 - PERCENT_A_DAY * (days - max(spent)) / 100
    marks = marks_on(facts, work, student, upload)
    most = upload.automatic(edition) + (facts[marks[-1]] if marks else 2)
    if len(spent) > 1:
        return (most, False), Outcome("slip days", None, upload)
    score = round(most * kept, 6)
    reason = "confirm" if marks_on(facts, work, student) else "unmarked"
    return (score, bool(marks)), Outcome(score if marks else reason, max(spent), upload)
