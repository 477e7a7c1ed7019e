"""Imported assignments under nbgrader's own commands, and ordinary ones beside them."""

import json
from types import SimpleNamespace

import pytest

from grader.course.authoring.creation import create_assignment
from grader.course.creation import create_course
from tests.integrations.nbgrading import environment, gradebook, hand_in, nbgrader
from tests.tasks import notebooks as nb

pytestmark = [
    pytest.mark.xdist_group("nbgrader_imported"),
    pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning"),
]
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(8191) == 16382\n### END HIDDEN TESTS"
FIRST = [
    nb.answer(
        "a", "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    ),
    nb.graded("t", 2, f"assert double(2) == 4\n{HIDDEN}"),
    nb.by_hand("why", 3, "Because."),
    nb.graded("vacuous", 1, "assert True"),
]
SECOND = [nb.answer("a", "y = 5"), nb.graded("t", 4, "assert y == 5")]
OTTER = [
    *nb.question("name: q1\npoints: 2", "x = 3 # SOLUTION", nb.shown("x == 3", "True")),
    *nb.question("name: q2\npoints: 1\nmanual: true", nb.prose("Three.")),
]
# An ordinary notebook is right only if it can work as usual, and cannot reach the course.
ORDINARY = [nb.answer("a", "x = 1"), nb.graded("t", 1, "assert x == 1")]
PRYING = """
import pathlib, subprocess, tempfile
import matplotlib.pyplot as plt
pathlib.Path("mine.txt").write_text(pathlib.Path("data.txt").read_text())
tempfile.TemporaryFile().close()
lines = !cat mine.txt
x = int(lines[0])
for path in ["../../../.numgrade/secret", "../../../source/plain/plain.ipynb"]:
    assert pathlib.Path(path).exists()
    for mode in "ra":
        try:
            x = open(path, mode)
        except PermissionError:
            pass
    if not subprocess.run(["cat", path], capture_output=True).returncode:
        x = path
"""


def work(root, assignment, notebook, answers):
    handout = json.loads((root / "release" / assignment / notebook).read_text())
    return {notebook: {**handout, "cells": nb.filled(handout["cells"], answers)}}


@pytest.fixture(scope="module")
def term(tmp_path_factory, numgrade):
    home = tmp_path_factory.mktemp("imported")
    course = create_course(home / "course", empty=True)
    root = course.root
    course.ensure_secret()
    theirs = nb.write(root / "source/Set 1", {"one.ipynb": FIRST, "two.ipynb": SECOND})
    nb.write(root / "source/plain", {"plain.ipynb": ORDINARY, "data.txt": "1"})
    create_assignment(course, "Set_1", theirs)
    create_assignment(course, "lab", nb.write(home / "otter", {"lab.ipynb": OTTER}) / "lab.ipynb")
    numgrade("nbgrader", "setup", cwd=root, env=environment(home))
    nbgrader("generate_assignment", "*", cwd=root)
    right = {"a": "def double(x): return x + x", "why": "It adds."}
    one, two = (
        work(root, "Set 1", "one.ipynb", right),
        work(root, "Set 1", "two.ipynb", {"a": "y=5"}),
    )
    hand_in(root, "right", "Set 1", one | two)
    wrong = work(root, "Set 1", "one.ipynb", {"a": "def double(x): return 4", "t": "pass"})
    hand_in(root, "wrong", "Set 1", wrong | two)
    hand_in(root, "right", "lab", work(root, "lab", "lab.ipynb", {"x = ...": "x = 3"}))
    hand_in(root, "wrong", "lab", work(root, "lab", "lab.ipynb", {"x = ...": "x = 4"}))
    hand_in(root, "right", "plain", work(root, "plain", "plain.ipynb", {"a": PRYING}))
    log = nbgrader("autograde", "*", cwd=root).stderr
    nbgrader("generate_feedback", "Set 1", "--student", "wrong", cwd=root)
    return SimpleNamespace(root=root, log=log)


def grades(term, assignment, student):
    """Return each cell's score, or None where it waits for a person."""
    with gradebook(term.root) as book:
        notebooks = book.find_submission(assignment, student).notebooks
        return {
            f"{notebook.name}.{grade.name}": None if grade.needs_manual_grade else grade.score
            for notebook in notebooks
            for grade in notebook.grades
        }


def test_an_assignment_from_nbgrader_is_graded_without_a_kernel(term):
    right = {"one.t": 2, "one.why": None, "one.vacuous": None, "two.t": 4}
    assert grades(term, "Set 1", "right") == right
    assert grades(term, "Set 1", "wrong") == right | {"one.t": 0, "one.why": 0}
    assert term.log.count("Sanitizing") == 1  # the ordinary notebook


def test_its_feedback_shows_no_hidden_test(term):
    page = (term.root / "feedback/wrong/Set 1/one.html").read_text()
    assert "double" in page and "8191" not in page


def test_an_assignment_from_otter_gets_a_cell_for_each_score(term):
    assert grades(term, "lab", "right") == {"lab.q1": 2, "lab.q2": None}
    assert grades(term, "lab", "wrong") == {"lab.q1": 0, "lab.q2": None}


def test_an_ordinary_notebook_runs_as_usual_but_cannot_reach_the_course(term):
    shown = (term.root / "autograded/right/plain/plain.ipynb").read_text()
    assert grades(term, "plain", "right") == {"plain.t": 1}, shown
    assert '"output_type": "error"' not in shown and "stderr" not in shown


def test_an_edit_to_one_copy_of_the_source_stops_grading(term):
    path = term.root / "source/Set 1/two.ipynb"
    path.write_text(path.read_text().replace("y == 5", "y == 6"))
    log = nbgrader("autograde", "Set 1", "--force", cwd=term.root, code=1).stderr
    assert "two.ipynb differs from assignments/Set_1/source/two.ipynb" in log
