"""Tests that the author of a tasks.py writes beside its cases, or in their place."""

import subprocess
import sys
import zipfile
import zlib

import pytest

from grader.course.creation import create_course
from grader.errors import CourseError
from grader.handouts.releasing import release_assignment
from grader.judging.text import task_text

from .notebooks import grading, scores, task, write

TASKS = '''
import numpy as np

from grader.tasks import Assignment, Task


def row_means(X):
    """Return the mean of each row."""
    return X.mean(axis=1, keepdims=True)


def evens(n):
    """Return the even numbers below n, in any order."""
    return list(range(0, n, 2))


def level():
    """The mean of tides.txt."""
    return 3.0


means = Task(row_means, points=4)
listing = Task(evens, points=3)
tide = Task(level, variable=True)


@means.case
def tall(rng):
    return rng.normal(size=(5, 3))


@means.test
def is_a_column(row_means):
    """The result is a column."""
    assert row_means(np.ones((31337, 2))).shape == (31337, 1), "secret words"


@means.mistake
def flat(X):
    """Keep the second axis."""
    return X.mean(axis=1)


@listing.test(public=True, points=1)
def small(evens):
    """It is right for 5."""
    assert sorted(evens(5)) == [0, 2, 4], "Is 0 there?"


@listing.test(points=2)
def large(evens):
    """Its sum is right for a large number."""
    np.testing.assert_allclose(sum(evens(1000)), 249500)


@tide.test
def from_the_data(level):
    assert type(level) is float and level == np.loadtxt("tides.txt").mean()


assignment = Assignment("Tests", [means, listing, tide], data=["tides.txt"])
'''
MEANS = "def row_means(X):\n    return X.sum(1)[:, None] / X.shape[1]\n"
EVENS = "def evens(n):\n    return {k for k in range(n) if k % 2 == 0}\n"
RIGHT = f"import numpy as np\n{MEANS}{EVENS}level = 3.0\n"


def course_with(root, tasks):
    course = create_course(root / "course", empty=True)
    write(
        course.root / "assignments/hw",
        {"tasks.py": tasks, "tides.txt": "1\n5", "handout.md": "# Tests"},
    )
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return course_with(tmp_path_factory.mktemp("tests"), TASKS)


@pytest.fixture(scope="module")
def grade(course):
    with grading(course) as grade:
        yield lambda code: grade({"hw.py": code})


def test_right_answers_pass_cases_and_tests(grade):
    assert scores(grade(RIGHT)) == {"row_means": 4, "evens": 3, "level": 1}


def test_a_hidden_test_fails_its_task_and_shows_only_its_docstring(grade):
    result = task(grade(RIGHT.replace("[:, None]", "")), "row_means")
    assert (result.score, result.mistake) == (0, "flat")
    assert "fails the test: The result is a column." in task_text(result)
    assert "secret words" not in task_text(result) and "secret words" in result.checks[0].detail


def test_a_test_with_points_earns_them_alone_and_a_public_one_is_quoted(grade):
    result = task(grade(RIGHT.replace("range(n)", "range(1, n)")), "evens")
    assert result.score == 2 and "It is right for 5. Is 0 there?" in task_text(result)


@pytest.mark.parametrize(
    "evens",
    [
        "class Any:\n    __eq__ = __lt__ = lambda *_: True\nevens = lambda n: [Any()] * 3\n",
        "def evens(n):\n    np.testing.assert_allclose = print\n    return [1]\n",
        "np.testing.assert_allclose = print\ndef evens(n):\n    return [1]\n",
    ],
)
def test_tampering_earns_nothing(grade, evens):
    assert scores(grade(RIGHT.replace(EVENS, evens)))["evens"] == 0


def test_the_self_check_runs_public_tests_and_holds_no_hidden_one(course, tmp_path):
    release_assignment(course, "hw", None, tmp_path)
    (tmp_path / "mine.py").write_text(
        RIGHT.replace("range(n)", "range(1, n)").replace("[:, None]", "")
    )
    command = [sys.executable, "check.pyz", "mine.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "row_means: passed" in said and "Is 0 there?" in said
    with zipfile.ZipFile(tmp_path / "check.pyz") as archive:
        keys = [
            zlib.decompress(archive.read(n)) for n in archive.namelist() if n.startswith("keys/")
        ]
    assert b"Is 0 there?" in b"".join(keys) and b"31337" not in b"".join(keys)


def test_the_audit_counts_tests(course, numgrade):
    assert "no problems" in numgrade("audit", "hw", "--seeds", 2, cwd=course.root).stdout.lower()


def test_a_test_that_the_solution_fails_is_the_courses_fault(tmp_path):
    course = course_with(tmp_path, TASKS.replace("[0, 2, 4]", "[2, 4]"))
    with pytest.raises(CourseError, match=r"tasks.py:\d+: evens's solution fails the test small"):
        release_assignment(course, "hw", None, tmp_path / "out")
