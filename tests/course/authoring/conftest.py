import textwrap

import pytest

from grader.course import Course
from grader.course.authoring.creation import create_assignment
from grader.course.creation import create_course


def empty_course(folder):
    made = create_course(folder, empty=True)
    made.secret_file.write_text("a secret that only the tests use\n")
    return Course(made.root)


@pytest.fixture
def empty(tmp_path):
    """A course with nothing in it."""
    return empty_course(tmp_path / "course")


@pytest.fixture
def convert(empty, tmp_path):
    """Make the assignment `lab` from a script's text, and return what was made of it."""

    def run(text):
        source = tmp_path / "own" / "lab.py"
        source.parent.mkdir(exist_ok=True)
        source.write_text(textwrap.dedent(text), "utf-8")
        return create_assignment(empty, "lab", source)

    return run
