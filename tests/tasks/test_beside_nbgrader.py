"""The same work, on nbgrader's own handout, graded by nbgrader and by numgrade."""

import json
import shutil
from datetime import timedelta
from importlib import resources

import pytest

from grader.course import Course
from grader.gradebook import Gradebook, final_grades
from tests.integrations.nbgrading import gradebook, hand_in, nbgrader

from .notebooks import answer, by_hand, code, filled, graded, locked, marked, prose, write

pytestmark = pytest.mark.xdist_group("beside_nbgrader")

FIRST = [
    prose("# Sums"),
    locked("setup", "import numpy as np\nfrom numpy.testing import assert_allclose\nimport helpers"),
    answer("squares", "def squares(n):\n    ### BEGIN SOLUTION\n    return np.arange(1, n + 1) ** 2\n    ### END SOLUTION"),
    graded("public", 1, "assert_allclose(squares(2), [1, 4])"),
    graded("hidden", 2, "assert len(squares(1)) == 1\n### BEGIN HIDDEN TESTS\nassert squares(9)[-1] == 81\n### END HIDDEN TESTS"),
    graded("partial", 3, "sum(int(squares(n)[-1] == n * n) for n in (1, 2, 9))"),
    graded("warm_up", 0, "assert squares(1)[0] == 1"),
    answer("total", "def total(n):\n    ### BEGIN SOLUTION\n    return squares(n).sum()\n    ### END SOLUTION"),
    graded(
        "uses_squares",
        1.5,
        """
        kept = squares
        del squares
        try:
            total(2)
        except NameError:
            pass
        else:
            raise AssertionError("total must call squares")
        finally:
            squares = kept
        """,
    ),
    graded("automatic", 2, "### AUTOTEST int(total(3)); [int(total(2))]\n### HASHED AUTOTEST float(total(4))"),
    code("readings = helpers.load('data/readings.txt')"),
    answer("x_first", "x = readings.mean()"),
    graded("mean", 1, "import sys\nif x != 3:\n    print('wrong mean', file=sys.stderr)"),
    answer("x_again", "x = readings.max()"),
    graded("greatest", 1, "assert x == 6"),
    by_hand("why", 2, "Because they grow."),
    marked("markdown", "sketch", "Sketch it.\n=== BEGIN MARK SCHEME ===\nAxes: 1\n=== END MARK SCHEME ===", task=True, locked=True, points=3),
]  # fmt: skip
SECOND = [answer("half", "half = 0.5"), graded("second", 4, "assert half * 2 == 1")]
RIGHT = {
    "squares": "def squares(n):\n    return np.array([k * k for k in range(1, n + 1)])",
    "total": "%%time\ndef total(n):\n    return sum(squares(n))",
    "x_first": "x = readings.sum() / 3",
    "x_again": "x = max(readings)\nprint(x)",
    "why": "They grow.",
}
WRONG = {
    "squares": "def squares(n):\n    return np.array([1, 4, 5, 6, 7, 8, 9, 10, 11][:n])",
    "public": "pass  # edited",
    "setup": "import numpy",
    "total": "def total(n):\n    return n * (n + 1) * (2 * n + 1) // 6",
    "x_first": "raise NotImplementedError()\nx = readings.mean()",
    "x_again": "x = 6\nprint(undefined)",
}
WARNS = "import warnings\ndef squares(n):\n    warnings.warn(str(n))\n    return np.arange(1, n + 1) ** 2"


@pytest.fixture(scope="module")
def both(tmp_path_factory, numgrade):
    root = tmp_path_factory.mktemp("beside") / "theirs"
    files = {
        "nbgrader_config.py": "c = get_config()",
        "source/ps1/first.ipynb": FIRST,
        "source/ps1/second.ipynb": SECOND,
        "source/ps1/helpers.py": "from numpy import loadtxt as load",
        "source/ps1/data/readings.txt": "1\n2\n6\n",
    }
    write(root, files)
    shutil.copy(resources.files("nbgrader") / "docs/source/user_guide/autotests.yml", root)
    nbgrader("generate_assignment", "ps1", cwd=root)
    first, second = (
        json.loads((root / f"release/ps1/{n}.ipynb").read_text()) for n in ("first", "second")
    )

    def work(handout, answers):
        return {**handout, "cells": filled(handout["cells"], answers)}

    both_right = {
        "first.ipynb": work(first, RIGHT),
        "second.ipynb": work(second, {"half": "half = 1 / 2"}),
    }
    hand_in(root, "right", "ps1", both_right, day=3)
    hand_in(root, "blank", "ps1", {"first.ipynb": first})
    hand_in(root, "wrong", "ps1", {"first.ipynb": work(first, WRONG), "helpers.py": "load = len"})
    hand_in(root, "warns", "ps1", {"first.ipynb": work(first, RIGHT | {"squares": WARNS})})
    nbgrader("autograde", "ps1", cwd=root)
    with gradebook(root) as book:
        theirs = {
            submission.student.id: {
                g.name: g.auto_score for n in submission.notebooks for g in n.grades
            }
            for submission in book.assignment_submissions("ps1")
        }
        book.update_or_create_assignment("ps1", duedate="2030-01-02 09:00:00 UTC")
        book.update_or_create_student(
            "absent", first_name="Ann", last_name="Lee", email="a@example.edu"
        )
        book.grant_extension("ps1", "right", days=2)
    numgrade("init", "ours", "--empty", cwd=root.parent)
    course = root.parent / "ours"
    said = numgrade("import", root, cwd=course).stdout
    lines = numgrade(
        "grade", "ps1", root / "submitted", "--json", "--jobs", 1, cwd=course, code=None
    ).stdout
    records = {record["student"]: record for record in map(json.loads, lines.splitlines())}
    return theirs, records, said, course


def automatic(scores):
    return {name: score for name, score in scores.items() if name not in ("why", "sketch")}


def ours(record):
    return automatic({task["name"]: task["score"] for task in record["tasks"]})


@pytest.mark.parametrize("student, total", [("right", 15.5), ("blank", 0), ("wrong", 6)])
def test_every_score_is_nbgraders(both, student, total):
    theirs, records, *_ = both
    assert ours(records[student]) == automatic(theirs[student])
    assert (sum(ours(records[student]).values()), records[student]["max_score"]) == (total, 20.5)


def test_a_warning_costs_marks_only_in_nbgrader(both):
    theirs, records, *_ = both
    assert theirs["warns"]["public"] == 0
    assert ours(records["warns"]) == ours(records["right"]) | {"second": 0}


def test_import_brings_students_deadlines_and_extensions(both):
    *_, said, root = both
    assert "Your solution earns 15.5 of 15.5." in said
    assert "1 assignment, 1 deadline, 1 extension, 5 students, listed in roster.csv" in said
    assert "absent,Ann Lee,a@example.edu" in (root / "roster.csv").read_text()
    with Gradebook.open(Course(root)) as book:
        grades = {grade.student.id: grade for grade in final_grades(book, book.work("ps1"))}
    assert grades["absent"].standing == "missing"
    assert grades["right"].lateness.due - grades["wrong"].lateness.due == timedelta(days=2)


def test_importing_again_changes_nothing(both, numgrade):
    root = both[3]
    before = (root / "course.toml").read_text()
    said = numgrade("import", root.parent / "theirs", cwd=root).stdout
    assert "Already here, and left as they are: ps1." in said
    assert (root / "course.toml").read_text() == before


def test_our_handout_has_nbgraders_cells(both, numgrade):
    root = both[3]
    numgrade("release", "ps1", cwd=root)
    mine, theirs = (
        ["".join(cell["source"]) for cell in json.loads(path.read_text())["cells"]]
        for path in (
            root / "handouts/ps1/first.ipynb",
            root.parent / "theirs/release/ps1/first.ipynb",
        )
    )
    assert [text for text in mine if "sha1" not in text] == [t for t in theirs if "sha1" not in t]
    assert (root / "handouts/ps1/data/readings.txt").exists()
