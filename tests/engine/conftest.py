import pytest

from grader.course.creation import create_course
from grader.engine.engine import Engine
from tests.engine.answers import write_assignment


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """One confined engine for `regression`, shared as it is by a whole class."""
    with Engine(create_course(tmp_path_factory.mktemp("engine") / "course"), "regression") as made:
        yield made


SMALL = """
    from grader.tasks import Assignment, Task

    def answer(n):
        return n + 1

    def total():
        return [3, 1, 2]

    task = Task(answer, seconds=1)
    task.case(lambda rng: int(rng.integers(10, 99)))
    assignment = Assignment("Small", [task, Task(total, variable=True, seconds=1)], data=["one.csv"])
"""


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    """A course with a function `answer(n)`, which adds one, and a variable `total`."""
    course = create_course(tmp_path_factory.mktemp("small") / "course", empty=True)
    write_assignment(course, "small", SMALL, one_csv="1\n")
    return course


@pytest.fixture(scope="session")
def small_engine(small_course):
    with Engine(small_course, "small") as made:
        yield made
