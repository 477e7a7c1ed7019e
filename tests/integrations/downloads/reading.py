"""Reading a download as `grade` does, without a gradebook."""

from dataclasses import replace

from grader.gradebook.roster import Roster
from grader.integrations.downloads import Expected, gather


def submissions(paths, roster=None, assignment="hw", tasks=()):
    """Return each hand-in under its student's id. One that is nobody's has that as its problem."""
    arrivals = gather(paths, Expected(roster or Roster(()), assignment, tasks)).arrivals
    if roster is None:
        return [arrival.load() for arrival in arrivals]
    matches = roster.resolve_all(arrival.claim for arrival in arrivals)
    return [
        replace(arrival.load(), student=match.student.id)
        if (match := matches[arrival.claim]).student
        else replace(arrival.load(), problem=match.problem)
        for arrival in arrivals
    ]
