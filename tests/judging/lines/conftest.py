from textwrap import dedent

import pytest

from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.loading.submissions import Submission
from tests.engine.answers import write_assignment

TASKS = """
    import numpy as np

    from grader.tasks import Assignment, Task

    def spread(x):
        centred = x - x.mean()
        return np.sum(centred**2) / (len(x) - 1)

    def fitted(X, w):
        return X @ w

    def count_up(n):
        return n + 1

    def twice_up(n):
        return count_up(count_up(n))

    def mystery(x):
        return np.tanh(7919 + x.sum() * 0) * np.cos(x) + 7919 * np.sin(x)

    def total():
        return 6

    class Tally:
        def __init__(self):
            self.count = 0

        def add(self, n):
            self.count += n

    def drive(Tally, n):
        tally = Tally()
        tally.add(n)
        tally.add(n + 1)
        return tally.count

    def number(rng):
        return int(rng.integers(10**5, 10**6))

    def vector(rng):
        return rng.normal(size=5)

    def problem(rng):
        return rng.normal(size=(4, 3)), rng.normal(size=3)

    tasks = [Task(f, seconds=0.3) for f in (spread, fitted, count_up, twice_up, mystery, Tally)]
    for task, case in zip(tasks, [vector, problem, number, number, vector, number]):
        task.case(draws=3)(case)
    tasks[-1].driver(drive)

    @tasks[0].accuracy(digits=5, hint="Centre first.")
    def large_mean(rng):
        small = rng.integers(-999, 1000, size=50) / 1024
        return (1e8 + small,), spread(small)

    @tasks[1].timing(limit=5, hint="No loops.")
    def many_rows(rng):
        return rng.normal(size=(30_000, 1)), rng.normal(size=1)

    assignment = Assignment("Lines", [*tasks, Task(total, variable=True)])
"""


@pytest.fixture(scope="package")
def course(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("lines") / "course", empty=True)
    write_assignment(course, "lines", TASKS, handout_md="# Lines\n")
    return course


@pytest.fixture(scope="package")
def engine(course):
    with Engine(course, "lines") as engine:
        yield engine


@pytest.fixture(scope="package")
def grade(engine):
    """A function from a script, or from files, to each task's result by name."""

    def grade(work):
        files = work if isinstance(work, dict) else {"work.py": dedent(work).lstrip("\n").encode()}
        record = engine.grade(Submission("sample", files))
        assert record.status == "graded", record.notes
        return {task.name: task for task in record.tasks}

    return grade
