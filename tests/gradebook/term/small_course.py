"""A course whose grades can be worked out in one's head, and answers to it."""

import csv
import json

from grader.course import Course
from grader.course.creation import create_course

# `total` is worth 4 and `largest` 6. The case for `largest` is too weak: see `correct_the_test`.
TASKS = """
import numpy as np

from grader.tasks import Assignment, Option, Task, Written
from reference import numbers


def total(x, *, reduction="sum"):
    return np.sum(x) if reduction == "sum" else np.mean(x)


reduction = Option("reduction", sum="Add them up.", mean="Take their mean.")
first = Task(total, points=4, options=[reduction])
second = Task(numbers.largest, points=6)


@first.case
def some(rng):
    return (rng.uniform(1, 2, size=5),)


@second.case
def mixed(rng):
    return (np.append(rng.uniform(1, 2, size=5), 0.5),)


assignment = Assignment("Sums", tasks=[first, second], libraries=["numpy"], written=WRITTEN)
"""
HANDOUT = '# Sums\n\n{{ task("total") }}\n\n{{ task("largest") }}\n'


def make_course(folder, written=False):
    root = create_course(folder, empty=True).root
    (root / "reference/numbers.py").write_text("def largest(x):\n    return x.max()\n")
    (root / "assignments/sums").mkdir()
    questions = '[Written("why", "Why?", points=2)]' if written else "[]"
    (root / "assignments/sums/tasks.py").write_text(TASKS.replace("WRITTEN", questions))
    (root / "assignments/sums/handout.md").write_text(
        HANDOUT + '\n{{ written("why") }}\n' * written
    )
    return Course(root)


def correct_the_test(course):
    """Add a negative number, so that the answer `abs(x).max()` no longer passes."""
    edit(course.root / "assignments/sums/tasks.py", "0.5),)", "-9.0),)")


def answer(total="x.sum()", largest="x.max()"):
    return f"def total(x):\n    return {total}\n\n\ndef largest(x):\n    return {largest}\n"


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def configure(course, settings):
    (course.root / "course.toml").write_text(f"format = 1\n{settings}", "utf-8")


def records(done):
    return {record["student"]: record for record in map(json.loads, done.stdout.splitlines())}


def scores(done):
    """Return each student's score, or their status if they have none."""
    return {s: r["status"] if r["score"] is None else r["score"] for s, r in records(done).items()}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
