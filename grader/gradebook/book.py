"""Storing and reading attempts and results. Nothing is ever deleted."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import lru_cache
from typing import Literal

from ..course import Course
from ..errors import UsageError, unknown
from ..judging.records import Record
from ..loading.submissions import Submission
from .attempts import Attempt, Delivery, joined
from .database import connect, transaction
from .roster import Student

Kind = Literal["assignment", "quiz"]
FILE_NAME = "gradebook.sqlite"

_ATTEMPTS = """SELECT student, attempts.id, details, result, basis, faulty
    FROM attempts LEFT JOIN results ON results.id = result WHERE work = ? AND student != ''"""


@dataclass(frozen=True)
class Work:
    """An assignment or a quiz, as it was last graded. The two kinds may share a name."""

    id: int
    kind: Kind
    name: str
    title: str
    points: dict[str, float]  # of each task or question, in order

    @property
    def max_score(self) -> float:
        return round(float(sum(self.points.values())), 6)

    @property
    def label(self) -> str:
        """A name for this work's files, in which an assignment and a quiz do not collide."""
        return self.name if self.kind == "assignment" else f"quiz-{self.name}"


@dataclass(frozen=True)
class Result:
    """One grading of one attempt."""

    graded: datetime
    basis: dict[str, str]
    record: Record


class Gradebook:
    """One course's gradebook. Each method that writes is saved whole, or not at all."""

    def __init__(self, course: Course, database: sqlite3.Connection) -> None:
        self.course = course
        self._database = database

    @classmethod
    @contextmanager
    def open(cls, course: Course, *, scratch: bool = False) -> Iterator["Gradebook"]:
        """Open the course's gradebook; or, with `scratch`, an empty one that is never saved."""
        course.ensure_secret()
        with connect(None if scratch else course.private / FILE_NAME) as database:
            yield cls(course, database)

    def transaction(self) -> AbstractContextManager[None]:
        """Save many writes together, which is faster than one by one."""
        return transaction(self._database)

    def works(self) -> list[Work]:
        rows = self._database.execute("SELECT id, kind, name, title, points FROM works")
        return [Work(id, kind, name, title, json.loads(p)) for id, kind, name, title, p in rows]

    def work(self, name: str, quiz: bool = False) -> Work:
        """Return what a command's NAME and `--quiz` mean. Only a quiz's name needs no flag."""
        works = {(work.kind, work.name): work for work in self.works()}
        assignments = self.course.assignment_names
        if not quiz and ("assignment", name) in works:
            return works["assignment", name]
        if not quiz and name in assignments:
            hint = " For the quiz of that name, add --quiz." if ("quiz", name) in works else ""
            raise UsageError(
                f"Nothing is graded for {name} yet. Run `numgrade grade {name} PATH`.{hint}"
            )
        if ("quiz", name) in works:
            return works["quiz", name]
        quizzes = [name for kind, name in works if kind == "quiz"]
        if quiz:
            raise UsageError(unknown("marked quiz", name, quizzes))
        raise UsageError(unknown("assignment or marked quiz", name, {*assignments, *quizzes}))

    def students(self, work: Work) -> dict[str, Student]:
        """Return, in order of id, those who have work here or are on the latest roster."""
        rows = self._database.execute(
            """SELECT id, details FROM students WHERE work = ?1 AND (enrolled OR EXISTS
            (SELECT 1 FROM attempts WHERE work = ?1 AND student = students.id)) ORDER BY id""",
            (work.id,),
        )
        return {id: Student(**json.loads(details)) for id, details in rows}

    def enrolled(self, work: Work) -> set[str]:
        """Return the ids on the latest roster."""
        query = "SELECT id FROM students WHERE work = ? AND enrolled"
        return {id for (id,) in self._database.execute(query, (work.id,))}

    def everyone(self) -> dict[str, Student]:
        """Return all whom the course has ever seen, in any assignment or quiz."""
        rows = self._database.execute("SELECT id, max(details) FROM students GROUP BY id")
        return {id: Student(**json.loads(details)) for id, details in rows}

    def attempts(self, work: Work) -> dict[str, list[Attempt]]:
        """Return each student's attempts, oldest first."""
        found = defaultdict(list)
        for row in self._database.execute(f"{_ATTEMPTS} ORDER BY student, position", (work.id,)):
            found[row[0]].append(_attempt(*row[1:]))
        return dict(found)

    def files(self, attempt: Attempt) -> dict[str, bytes]:
        """Return what was submitted."""
        query = "SELECT content FROM files WHERE digest = ?"
        return {
            path: self._database.execute(query, (digest,)).fetchone()[0]
            for path, digest in attempt.files.items()
        }

    def record(self, result: int) -> Record:
        """Return the record to which an attempt's `result` points."""
        return Record.from_json(json.loads(self._record_text(result)))

    def history(self, attempt: Attempt) -> list[Result]:
        """Return every result that an attempt has had, oldest first."""
        query = "SELECT graded, basis, record FROM results WHERE attempt = ? ORDER BY id"
        return [
            Result(datetime.fromisoformat(at), _basis(basis), Record.from_json(json.loads(record)))
            for at, basis, record in self._database.execute(query, (attempt.id,))
        ]

    def begin(self, kind: Kind, name: str, title: str, points: Mapping[str, float]) -> Work:
        """Add an assignment or a quiz, or bring its title and points up to date."""
        self._database.execute(
            """INSERT INTO works (kind, name, title, points) VALUES (?, ?, ?, ?) ON CONFLICT
            (kind, name) DO UPDATE SET title = excluded.title, points = excluded.points""",
            (kind, name, title, json.dumps(dict(points))),
        )
        return self.work(name, quiz=kind == "quiz")

    def enrol(self, work: Work, roster: Iterable[Student]) -> None:
        """Replace the roster. Those who have left it keep their work, but are never missing."""
        with self.transaction():
            self._database.execute("UPDATE students SET enrolled = 0 WHERE work = ?", (work.id,))
            for student in roster:
                self._describe(work, student, enrolled=True)

    def receive(
        self, work: Work, student: Student, submission: Submission, delivery: Delivery
    ) -> Attempt:
        """Store a submission unless it is known already, and return it as an attempt."""
        files = {path: hashlib.sha256(data).hexdigest() for path, data in submission.files.items()}
        with self.transaction():
            self._describe(work, student)
            self._database.executemany(
                "INSERT OR IGNORE INTO files VALUES (?, ?)",
                ((files[path], data) for path, data in submission.files.items()),
            )
            return self._join(work, student.id, Attempt(files, submission.problem, delivery))

    def store(self, attempt: Attempt, record: Record, basis: Mapping[str, str]) -> None:
        """Make `record` the attempt's current result. The earlier ones are kept."""
        text = json.dumps(record.to_json(), separators=(",", ":"))
        if attempt.result and attempt.basis == basis and self._record_text(attempt.result) == text:
            return
        outcomes = {check.outcome for task in record.tasks for check in task.checks}
        faulty = (
            record.transient or "error" in outcomes or None in record.scores_by_variant.values()
        )
        with self.transaction():
            result = self._database.execute(
                "INSERT INTO results (attempt, graded, basis, faulty, record) VALUES (?,?,?,?,?)",
                (attempt.id, _now().isoformat(), json.dumps(basis), faulty, text),
            ).lastrowid
            query = "UPDATE attempts SET result = ? WHERE id = ?"
            self._database.execute(query, (result, attempt.id))

    def enter(
        self,
        work: Work,
        student: Student,
        record: Record,
        delivery: Delivery | None = None,
        basis: Mapping[str, str] | None = None,
    ) -> Attempt:
        """Store a result for which no files were submitted, such as a quiz's.

        It replaces the student's last one, unless `delivery.sequence` tells their attempts apart.
        """
        with self.transaction():
            attempt = self.receive(
                work, student, Submission(student.id, {}), delivery or Delivery()
            )
            self.store(attempt, record, basis or {})
            return attempt

    def reassign(self, work: Work, attempt: Attempt, student: Student) -> None:
        """Give an attempt to `student`, when a roster shows whose it is. It is then due again."""
        with self.transaction():
            self._describe(work, student)
            self.withdraw(attempt)
            self._join(work, student.id, attempt)

    def withdraw(self, attempt: Attempt) -> None:
        """Make an attempt nobody's."""
        query = "UPDATE attempts SET student = '', result = NULL WHERE id = ?"
        self._database.execute(query, (attempt.id,))

    def _join(self, work: Work, student: str, new: Attempt) -> Attempt:
        query = f"{_ATTEMPTS} AND student = ? ORDER BY position"
        old = [_attempt(*row[1:]) for row in self._database.execute(query, (work.id, student))]
        attempts, place = joined(old, new)
        if not attempts[place].id:
            new = replace(new, received=_now())
            added = self._database.execute(
                "INSERT INTO attempts (work, student, position, details) VALUES (?, ?, ?, ?)",
                (work.id, student, place, new.details()),
            )
            attempts[place] = replace(new, id=added.lastrowid or 0)
            old.append(attempts[place])
        if attempts != old:
            self._database.executemany(
                "UPDATE attempts SET student = ?, position = ?, details = ? WHERE id = ?",
                ((student, i, attempt.details(), attempt.id) for i, attempt in enumerate(attempts)),
            )
        return attempts[place]

    def _describe(self, work: Work, student: Student, enrolled: bool = False) -> None:
        """Add to what is known of a student: a blank field never erases anything."""
        query = "SELECT details, enrolled FROM students WHERE work = ? AND id = ?"
        row = self._database.execute(query, (work.id, student.id)).fetchone() or ("{}", False)
        known = json.loads(row[0]) | {name: text for name, text in vars(student).items() if text}
        if (new := (json.dumps(known), enrolled or row[1])) != row:
            query = "REPLACE INTO students VALUES (?, ?, ?, ?)"
            self._database.execute(query, (work.id, student.id, *new))

    def _record_text(self, result: int) -> str:
        query = "SELECT record FROM results WHERE id = ?"
        return self._database.execute(query, (result,)).fetchone()[0]


def _attempt(id: int, details: str, result: int | None, basis: str | None, faulty: int) -> Attempt:
    return Attempt.from_details(
        details, id=id, result=result, basis=_basis(basis or "{}"), faulty=bool(faulty)
    )


@lru_cache(maxsize=1024)
def _basis(text: str) -> dict[str, str]:
    return json.loads(text)  # a class shares a few of them


def _now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)
