"""Imported assignments under nbgrader's own commands, and ordinary ones beside them."""

import json
import shutil
import socket
from types import SimpleNamespace

import pytest

from grader.course.authoring.creation import create_assignment
from grader.course.creation import create_course
from tests.integrations.nbgrading import environment, gradebook, hand_in, nbgrader
from tests.tasks import notebooks as nb
from tests.tasks.test_packages import LAYER, OPS, PACKAGE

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
import multiprocessing
with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
    pool.map(print, manager.list(["from a child"]))
"""
# This one is right only if it reaches the test's own listener, and it hides any failure.
CALLING = """
import socket
try:
    x = socket.create_connection({address}) and 1
except OSError:
    x = 0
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
    create_assignment(course, "net", nb.write(home / "package", PACKAGE))
    nb.write(root / "source/online", {"online.ipynb": ORDINARY})
    numgrade("nbgrader", "setup", cwd=root, env=environment(home))
    with (root / "nbgrader_config.py").open("a") as config:
        config.write("c.Numgrade.network = ['online']\n")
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
    fetched = (path for path in (root / "release/net").rglob("*.*") if path.suffix != ".pyz")
    package = {str(path.relative_to(root / "release/net")): path.read_text() for path in fetched}
    for student, ops in {"right": OPS, "wrong": "def relu(x):\n    return x"}.items():
        hand_in(root, student, "net", package | {"net/ops.py": ops, "net/models/layer.py": LAYER})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        calling = {"a": CALLING.format(address=listener.getsockname())}
        for name in ("plain", "online"):
            hand_in(root, "caller", name, work(root, name, f"{name}.ipynb", calling))
        log = nbgrader("autograde", "*", cwd=root, code=1).stderr
    nbgrader("generate_feedback", "*", "--student", "wrong", cwd=root)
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
    assert term.log.count("Sanitizing") == 3  # the ordinary notebooks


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


def test_a_test_that_fails_for_want_of_the_network_waits_for_a_mark(term):
    assert grades(term, "plain", "caller") == {"plain.t": None}
    assert "the tests that caller failed in plain: plain.ipynb tried to use the network" in term.log
    assert "right failed" not in term.log and "IOPub" not in term.log


def test_an_assignment_can_be_given_the_network(term):
    assert grades(term, "online", "caller") == {"online.t": 1}


def test_a_package_is_graded_by_its_modules(term):
    assert sum(grades(term, "net", "right").values()) == 7
    assert sum(grades(term, "net", "wrong").values()) == 4
    page = (term.root / "feedback/wrong/net/net.html").read_text()
    assert "The left side is -1" in page and "31337" not in page and "27182" not in page
    assert (term.root / "autograded/right/net/net/ops.py").read_text() == OPS


def test_validate_runs_the_self_check_of_a_package(term):
    shutil.copy(term.root / "release/net/check.pyz", term.root / "submitted/wrong/net")
    report = nbgrader("validate", "submitted/wrong/net/net.ipynb", cwd=term.root).stdout
    assert "VALIDATION FAILED" in report and "test_relu[-1-0]: FAILED" in report


def test_the_cells_for_scores_are_no_part_of_a_written_answer(term):
    cells = json.loads((term.root / "autograded/right/lab/lab.ipynb").read_text())["cells"]
    [marked] = (cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("task"))
    assert "".join(marked["source"]) == "*No answer was found.*"


def test_an_edit_to_one_copy_of_the_source_stops_grading(term):
    path = term.root / "source/Set 1/two.ipynb"
    path.write_text(path.read_text().replace("y == 5", "y == 6"))
    log = nbgrader("autograde", "Set 1", "--force", cwd=term.root, code=1).stderr
    assert "two.ipynb differs from assignments/Set_1/source/two.ipynb" in log
