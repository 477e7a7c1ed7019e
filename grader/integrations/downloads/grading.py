"""One run of `numgrade grade`."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ...course import Course
from ...errors import UsageError
from ...gradebook import Gradebook, Work, turn
from ...gradebook.grading import GradingRun, Progress, Received, RunOptions, grade_assignment
from ...gradebook.owners import Owners
from ...gradebook.policy import read_policy
from ...gradebook.roster import Roster
from ...gradebook.staleness import CourseState
from ...phrases import some
from ...sandbox.client import check_platform
from ...tasks import Assignment
from ..moodle.pairing import left_out, own_worksheet
from ..rosters import read_roster
from .arrivals import Expected
from .gathering import gather
from .other_assignment import refuse_other_assignment
from .receiving import receive


def grade_paths(
    course: Course,
    name: str,
    paths: Sequence[Path] = (),
    *,
    roster: Path | None = None,
    record: bool = True,
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> GradingRun:
    """Add the work in `paths` to the gradebook, and grade all in it that is new or out of date.

    Without `paths`, the run's students are all in the gradebook. Without `record`, neither the
    gradebook nor the instructor's decisions are touched.
    """
    course.folder(name)
    check_platform(confine=False)  # before anything is stored
    if not paths and not record:
        raise UsageError("A dry run needs a PATH to grade.")
    listed = read_roster(roster) if roster else None
    summary = " ".join(["grade", name, some([path.name for path in paths], 3)]).strip()
    with (
        turn(course) if record else nullcontext(),
        Gradebook.open(course, scratch=not record) as book,
        book.entry(summary),
    ):
        if not paths:
            book.work(name)  # refuses an assignment with nothing to regrade
        state = CourseState(course, name)
        take_in = taking_in(book, name, state.assignment, paths, listed)
        options = RunOptions(jobs, unconfined, scheduler, progress, paths)
        return grade_assignment(book, name, state, take_in, options, everyone=not paths)


def taking_in(
    book: Gradebook, name: str, assignment: Assignment, paths: Sequence[Path], roster: Roster | None
) -> Callable[[Work], Received]:
    """Look through the paths, and return the function that stores what they hold."""
    work = book.find("assignment", name) or Work(-1, "assignment", name, name, {})  # -1 is empty
    owners = Owners(book, work, roster)
    expected = Expected(
        roster or owners.known,
        name,
        assignment.answer_names,
        None if book.is_scratch else read_policy(book, work).zone,
        lambda arrival: owners.earlier(arrival.claim, arrival.delivery, arrival.group),
        assignment.source.handed_out if assignment.source else (),
    )
    gathered = gather(paths, expected)
    if paths and not gathered.arrivals and roster is None:
        raise UsageError(f"There are no submissions in {', '.join(map(str, paths))}.")
    if not book.is_scratch:
        refuse_other_assignment(book, gathered.arrivals, expected, owners)

    def take_in(work: Work) -> Received:
        arrivals = gathered.arrivals
        if worksheet := own_worksheet(arrivals, expected.roster):
            arrivals = [*arrivals, *left_out(arrivals, worksheet, expected)]
            book.put(work, "maximum", "moodle", worksheet.out_of)  # its gradebook gives none
        received = receive(book, work, arrivals, roster)
        if not gathered.skipped:
            return received
        skipped = f"Left out, as nobody's work: {some(gathered.skipped, 5)}."
        return replace(received, notices=[skipped, *received.notices])

    return take_in
