"""Taking the changes to `adjustments.csv` into the gradebook.

The gradebook remembers the rows that it last read. A row that is new or changed becomes a mark or a
decision for the work that is there at that moment, and a row that is gone is taken back.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import NumgradeError
from ..phrases import some
from .adjustment_rows import StudentRows, adjustments_path, read_rows
from .book import Gradebook
from .decisions import (
    ADJUSTMENTS,
    Decisions,
    choose_variant,
    time_field,
    variant_is_open,
    write_decision,
)
from .groups import Groups, group_id
from .marks import Mark, erase_mark, tied_to, write_mark
from .outlines import short_digest
from .policy import Policy, known_names, read_policy
from .roster import Roster, Student, unknown_student
from .scoring import grade_of
from .versions import versions_of_answer
from .work import Work

# What was read is kept as facts of these topics, by student and by task or field.
_MARKS, _DECISIONS = "row of marks", "row of decisions"
_Rows = dict[tuple[str, str, str], Any]


def read_adjustments(book: Gradebook, work: Work, policy: Policy) -> None:
    """Bring the gradebook into step with the file, or say which row is wrong."""
    path = adjustments_path(book.course.root)
    content = path.read_bytes() if path else b""
    last_read = book.journal.value(work.id, "adjustments read")
    if not content and not last_read:
        return
    circumstances = book.journal.last_change(work.id, ("student", "attempt", "result", "group"))
    state = short_digest([hashlib.sha256(content).hexdigest(), repr((work, policy)), circumstances])
    if state == last_read:
        return
    with book.transaction():
        wanted = _wanted(book, work, policy, path, _finder(book, work, strict=True))
        _apply(book, work, policy, wanted, before_new_work=False)
        book.journal.write(work.id, "adjustments read", "", "", state, unlisted=True)


def read_before_new_work(book: Gradebook, work: Work) -> None:
    """Apply new rows of `adjustments.csv` to the work that is stored, before a download adds more.

    Rows for students who are not here yet are left for later.
    """
    path, policy = adjustments_path(book.course.root), read_policy(book, work)
    if path:
        find = _finder(book, work, strict=False)
        _apply(book, work, policy, _wanted(book, work, policy, path, find), before_new_work=True)
        # Whatever this left for later is read in full next time.
        book.journal.write(work.id, "adjustments read", "", "", "in part", unlisted=True)


def find_student(book: Gradebook, work: Work, identifier: str) -> str:
    """Return the id of the student with this identifier, or of a member of the group so named."""
    id = _finder(book, work, strict=True)(identifier) or ""
    return Groups(book.groups(work)).members.get(id, [id])[0]


def _finder(book: Gradebook, work: Work, strict: bool) -> Callable[[str], str | None]:
    """Return a function from an identifier to an id.

    Unless it is `strict`, it returns None for whoever is not yet among this work's students.
    """
    students = book.students(work)
    here = Roster(tuple(students.values()))
    everyone = cache(lambda: Roster(tuple(book.everyone().values())))
    groups = {name.casefold(): group_id(name) for name in book.groups(work).values()}

    def find(identifier: str) -> str | None:
        if identifier in students:
            return identifier
        if student := here.find(identifier):
            return student.id
        if identifier.casefold() in groups or not strict:
            return groups.get(identifier.casefold())
        if student := everyone().find(identifier):
            return student.id
        refusal = unknown_student(identifier, (student.id for student in everyone()))
        raise ValueError(f"{refusal} If they have not submitted yet, grade with --roster.")

    return find


def _wanted(
    book: Gradebook,
    work: Work,
    policy: Policy,
    path: Path | None,
    find: Callable[[str], str | None],
) -> _Rows:
    """Return what the file says of `work`, in the form in which it is remembered."""
    if path is None or not path.stat().st_size:
        return {}
    names = known_names(book)
    names[work.kind].add(work.name)
    rows, groups = read_rows(path, work, policy, names, find), Groups(book.groups(work))
    # A row for a whole group comes first, so that a member's own row replaces it.
    ordered = sorted(rows, key=lambda id: id not in groups.members)
    return dict(pair for id in ordered for pair in _said_of(id, rows, groups))


def _said_of(
    id: str, rows: Mapping[str, StudentRows], groups: Groups
) -> Iterator[tuple[tuple[str, str, str], Any]]:
    own, people = rows[id], groups.members.get(id, [id])
    for task in {*own.scores, *own.comments}:
        score, comment = own.scores.get(task), ("\n" if not task else " ").join(own.comments[task])
        if not task:
            if score == "excused":
                yield from (((_DECISIONS, person, "excused"), True) for person in people)
                score = None
            if score is not None or comment:
                yield from (((_MARKS, person, ""), [score, comment, True]) for person in people)
        elif score is not None or comment:
            # A task's mark is the whole group's, unless another row gives the group another.
            others = (rows[owner].scores.get(task) for owner in groups.owners(id) if owner in rows)
            differs = score is not None and any(other not in (None, score) for other in others)
            yield (_MARKS, id, task), [score, comment, differs and id not in groups.members]
    for name, value in own.decisions.items():
        yield from (((_DECISIONS, person, name), value) for person in people)


def _apply(
    book: Gradebook, work: Work, policy: Policy, wanted: _Rows, before_new_work: bool
) -> None:
    journal = book.journal
    known = {
        (topic, fact.student, fact.key): json.loads(fact.text)
        for topic in (_MARKS, _DECISIONS)
        for fact in journal.read(work.id, topic)
    }
    keys = wanted.keys() if before_new_work else wanted.keys() | known.keys()
    changed = sorted(key for key in keys if wanted.get(key) != known.get(key))
    if not changed:
        return
    # Rows that could be read only once a command had brought their students belong to that command.
    own_entry = before_new_work or not journal.in_entry
    students = list(dict.fromkeys(student for _, student, _ in changed))
    summary = f"{work.label}: {ADJUSTMENTS} changed for {some(students, 3)}"
    editor = _Editor(book, work, Decisions.stored(book, work, policy))
    with journal.entry(summary) if own_entry else nullcontext():
        for key in changed:
            topic, student, name = key
            if topic == _MARKS:
                editor.change_mark(student, name, known.get(key), wanted.get(key))
            elif name == "variant":
                if not editor.change_variant(student, wanted.get(key)):
                    continue
            elif name != "submitted":
                write_decision(book, work, student, name, wanted.get(key), "file")
            elif not editor.change_time(student, wanted.get(key), before_new_work):
                continue
            # An undo takes back what a row did, and the row is not read again until it changes.
            journal.write(work.id, *key, wanted.get(key), unlisted=own_entry)


class _Editor:
    """Makes the change in the gradebook that one changed row asks for."""

    def __init__(self, book: Gradebook, work: Work, decisions: Decisions) -> None:
        self._book, self._work, self._decisions = book, work, decisions
        self._stored = book.attempts(work)

    def change_mark(self, student: str, task: str, old: Any, new: Any) -> None:
        book, work, decisions = self._book, self._work, self._decisions
        own = sorted(decisions.marks.get(student, ()), key=lambda mark: mark.id)
        earlier = [mark for mark in own if mark.task == task and mark.origin == "file"]
        if new is None:
            for mark in earlier:
                erase_mark(book, work, mark)
            return
        score, comment, alone = new
        attempts = decisions.groups.attempts(student, self._stored)
        attempt = attempts[-1] if attempts else None
        if task and decisions.policy.best:
            grade = grade_of(book, work, Student(student), attempts, decisions, records=False)
            attempt = grade.attempt
        mark = Mark(task, score, comment=comment, alone=alone, origin="file", holder=student)
        mark = tied_to(mark, attempt)
        if earlier and old and score is not None and old[0] == score:
            mark = replace(earlier[-1], comment=comment, alone=alone)  # which confirms nothing
        replaced = versions_of_answer(book, attempt, attempts, task) | {mark.version}
        for other in earlier:
            if other.version in replaced or not task or score is None or other.alone != alone:
                erase_mark(book, work, other)
        write_mark(book, work, mark)

    def change_variant(self, student: str, label: str | None) -> bool:
        """Choose a variant, or return False if none is in doubt yet."""
        attempts = self._decisions.groups.attempts(student, self._stored)
        if label and not any(map(variant_is_open, attempts)):
            return False
        try:
            choose_variant(self._book, attempts, label)
        except ValueError as error:
            raise NumgradeError(f"{ADJUSTMENTS}, in the row for {student}: {error}") from error
        return True

    def change_time(self, student: str, time: str | None, only_if_untimed: bool) -> bool:
        """Give a time to the latest attempt that came without one, or else to the latest.

        Return False if the attempt that is meant has not come yet.
        """
        attempts = self._decisions.groups.attempts(student, self._stored)
        untimed = [attempt for attempt in attempts if not attempt.delivery.submitted]
        if time is not None:
            attempts = (untimed if untimed or only_if_untimed else attempts)[-1:]
        for attempt in attempts:
            write_decision(self._book, self._work, attempt.owner, time_field(attempt), time, "file")
        return time is None or bool(attempts)
