"""One run of `numgrade grade`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..course import Course
from ..errors import UsageError
from ..integrations.downloads import Gathered, gather
from ..integrations.rosters import read_roster
from ..loading.submissions import Submission
from ..phrases import some
from . import Attempt, Decisions, Grade, Gradebook, Work, final_grades, grade_of, turn
from .moves import Move, move
from .receiving import Received, receive
from .staleness import Bases

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


@dataclass(frozen=True)
class Run:
    """What one run found. `grades` are those of its own students, in order of id."""

    grades: list[Grade]
    graded: int  # the attempts that went through the engine
    regraded: int  # those of them that had a result already
    moves: list[Move]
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
        if waiting := sum(grade.standing == "awaiting_marks" for grade in self.grades):
            yield f"Awaiting marks by hand, and so not final: {waiting}."


def grade_assignment(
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
) -> Run:
    """Add the work in `paths` to the gradebook, and grade all in it that is new or out of date.

    Without `paths`, the run's students are all in the gradebook. Without `record`, neither the
    gradebook nor the instructor's decisions are touched. `progress` is like `terminal.progress`.
    """
    course.folder(name)
    if not paths and not record:
        raise UsageError("A dry run needs a PATH to grade.")
    listed = read_roster(roster) if roster else None
    gathered = gather(paths, listed, name) if paths else Gathered(())
    if paths and not gathered.attempts and listed is None:
        raise UsageError(f"There are no submissions in {', '.join(map(str, paths))}.")

    summary = " ".join(["grade", name, some([path.name for path in paths], 3)]).strip()
    with (
        turn(course) if record else nullcontext(),
        Gradebook.open(course, scratch=not record) as book,
        book.entry(summary),
    ):
        if not paths:
            book.work(name)  # refuses an assignment with nothing to regrade
        bases = Bases(course, name)
        assignment = bases.assignment
        work = book.begin("assignment", name, assignment.title, assignment.points_by_name)
        before = book.attempts(work)
        if listed is not None:
            book.enrol(work, listed)
        received = receive(book, work, gathered.attempts, listed)
        decisions = Decisions.read(book, work) if record else Decisions()

        due = _due(book, work, bases)
        with progress(len(due)) if due and progress else nullcontext(lambda: None) as advance:
            for batch in _batches(due):
                from ..engine.batch import grade_all

                submissions = (Submission(id, book.files(a), a.problem) for id, a in batch.items())
                records = grade_all(course, name, submissions, jobs, unconfined, scheduler, paths)
                with closing(records):  # type: ignore[type-var]
                    for result in records:
                        attempt = batch[result.student]
                        book.store(attempt, result, bases.of(result.student, attempt))
                        advance()

        absent = {student.id for student in gathered.missing}
        grades: list[Grade] = []
        moves: list[Move] = []
        for grade in final_grades(book, work, decisions):
            id = grade.student.id
            earlier = [
                attempt for attempt in decisions.groups.attempts(id, before) if attempt.result
            ]
            if earlier and earlier != grade.attempts:
                old = grade_of(book, work, grade.student, earlier, decisions)
                moves += filter(None, [move(old, grade)])
            if not paths or id in received.attempts or (id in absent and not grade.attempts):
                grades.append(grade)
        regraded = sum(attempt.result is not None for _, attempt in due)
        return Run(grades, len(due), regraded, moves, list(_notices(gathered, received, grades)))


def _due(book: Gradebook, work: Work, bases: Bases) -> list[tuple[str, Attempt]]:
    """Earlier attempts are kept up to date too, so that the best of them can always be chosen."""
    return [
        (student, attempt)
        for student, attempts in book.attempts(work).items()
        for attempt in reversed(attempts)
        if attempt.faulty or attempt.basis != bases.of(student, attempt)
    ]


def _batches(due: list[tuple[str, Attempt]]) -> list[dict[str, Attempt]]:
    """A record names only its student, so a batch holds one attempt of each."""
    batches: dict[int, dict[str, Attempt]] = defaultdict(dict)
    for student, attempts in groupby(due, key=lambda pair: pair[0]):
        for index, (_, attempt) in enumerate(attempts):
            batches[index][student] = attempt
    return list(batches.values())


def _notices(gathered: Gathered, received: Received, grades: list[Grade]) -> Iterator[str]:
    if skipped := gathered.skipped:
        yield f"Left out, as nobody's work: {some(skipped, 5)}."
    if renamed := received.renamed:
        pairs = [f"{old} is {new}" for old, new in sorted(renamed.items())]
        yield f"By the roster, {some(pairs, 5)}. Their earlier work was moved."
    for grade in grades:
        given = received.attempts.get(grade.student.id)
        if given and grade.attempt and grade.attempt.id != given:
            which = "a better" if given == grade.attempts[-1].id else "another"
            yield f"{grade.student.id}: {which} attempt in the gradebook counts, and is shown."
