"""Why a student has no grade, in sentences that say how to settle it."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..judging.records import Record
from ..judging.text import points
from .attempts import Attempt
from .decisions import ADJUSTMENTS, Decisions
from .groups import group_name, unordered_with_latest
from .lateness import Lateness
from .marks import Marking
from .work import Work


@dataclass(frozen=True)
class Doubt:
    """One reason why a student has no grade. `kind` says what would settle it.

    - "problem": the download left something open, such as whose work this is.
    - "unreadable": the files cannot be graded as they are.
    - "fault": the course or the grader failed.
    - "variant": a variant must be chosen from the record's `scores_by_variant`.
    - "response": a quiz's response could not be read.
    - "ungraded": `numgrade grade` must be run.
    - "delivery": it may not be final work, as with a draft. Giving its time accepts it.
    - "time": the time of the attempt must be given.
    - "slip days": the lateness of earlier work must be settled first.
    - "unmarked": `task` awaits a mark by hand.
    - "confirm": the mark of `task` must be confirmed or changed. The task "" is the override.
    - "group": members handed in different work (see `Gradebook.prefer`), or there are none.
    """

    kind: str
    message: str
    task: str = ""


def failure(work: Work, attempt: Attempt, outline: Record) -> list[Doubt]:
    """Return why the engine gave an attempt no score."""
    kind = _kind_of_failure(work, attempt, outline)
    notes = list(outline.notes or ["This could not be graded."])
    if kind == "variant":
        labels = " or ".join(f'"{label}"' for label in outline.scores_by_variant)
        notes.append(f"Choose {labels} in `numgrade serve`, or under `variant` in {ADJUSTMENTS}.")
    return [Doubt(kind, note) for note in notes]


def _kind_of_failure(work: Work, attempt: Attempt, outline: Record) -> str:
    if attempt.problem:
        return "problem"
    if work.kind == "quiz":
        return "response"
    if attempt.faulty:
        return "fault"
    return "variant" if outline.scores_by_variant else "unreadable"


def unmarked(tasks: Sequence[str]) -> list[Doubt]:
    """Return a doubt for each task that awaits a mark by hand."""
    message = f"Awaits marks by hand, in `numgrade serve` or {ADJUSTMENTS}: {', '.join(tasks)}."
    return [Doubt("unmarked", message, task) for task in tasks]


def about_group(
    work: Work, student: str, attempts: Sequence[Attempt], decisions: Decisions
) -> Iterator[Doubt]:
    """Yield why it is not known which work is a group's, or whose a group's work is."""
    if (name := group_name(student)) and student not in decisions.groups.members:
        message = f"Nobody is known to be in the group {name}. Grade with a roster that says."
        yield Doubt("group", message)
    if student in decisions.groups.names and (others := unordered_with_latest(attempts)):
        owners = " and ".join(attempt.owner for attempt in (*others, attempts[-1]))
        yield Doubt(
            "group",
            f"{owners} handed in different work for one group, and neither is known to be later. "
            f"Name the one whose work counts: `numgrade confirm {work.argument} STUDENT`.",
        )


def unknown_time(
    work: Work, student: str, late: Lateness, attempts: Sequence[Attempt], decisions: Decisions
) -> Doubt:
    """Return why a late penalty cannot be worked out."""
    if late.depends_on:
        message = (
            f"The penalty depends on how many slip days are left after {late.depends_on}. "
            "Settle that first."
        )
        return Doubt("slip days", message)
    known = "The LMS marks this as late, but the" if late.late else "The"
    message = (
        f"{known} penalty depends on when it was submitted, which is not known. "
        f"Give that time in {ADJUSTMENTS}, under `submitted`."
    )
    if any(map(decisions.time_of, attempts)):
        message += (
            " The time that was given belongs to an earlier attempt. If it holds for this one too, "
            f"run `numgrade confirm {work.argument} {_quoted(student)}`."
        )
    return Doubt("time", f"{message} {late.cause}".rstrip())


def confirmation(work: Work, student: str, found: Marking, decisions: Decisions) -> Doubt:
    """Return why a mark waits, and how to keep or change it."""
    mark = found.waiting
    assert mark is not None
    most = work.points.get(mark.task, work.max_score)
    worth = mark.points(decisions.rubric, most) or 0
    what = f"mark of {points(worth)} for {mark.task}" if mark.task else f"score of {points(worth)}"
    where = f"its row in {ADJUSTMENTS}" if mark.origin == "file" else "it in `numgrade serve`"
    command = f"numgrade confirm {work.argument} {_quoted(student)} {_quoted(mark.task)}".rstrip()
    keep = f"To keep it, run `{command}`. Otherwise change" if worth <= most else "Change"
    return Doubt("confirm", f"The {what} {found.cause}. {keep} {where}.", mark.task)


def _quoted(word: str) -> str:
    """Return a name as it must be typed in a shell."""
    return word and shlex.quote(word)
