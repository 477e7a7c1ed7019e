"""The same work, on Otter's own handout, graded by Otter and by numgrade."""

import json
import subprocess
import sys

import pytest

from grader.handouts.releasing import release_assignment
from grader.judging.text import task_text
from tests.integrations.nbgrading import environment

from .notebooks import cell, code, filled, grading, imported, prose, question, scores, shown, task

pytestmark = pytest.mark.xdist_group("beside_otter")

CONFIG = """
# ASSIGNMENT CONFIG
export_cell: false
files:
    - prices.txt
autograder_files:
    - key.txt
seed:
    variable: seed
    autograder_value: 42
    student_value: 7
"""
BY_OUTPUT = [
    cell("raw", CONFIG),
    code("import numpy as np\nseed = 42"),
    code("# IGNORE\nraise SystemExit"),
    *question(
        "name: shares\npoints: 4",
        "def double(x):\n    y = 2 * x # SOLUTION\n    return y",
        shown("double(2)", "4"),
        shown('""" # BEGIN TEST CONFIG\npoints: 2\nfailure_message: Try a negative.\n""" # END TEST CONFIG\nassert double(-1) == -2', ""),
        shown("# HIDDEN\ndouble(1.5)", "3.0"),
    ),
    *question(
        "name: listed\npoints: [1, 3]",
        "# BEGIN SOLUTION NO PROMPT\ncheapest = np.loadtxt('prices.txt').min()\n# END SOLUTION\n"
        '""" # BEGIN PROMPT\ncheapest = min(...)\n""" # END PROMPT',
        shown("scratch = 1\nbool(cheapest < 10)", "True"),
        shown("# HIDDEN\n'scratch' not in globals() and float(cheapest) == float(open('key.txt').read())", "True"),
    ),
    *question(
        "name: whole\nall_or_nothing: true\ncheck_cell: false",
        "x = [1, 2] # SOLUTION",
        shown("len(x)", "2"),
        shown("x", "[1, 2]"),
    ),
    *question(
        "name: seeded\npoints:\n    each: 0.5",
        "x = int(np.random.default_rng(seed).integers(1000)) # SOLUTION",
        shown("isinstance(x, int)", "True"),
        shown("# HIDDEN\nx", "89"),
    ),
    *question("name: words\nmanual: true\npoints: 2", prose("It doubles.")),
]  # fmt: skip
BY_FUNCTION = [
    cell("raw", "# ASSIGNMENT CONFIG\ntests:\n    ok_format: false\ngenerate:\n    seed: 3"),
    code("import numpy as np"),
    *question(
        "name: functions\npoints: 3",
        "draw = np.random.randint(1000) # SOLUTION\ndef half(x):\n    return x / 2 # SOLUTION",
        code("def test_half(np, half, unused):\n    assert np.isclose(half(3), 1.5)\n\ntest_half(np, half, 0)"),
        code("# HIDDEN\ndef test_draw(env):\n    assert env['draw'] == 874\n\ntest_draw(globals())"),
    ),
]  # fmt: skip
MASTERS = {
    "by_output": (
        BY_OUTPUT,
        {
            "right": {
                "def double": "def double(x):\n    return x + x",
                "cheapest = min": "cheapest = min(np.loadtxt('prices.txt'))",
                "x = ...": lambda old: [{**old, "source": next(XS)}],
            },
            "wrong": {
                "def double": "def double(x):\n    return int(2 * abs(x))",
                "cheapest = min": "cheapest = 9",
                "x = ...": "x = [2, 1]",
            },
        },
    ),
    "by_function": (
        BY_FUNCTION,
        {"wrong": {"def half": "draw = np.random.randint(1000)\nhalf = abs"}},
    ),
}
XS = iter(["x = list(range(1, 3))", "x = int(np.random.default_rng(seed).integers(0, 1000))"])
OTTER = """
import glob, json, sys
from otter.api import grade_submission
from otter.assign import main

main("hw.ipynb", "dist", no_run_tests=True)
print(open("dist/student/hw.ipynb").read().replace("\\n", " "), flush=True)
for line in sys.stdin:
    open("work.ipynb", "w").write(line)
    results = grade_submission("work.ipynb", glob.glob("dist/autograder/*.zip")[0], quiet=True)
    print(json.dumps({name: each.score for name, each in results.results.items()}), flush=True)
"""


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """For each master: its course, Otter's handout, and each student's two sets of scores."""
    found = {}
    for name, (master, students) in MASTERS.items():
        root = tmp_path_factory.mktemp(name)
        course = imported(
            root, {"hw.ipynb": master, "prices.txt": "4\n3\n", "key.txt": "3"}, "hw.ipynb"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        settings = {"cwd": root / "theirs", "env": environment(root), **pipes}
        with (
            subprocess.Popen([sys.executable, "-c", OTTER], **settings) as otter,
            grading(course) as grade,
        ):
            handout, results = json.loads(otter.stdout.readline()), {}
            for student, answers in students.items():
                work = json.dumps({**handout, "cells": filled(handout["cells"], answers)})
                print(work, file=otter.stdin, flush=True)
                results[student] = json.loads(otter.stdout.readline()), grade({"hw.ipynb": work})
        found[name] = course, handout, results
    return found


@pytest.mark.parametrize(
    "master, student, total",
    [("by_output", "right", 10), ("by_output", "wrong", 2), ("by_function", "wrong", 1.5)],
)
def test_every_score_is_otters(both, master, student, total):
    theirs, record = both[master][2][student]
    assert {name: score for name, score in scores(record).items() if name != "words"} == theirs
    assert record.score == total


def test_a_public_test_is_explained_and_a_hidden_one_is_not(both):
    record = both["by_output"][2]["wrong"][1]
    [public], [hidden] = task(record, "shares").checks, task(record, "listed").checks
    assert public.hint == "Try a negative."
    assert "The left side is 2, and the right side is -2." in public.observations
    assert hidden.message == "listed: 1 of 2 tests pass; a hidden test fails."
    assert "key.txt" not in task_text(task(record, "listed")) and "key.txt" in hidden.detail


def test_our_handout_has_otters_starters_and_not_the_graders_files(both, tmp_path):
    course, theirs, _ = both["by_output"]
    release_assignment(course, "hw", None, tmp_path)
    mine = json.loads((tmp_path / "hw.ipynb").read_text())

    def starters(handout):
        return ["".join(c["source"]) for c in handout["cells"][1:] if c["cell_type"] == "code"]

    assert starters(mine) == starters(theirs)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "check.pyz",
        "hw.ipynb",
        "prices.txt",
    ]
