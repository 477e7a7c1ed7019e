"""One run of `numgrade pull`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from ...course import Course
from ...gradebook import Attempt, Delivery, Gradebook, Work, decide, group_id, turn
from ...gradebook.attempts import digests
from ...gradebook.grading import (
    GradingRun,
    Progress,
    Received,
    RunOptions,
    grade_assignment,
    no_progress,
)
from ...gradebook.owners import move_work, take_roster
from ...gradebook.policy import read_policy
from ...gradebook.roster import Roster, Student
from ...gradebook.staleness import CourseState
from ...gradebook.times import UNLIMITED
from ...loading.submissions import Submission
from ...phrases import counted
from ...sandbox.client import check_platform
from ..downloads import Arrival
from .people import as_known
from .remote import Activity, Connection, HandIn, Participant, RequestFailed
from .site import LmsSite, connect, find_activity


def pull(
    course: Course,
    name: str,
    *,
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> GradingRun:
    """Fetch the roster, groups, deadlines and new work of an assignment, and grade what is due."""
    course.folder(name)
    check_platform(confine=False)  # before anything is stored
    with (
        connect(course) as (site, connection),
        turn(course),
        Gradebook.open(course) as book,
        book.entry(f"pull {name}"),
    ):
        state = CourseState(course, name)
        wanted = Work(-1, "assignment", name, state.assignment.title, {})
        activity = find_activity(course, site, connection, wanted)
        participants = connection.participants(activity)

        def take_in(work: Work) -> Received:
            return _Pull(book, work, site, connection, activity, participants).run(progress)

        options = RunOptions(jobs, unconfined, scheduler, progress)
        return grade_assignment(book, name, state, take_in, options, everyone=True)


class _Pull:
    """Stores what the LMS says. Each student's work is saved as soon as it has been fetched."""

    def __init__(
        self,
        book: Gradebook,
        work: Work,
        site: LmsSite,
        connection: Connection,
        activity: Activity,
        participants: Sequence[Participant],
    ) -> None:
        self._book, self._work, self._site = book, work, site
        self._connection, self._activity, self._participants = connection, activity, participants
        self._students = as_known(book, work, participants)

    def run(self, progress: Progress | None) -> Received:
        book, work, due = self._book, self._work, self._activity.due
        with book.transaction():
            renamed = take_roster(book, work, Roster(tuple(self._students.values())))
            book.set_groups(work, {self._students[p.user].id: p.group for p in self._participants})
            book.put(work, "lms", "due", due and due.isoformat())
            out_of = self._activity.out_of or 0  # Moodle gives a scale as a negative number
            book.put(work, "maximum", self._site.system, out_of if out_of > 0 else None)
            self._take_over_groups(renamed)
        ours = read_policy(book, work).due
        stored, teams = book.attempts(work), defaultdict(list)
        for participant in self._participants:
            teams[self._owner(participant)].append(participant)
        new = {
            owner: hand_in
            for owner, members in teams.items()
            if (hand_in := members[0].work) and not is_pulled(hand_in, stored.get(owner.id, ()))
        }
        for owner, members in teams.items():
            if owner not in new:
                self._set_terms(members, ours, is_new=False)
        with (progress or no_progress)(len(new), "Fetching") as advance:
            for owner, hand_in in new.items():
                self._set_terms(teams[owner], ours, is_new=True)
                self._store(owner, teams[owner][0], hand_in, stored.get(owner.id, ()))
                advance()
        return Received(renamed=renamed, notices=list(self._notices(len(new), ours)))

    def _owner(self, participant: Participant) -> Student:
        if participant.group:
            return Student(group_id(participant.group))
        return self._students[participant.user]

    def _take_over_groups(self, renamed: dict[str, str]) -> None:
        """A team's zip that was graded without its members was stored as one student's."""
        people = (replace(self._students[p.user], group=p.group) for p in self._participants)
        groups = Roster(tuple(people))
        enrolled, stored = self._book.enrolled(self._work), self._book.attempts(self._work)
        for id, student in self._book.students(self._work).items():
            if id in stored and id not in enrolled and (members := groups.members(student.name)):
                renamed[id] = group_id(members[0].group)
                move_work(self._book, self._work, stored[id], Student(renamed[id]))

    def _set_terms(self, members: list[Participant], ours: datetime | None, is_new: bool) -> None:
        """Record each member's excusal and own deadline, or take back one that the LMS has not."""
        common = self._activity.due
        earliest = min(filter(None, (ours, common)), default=None)
        for member in members:
            id = self._students[member.user].id
            decide(self._book, self._work, id, "excused", member.is_excused or None, "lms")
            is_late = member.work and earliest and member.work.submitted > earliest
            if is_new or is_late or self._connection.knows_deadlines:
                own = _extension(self._connection.deadline(self._activity, member), common, ours)
                decide(self._book, self._work, id, "extension", own, "lms")

    def _store(
        self, owner: Student, member: Participant, hand_in: HandIn, stored: Sequence[Attempt]
    ) -> None:
        system = self._site.system
        own = [attempt for attempt in stored if attempt.delivery.source == system]
        last = own[-1] if own else Attempt({})
        try:
            submission, version = self._submission(owner, hand_in, last), hand_in.version
        except RequestFailed as error:  # without a version, the next pull tries again
            problem = f"A file was not fetched: {error}. Run `numgrade pull` again."
            submission, version = Submission(owner.id, {}, problem), ""
        sequence = max([hand_in.sequence, *((a.delivery.sequence or 0) + 1 for a in own)])
        # The same files may have come in a zip, or as a draft. Otherwise they were handed in again.
        is_provisional = last.delivery.doubt or not last.delivery.version
        if is_provisional and last.files == digests(submission.files):
            sequence = last.delivery.sequence or sequence
        account = "" if member.group else member.account
        delivery = Delivery(system, account, sequence, hand_in.submitted, doubt=hand_in.doubt)
        self._book.receive(self._work, owner, submission, replace(delivery, version=version))

    def _submission(self, owner: Student, hand_in: HandIn, last: Attempt) -> Submission:
        if hand_in.has_files_of(last.delivery.version):
            return Submission(owner.id, self._book.files(last), last.problem)
        if not hand_in.files:
            return Submission(owner.id, {}, "There is no notebook or script, nor any file.")
        return Arrival(owner, hand_in.files).load()

    def _notices(self, count: int, ours: datetime | None) -> Iterator[str]:
        title, theirs = self._site.title, self._activity.due
        yield f"Fetched {counted(count, 'new submission')} of {self._activity.title} from {title}."
        if ours and theirs and not _same_minute(ours, theirs):
            yield (
                f"{title}'s deadline is {theirs.astimezone(ours.tzinfo):%Y-%m-%d %H:%M}, but that "
                f"in course.toml counts: {ours:%Y-%m-%d %H:%M}."
            )


def is_pulled(hand_in: HandIn, attempts: Sequence[Attempt]) -> bool:
    """Is this the last thing that `pull` stored among these attempts?"""
    versions = [attempt.delivery.version for attempt in attempts if attempt.delivery.version]
    return versions[-1:] == [hand_in.version]


def _extension(
    own: datetime | None, common: datetime | None, ours: datetime | None
) -> datetime | str | None:
    if own is None:
        return UNLIMITED if common else None
    # An extension of the LMS's deadline must not cut short a later one in course.toml.
    if common and (_same_minute(own, common) or (ours and common < own < ours)):
        return None
    return own


def _same_minute(one: datetime, other: datetime) -> bool:
    return one.timestamp() // 60 == other.timestamp() // 60
