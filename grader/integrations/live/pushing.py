"""One run of `numgrade push`: sending what has changed, and reading it back."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from ...course import Course
from ...errors import NumgradeError
from ...gradebook import Gradebook, final_grade, turn
from ...gradebook.grading import Progress, no_progress
from ...phrases import counted
from ..exports import Exported
from .planning import GradeChange, PushPlan, PushPlanner
from .remote import RequestFailed, same_grade
from .site import connect

FAILURES_IN_A_ROW = 5  # then the site is taken to be down


def plan_push(course: Course, name: str, quiz: bool = False, overwrite: bool = False) -> PushPlan:
    """Return what `push` would send, and what it would hold back. Nothing is changed."""
    with _planner(course, name, quiz, overwrite) as planner:
        return planner.plan()


def push(
    course: Course,
    name: str,
    quiz: bool = False,
    overwrite: bool = False,
    version: str | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Send the grades and pages that have changed, and read the grades back.

    With `overwrite`, grades that somebody gave in the LMS are replaced. With the `version` of a
    plan that was shown, nothing is sent unless that is still the plan.
    """
    with turn(course, "pushing"), _planner(course, name, quiz, overwrite) as planner:
        plan = planner.plan()
        if version not in (None, plan.version):
            raise NumgradeError("Something has changed since the preview, so nothing was sent.")
        done = Exported(plan.lines if version is None else [], plan.complete)
        for change in planner.in_place:  # such as those that a killed run sent, but did not note
            planner.sent.note_read_back(change.participant)
        if planner.changes:
            _send_all(planner, done, progress or no_progress)
        return done


@contextmanager
def _planner(course: Course, name: str, quiz: bool, overwrite: bool) -> Iterator[PushPlanner]:
    with Gradebook.open(course) as book:
        work = book.work(name, quiz)
        # What was sent stays sent, so our record of it cannot be undone.
        entry = book.entry(f"push {work.label}", undoable=False)
        with connect(course) as (site, connection), entry:
            yield PushPlanner(book, work, site, connection, overwrite)


def _send_all(planner: PushPlanner, done: Exported, progress: Progress) -> None:
    failures, in_a_row, tried = {}, 0, []
    with progress(len(planner.changes), "Sending") as advance:
        for change in planner.changes:
            tried.append(change)
            try:
                _send(planner, change)
                in_a_row = 0
            except RequestFailed as error:
                failures[change.student], in_a_row = str(error), in_a_row + 1
                if in_a_row == FAILURES_IN_A_ROW:
                    break
            advance()
    _read_back(planner, tried, failures, done)
    untried = [change.student for change in planner.changes[len(tried) :]]
    done.count("Not tried, after so many failures", untried)


def _send(planner: PushPlanner, change: GradeChange) -> None:
    # The page is drawn again, so that a class's pages are never in memory together.
    grade = final_grade(planner.book, planner.work, change.student)
    page = planner.page_of(grade) if change.page else None
    if planner.value_of(grade) != change.value or (page and page.name != change.page):
        raise RequestFailed("their grade was changed here a moment ago")
    planner.sent.note_sending(change.participant, change.value)
    score = None if isinstance(change.value, str) else change.value
    planner.connection.send(planner.activity, change.participant, score, page)
    planner.sent.note_page(change.participant, change.page)


def _read_back(
    planner: PushPlanner, tried: list[GradeChange], failures: dict[str, str], done: Exported
) -> None:
    now = {p.user: p for p in planner.connection.participants(planner.activity)}
    lms, missed = planner.site.title, defaultdict(list)
    with planner.book.transaction():
        for change in tried:
            participant = now.get(change.participant.user)
            if change.student in failures:
                missed[f"Not confirmed, as {failures[change.student]}"].append(change.student)
            elif participant and same_grade(participant.grade, change.value):
                planner.sent.note_read_back(participant)
            else:
                why = "it may be locked, overridden or too high"
                missed[f"Sent, but {lms} did not take the grade; {why}"].append(change.student)
    taken = counted(len(tried) - sum(map(len, missed.values())), "grade")
    done.lines.append(f"Sent {taken} to {lms}, and read them back.")
    for what, ids in missed.items():
        done.count(what, ids)
