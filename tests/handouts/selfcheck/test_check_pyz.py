"""`python check.pyz`, the script and `pytest`, where there is numpy and nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

from grader.course.variants import Release
from grader.gradebook.roster import Roster, Student
from grader.handouts.releasing import release_assignment
from tests.handouts.small import ENERGY, MEANS, energy_for, small_course

# Runs a file without what Windows lacks.
_AS_ON_WINDOWS = """
import os, runpy, signal, sys
del os.fork, signal.setitimer, signal.alarm, signal.pthread_kill
sys.modules.update(resource=None, fcntl=None)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    course = small_course(folder / "course")
    release_assignment(course, "energy", None, folder / "plain")
    release_assignment(course, "energy", Roster((Student("007"), Student("s1"))), folder)
    (folder / "packages").mkdir()
    for path in Path(numpy.__file__).parent.parent.glob("numpy*"):
        (folder / "packages" / path.name).symlink_to(path)
    return folder, Release.load(course, "energy")


@pytest.fixture
def python(released, tmp_path):
    """Run Python on a copy of a handout, to whose script `code` is added."""

    def run(*arguments, code="", handout="plain"):
        shutil.copytree(released[0] / handout, tmp_path, dirs_exist_ok=True)
        with (tmp_path / "energy.py").open("a") as script:
            script.write(code)
        own = arguments[0] != "-m"
        start = ["-S", "-c", _AS_ON_WINDOWS] if own else []
        done = subprocess.run(
            [sys.executable, *start, *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(released[0] / "packages") if own else ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_environment_has_numpy_alone(python, tmp_path):
    (tmp_path / "look.py").write_text(
        "from importlib.util import find_spec\n"
        "print([n for n in ('numpy', 'scipy', 'grader', 'matplotlib') if find_spec(n)])"
    )
    assert python("look.py") == (0, "['numpy']\n")


def test_right_work_passes_and_untouched_work_does_not(python):
    code, text = python("check.pyz", code=ENERGY + MEANS)
    assert (code, "2 of 2 tasks pass" in text) == (0, True), text
    code, text = python("check.pyz", "energy.ipynb")
    assert (code, text.count("not attempted yet")) == (1, 2)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def energy(x):\n    return x.sum() ** 2", "Hint: Square first"),
        ("def energy(x):\n    return x @ x / len(x)", "You followed: Take the mean"),
        ("def energy(x):\n    return x @ x +", "SyntaxError"),
        ("from math import hypot\ndef energy(x):\n    return hypot(*x) ** 2", "not allowed"),
        ("import pandas\ndef energy(x):\n    return pandas.sum(x)", "pandas is neither"),
        ("def energy(x):\n    return energy(x)", "recursion went too deep"),
        ("def energy(x):\n    return input()", "waits for input()"),
        ("def energy(x):\n    while True:\n        pass", "did not finish"),
        (
            "def energy(x):\n    while True:\n        try:\n            while True:\n"
            "                x = x + 1\n        except BaseException:\n            pass",
            "did not finish",
        ),
        (
            "def energy(x):\n    try:\n        while x.size: x = x + 0\n    except:\n"
            "        return x @ x",
            "did not finish",
        ),
        ("import time\ndef energy(x):\n    time.sleep(1e6)", "it slept"),
    ],
)
def test_a_failure_is_explained_and_costs_only_its_task(python, code, words):
    exit_code, text = python("check.pyz", "energy.py", code=f"{MEANS}{code}\n")
    assert exit_code == 1
    assert words in text
    assert "means: passed" in text


def test_a_variable_of_the_wrong_shape_fails(python):
    code, text = python("check.pyz", "--task", "means", code="means = HEIGHTS.mean()")
    assert (code, "expected shape (2,), got a number" in text) == (1, True)


def test_a_helper_file_is_found(python, tmp_path):
    (tmp_path / "tools.py").write_text("def dot(x):\n    return x @ x\n")
    work = f"{MEANS}from tools import dot\ndef energy(x):\n    return dot(x)\n"
    assert python("check.pyz", code=work)[0] == 0


def test_a_wrong_call_says_what_is_wrong(python):
    assert python("check.pyz", "nothing.py") == (2, "Error: There is no file nothing.py.\n")
    assert "Did you mean 'energy'" in python("check.pyz", "--task", "enrgy")[1]


def test_the_handout_for_everyone_follows_the_typed_id(python, released):
    variant = released[1].variant("007")
    work = energy_for(variant) + MEANS
    for typed, expected in [("", 2), ("07", 2), ("007", 0)]:
        code, text = python("check.pyz", code=f'{work}STUDENT_ID = "{typed}"', handout="everyone")
        assert code == expected, text
    text = python("check.pyz", "--conventions", "--id", "007", handout="everyone")[1]
    assert released[1].assignment.options["scale"].values[variant["scale"]] in text


def test_the_script_runs_its_checks_and_skips_plots_without_matplotlib(python, released, tmp_path):
    script = (released[0] / "plain/energy.py").read_text()
    script = script.replace("raise NotImplementedError", "return x @ x")
    (tmp_path / "mine.py").write_text(script.replace("means = None", "means = HEIGHTS[0]"))
    code, text = python("mine.py")
    assert (code, text.count(": passed")) == (0, 2), text
    assert "matplotlib is not installed" in text


def test_pytest_shows_one_test_a_task_with_the_same_hint(python):
    wrong = f"{MEANS}def energy(x):\n    return x.sum() ** 2\n"
    code, text = python("-m", "pytest", "-p", "no:hypothesispytest", "-v", code=wrong)
    assert code == 1
    for words in ("test_energy FAILED", "test_means PASSED", "Hint: Square first"):
        assert words in text
