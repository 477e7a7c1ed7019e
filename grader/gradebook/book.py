"""Storing and reading students, attempts and results. Nothing is ever deleted."""

import getpass
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from ..course import Course
from ..errors import UsageError, unknown
from ..judging.records import Record
from ..loading.submissions import Submission
from .attempts import Attempt, Delivery, joined
from .database import connect
from .journal import Journal, LogEntry, current, now
from .outlines import has_error, outline_text, read_outline, short_digest
from .roster import Student
from .work import Kind, Work

FILE_NAME = "gradebook.sqlite"

_ATTEMPTS = """SELECT student, key, value, results.id, basis, faulty, outline
    FROM ({attempts}) AS attempt LEFT JOIN results ON results.id = (
        SELECT CAST(value AS INTEGER) FROM facts JOIN entries ON entries.id = entry
        WHERE work = :work AND topic = 'result' AND student = attempt.student
        AND key = attempt.key AND undone_by IS NULL ORDER BY facts.id DESC LIMIT 1)
    WHERE attempt.value IS NOT NULL AND student != ''"""


@dataclass(frozen=True)
class Result:
    """One grading of one attempt."""

    graded: datetime
    dependencies: dict[str, str]
    record: Record


class Gradebook:
    """One course's gradebook. Each method that writes is saved whole, or not at all.

    One of these serves one thread. Opening another is cheap.
    """

    def __init__(self, course: Course, journal: Journal, scratch: bool = False) -> None:
        self.course = course
        self.journal = journal
        self.is_scratch = scratch
        self._database = journal.database
        self._just_stored: dict[int, Record] = {}  # which a run then need not parse again

    @classmethod
    @contextmanager
    def open(
        cls, course: Course, *, scratch: bool = False, author: str | None = None
    ) -> Iterator["Gradebook"]:
        """Open the course's gradebook; or, with `scratch`, an empty one that is never saved.

        `author` is who the log says made the changes. By default it is the login name.
        """
        course.ensure_secret()
        with connect(None if scratch else course.private / FILE_NAME) as database:
            if not scratch:
                course.note_in_use()
            yield cls(course, Journal(database, author or _login_name()), scratch)

    def transaction(self) -> AbstractContextManager[None]:
        """Save many writes together, which is faster than one by one."""
        return self.journal.transaction()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read the gradebook as it is at one moment, while others may write. Write nothing."""
        if self._database.in_transaction:
            yield
            return
        self._database.execute("BEGIN")
        with self._database:
            yield

    def entry(self, summary: str, *, undoable: bool = True) -> AbstractContextManager[None]:
        """Make all the changes inside one entry of the log. An inner one is part of the outer."""
        return nullcontext() if self.journal.in_entry else self.journal.entry(summary, undoable)

    def log(self, last: int | None = None) -> list[LogEntry]:
        """Return every entry, or only the `last` so many, oldest first."""
        return self.journal.log(last)

    def revision(self) -> tuple[int, int]:
        """Return a value that changes with every change to the gradebook."""
        query = "SELECT (SELECT max(id) FROM entries), (SELECT coalesce(max(id), 0) FROM facts)"
        return self._database.execute(query).fetchone()

    def works(self) -> list[Work]:
        """Return the assignments and quizzes, in the order in which they were first graded."""
        rows = self._database.execute("SELECT id, kind, name FROM works ORDER BY id").fetchall()
        described = ((row, self.journal.value(row[0], "work")) for row in rows)
        return [Work(*row, **description) for row, description in described if description]

    def find(self, kind: Kind, name: str) -> Work | None:
        """Return the assignment or the quiz of this name, if any of it has been graded."""
        return next((work for work in self.works() if (work.kind, work.name) == (kind, name)), None)

    def work(self, name: str, quiz: bool = False) -> Work:
        """Return what a command's NAME and `--quiz` mean. Only a quiz's name needs no flag."""
        assignments, marked = self.course.assignment_names, self.find("quiz", name)
        if not quiz and (graded := self.find("assignment", name)):
            return graded
        if not quiz and name in assignments:
            hint = " For the quiz of that name, add --quiz." if marked else ""
            raise UsageError(
                f"Nothing is graded for {name} yet. Run `numgrade grade {name} PATH`.{hint}"
            )
        if marked:
            return marked
        quizzes = [work.name for work in self.works() if work.kind == "quiz"]
        if quiz:
            raise UsageError(unknown("marked quiz", name, quizzes))
        raise UsageError(unknown("assignment or marked quiz", name, {*assignments, *quizzes}))

    def students(self, work: Work, only: Collection[str] | None = None) -> dict[str, Student]:
        """Return, in order of id, those who are enrolled, are in a group, or have work here."""
        facts = self.journal.read(work.id, "student", only)
        present = self.journal.students(work.id, "enrolled", only)
        if others := [fact.student for fact in facts if fact.student not in present]:
            for topic in ("group", "attempt"):
                present |= self.journal.students(work.id, topic, others)
        return {fact.student: _student(fact.text) for fact in facts if fact.student in present}

    def enrolled(self, work: Work) -> set[str]:
        """Return the ids that a roster has listed, and that have not left since."""
        return self.journal.students(work.id, "enrolled")

    def everyone(self, only: Collection[str] | None = None) -> dict[str, Student]:
        """Return all whom the course has seen in any assignment or quiz, as last described."""
        described = defaultdict(list)
        for student, text in self.journal.ever_said("student", only):
            described[student].append(text)
        return {id: _student(*described[id]) for id in sorted(described)}

    def groups(self, work: Work) -> dict[str, str]:
        """Return the name of the group of each student who is in one."""
        return {fact.student: _parsed(fact.text) for fact in self.journal.read(work.id, "group")}

    def attempts(self, work: Work, only: Collection[str] | None = None) -> dict[str, list[Attempt]]:
        """Return the attempts, oldest first, by the student or group that handed them in."""
        attempts, values = current(work.id, "attempt", only)
        rows = self._database.execute(_ATTEMPTS.format(attempts=attempts), values).fetchall()
        if not rows:
            return {}
        found = defaultdict(list)
        chosen = {f.key: _parsed(f.text) for f in self.journal.read(work.id, "variant", only)}
        for owner, id, details, result, dependencies, faulty, outline in rows:
            attempt = Attempt.from_details(
                details,
                id=int(id),
                owner=owner,
                variant=chosen.get(id, ""),
                result=result,
                dependencies=_parsed(dependencies or "{}"),
                faulty=bool(faulty),
                outline=read_outline(outline) if outline else None,
            )
            found[owner].append(attempt)
        for own in found.values():
            own.sort(key=lambda attempt: (attempt.position, attempt.id))
        return dict(sorted(found.items()))

    def newest_dependencies(self, work: Work) -> dict[str, str]:
        """Return the dependencies of the attempt that was graded last."""
        query = """SELECT student, key, CAST(value AS INTEGER) AS result FROM facts
            WHERE work = ? AND topic = 'result' AND result ORDER BY result DESC"""
        with closing(self._database.execute(query, (work.id,))) as rows:
            for student, key, result in rows:
                is_current = self.journal.value(work.id, "result", student, key) == result
                if is_current and student and self.journal.value(work.id, "attempt", student, key):
                    query = "SELECT basis FROM results WHERE id = ?"
                    return _parsed(self._database.execute(query, (result,)).fetchone()[0])
        return {}

    def files(self, attempt: Attempt) -> dict[str, bytes]:
        """Return what was submitted."""
        return {path: self.file(digest) for path, digest in attempt.files.items()}

    def submission(self, attempt: Attempt) -> Submission:
        """Return an attempt as the engine takes it."""
        return Submission(attempt.owner, self.files(attempt), attempt.problem, attempt.variant)

    def file(self, digest: str) -> bytes:
        """Return a stored file."""
        query = "SELECT content FROM files WHERE digest = ?"
        return self._database.execute(query, (digest,)).fetchone()[0]

    def record(self, result: int) -> Record:
        """Return the record to which an attempt's `result` points."""
        known = self._just_stored.pop(result, None)
        return known or Record.from_json(json.loads(self._record_text(result)))

    def history(self, attempt: Attempt) -> list[Result]:
        """Return every result that an attempt has had, oldest first."""
        query = "SELECT graded, basis, record FROM results WHERE attempt = ? ORDER BY id"
        return [
            Result(
                datetime.fromisoformat(at),
                _parsed(dependencies),
                Record.from_json(json.loads(record)),
            )
            for at, dependencies, record in self._database.execute(query, (attempt.id,))
        ]

    def get(self, work: Work | None, topic: str, key: str) -> Any:
        """Return what `put` stored, or None."""
        return self.journal.value(work.id if work else 0, f"other: {topic}", "", key)

    def facts(self, work: Work | None, topic: str) -> dict[str, Any]:
        """Return all that `put` stored under a topic, by key."""
        facts = self.journal.read(work.id if work else 0, f"other: {topic}")
        return {fact.key: json.loads(fact.text) for fact in facts}

    def put(self, work: Work | None, topic: str, key: str, value: Any) -> None:
        """Store any plain data for a work, or for the course. None removes it."""
        self.journal.write(work.id if work else 0, f"other: {topic}", "", key, value)

    def keep_file(self, content: bytes) -> str:
        """Store a file once, and return the digest by which `file` finds it."""
        digest = hashlib.sha256(content).hexdigest()
        self._database.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (digest, content))
        return digest

    def begin(self, kind: Kind, name: str, title: str, points: Mapping[str, float]) -> Work:
        """Add an assignment or a quiz, or bring its title and points up to date.

        New rows of `adjustments.csv` are first tied to the work that is here now.
        """
        from .adjustments import read_before_new_work  # which reads grades, and so needs us

        with self.transaction():
            self._database.execute(
                "INSERT OR IGNORE INTO works (kind, name) VALUES (?, ?)", (kind, name)
            )
            query = "SELECT id FROM works WHERE kind = ? AND name = ?"
            (id,) = self._database.execute(query, (kind, name)).fetchone()
            work = Work(id, kind, name, title, dict(points))
            if not self.is_scratch:
                read_before_new_work(self, work)
            description = {"title": title, "points": work.points}
            self.journal.write(id, "work", "", "", description, repeat=True)
        return work

    def enrol(self, work: Work, roster: Iterable[Student]) -> None:
        """Add a roster to the earlier ones, which may be those of other sections.

        If it lists most of a section that was enrolled before, those whom it leaves out have left
        the course. They keep their work, but are no longer counted as missing.
        """
        listed = {student.id: student for student in roster}
        with self.transaction():
            known = self.students(work)
            classes = {
                fact.student: (fact.text, known[fact.student].section)
                for fact in self.journal.read(work.id, "enrolled")
            }
            sizes = Counter(classes.values())
            again = Counter(classes[id] for id in listed.keys() & classes.keys())
            for id, own in classes.items():
                if id not in listed and 2 * again[own] > sizes[own] - 1:
                    self.strike_off(work, id)
            name = short_digest(sorted(listed))
            for student in listed.values():
                self.describe(work, student)
                self.journal.write(work.id, "enrolled", student.id, "", name, repeat=True)

    def strike_off(self, work: Work, student: str) -> None:
        """Take an id off the roster, and out of its group."""
        self.journal.write(work.id, "enrolled", student, "", None)
        self.journal.write(work.id, "group", student, "", None)

    def set_groups(self, work: Work, groups: Mapping[str, str]) -> None:
        """Put each of these students into the group of that name, or with "" into none."""
        with self.transaction():
            for id, name in groups.items():
                if name:
                    self.describe(work, Student(id))
                self.journal.write(work.id, "group", id, "", name or None, repeat=bool(name))

    def describe(self, work: Work, student: Student) -> None:
        """Add to what is known of a student: a blank field never erases anything."""
        known = self.journal.value(work.id, "student", student.id) or {}
        known |= {name: text for name, text in vars(student).items() if text}
        self.journal.write(work.id, "student", student.id, "", known, repeat=True)

    def receive(
        self, work: Work, student: Student, submission: Submission, delivery: Delivery
    ) -> Attempt:
        """Store a submission unless it is known already, and return it as an attempt."""
        with self.transaction():
            self.describe(work, student)
            files = {path: self.keep_file(data) for path, data in submission.files.items()}
            return self._join(work, student.id, Attempt(files, submission.problem, delivery))

    def store(self, attempt: Attempt, record: Record, dependencies: Mapping[str, str]) -> None:
        """Make `record` the attempt's current result. The earlier ones are kept."""
        text = json.dumps(record, default=vars, separators=(",", ":"))
        if (
            attempt.result
            and attempt.dependencies == dependencies
            and self._record_text(attempt.result) == text
        ):
            return
        faulty = (
            record.transient
            or any(map(has_error, record.tasks))
            or None in record.scores_by_variant.values()
        )
        row = (
            attempt.id,
            now().isoformat(),
            json.dumps(dependencies),
            faulty,
            outline_text(record),
            text,
        )
        with self.transaction():
            added = self._database.execute("INSERT INTO results VALUES (NULL,?,?,?,?,?,?)", row)
            self._write(attempt, "result", added.lastrowid)
        if added.lastrowid and not self._database.in_transaction:  # so it cannot be rolled back
            self._just_stored[added.lastrowid] = record

    def enter(
        self,
        work: Work,
        student: Student,
        record: Record,
        delivery: Delivery | None = None,
        dependencies: Mapping[str, str] | None = None,
    ) -> Attempt:
        """Store a result for which no files were submitted, such as a quiz's.

        It replaces the student's last one, unless `delivery.sequence` tells their attempts apart.
        """
        with self.transaction():
            attempt = self.receive(
                work, student, Submission(student.id, {}), delivery or Delivery()
            )
            self.store(attempt, record, dependencies or {})
            return attempt

    def reassign(self, work: Work, attempt: Attempt, student: Student) -> None:
        """Give an attempt to `student`, with its marks. It must then be graded again."""
        with self.transaction():
            self.describe(work, student)
            self.withdraw(attempt)
            self._join(
                work, student.id, replace(attempt, result=None, dependencies={}, outline=None)
            )
            if attempt.owner != student.id and not self.attempts(work, [attempt.owner]):
                self._carry_over(work, attempt.owner, student.id)

    def choose_variant(self, attempt: Attempt, label: str | None) -> None:
        """Say under which of its record's `scores_by_variant` an attempt is to be graded."""
        self._write(attempt, "variant", label)

    def prefer(self, attempt: Attempt) -> None:
        """Make a member's latest attempt count as later than those of the rest of the group."""
        with self.transaction():
            preferred = replace(attempt, entry=self.journal.entry_id())
            self._write(attempt, "attempt", preferred.details())

    def withdraw(self, attempt: Attempt) -> None:
        """Stop an attempt from counting for anybody. Its files and results stay stored."""
        with self.transaction():
            self._write(attempt, "attempt", None)
            self._write(attempt, "result", None)

    def _join(self, work: Work, student: str, new: Attempt) -> Attempt:
        attempts, place = joined(self.attempts(work, [student]).get(student, []), new)
        attempt = attempts[place]
        position = _position(attempts, place)
        if attempt is new or position != attempt.position:
            entry = self.journal.entry_id()
            attempt = replace(attempt, owner=student, position=position, entry=entry)
        if not attempt.id:
            added = self._database.execute("INSERT INTO attempts (work) VALUES (?)", (work.id,))
            attempt = replace(attempt, id=added.lastrowid or 0, received=now())
        self._write(attempt, "attempt", attempt.details())
        if attempt.result:
            self._write(attempt, "result", attempt.result)
        return attempt

    def _carry_over(self, work: Work, old: str, new: str) -> None:
        """Move the marks and decisions that were stored under the id `old` to the id `new`."""
        for topic in ("mark", "row of marks", "decision", "row of decisions"):
            for fact in self.journal.read(work.id, topic, [old]):
                if not fact.key.endswith("excused"):  # that only set the unknown id aside
                    self.journal.write(work.id, topic, old, fact.key, None)
                    self.journal.write(work.id, topic, new, fact.key, json.loads(fact.text))

    def _write(self, attempt: Attempt, topic: str, value: Any) -> None:
        query = "SELECT work FROM attempts WHERE id = ?"
        (work,) = self._database.execute(query, (attempt.id,)).fetchone()
        repeat = value is not None
        self.journal.write(work, topic, attempt.owner, str(attempt.id), value, repeat=repeat)

    def _record_text(self, result: int) -> str:
        query = "SELECT record FROM results WHERE id = ?"
        return self._database.execute(query, (result,)).fetchone()[0]


def _position(attempts: Sequence[Attempt], place: int) -> float:
    """Return a position between those of the neighbours, so that no other attempt need change."""
    own = attempts[place].position
    below = attempts[place - 1].position if place else None
    above = attempts[place + 1].position if place + 1 < len(attempts) else None
    if (below is None or below < own) and (above is None or own < above):
        return own
    if below is not None and above is not None:
        return (below + above) / 2
    return below + 1 if below is not None else (above or 0) - 1


@lru_cache(maxsize=32768)  # a student is described alike in most works
def _student(*descriptions: str) -> Student:
    return Student(**{k: v for text in descriptions for k, v in json.loads(text).items()})


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Any:
    """Parse JSON that many students have in common. Callers share the result: never change it."""
    return json.loads(text)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
