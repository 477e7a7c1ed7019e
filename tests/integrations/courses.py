"""A small assignment with variants and a written question, and ways to answer its notebook."""

import copy
import json

from grader.course import Course
from grader.course.creation import create_course
from tests.engine.answers import write_assignment

SECRET = "a secret that only the tests use"
TASKS = '''
    import numpy as np
    from grader.tasks import Assignment, Option, Task, Written

    POWER = Option("power", square="Sum the squares.", cube="Sum the cubes.")

    def total(x, *, power):
        """Return the sum of the powers of `x`."""
        return np.add.reduce(x ** {"square": 2, "cube": 3}[power])

    def spread(x):
        """Return the range of `x`."""
        return np.maximum.reduce(x) - np.minimum.reduce(x)

    def vector(rng):
        """a vector"""
        return (rng.normal(size=5),)

    first = Task(total, points=0.3, options=[POWER])
    second = Task(spread, points=2)
    first.case(vector)
    second.case(vector)

    @second.mistake
    def only_the_largest(x):
        """Subtract the smallest entry."""
        return np.max(x)

    assignment = Assignment(
        "Sums", [first, second], [Written("why not", "Why not loop?", 3)], libraries=["numpy"]
    )
'''
SPREAD = "def spread(x):\n    return max(x) - min(x)"
LARGEST = "def spread(x):\n    return max(x)"
ROSTER = "id,name,email\n" + "".join(f"s{i},Sample {i},Sample{i}@example.edu\n" for i in range(8))


def total(variant):
    exponent = {"square": 2, "cube": 3}[variant["power"]]
    return f"def total(x):\n    return sum(v ** {exponent} for v in x)"


def make_course(folder):
    """Return the bundled course, with `sums` and a roster added."""
    course = create_course(folder)
    course.secret_file.write_text(SECRET)
    write_assignment(course, "sums", TASKS)
    (course.root / "roster.csv").write_text(ROSTER)
    return Course(course.root)


def variants(course, name="sums"):
    return json.loads((course.private / f"releases/{name}.json").read_text())["students"]


def text(cell):
    return "".join(cell["source"])


def answered(notebook, *definitions, student="", written=None):
    """Return a copy of a handout's notebook, with each definition in place of its starter."""
    notebook = copy.deepcopy(notebook)
    by_opening = {definition.partition("(")[0]: definition for definition in definitions}
    for cell in notebook["cells"]:
        source = by_opening.get(text(cell).partition("(")[0], text(cell))
        source = source.replace('STUDENT_ID = ""', f'STUDENT_ID = "{student}"')
        cell["source"] = source.replace("Your answer here.", written or "Your answer here.")
    return notebook
