"""Putting hand-ins into the gradebook, each under its student or its group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...gradebook import Attempt, Gradebook, Work, decide
from ...gradebook.attempts import digests, follows
from ...gradebook.grading import Received
from ...gradebook.groups import group_id, group_name
from ...gradebook.owners import Owners, assigned, move_work, take_roster
from ...gradebook.policy import read_policy
from ...gradebook.roster import Roster, Student
from ...limits import MB
from ...phrases import counted
from .arrivals import Arrival

MOST_MEMBERS = 12  # a roster with a larger group lists sections, and not teams
_BATCH_BYTES = 8 * MB  # in one transaction, all of which SQLite holds in its log


def receive(
    book: Gradebook, work: Work, arrivals: Sequence[Arrival], roster: Roster | None
) -> Received:
    """Enrol the roster, if there is one, and store the arrivals that are new."""
    renamed = take_roster(book, work, roster) if roster else {}
    receiver = _Receiver(book, work, Owners(book, work, roster), arrivals)
    # Of two that nothing else orders, the one that is stored last counts.
    ordered = sorted(arrivals, key=lambda a: (not a.delivery.source, a.delivery.changed or 0))
    for batch in _batches(ordered):
        with book.transaction():
            for arrival in batch:
                receiver.store(arrival)
    notices = list(receiver.group_by_column(roster)) if roster else []
    listed = {student.id for student in roster or ()}
    return Received(receiver.attempts, renamed | receiver.renamed, listed, notices)


class _Receiver:
    """Stores the arrivals of one run, and notes what became of them."""

    def __init__(
        self, book: Gradebook, work: Work, owners: Owners, arrivals: Sequence[Arrival]
    ) -> None:
        self._book, self._work, self._owners = book, work, owners
        self._zone = None if book.is_scratch else read_policy(book, work).zone
        claims = [(a.claim, a.delivery) for a in arrivals if not a.group]
        claims += [(member, _unsigned(a).delivery) for a in arrivals for member in a.members]
        self._people = dict(zip((c for c, _ in claims), owners.resolve(claims), strict=True))
        self._strays = self._find_strays()
        self._own_work: dict[str, Attempt] = {}  # of those who handed in under their own names
        self._grouped: set[str] = set()  # those whose group, or lack of one, an arrival stated
        self.attempts: dict[str, int] = {}
        self.renamed: dict[str, str] = {}

    def store(self, arrival: Arrival) -> None:
        if not arrival.group:
            student, attempt = self._store_for(arrival, *self._people[arrival.claim])
            self._own_work[student.id] = attempt
            if arrival.is_alone:
                self._set_group(student, "", attempt)
        else:
            attempt = self._store_for(arrival, Student(group_id(arrival.group)), "")[1]
            for student, problem in map(self._people.__getitem__, arrival.members):
                if problem:
                    self._store_for(_unsigned(arrival), student, problem)
                else:
                    self._book.describe(self._work, student)
                    self._set_group(student, arrival.group, attempt)
                    self.attempts[student.id] = attempt.id
        for claim, time in arrival.extensions:
            deadline = time.replace(tzinfo=self._zone).astimezone(self._zone)
            decide(self._book, self._work, self._people[claim][0].id, "extension", deadline, "lms")

    def group_by_column(self, roster: Roster) -> Iterator[str]:
        """Let the members of the roster's groups share work, unless each hands in their own."""
        book, work = self._book, self._work
        # A group whose work came under its own name is beyond doubt.
        named = {s.id: s.group for s in roster if group_id(s.group) in self._owners.stored}
        book.set_groups(work, {id: group for id, group in named.items() if id not in self._grouped})
        decided = self._grouped | named.keys()
        groups = {student.id: student.group for student in roster if student.id not in decided}
        if not any(groups.values()):
            return
        handed_in = defaultdict(set)
        for id, attempt in self._own_work.items():
            if groups.get(id):
                handed_in[groups[id]].add(_content(attempt))
        differ = Counter(len(contents) > 1 for contents in handed_in.values())
        most = max(Counter(filter(None, groups.values())).values())
        if differ[True] > max(differ[False], 1) or most > MOST_MEMBERS:
            book.put(work, "groups", "are sections", True)
        if book.get(work, "groups", "are sections"):
            book.set_groups(work, dict.fromkeys(groups, ""))
            yield "The roster's groups look like sections, so each student's work is theirs alone."
            return
        book.set_groups(work, groups)
        owner = {groups.get(id): attempt.id for id, attempt in self._own_work.items()}
        shared = {id: owner[group] for id, group in groups.items() if group and group in owner}
        self.attempts = shared | self.attempts
        if shared:
            count = counted(len(handed_in), "group")
            yield f"By the roster's {count}, one member's work counts for all the members."

    def _store_for(
        self, arrival: Arrival, student: Student, problem: str
    ) -> tuple[Student, Attempt]:
        book, work, submission = self._book, self._work, arrival.load()
        if problem and (chosen := assigned(book, work, student.id, digests(submission.files))):
            student, problem = chosen, ""
        if problem:
            sentences = (submission.problem, problem, arrival.advice)
            submission = replace(submission, problem=" ".join(filter(None, sentences)))
        earlier = self._owners.owner_of_account(arrival.delivery)
        if earlier and earlier != student.id and not group_name(earlier):
            self._take_over(earlier, arrival, student)
        elif not problem:
            self._replace_stray(student, arrival, digests(submission.files))
        attempt = book.receive(work, student, submission, arrival.delivery)
        self.attempts[student.id] = attempt.id
        return student, attempt

    def _take_over(self, earlier: str, arrival: Arrival, student: Student) -> None:
        """Move an account's earlier work to whoever the account has turned out to be."""
        stored = self._book.attempts(self._work, [earlier]).get(earlier, [])
        if self._owners.known.having("id", earlier):
            stored = [a for a in stored if a.delivery.account == arrival.delivery.account]
        move_work(self._book, self._work, stored, student)
        self.renamed[earlier] = student.id

    def _find_strays(self) -> dict[tuple[str, ...], Attempt]:
        """Return earlier work that this run may bring again under its right name, by content.

        That is the single attempt of any id that is on no roster, and is not in this run.
        """
        present = {student.id for student, _ in self._people.values()}
        return {
            _content(only): only
            for id, (only, *others) in self._owners.stored.items()
            if only.files and not (others or id in present or self._owners.known.having("id", id))
        }

    def _replace_stray(self, student: Student, arrival: Arrival, files: dict[str, str]) -> None:
        """Leave no second copy of this work under the id that an earlier run gave it.

        If it came in an anonymous download, that attempt becomes the student's. If it came under a
        name that was on no roster, that attempt is withdrawn.
        """
        stray = self._strays.get(content := tuple(sorted(files.values())))
        if stray is None or content in map(_content, self._owners.stored.get(student.id, ())):
            return
        one, other = stray.delivery, arrival.delivery
        is_same_upload = (one.source, one.sequence) == (other.source, other.sequence)
        if is_same_upload and one.sequence and other.account and not one.account:
            move_work(self._book, self._work, [stray], student)
        elif stray.problem and self._owners.known:
            self._book.withdraw(stray)
        else:
            return
        self.renamed[self._strays.pop(content).owner] = student.id

    def _set_group(self, student: Student, group: str, attempt: Attempt) -> None:
        """Put a student into a group, unless the LMS has given us later work of theirs already."""
        self._grouped.add(student.id)
        current = self._owners.groups.attempts(student.id, self._owners.stored)
        if not any(follows(other.delivery, attempt.delivery) for other in current):
            self._book.set_groups(self._work, {student.id: group})


def _unsigned(arrival: Arrival) -> Arrival:
    """Return a group's arrival without its LMS account, which is not any one member's."""
    return replace(arrival, delivery=replace(arrival.delivery, account=""))


def _content(attempt: Attempt) -> tuple[str, ...]:
    return tuple(sorted(attempt.files.values()))


def _batches(arrivals: Sequence[Arrival]) -> Iterator[list[Arrival]]:
    batch, size = [], 0
    for arrival in arrivals:
        batch.append(arrival)
        size += sum(entry.size for entry in arrival.entries)
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
