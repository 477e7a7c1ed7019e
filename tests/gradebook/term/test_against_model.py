"""Random terms, played through the real intake and gradebook, agree with a simple model.

Only the engine is left out: a file says what it earns.
"""

import itertools
import os
import random
import signal
from collections import Counter
from datetime import datetime, timedelta

import pytest

from grader.course import Course
from grader.course.creation import create_course
from grader.gradebook import (
    Gradebook,
    Mark,
    confirm_marks,
    decide,
    final_grade,
    give_mark,
    undo,
)
from grader.gradebook.roster import Roster, Student
from grader.gradebook.term import term_grades
from grader.integrations.downloads.grading import taking_in
from grader.judging.records import Record, TaskResult
from grader.tasks import Assignment, Written
from tests.gradebook.books import POINTS
from tests.gradebook.term import model
from tests.gradebook.term.model import WORKS, Upload
from tests.integrations.downloads.downloads import write_zip

SECTIONS = [("ann", "bob", "cyd", "dee"), ("eve", "fay", "gus")]
DEADLINES = {"one": datetime(2026, 2, 1, 12), "two": datetime(2026, 3, 1, 12)}
SETTINGS = f"""
timezone = "UTC"
late.percent = {model.PERCENT_A_DAY}
term.slip_days = {model.SLIP_DAYS}
""" + "".join(
    f'assignments.{work} = {{ due = {due.isoformat()}, attempts = "{WORKS[work]}" }}\n'
    for work, due in DEADLINES.items()
)
ASSIGNMENT = Assignment("Any", tasks=[], written=[Written("why", "Why?", points=2)])
STEPS = 45


class Game:
    """Each step changes the gradebook, and returns the change that the model should make."""

    def __init__(self, root, seed):
        self.rng, self.model, self.course = random.Random(seed), model.Model(), Course(root)
        (root / "course.toml").write_text(SETTINGS)
        for work in WORKS:
            (root / "assignments" / work).mkdir()
            (root / "assignments" / work / "tasks.py").touch()
        self.uploads = {work: self._all_uploads() for work in WORKS}
        self.edition = dict.fromkeys(WORKS, 0)
        self.unfinished = set()  # the works that a run of `grade` has still to bring up to date
        self.partial = set()  # the entries of killed runs, and of the runs that finished them
        self.rows = {}  # of adjustments.csv
        self.seen = Counter()

    def _all_uploads(self):
        rng, students = self.rng, [*itertools.chain(*SECTIONS)]
        hours = rng.sample(range(-60, 90), 18)
        return [
            Upload(h, rng.choice(students), rng.choice([3, 7]), rng.choice("PQ")) for h in hours
        ]

    def play(self):
        steps = [self.download] * 5 + [self.mark] * 4 + [self.undo] * 2
        steps += [self.killed_download, self.regrade, self.override, self.confirm, self.excuse]
        step, self.work = self.rng.choice([*steps, self.extend]), self.rng.choice(list(WORKS))
        self.student = self.rng.choice(sorted(self.outcomes().get(self.work, ())) or [None])
        step = step if self.student else self.download
        self.record(step)
        if step == self.mark:  # which comes in sittings
            for student in self.rng.choices(sorted(self.outcomes()[self.work]), k=3):
                self.student = student
                self.record(step)
        self.check()

    def record(self, step):
        with Gradebook.open(self.course) as book:
            before = len(book.log())
        change = step()
        with Gradebook.open(self.course) as book:
            added = book.log()[before:]
        if added and change is not None:
            assert len(added) == 1
            facts = self.model.facts
            self.model.changes[added[0].id] = {
                k: v for k, v in change.items() if v is not None or k in facts
            }

    def outcomes(self, editions=None):
        editions = editions or {}
        return self.model.outcomes(lambda w, u: editions.get((w, u.hour), self.edition[w]))

    def download(self, die_at=None, chosen=None):
        """Grade one section's download, taken at any time, with a roster that may have changed."""
        section, roster, uploads = chosen or self._some_download()
        self._grade(roster, uploads, die_at)
        work, facts, listed = self.work, self.model.facts, [student.id for student in roster]
        change = {("upload", work, upload.student, upload): True for upload in uploads}
        for id in section:
            change["enrolled", work, id] = True if id in listed else None
            change["team", work, id] = (
                True if Student(id, group="Owls") in roster.students else None
            )
        return {("work", work): True} | {k: v for k, v in change.items() if v or k in facts}

    def _some_download(self):
        rng = self.rng
        section = rng.choice(SECTIONS)
        listed = section[:-1] if rng.random() < 0.3 else section
        team = rng.choice([("ann", "bob"), ("bob", "cyd")])
        roster = Roster(tuple(Student(id, group="Owls" * (id in team)) for id in listed))
        hour = rng.randrange(-40, 100)
        so_far = sorted(
            u for u in self.uploads[self.work] if u.hour <= hour and u.student in listed
        )
        return section, roster, list({upload.student: upload for upload in so_far}.values())

    def _grade(self, roster=None, uploads=(), die_at=None):
        work, edition, files = self.work, self.edition[self.work], {}
        for upload in uploads:
            time = DEADLINES[work] + timedelta(hours=upload.hour)
            name = f"{work}_{upload.student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_work.py"
            files[name] = f"code = {upload.code}\nwhy = '{upload.prose}'\n"
        paths = [write_zip(self.course.root / "download.zip", files)] if files else []
        with Gradebook.open(self.course) as book, book.entry("grade"):
            statements = itertools.count()
            book.journal.database.set_trace_callback(
                lambda _: next(statements) == die_at and os.kill(os.getpid(), signal.SIGKILL)
            )
            take_in = taking_in(book, work, ASSIGNMENT, paths, roster)
            take_in(stored := book.begin("assignment", work, work, POINTS))
            for attempt in itertools.chain(*book.attempts(stored).values()):
                exec(*book.files(attempt).values(), said := {})
                code = Upload(0, "", said["code"], "").automatic(edition)
                why = TaskResult("why", None, 2, (), answer=said["why"])
                tasks = (TaskResult("code", code, 8, ()), why)
                record = Record(attempt.owner, "graded", code, 10, tasks=tasks)
                book.store(attempt, record, {"assignment": str(edition)})
        self.unfinished.discard(work)

    def killed_download(self):
        """After a kill, the instructor takes back what there is of the run, or runs it again."""
        chosen, die_at = self._some_download(), self.rng.randrange(250)
        with Gradebook.open(self.course) as book:
            entries = len(book.log())
        if (child := os.fork()) == 0:
            try:
                self.download(die_at, chosen)
            finally:
                os._exit(0)
        self.seen["kill"] += os.WIFSIGNALED(os.waitpid(child, 0)[1])
        with Gradebook.open(self.course) as book:
            if len(book.log()) > entries and self.rng.random() < 0.5:
                undo(book)
                return
            change = self.download(chosen=chosen)
            for entry in book.log()[entries:]:
                self.model.changes[entry.id] = change
                self.partial.add(entry.id)
        return

    def regrade(self):
        self.edition[self.work] += 1
        self._grade()
        return {("work", self.work): True}

    def mark(self, points=None):
        work, student, facts = self.work, self.student, self.model.facts
        upload = self.outcomes()[work][student].upload
        if upload is None or work in self.unfinished:
            return None
        with Gradebook.open(self.course) as book:
            grade = final_grade(book, book.work(work), student)
            if points is None:
                points = self.rng.choice([0, 1, 2])
                give_mark(book, book.work(work), grade, Mark("why", points))
            else:
                confirm_marks(book, book.work(work), grade, ["why"])
        replaced = dict.fromkeys(model.marks_on(facts, work, student, upload))
        return replaced | {("mark", work, upload.student, upload.content): points}

    def confirm(self):
        facts = self.model.facts
        for student, outcome in sorted(self.outcomes()[self.work].items()):
            if outcome.score == "confirm" and ("override", self.work, student) not in facts:
                self.student = student
                return self.mark(facts[model.marks_on(facts, self.work, student)[-1]])
        return None

    def override(self):
        score = self.rng.choice([None, 1, 6])
        uploads = model.uploads_of(self.model.facts, self.work, self.student)
        with Gradebook.open(self.course) as book:
            work = book.work(self.work)
            give_mark(book, work, final_grade(book, work, self.student), Mark("", score))
        given = score and (score, uploads[-1].content if uploads else None)
        return {("override", self.work, self.student): given}

    def excuse(self):
        excused = None if ("excused", self.work, self.student) in self.model.facts else True
        with Gradebook.open(self.course) as book:
            decide(book, book.work(self.work), self.student, "excused", excused)
        return {("excused", self.work, self.student): excused}

    def extend(self):
        """Edit adjustments.csv, and let the gradebook read it."""
        key = ("extension", self.work, self.student)
        self.rows[key] = self.rng.choice([None, 20, 50]) if key not in self.rows else None
        self._write_rows()
        return {key: self.rows[key]}

    def _write_rows(self):
        rows = (f"{w},{id},{hours} hours\n" for (_, w, id), hours in self.rows.items() if hours)
        path = self.course.root / "adjustments.csv"
        path.write_text("assignment,student,extension\n" + "".join(rows))
        with Gradebook.open(self.course) as book:
            term_grades(book)

    def undo(self):
        if not (ids := self.model.changes.keys() - self.model.undone - self.partial):
            return
        id = self.rng.choice(sorted(ids))
        self.model.undone.add(id)
        known = {key[2] for key in self.model.facts if key[0] in ("enrolled", "upload")}
        named = {key[2] for key in [*self.model.facts, *self.rows] if key[2:]}
        if not named <= known:  # a row for a stranger is an error, which other tests cover
            self.model.undone.remove(id)
            return
        with Gradebook.open(self.course) as book:
            undo(book, id)
        self.seen["undo"] += 1
        self.unfinished = set(WORKS)
        return

    def check(self):
        with Gradebook.open(self.course) as book:
            term = term_grades(book)
            stored = {work.name: book.attempts(work) for work in book.works()}
        editions = {
            (work, (a.delivery.submitted - DEADLINES[work]) // timedelta(hours=1)): int(e)
            for work, attempts in stored.items()
            for a in itertools.chain(*attempts.values())
            if work in self.unfinished and (e := a.dependencies.get("assignment"))
        }
        graded = {key[1] for key in self.model.facts if key[0] in ("upload", "mark", "override")}
        expected = {work: own for work, own in self.outcomes(editions).items() if work in graded}
        assert [work.name for work in term.works] == list(expected)
        shown = {id for own in expected.values() for id in own if own[id].score != "excused"}
        assert shown <= {row.student.id for row in term.rows}
        for row in term.rows:
            wanted = {
                w: own.get(row.student.id, model.Outcome("missing")) for w, own in expected.items()
            }
            if any(d.kind == "ungraded" for grade in row.grades.values() for d in grade.doubts):
                assert self.unfinished and row.total is None
                continue
            for work, grade in row.grades.items():
                score = wanted[work].score
                self.seen[score if isinstance(score, str) else "score"] += 1
                self.seen["shared"] += bool(grade.attempt and grade.attempt.owner != row.student.id)
                assert score in (grade.score, grade.standing, *(d.kind for d in grade.doubts))
                assert isinstance(score, str) == (grade.score is None)
            scores = [0 if o.score == "missing" else o.score for o in wanted.values()]
            scores = [score for score in scores if score != "excused"]
            is_final = scores and not any(isinstance(score, str) for score in scores)
            assert row.total == (pytest.approx(sum(scores)) if is_final else None)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_every_grade_is_the_model_s(tmp_path):
    """Set NUMGRADE_TERMS to play more."""
    seen = Counter()
    for seed in range(int(os.environ.get("NUMGRADE_TERMS", "8"))):
        game = Game(create_course(tmp_path / str(seed), empty=True).root, seed)
        for _ in range(STEPS):
            game.play()
        seen += game.seen
    met = ("score", "unmarked", "confirm", "missing", "excused", "shared", "kill", "undo")
    assert min(seen[each] for each in met) > 5, seen
