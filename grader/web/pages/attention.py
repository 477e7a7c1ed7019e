"""All that keeps a student from a grade, as a list to clear."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from flask import Blueprint, Response, request

from ...errors import UsageError
from ...gradebook import (
    Doubt,
    Grade,
    Work,
    answer_version,
    confirm_marks,
    decide,
    give_time,
    mark_id,
)
from ...gradebook.owners import assign, candidates, whole_class
from ...gradebook.policy import read_policy
from ...gradebook.roster import Roster, Student
from ...gradebook.times import read_time
from ...quiz import marking as quizzes
from ...quiz.pictures import data_url
from ...reports.quizzes import shown_question
from ..answers import handle_of
from ..context import book, changed, checking_input, course, grade_as_drawn, page, typed, work_with
from ..notebooks import changes
from .term import progress_of
from .transfers import regrade

routes = Blueprint("attention", __name__)

_SHOWN = 40  # of one work's doubts; more appear as these are settled
_FOR_THE_CLASS = ("ungraded", "fault")  # one run of `grade` settles them for everybody


@dataclass(frozen=True)
class ShownDoubt:
    """One doubt, with what is needed to settle it."""

    grade: Grade
    doubt: Doubt
    others: int = 0  # further students whom the same doubt holds up
    candidates: list[Student] | None = None  # who may have handed it in, if that is the doubt
    response: quizzes.DoubtfulResponse | None = None
    changes: list[str] = field(default_factory=list)  # since the mark that waits was given
    picture: str = ""  # a scanned page, or the piece of it that is in doubt


@dataclass(frozen=True)
class WorkDoubts:
    """One work's doubts."""

    work: Work
    error: str = ""
    count: int = 0
    cards: list[ShownDoubt] = field(default_factory=list)


@routes.get("/attention")
def doubts() -> Response:
    lists = [
        listed for work in book().works() if (listed := _doubts_in(work)).count or listed.error
    ]
    needs_names = any(m.candidates is not None for listed in lists for m in listed.cards)
    return page(
        "attention.html",
        title="Needs attention",
        lists=lists,
        everyone=_everyone() if needs_names else (),
        handle_of=lambda grade: handle_of(course().secret, grade.student.id),
        mark_id=mark_id,
        shown_question=shown_question,
    )


@routes.post("/work/<int:id>/owner")
def owner(id: int) -> Response:
    work = work_with(id)
    stranger = grade_as_drawn(work).student.id
    if not typed("owner"):
        raise UsageError("Type a student's name or id.")
    match = _everyone().resolve(typed("owner"))
    # Without a roster, a student whose only sheet has no id is not known by anything else.
    takes_anybody = work.kind == "quiz" and not len(whole_class(book()))
    if not (student := match.student or (takes_anybody and Student(typed("owner")))):
        raise UsageError(match.problem)
    message = f"That work is now {student.name or student.id}'s."
    if work.kind == "quiz":
        quizzes.name_sheet(course(), work.name, stranger, student.id)
        return changed(message)
    assign(book(), work, stranger, student.id)
    return regrade(work.name, message)


@routes.post("/work/<int:id>/variant")
def variant(id: int) -> Response:
    work = work_with(id)
    grade, chosen = grade_as_drawn(work), typed("variant")
    if chosen not in grade.record.scores_by_variant:
        raise UsageError("That variant is no longer in question. Reload the page.")
    owner = grade.attempt.owner if grade.attempt else grade.student.id
    decide(book(), work, owner, "variant", chosen)
    return regrade(work.name, f"{grade.student.id} is graded under the {chosen}.")


@routes.post("/work/<int:id>/confirm")
def confirm(id: int) -> Response:
    work = work_with(id)
    grade, task = grade_as_drawn(work), request.form["task"]
    if task not in grade.waiting or str(mark_id(grade, task)) != typed("seen"):
        raise UsageError("That mark has changed since this page was drawn. Reload it.")
    return changed(f"Kept {', '.join(confirm_marks(book(), work, grade, [task]))}.")


@routes.post("/work/<int:id>/time")
def time(id: int) -> Response:
    work = work_with(id)
    grade = grade_as_drawn(work)
    if grade.attempt is None:
        raise UsageError(f"{grade.student.id} has handed nothing in.")
    with checking_input():
        moment = read_time(typed("time"), read_policy(book(), work).zone)
    give_time(book(), work, grade.attempt, moment)
    return changed(f"The work of {grade.student.id} came at {moment:%Y-%m-%d %H:%M %Z}.")


@routes.post("/work/<int:id>/prefer")
def prefer(id: int) -> Response:
    work = work_with(id)
    own = [a for a in grade_as_drawn(work).attempts if a.owner == request.form["owner"]]
    if not own:
        raise UsageError("That member has handed nothing in.")
    with book().entry(f"{work.label}: the work of {own[-1].owner} is their group's"):
        book().prefer(own[-1])
    return changed(f"The work of {own[-1].owner} counts for the group.")


@routes.post("/work/<int:id>/response")
def response(id: int) -> Response:
    work = work_with(id)
    student, task, label = grade_as_drawn(work).student.id, typed("task"), typed("label")
    if not typed("response"):
        raise UsageError("Type what they meant, or choose “No answer”.")
    quizzes.settle(course(), work.name, student, task, label, typed("response"))
    return changed(f"Read {student}'s {task}{label} as {typed('response')}.")


@routes.post("/work/<int:id>/regrade")
def grade_again(id: int) -> Response:
    return regrade(work_with(id).name, "Graded again.")


def _everyone() -> Roster:
    """Return those to whom work can be given: whoever is on a roster, or else anybody known."""
    roster = whole_class(book())
    return roster if len(roster) else Roster(tuple(book().everyone().values()))


def _doubts_in(work: Work) -> WorkDoubts:
    progress = progress_of(work)
    found = list(
        _shown_doubts(work, [g for g in progress.grades if g.standing == "needs_attention"])
    )
    cards = [_with_choices(work, card) for card in found[:_SHOWN]]
    return WorkDoubts(work, progress.error, len(found), cards)


def _shown_doubts(work: Work, grades: list[Grade]) -> Iterator[ShownDoubt]:
    responses = defaultdict(list)
    if work.kind == "quiz" and grades:
        for each in quizzes.doubts(book(), work):
            responses[each.student].append(each)
    alike: dict[object, list[ShownDoubt]] = defaultdict(list)
    for grade in grades:
        own = responses[grade.student.id]
        yield from (
            ShownDoubt(grade, Doubt("response", each.reason), response=each) for each in own
        )
        for kind, task in dict.fromkeys((doubt.kind, doubt.task) for doubt in grade.doubts):
            if kind != "unmarked" and not (kind == "response" and own):
                messages = (d.message for d in grade.doubts if (d.kind, d.task) == (kind, task))
                doubt = Doubt(kind, " ".join(messages), task)
                shared = kind != "confirm" and grade.group  # a member may have their own mark
                key = doubt if kind in _FOR_THE_CLASS else (kind, task, shared or grade.student.id)
                alike[key].append(ShownDoubt(grade, doubt))
    yield from (replace(first, others=len(rest)) for first, *rest in alike.values())


def _with_choices(work: Work, card: ShownDoubt) -> ShownDoubt:
    grade, attempt = card.grade, card.grade.attempt
    pictures = quizzes.scanned_pictures(book(), attempt) if work.kind == "quiz" else {}
    piece = card.response.task + card.response.label if card.response else "page 1"
    if piece in pictures:
        card = replace(card, picture=data_url("image/jpeg", pictures[piece]))
    if card.doubt.kind == "confirm" and attempt:
        version = grade.waiting[card.doubt.task].version
        for marked in (a for a in grade.attempts if answer_version(a) == version):
            return replace(card, changes=changes(book().files(marked), book().files(attempt)))
    is_unmatched_file = card.doubt.kind == "problem" and attempt and attempt.files
    is_unmatched_sheet = pictures and not grade.record.tasks
    if is_unmatched_file or (is_unmatched_sheet and grade.student.id not in book().enrolled(work)):
        return replace(card, candidates=candidates(book(), work, grade.student.id)[:9])
    return card
