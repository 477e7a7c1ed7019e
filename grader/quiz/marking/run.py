"""One run of `numgrade quiz grade`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...course import Course
from ...errors import UsageError, unknown
from ...gradebook import (
    Attempt,
    Decisions,
    Grade,
    Gradebook,
    Work,
    final_grades,
    grade_of,
    read_decisions,
)
from ...gradebook.moves import describe_move
from ...gradebook.roster import Roster
from ...judging.records import Record, TaskResult
from ...judging.text import points
from ...phrases import some
from ..questions import NAME
from ..quizzes import quiz_names
from ..systems import QuizSystem
from .correcting import Correction, correct_key
from .entries import Responses
from .filing import Entries, file_entries, mark_again
from .keys import Keys, load_keys, save_corrections, task_names
from .people import enrol_and_identify
from .reading import read_responses
from .scans import entry_for
from .typed import is_blank


@dataclass(frozen=True)
class Marked:
    """What a run found. `grades` are those of everybody in the quiz, in order of id."""

    grades: list[Grade]
    keys: Keys
    notices: list[str]
    needs_attention: bool

    def shown(self) -> list[Record]:
        """Return the records for a table, in which each loss has a word."""
        records = (grade.as_shown() for grade in self.grades)
        return [replace(record, tasks=tuple(map(_named, record.tasks))) for record in records]


def mark_quiz(
    course: Course,
    name: str,
    source: Path | Responses | None = None,
    *,
    roster: Roster | None = None,
    correct: Sequence[str] = (),
    systems: Iterable[QuizSystem] = (),
) -> Marked:
    """Mark the responses in `source` into the gradebook, and bring those in it up to date.

    A file is a typed sheet, or an export from one of `systems`.
    `correct` names the questions whose keys are first to be derived again from their files.
    """
    keys = keys_to_mark_by(course, name)
    responses = read_responses(source, keys, systems) if isinstance(source, Path) else source
    corrections = []
    for question in dict.fromkeys(correct):
        keys, correction = correct_key(course, keys, question)
        corrections.append(correction)

    summary = f"quiz grade {name} {responses.name if responses else ''}".strip()
    with Gradebook.open(course) as book, book.entry(summary), book.transaction():
        work = _begin(book, keys, responses) if responses else book.find("quiz", name)
        if work is None:
            raise UsageError(f"Nothing is marked for {name} yet. Give the file of RESPONSES.")
        before, filed = book.attempts(work), set[int]()
        if roster:
            book.enrol(work, roster)
        if responses:
            entries, vouched = enrol_and_identify(book, work, responses, roster, before)
            filed = file_entries(book, work, keys, responses, entries, vouched)
        mark_again(book, work, keys, filed)
        decisions = read_decisions(book, work)
        grades = list(final_grades(book, work, decisions))
        notices = [*_about_file(responses, entries, grades, keys, decisions)] if responses else []
        notices += [line for done in corrections for line in _about_correction(done, grades)]
        notices += _moves(book, work, before, grades, decisions)
        if corrections:
            save_corrections(course, keys)
    refused = {code for correction in corrections for code in correction.refused}
    unsettled = any(grade.standing == "needs_attention" for grade in grades)
    return Marked(grades, keys, notices, unsettled or bool(_holders(refused, grades)))


def name_sheet(course: Course, quiz: str, stranger: str, student: str) -> Marked:
    """Give `student` the scanned sheet that waits under the id `stranger`, and mark it."""
    with Gradebook.open(course) as book:
        attempts = book.attempts(book.work(quiz, quiz=True)).get(stranger)
        entry = entry_for(book, attempts[-1], student) if attempts else None
    if entry is None:
        raise UsageError(f"{stranger} has no whole scanned sheet in {quiz}.")
    return mark_quiz(course, quiz, Responses(f"{stranger} as {student}", "pdf", [entry]))


def keys_to_mark_by(course: Course, name: str) -> Keys:
    """Return a quiz's keys, or say why it cannot be marked."""
    if NAME.fullmatch(name) and (keys := load_keys(course, name)).builds:
        return keys
    if name not in quiz_names(course):
        built = (folder.name for folder in course.private.glob("quizzes/*"))
        raise UsageError(unknown("quiz", name, {*quiz_names(course), *built}))
    raise UsageError(
        f"Nothing of {name} was handed out from this course. Marking needs the record that "
        f"`numgrade quiz build {name}` keeps in {course.private.name}/ for pdf, moodle and canvas."
    )


def _begin(book: Gradebook, keys: Keys, responses: Responses) -> Work:
    """Return the quiz, with the points of this file unless it is only a part of the class."""
    layouts = Counter(
        tuple((answered.task, keys.variants[answered.code].points) for answered in entry.answers)
        for entry in responses.entries
        if entry.answers
    )
    work = book.find("quiz", keys.quiz)
    if work and len(book.attempts(work)) > layouts.total():
        return work
    code = next((entry.answers[0].code for entry in responses.entries if entry.answers), "")
    builds = [build for build in keys.builds if build.medium == responses.medium]
    build = next((build for build in builds if code in build.variants), builds[0])
    whole = tuple(zip(task_names(build), (slot.points for slot in build.slots), strict=True))
    worth: dict[str, float] = {}
    for task, share in max(layouts, key=layouts.__getitem__, default=whole):
        worth[task] = round(worth.get(task, 0) + share, 6)
    return book.begin("quiz", keys.quiz, build.title, worth)


def _about_file(
    responses: Responses, entries: Entries, grades: list[Grade], keys: Keys, decisions: Decisions
) -> Iterator[str]:
    yield from responses.notices
    own = [grade for grade in grades if grade.student.id in entries]
    if several := [grade.student.id for grade in own if len(grade.attempts) > 1]:
        which, other = ("best", "latest") if decisions.policy.best else ("latest", "best")
        yield (
            f"Of several attempts the {which} counts: {some(several)}. "
            f'For the {other}, set attempts = "{other}" under [quizzes.{keys.quiz}] in course.toml.'
        )
    if responses.medium == "pdf":
        yield from _about_repeats(entries, grades)
    else:
        yield from _about_export(responses, entries, own, keys)


def _about_repeats(entries: Entries, grades: list[Grade]) -> Iterator[str]:
    """Name each row that an earlier run filed under another id, as when an id was mistyped."""
    rows = {own[0].digest: id for id, own in entries.items() if own[0].typed}
    for grade in grades:
        for attempt in () if grade.student.id in entries else grade.attempts:
            if id := rows.get(attempt.dependencies.get("typed", "")):
                yield (
                    f"{grade.student.id} has the same paper and responses as {id}, from an earlier "
                    "run. If that id was mistyped, take both runs back with `numgrade undo`, and "
                    "mark this sheet again."
                )


def _about_export(
    responses: Responses, entries: Entries, own: list[Grade], keys: Keys
) -> Iterator[str]:
    lms = responses.medium.capitalize()
    totals = {build.points for build in keys.builds if build.medium == responses.medium}
    if odd := {grade.max_score for grade in own if grade.record.tasks} - totals:
        yield (
            f"The quiz in {lms} does not ask one question from each pool, so scores are out of "
            f"{points(max(odd))}, not {points(max(totals))}."
        )
    unfinished = [g for g in own if not all(entry.finished for entry in entries[g.student.id])]
    if passed_over := [g.student.id for g in unfinished if g.record.tasks]:
        yield f"Unfinished attempts were passed over for finished ones: {some(passed_over)}."
    attempts = (attempt for grade in own if grade.attempts[1:] for attempt in grade.attempts)
    if not responses.entries[0].number and not all(a.delivery.submitted for a in attempts):
        yield "The times could not be read, so a lower row was taken for a later attempt."
    if differing := [g.student.id for g in own if _differs(g, entries)]:
        yield (
            f"{lms}'s own marks differ for {some(differing)}. It may have read a number another "
            "way, or have other points or an uncorrected key."
        )


def _differs(grade: Grade, entries: Entries) -> bool:
    own, record = entries[grade.student.id], grade.record
    shares = [entry.lms_share for entry in own if entry.lms_share is not None]
    if record.score is None or not shares or len(grade.attempts) > len(own):
        return False
    return all(abs(share - record.score / record.max_score) > 0.011 for share in shares)


def _about_correction(done: Correction, grades: list[Grade]) -> Iterator[str]:
    yield f"{done.question}: the key changed in {done.changed} of {done.total} variants."
    if done.refused:
        holders = _holders(set(done.refused), grades)
        yield (
            f"{done.question}: the key was kept in {len(done.refused)} variants, as "
            f"{next(iter(done.refused.values()))}."
            + f" Check by hand the marks of {some(holders, len(holders))}."
            * bool(holders)
        )


def _holders(codes: set[str], grades: list[Grade]) -> list[str]:
    asked = ((g.student.id, " ".join(g.record.variant.values()).split()) for g in grades)
    return [id for id, own in asked if not codes.isdisjoint(own)]


def _moves(
    book: Gradebook,
    work: Work,
    before: Mapping[str, list[Attempt]],
    grades: list[Grade],
    decisions: Decisions,
) -> list[str]:
    now, everyone = {grade.student.id: grade for grade in grades}, book.everyone()
    moves: list[str] = []
    for id, attempts in before.items():
        new = now.get(id)
        if not new or new.attempts != attempts:
            old = grade_of(book, work, everyone[id], attempts, decisions)
            moves += filter(None, [describe_move(old, new)])
    if moves:
        return [f"Scores that moved: {len(moves)}", *(f"  {move}" for move in moves)]
    return ["No earlier score moved."] * bool(before)


def _named(task: TaskResult) -> TaskResult:
    blank = all(is_blank(check.response or "") for check in task.checks)
    word = "blank" if blank else "partly right" if task.score else "wrong"
    return replace(task, mistake=task.mistake or word)
