import pytest

from grader.course.creation import create_course
from grader.engine import Engine


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """One confined engine for `regression`, shared as it is by a whole class."""
    with Engine(create_course(tmp_path_factory.mktemp("engine") / "course"), "regression") as made:
        yield made
