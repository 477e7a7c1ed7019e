"""Keeping each student one student across runs, as rosters and downloads come in any order."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from ..course.variants.stamps import folded
from ..errors import NumgradeError, UsageError
from . import names
from .attempts import Attempt, Delivery
from .book import Gradebook
from .groups import Groups, group_id, group_name
from .outlines import short_digest
from .roster import Match, Roster, Student, namesake, unknown_student
from .work import Work

Claim = tuple[Student, Delivery]


class Owners:
    """Whose each hand-in is, by the rosters of a piece of work and by what came before.

    `given` is the roster of this run.
    """

    def __init__(self, book: Gradebook, work: Work, given: Roster | None = None) -> None:
        self._book, self._given = book, given
        self.students = book.students(work)
        self.stored = book.attempts(work)
        self.groups = Groups(book.groups(work))
        self._enrolled = book.enrolled(work)
        self._accounts = {
            (attempt.delivery.source, attempt.delivery.account): attempt.owner
            for attempts in self.stored.values()
            for attempt in attempts
            if attempt.delivery.account
        }

    @cached_property
    def roster(self) -> Roster:
        """The given roster, and those on earlier ones, such as another section's."""
        given, groups = tuple(self._given or ()), self.groups.names
        listed = {student.id for student in given}
        earlier = (self.students[id] for id in sorted(self._enrolled - listed))
        grouped = (replace(s, group=groups.get(s.id, "")) if groups else s for s in earlier)
        return Roster((*given, *grouped))

    @cached_property
    def known(self) -> Roster:
        """This work's rosters or, if it has none, those of the course's other work."""
        return self.roster or whole_class(self._book)

    def resolve(self, claims: Sequence[Claim]) -> list[tuple[Student, str]]:
        """Return under whom to store each hand-in, and the problem if that is nobody known."""
        matches = self.known.resolve_all(claim for claim, _ in claims)
        spelt = {folded(id): id for id in self.students}
        # Other work's rosters say who is a stranger only if this work comes from that class.
        is_listed = bool(self.roster) or (
            any(match.student or match.candidates for match in matches.values())
            or any(self.known.having("id", id) for id in self.stored)
        )
        return [self._owner(c, delivery, matches[c], spelt, is_listed) for c, delivery in claims]

    def owner_of_account(self, delivery: Delivery) -> str | None:
        """Return the id under which this LMS account's earlier work is stored."""
        return self._accounts.get((delivery.source, delivery.account))

    def earlier(self, claim: Student, delivery: Delivery, group: str = "") -> Sequence[Attempt]:
        """Return the stored attempts of whoever handed this in."""
        if not self.stored:
            return ()
        owner = self.owner_of_account(delivery) or (group and group_id(group))
        if not owner and (student := self.roster.resolve(claim).student):
            owner = student.id
        return self.stored.get(owner or ("" if delivery.account else claim.id), ())

    def _owner(
        self,
        claim: Student,
        delivery: Delivery,
        match: Match,
        spelt: dict[str, str],
        is_listed: bool,
    ) -> tuple[Student, str]:
        earlier = self.owner_of_account(delivery)
        if match.student and match.by_name and self._has_another_account(match.student, delivery):
            match = namesake(claim, match.student)
        if match.student and not (match.by_name and earlier in self._enrolled):
            return match.student, ""
        if earlier:
            is_settled = not is_listed or self.known.having("id", earlier) or group_name(earlier)
            return self.students[earlier], "" if is_settled else match.problem
        if is_listed:
            return self.known.stranger(claim, delivery.source or "file"), match.problem
        student = replace(claim, id=spelt.setdefault(folded(claim.id), claim.id))
        if self._has_another_account(student, delivery):
            student = replace(claim, id=f"{delivery.source}-{claim.id}")
        return student, ""

    def _has_another_account(self, student: Student, delivery: Delivery) -> bool:
        deliveries = (attempt.delivery for attempt in self.stored.get(student.id, ()))
        accounts = {other.account for other in deliveries if other.source == delivery.source}
        return bool(delivery.account and accounts - {""} and delivery.account not in accounts)


def whole_class(book: Gradebook) -> Roster:
    """Return all who are on any work's roster. Groups and participant numbers are left blank."""
    listed = set().union(*(book.enrolled(work) for work in book.works()))
    named = (s for s in book.everyone(listed).values() if not is_anonymous(s))
    return Roster(tuple(replace(student, moodle_id="", group="") for student in named))


def is_anonymous(student: Student) -> bool:
    """Is this student known only by a number that holds for one assignment?"""
    return not student.name and student.id == student.moodle_id


def take_roster(book: Gradebook, work: Work, roster: Roster) -> dict[str, str]:
    """Enrol a roster, and give it the work that was stored under other ids. Return those ids."""
    students, stored, enrolled = book.students(work), book.attempts(work), book.enrolled(work)
    _refuse_reused_ids(students, roster)
    ids = {student.id for student in roster}
    others = {id: s for id, s in students.items() if id not in ids and not group_name(id)}
    found = {id: roster.resolve(student, by_name=False).student for id, student in others.items()}
    # The same class may be listed under other ids. Whoever has no work is then known by name.
    by_name = {id: roster.resolve(Student("", student.name)) for id, student in others.items()}
    named = {id for id, match in by_name.items() if match.student or match.candidates}
    if 2 * len(named) <= len(roster):
        named = set()
    renamed = {}
    with book.transaction():
        book.enrol(work, roster)
        for id in others:
            student = found[id]
            if student and id in stored:
                move_work(book, work, stored[id], student)
                renamed[id] = student.id
            if id in enrolled and (student or (id in named and id not in stored)):
                book.strike_off(work, id)
        for id in ids & stored.keys() - enrolled:  # a stranger, who has now been added
            if any(attempt.problem and attempt.files for attempt in stored[id]):
                match = roster.resolve(students[id], by_name=False)
                if match.student and match.student.id == id:
                    move_work(book, work, stored[id], match.student)
    return renamed


def _refuse_reused_ids(students: dict[str, Student], roster: Roster) -> None:
    """Refuse a roster in which most of the ids that we know already come with other names.

    That happens when each section numbers its students from 1. Their grades would then be mixed.
    """
    again = [(students[student.id], student) for student in roster if student.id in students]
    clashes = [(old, new) for old, new in again if not names.resemble(old.name, new.name)]
    if len(clashes) > 1 and 2 * len(clashes) > len(again):
        old, new = clashes[0]
        raise NumgradeError(
            f"This roster gives {len(clashes)} ids to other people than before: {old.id} was "
            f"{old.name}, and is {new.name} here. Each student needs an id of their own. "
            "If the earlier roster was wrong, take it back with `numgrade undo`."
        )


def move_work(book: Gradebook, work: Work, attempts: Sequence[Attempt], student: Student) -> None:
    """Store these attempts under `student` from now on.

    The only problem that an attempt with files can have is an unknown owner, so that is cleared.
    """
    for attempt in attempts:
        problem = None if attempt.files else attempt.problem
        book.reassign(work, replace(attempt, problem=problem), student)


def settle_dissolved_groups(
    book: Gradebook, work: Work, earlier: Groups, had_work: Collection[str]
) -> None:
    """Dispose of the work of groups that have just lost all their members.

    A group that was renamed, or has grown, takes its work along. If its members all have other
    work now, the old is withdrawn. Otherwise it stays, and needs attention.
    """
    groups = Groups(book.groups(work))
    dissolved = earlier.members.keys() - groups.members.keys()
    stored = book.attempts(work) if dissolved else {}
    for id in dissolved & stored.keys():
        members = earlier.members[id]
        successor, *others = {groups.names.get(member, "") for member in members}
        if successor and not others and group_id(successor) not in had_work:
            move_work(book, work, stored[id], Student(group_id(successor)))
        elif all(groups.attempts(member, stored) for member in members):
            for attempt in stored[id]:
                book.withdraw(attempt)


def assign(book: Gradebook, work: Work, stranger: str, student: str) -> None:
    """Say that the work under the id `stranger` is that student's. It must then be graded again."""
    known, attempts = book.everyone() | book.students(work), book.attempts(work, [stranger])
    if student not in known:
        raise UsageError(unknown_student(student, known))
    if not attempts:
        raise UsageError(f"No work is stored under {stranger}. It may have been moved already.")
    with book.entry(f"{work.label}: the work of {stranger} is {student}'s"), book.transaction():
        for attempt in attempts[stranger]:
            book.put(work, "owners", _key(stranger, attempt.files), student)
        move_work(book, work, attempts[stranger], known[student])


def assigned(book: Gradebook, work: Work, stranger: str, files: dict[str, str]) -> Student | None:
    """Return to whom `assign` gave these very files, when they came under this id before."""
    id = book.get(work, "owners", _key(stranger, files))
    return id and book.students(work, [id]).get(id)


def candidates(book: Gradebook, work: Work, stranger: str) -> list[Student]:
    """Return who may have handed in the work under this id, the likeliest first."""
    owners = Owners(book, work)
    claim = owners.students.get(stranger, Student(stranger))
    match = owners.known.resolve(replace(claim, id=claim.canvas_id or claim.moodle_id or claim.id))
    found = [match.student] if match.student else match.candidates
    return sorted(found, key=lambda student: student.id in owners.stored)


def _key(stranger: str, files: dict[str, str]) -> str:
    return f"{stranger} {short_digest(sorted(files.values()))}"
