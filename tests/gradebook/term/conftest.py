import pytest

from tests.gradebook.term.small_course import make_course


@pytest.fixture
def small(tmp_path):
    return make_course(tmp_path / "course")


@pytest.fixture
def grade(numgrade, small):
    """Run `numgrade grade sums ... --json` in the small course."""

    def run(*arguments, code=0, **settings):
        arguments = ("grade", "sums", *arguments, "--json", "--jobs", "1")
        return numgrade(*arguments, cwd=small.root, code=code, **settings)

    return run
