"""Grading all of an assignment that is new or out of date, after any new work has come in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from ..phrases import some
from . import Attempt, Decisions, Grade, Gradebook, Work, final_grades, grade_of, read_decisions
from .decisions import ADJUSTMENTS
from .groups import Groups, group_name
from .moves import cause_of_move, describe_move
from .owners import settle_dissolved_groups
from .staleness import CourseState

Progress = Callable[[int, str], AbstractContextManager[Callable[[], None]]]


def no_progress(total: int, label: str) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


@dataclass(frozen=True)
class RunOptions:
    """How to run the engine. `progress` is like `terminal.progress`."""

    jobs: int | None = None
    unconfined: bool = False
    scheduler: str | None = None
    progress: Progress | None = None
    hidden: Sequence[Path] = ()  # students' files, which their code must not read


@dataclass(frozen=True)
class Received:
    """What came into the gradebook at the start of a run."""

    attempts: dict[str, int] = field(default_factory=dict)  # each student's last one
    renamed: dict[str, str] = field(default_factory=dict)  # earlier ids, and whose they were
    listed: Collection[str] = ()  # the ids on this run's roster
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class GradingRun:
    """What one run found. `grades` are those of its own students, in order of id."""

    grades: list[Grade]
    graded: int  # the attempts that went through the engine
    regraded: int  # those of them that had a result already
    moves: list[str]  # a sentence for each score that moved
    notices: list[str]

    def summary(self) -> Iterator[str]:
        """Yield what the instructor should hear besides the grades."""
        yield from self.notices
        if self.moves:
            yield f"Scores that moved: {len(self.moves)}"
            yield from (f"  {moved}" for moved in self.moves)
        elif not self.graded:
            yield "Nothing has changed, so nothing was graded again."
        elif self.regraded:
            yield f"Graded again: {self.regraded}. No score moved."
        if waiting := [grade for grade in self.grades if grade.standing == "awaiting_marks"]:
            tasks = list(dict.fromkeys(task for grade in waiting for task in grade.awaiting))
            yield (
                f"Awaiting marks by hand, and so not final: {len(waiting)}. "
                f"Mark {some(tasks)} in `numgrade serve`, or in {ADJUSTMENTS}."
            )


def grade_assignment(
    book: Gradebook,
    name: str,
    state: CourseState,
    receive: Callable[[Work], Received],
    options: RunOptions,
    everyone: bool = False,
) -> GradingRun:
    """Call `receive` to store new work, and grade all that is due. The caller holds the `turn`.

    The run's students are those whose work was received or is missing; or else `everyone`.
    """
    assignment = state.assignment
    work = book.begin("assignment", name, assignment.title, assignment.points_by_name)
    before, groups = book.attempts(work), Groups(book.groups(work))
    received = receive(work)
    settle_dissolved_groups(book, work, groups, before)
    if book.is_scratch:
        decisions = Decisions(groups=Groups(book.groups(work)))
    else:
        decisions = read_decisions(book, work)
        state.remember(book)
    # Earlier attempts are graded too, as one of them may be the best.
    stored = (attempt for own in book.attempts(work).values() for attempt in reversed(own))
    due = [a for a in stored if a.faulty or a.dependencies != state.dependencies_of(a.owner, a)]
    if due:
        _grade(book, name, state, due, options)

    grades: list[Grade] = []
    moves: list[str] = []
    for grade in final_grades(book, work, decisions):
        id = grade.student.id
        earlier = [attempt for attempt in decisions.groups.attempts(id, before) if attempt.result]
        if earlier and grade.attempt and earlier != grade.attempts:
            old = grade_of(book, work, grade.student, earlier, decisions)
            moves += filter(None, [describe_move(old, grade, cause_of_move(old, grade))])
        if everyone or id in received.attempts or (id in received.listed and not grade.attempts):
            grades.append(grade)
    regraded = sum(attempt.result is not None for attempt in due)
    return GradingRun(grades, len(due), regraded, moves, list(_notices(received, grades)))


def _grade(
    book: Gradebook, name: str, state: CourseState, due: list[Attempt], options: RunOptions
) -> None:
    from ..engine.batch import grade_all

    settings = (options.jobs, options.unconfined, options.scheduler, options.hidden)
    records = grade_all(book.course, name, map(book.submission, due), *settings)
    with (options.progress or no_progress)(len(due), "Grading") as advance, closing(records):
        for position, record in records:
            attempt = due[position]
            book.store(attempt, record, state.dependencies_of(attempt.owner, attempt))
            advance()


def _notices(received: Received, grades: list[Grade]) -> Iterator[str]:
    yield from received.notices
    if renamed := received.renamed:
        pairs = [f"{old} is {group_name(new) or new}" for old, new in sorted(renamed.items())]
        yield f"By the roster, {some(pairs, 5)}. Their earlier work was moved."
    for grade in grades:
        given = received.attempts.get(grade.student.id)
        if given and grade.attempt and grade.attempt.id != given:
            which = "a better" if given == grade.attempts[-1].id else "another"
            yield f"{grade.student.id}: {which} attempt in the gradebook counts, and is shown."
