"""What the first release stored opens whole with today's code, and no score moves.

The released commit itself writes the course, by running `first_term.py.txt`.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.integrations.nbgrading import exported, nbgrader

RELEASED = "1bdffe3"
HERE = Path(__file__).parent
ASSIGNMENTS = ["sums", "regression", "roots", "signals"]
QUIZZES = ["trees", "descent", "likelihood"]

pytestmark = pytest.mark.xdist_group("first_release")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    archive = ["git", "archive", "--output", folder / "source.zip", RELEASED]
    if subprocess.run(archive, cwd=HERE.parents[1], capture_output=True).returncode:
        pytest.skip("This copy of the project has no history, and so no released commit.")
    shutil.unpack_archive(folder / "source.zip", folder / "source")
    script = shutil.copy(HERE / "first_term.py.txt", folder / "source/first_term.py")
    environment = {**os.environ, "PYTHONPATH": str(folder / "source")}
    subprocess.run([sys.executable, script, folder / "course"], env=environment, check=True)
    return folder / "course"


@pytest.fixture
def root(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "course")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def assert_exports_as_released(numgrade, root, name, *flags):
    numgrade("export", name, *flags, cwd=root, code=None)
    file = f"quiz-{name}.csv" if flags else f"{name}.csv"
    then, now = rows(root / "released" / file), rows(root / "exports" / file)
    assert len({row["subtotal"] for row in then.values()}) > 1
    assert now.keys() == then.keys()
    for id, row in then.items():
        del row["notes"]  # their wording may improve
        assert {column: now[id][column] for column in row} == row


def test_the_gradebook_gives_the_same_grades_and_its_pages(numgrade, root):
    for name in ASSIGNMENTS:
        assert_exports_as_released(numgrade, root, name)
    for name in QUIZZES:
        assert_exports_as_released(numgrade, root, name, "--quiz")
    numgrade("report", "sums", cwd=root, code=None)
    numgrade("report", "trees", "--quiz", cwd=root, code=None)
    assert "Subtract the smallest entry" in (root / "reports/sums/students/s1.html").read_text()


def test_every_attempt_is_still_there(numgrade, root):
    def handed_in(folder):
        with zipfile.ZipFile(root / folder / "sums-archive.zip") as archive:
            return {n: archive.read(n) for n in archive.namelist() if n.endswith(".ipynb")}

    numgrade("export", "sums", "--archive", cwd=root, code=None)
    assert len(handed_in("released")) == 4
    assert handed_in("exports") == handed_in("released")


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_grading_the_same_download_again_moves_no_score(numgrade, root, name):
    numgrade("grade", name, root / "submissions" / name, cwd=root, code=None)
    assert_exports_as_released(numgrade, root, name)


@pytest.mark.parametrize("name", ["descent", "likelihood", "neighbors", "trees"])
def test_the_released_course_s_other_assignments_grade(numgrade, root, name):
    done = numgrade("grade", name, f"submissions/{name}/sample.py", "--json", cwd=root)
    record = json.loads(done.stdout)
    assert record["score"] == record["max_score"] > 0


@pytest.mark.parametrize("name", QUIZZES)
def test_quizzes_are_marked_again_by_their_own_keys(numgrade, root, name):
    numgrade("quiz", "grade", name, f"submissions/{name}.csv", cwd=root)
    assert_exports_as_released(numgrade, root, name, "--quiz")


def test_the_released_questions_still_build(numgrade, root):
    numgrade("quiz", "build", "lecture", "--format", "moodle", "--variants", 2, cwd=root)
    assert "<question type=" in (root / "exports/quizzes/lecture-moodle.xml").read_text()


def test_releasing_again_keeps_everybody_s_variant(numgrade, root):
    record = root / ".numgrade/releases/sums.json"
    before = json.loads(record.read_text())["students"]
    numgrade("release", "sums", "--roster", "roster.csv", cwd=root)
    assert json.loads(record.read_text())["students"] == before


def test_the_nbgrader_course_still_autogrades(root):
    nbgrader("autograde", "regression", cwd=root)
    assert float(exported(root)["regression", "s0"]["score"]) == 20
