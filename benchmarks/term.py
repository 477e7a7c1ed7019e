"""`numgrade export` for a whole term, and the reading and marking of one answer.

Each assignment is a copy of the bundled `regression`, whose real record is stored for every student
with other scores. A fifth of the work was handed in twice, a tenth is late and a twentieth is
missing. Every written answer has a mark by hand. The course has categories, drops and slip days.
"""

import random
import shutil
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import click

from grader.course import Course
from grader.engine.engine import Engine
from grader.gradebook import Delivery, Gradebook, Mark, final_grade, give_mark
from grader.gradebook.marks import write_mark
from grader.gradebook.roster import Student
from grader.gradebook.staleness import CourseState
from grader.gradebook.versions import answer_version
from grader.judging.records import Record
from grader.loading.submissions import Submission

from .measuring import NUMGRADE, fresh_course, machine, measure, print_table

_FIRST_DEADLINE = datetime(2026, 1, 9, 23, 59, tzinfo=timezone.utc)
_RULES = """
timezone = "UTC"
late = { percent = 10 }

[term]
slip_days = 3
letters = { A = 90, B = 80, C = 70, F = 0 }
categories.early = { weight = 40, work = ["hw0*"], drop_lowest = 1 }
categories.rest = { weight = 60, work = ["hw[1-9]*"], drop_lowest = 2 }
"""
_WRITTEN = """
from grader.tasks import Written

assignment = Assignment("Week", tasks=assignment.tasks, written=[Written("why", "Why?", points=2)])
"""


def fill(root: Path, students: int, works: int) -> Course:
    """Give the course at `root` its assignments, its rules and a full gradebook."""
    names = [f"hw{number:02}" for number in range(works)]
    deadlines = {name: _FIRST_DEADLINE + timedelta(weeks=i) for i, name in enumerate(names)}
    rules = (f"[assignments.{name}]\ndue = {due.isoformat()}\n" for name, due in deadlines.items())
    (root / "course.toml").write_text(_RULES + "".join(rules))
    for name in names:
        shutil.copytree(root / "assignments/regression", root / "assignments" / name)
        with (root / "assignments" / name / "tasks.py").open("a") as tasks:
            tasks.write(_WRITTEN)
    course, rng = Course(root), random.Random(0)
    with Engine(course, names[0]) as engine:
        code = (root / "reference/regression.py").read_bytes()
        record = engine.grade(Submission("sample", {"answers.py": code}))
    people = [Student(f"s{n:05}", f"Sample {n}", f"s{n}@example.edu") for n in range(students)]
    with Gradebook.open(course) as book:
        for name, due in deadlines.items():
            with book.entry(f"grade {name}"), book.transaction():
                _store(book, name, due, people, record, rng)
    return course


def _store(
    book: Gradebook,
    name: str,
    due: datetime,
    people: list[Student],
    record: Record,
    rng: random.Random,
) -> None:
    state = CourseState(book.course, name)
    work = book.begin("assignment", name, name, state.assignment.points_by_name)
    state.remember(book)
    book.enrol(work, people)
    for student in people:
        count = rng.choices([0, 1, 2], [5, 75, 20])[0]
        for number in range(count):
            hours = rng.uniform(1, 60) if rng.random() < 0.1 else -rng.uniform(1, 60)
            delivery = Delivery("canvas", student.id, number, due + timedelta(hours=hours))
            files = {"answers.py": f"# {name} {student.id} {number}".encode()}
            attempt = book.receive(work, student, Submission(student.id, files), delivery)
            *code, written = record.tasks
            tasks = [replace(task, score=task.max_score * (rng.random() < 0.8)) for task in code]
            tasks.append(replace(written, score=None, answer=f"Because {rng.random()}."))
            book.store(
                attempt,
                replace(record, tasks=tuple(tasks)),
                state.dependencies_of(student.id, attempt),
            )
        if count:
            version = answer_version(attempt, "why")
            write_mark(
                book, work, Mark("why", rng.choice([1, 2]), version=version, holder=student.id)
            )


def costs(students: int, works: int) -> Sequence[object]:
    with fresh_course() as root:
        course = fill(root, students, works)
        cost = min((measure([*NUMGRADE, "export"], root) for _ in range(3)), key=lambda c: c.cpu)
        reading, marking = [], []
        for number in range(0, students, max(1, students // 50)):
            start = time.process_time()
            with Gradebook.open(course) as book:
                work = book.work(f"hw{works - 1:02}")
                grade = final_grade(book, work, f"s{number:05}")
                reading.append(time.process_time() - start)
                give_mark(book, work, grade, Mark("why", 0))
            marking.append(time.process_time() - start - reading[-1])
    one = (
        f"{1000 * f(times):.0f}" for times in (reading, marking) for f in (statistics.median, max)
    )
    return students, works, f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.megabytes:.0f}", *one


@click.command(help=__doc__)
@click.option("--students", "sizes", multiple=True, default=[1000, 10000], show_default=True)
@click.option("--works", default=20, show_default=True, type=click.IntRange(11, 99))
def main(sizes: Sequence[int], works: int) -> None:
    print(machine())
    export = "Students", "Pieces of work", "Export, wall s", "CPU s", "Peak MB"
    one = "Read one, median CPU ms", "Worst", "Mark one, median CPU ms", "Worst"
    print_table((*export, *one), (costs(size, works) for size in sizes))


if __name__ == "__main__":
    main()
