"""An imported course from end to end: `import`, `grade`, reports and Gradescope."""

import csv
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from importlib.util import find_spec

import pytest

from .notebooks import (
    answer,
    by_hand,
    cell,
    code,
    filled,
    graded,
    notebook,
    prose,
    question,
    shown,
    write,
)

FIRST = [
    answer("first", "def double(x):\n    return 2 * x"),
    graded("<b>doubles</b>", 2, "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(31337) == 62674\n### END HIDDEN TESTS"),
    prose("Say why."),
    by_hand("why", 1, "It is linear."),
]  # fmt: skip
SECOND = [answer("second", "half = 0.5"), graded("<b>doubles</b>", 1, "assert half * 2 == 1")]
WORK = {
    "first.ipynb": filled(FIRST, {"first": "def double(x):\n    return x + 1", "why": "It grows."}),
    "second.ipynb": SECOND,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory, numgrade):
    root = tmp_path_factory.mktemp("whole")
    files = {"source/01 Week/first.ipynb": FIRST, "source/01 Week/second.ipynb": SECOND}
    files |= {"source/broken/hw.ipynb": [answer("a", "### BEGIN SOLUTION")]}
    files |= {f"submitted/ann/01 Week/{name}": cells for name, cells in WORK.items()}
    write(root / "theirs", files)
    numgrade("init", "ours", "--empty", cwd=root)
    done = numgrade("import", "../theirs", cwd=root / "ours", code=1)
    assert "source/broken was not imported: hw.ipynb, cell 1" in done.stderr
    assert "Imported 1 assignment." in done.stdout
    return root / "ours"


def test_nbgraders_folder_is_graded_and_reported_under_the_new_name(course, numgrade):
    done = numgrade("grade", "01_Week", "../theirs/submitted", "--json", cwd=course, code=1)
    scores = {task["name"]: task["score"] for task in json.loads(done.stdout)["tasks"]}
    assert scores == {"first.<b>doubles</b>": 0, "why": None, "second.<b>doubles</b>": 1}
    numgrade("report", "01_Week", cwd=course, code=None)
    [page] = (path.read_text() for path in course.glob("reports/**/ann.html"))
    assert "a hidden test fails" in page and "It grows." in page
    assert "<b>doubles" not in page and "31337" not in page and "is linear" not in page


def test_one_students_folder_of_notebooks_is_one_submission(course, numgrade, tmp_path):
    folder = write(tmp_path / "bo", WORK)
    done = numgrade("grade", "01_Week", folder, "--json", "--dry-run", cwd=course, code=1)
    assert json.loads(done.stdout)["student"] == "bo"


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope_gives_the_same_scores_and_no_hidden_test(course, numgrade, tmp_path):
    numgrade("gradescope", "01_Week", cwd=course)
    root = tmp_path / "autograder"
    zipfile.ZipFile(course / "exports/01_Week-gradescope.zip").extractall(root / "source")
    write(root / "submission", WORK)
    (root / "submission_metadata.json").write_text('{"users": [{"email": "ann@example.edu"}]}')
    command = [sys.executable, "-m", "grader.integrations.gradescope.running", root]
    settings = {**os.environ, "PYTHONPATH": str(root / "source/numgrade")}
    subprocess.run(command, cwd=tmp_path, env=settings, check=True)
    text = (root / "results/results.json").read_text()
    assert [test.get("score") for test in json.loads(text)["tests"]] == [0, None, 1]
    assert json.loads(text)["score"] == 1 and "31337" not in text


def test_every_master_of_an_otter_course_is_imported(tmp_path, numgrade):
    master = [
        cell("raw", "# ASSIGNMENT CONFIG"),
        *question("name: q1", "x = 1 # SOLUTION", shown("x", "1")),
    ]
    files = {"hw/1/work.ipynb": master, "hw/2/work.ipynb": master, "lab.ipynb": master}
    files |= {
        "hw/1/dist/student/work.ipynb": [code("x = ...")],
        "damaged.ipynb": notebook(master)[:200],
    }
    write(tmp_path / "theirs", files)
    numgrade("init", "ours", "--empty", cwd=tmp_path)
    done = numgrade("import", "../theirs", cwd=tmp_path / "ours", code=1)
    assert "damaged.ipynb is truncated or damaged" in done.stderr
    assert {path.parent.name for path in tmp_path.glob("ours/assignments/*/tasks.py")} == {
        "1",
        "2",
        "lab",
    }
    assert "neither" in numgrade("import", "quizzes", cwd=tmp_path / "ours", code=2).stderr


def test_a_file_that_is_hidden_after_a_release_is_not_left_in_the_handout(tmp_path, numgrade):
    write(tmp_path / "theirs", {"source/LU/hw.ipynb": SECOND, "source/LU/notes.txt": "Halve 1."})
    numgrade("init", "ours", "--empty", cwd=tmp_path)
    root = tmp_path / "ours"
    numgrade("import", "../theirs", cwd=root)
    numgrade("release", "LU", cwd=root)
    tasks = root / "assignments/LU/tasks.py"
    tasks.write_text(tasks.read_text().replace('/ "source"', '/ "source", hidden=["notes.txt"]'))
    assert "handouts/LU/notes.txt" in numgrade("release", "LU", cwd=root, code=1).stderr
    (root / "handouts/LU/notes.txt").unlink()
    numgrade("release", "LU", cwd=root)
    assert sorted(os.listdir(root / "handouts/LU")) == ["check.pyz", "hw.ipynb"]


def test_an_imported_assignment_is_nobodys_zero_until_it_is_graded(tmp_path, numgrade):
    files = {f"source/{name}/hw.ipynb": SECOND for name in ("ps1", "ps2", "ps3")}
    write(tmp_path / "theirs", files | {"submitted/ann/ps2/hw.ipynb": SECOND})
    with closing(sqlite3.connect(tmp_path / "theirs/gradebook.db")) as database:
        database.executescript("""
            CREATE TABLE student (id, first_name, last_name, email);
            CREATE TABLE assignment (id, name, duedate);
            CREATE TABLE submitted_assignment (assignment_id, student_id, extension);
            INSERT INTO student (id) VALUES ('ann'), ('bo');
            INSERT INTO assignment VALUES (1, 'ps1', '2020-01-01 12:00:00');
        """)
    numgrade("init", "ours", "--empty", cwd=tmp_path)
    root = tmp_path / "ours"

    def totals():
        with open(root / "exports/term.csv", encoding="utf-8-sig") as file:
            return [(row["total"], row["out_of"]) for row in csv.DictReader(file)]

    numgrade("import", "../theirs", cwd=root)
    assert "Nothing is graded yet" in numgrade("export", cwd=root, code=2).stderr
    numgrade("grade", "ps2", "../theirs", cwd=root)
    assert "nothing is graded yet: 2 (ps1, ps3)" in numgrade("export", cwd=root).stdout
    assert totals() == [("1", "1"), ("0", "1")]
    (root / "adjustments.csv").write_text("assignment,student,score\nps1,bo,0.5\n")
    numgrade("export", cwd=root)
    assert totals() == [("1", "2"), ("0.5", "2")]


def test_import_says_what_it_took_and_what_is_left_to_do(tmp_path, numgrade):
    copied = {f"source/LU/{name}.ipynb": SECOND for name in ("hw", "hw-Copy1", "more")}
    write(tmp_path / "theirs", copied | {"source/essay/hw.ipynb": [by_hand("why", 0, "It is.")]})
    assert "numgrade import" in numgrade("init", "ours", "--empty", cwd=tmp_path).stdout
    root = tmp_path / "ours"
    refused = numgrade("import", "../theirs/source/LU/hw.ipynb", cwd=root, code=2)
    assert "new assignment NAME --from" in refused.stderr
    done = numgrade("import", "../theirs/source", cwd=root)
    assert "2 notebooks: hw.ipynb, more.ipynb." in done.stdout
    assert "hw-Copy1.ipynb is hidden, so it is not graded" in done.stderr
    assert 'points={"why": 2}' in done.stderr
    assert 'Assignment("LU"' in (root / "assignments/LU/tasks.py").read_text()


def test_a_missing_library_is_named_in_place_of_the_errors_that_follow(tmp_path, numgrade):
    cells = [code("from tabels import *"), answer("a", "x = Table()"), graded("t", 1, "assert x")]
    write(tmp_path / "theirs", {"source/ps1/hw.ipynb": cells})
    numgrade("init", "ours", "--empty", cwd=tmp_path)
    for command in (("import", "../theirs"), ("audit", "ps1"), ("release", "ps1")):
        done = numgrade(*command, cwd=tmp_path / "ours", code=1)
        assert "imports tabels, which is not installed" in done.stdout + done.stderr


@pytest.mark.skipif(bool(find_spec("bokeh")), reason="it needs a library that is not installed")
def test_import_says_how_to_go_on_once_a_missing_library_is_installed(tmp_path, numgrade):
    write(tmp_path / "theirs", {"source/ps1/hw.ipynb": [code("import bokeh"), *SECOND]})
    numgrade("init", "ours", "--empty", cwd=tmp_path)
    said = numgrade("import", "../theirs", cwd=tmp_path / "ours", code=1).stderr
    assert "ps1 needs bokeh" in said and "numgrade audit ps1" in said
