import pytest

from grader.course.creation import create_course


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    """One copy of the bundled course, which these tests only read."""
    return create_course(tmp_path_factory.mktemp("bank") / "course")
