"""Resubmissions, and a course that changes or is in the way, under nbgrader."""

import json
from datetime import timedelta

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from traitlets.config import PyFileConfigLoader

from benchmarks.classes import code_cell
from grader.course import Course
from grader.errors import NumgradeError
from grader.integrations.nbgrader.setting_up import set_up
from tests.integrations.courses import SPREAD, answered, make_course, total
from tests.integrations.nbgrading import environment, gradebook, hand_in, released

pytestmark = [
    pytest.mark.xdist_group("nbgrader_mishaps"),
    pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning"),
]
RIGHT = total({"power": "square"}), SPREAD


class Formgrader:
    """Does what formgrader's buttons do."""

    def __init__(self, course):
        self.root = course.root
        config = PyFileConfigLoader(str(self.root / "nbgrader_config.py")).load_config()
        config.Exchange.root = str(self.root.parent / "exchange")
        (self.root.parent / "exchange").mkdir()
        self.api = NbGraderAPI(CourseDirectory(root=str(self.root), config=config), config=config)

    def generate(self):
        done = self.api.generate_assignment("sums")
        assert done["success"], done

    def grade(self, work, day=1, **files):
        hand_in(self.root, "s0", "sums", {"sums.ipynb": work, **files}, day)
        return self.api.autograde("sums", "s0")

    def right(self):
        return answered(released(self.root, "sums"), *RIGHT, written="It is slow.")

    def scores(self):
        with gradebook(self.root) as book:
            return [submission.score for submission in book.assignment_submissions("sums")]


@pytest.fixture
def course(tmp_path, monkeypatch):
    for name, value in environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return make_course(tmp_path / "course")


@pytest.fixture
def formgrader(course):
    set_up(course, ["sums"], None)
    return Formgrader(course)


def add_to_source(root, cell):
    path = root / "source/sums/sums.ipynb"
    source = json.loads(path.read_text())
    path.write_text(json.dumps({**source, "cells": [*source["cells"], {**cell, "id": "own"}]}))


def own_cell(source, **kind):
    flags = {"schema_version": 3, "grade": True, "solution": False, "locked": False, "points": 1}
    return code_cell(source, nbgrader={**flags, "grade_id": "own", **kind})


def test_a_failed_attempt_leaves_no_older_score_and_loses_no_marks(formgrader):
    formgrader.generate()
    assert formgrader.grade(formgrader.right())["success"]
    with gradebook(formgrader.root) as book:
        book.find_grade("why-20not", "sums", "sums", "s0").manual_score = 1.5
        book.find_grade("total", "sums", "sums", "s0").manual_score = 0
        book.find_comment("why-20not", "sums", "sums", "s0").manual_comment = "Why slow?"
        book.update_or_create_assignment("sums", duedate="2030-01-02")
        book.grant_extension("sums", "s0", days=2)
    for work, files in (("{", {}), (formgrader.right(), {"timestamp.txt": "soon"})):
        failed = formgrader.grade(work, day=2, **files)
        assert not failed["success"] and "No grade for s0 in sums" in failed["log"]
        assert formgrader.scores() == []
    assert "soon" in failed["log"]
    assert formgrader.grade(formgrader.right(), day=3)["success"]
    assert formgrader.scores() == [2 + 1.5]
    with gradebook(formgrader.root) as book:
        assert book.find_submission("sums", "s0").extension == timedelta(days=2)
        assert book.find_comment("why-20not", "sums", "sums", "s0").comment == "Why slow?"


def test_a_fault_in_the_course_is_nobodys_zero(formgrader):
    formgrader.generate()
    tasks = formgrader.root / "assignments/sums/tasks.py"
    tasks.write_text(tasks.read_text().replace("rng.normal(size=5)", "1 / 0"))
    failed = formgrader.grade(formgrader.right())
    assert "No grade for s0 in sums: A fault in the course" in failed["log"]
    assert formgrader.scores() == []


def test_changed_points_stop_grading_until_nbgrader_has_them(formgrader, numgrade):
    formgrader.generate()
    work = formgrader.right()
    assert formgrader.grade(work)["success"]
    tasks = formgrader.root / "assignments/sums/tasks.py"
    tasks.write_text(tasks.read_text().replace("points=2", "points=7"))
    assert "disagree on spread" in formgrader.grade(work)["log"]
    numgrade("nbgrader", "setup", "sums", cwd=formgrader.root)
    formgrader.generate()
    assert formgrader.grade(work)["success"]
    assert formgrader.scores() == [7.3]


def test_a_renamed_task_is_nobodys_zero(formgrader):
    formgrader.generate()
    tasks = formgrader.root / "assignments/sums/tasks.py"
    tasks.write_text(tasks.read_text().replace("Task(spread,", 'Task(spread, name="width",'))
    assert "disagree on spread" in formgrader.grade(formgrader.right())["log"]
    assert formgrader.scores() == []


def test_a_test_cell_of_the_instructors_own_never_passes_unrun(formgrader):
    add_to_source(formgrader.root, own_cell("assert False"))
    formgrader.generate()
    assert "The test cell own has points" in formgrader.grade(formgrader.right())["log"]
    assert formgrader.scores() == []


def test_a_question_of_the_instructors_own_is_marked_by_hand(formgrader):
    add_to_source(formgrader.root, own_cell("the_answer = 42", solution=True))
    formgrader.generate()
    work = formgrader.right()
    assert "the_answer" not in json.dumps(work)
    work["cells"][-1]["source"] = "my_answer = 41"
    work["cells"][-1]["metadata"]["nbgrader"]["solution"] = False  # would pass as a test cell
    assert formgrader.grade(work)["success"]
    assert formgrader.scores() == [2.3]
    assert "my_answer = 41" in (formgrader.root / "autograded/s0/sums/sums.ipynb").read_text()


def test_setting_up_again_changes_no_configuration(course):
    config = course.root / "nbgrader_config.py"
    config.write_text('c.CourseDirectory.source_directory = "mine"  # and no newline')
    set_up(course, ["sums"], None)
    first = config.read_text()
    set_up(Course(course.root), ["sums"], None)
    assert config.read_text() == first
    assert (course.root / "mine/sums/sums.ipynb").exists()


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("source/sums/sums.ipynb", "mine", "in the way"),
        ("source/sums/problem1.ipynb", "mine", "another assignment"),
        ("nbgrader_config.py", "c = (", "cannot be loaded"),
        ("nbgrader_config.py", "c.Autograde.exporter_class = 'mine.Own'", "exporter_class"),
    ],
)
def test_setup_replaces_nothing_of_the_instructors(course, path, content, cause):
    (course.root / path).parent.mkdir(parents=True, exist_ok=True)
    (course.root / path).write_text(content)
    before = {file: file.read_bytes() for file in course.root.rglob("*") if file.is_file()}
    with pytest.raises(NumgradeError, match=cause):
        set_up(course, ["sums"], None)
    assert {file: file.read_bytes() for file in course.root.rglob("*") if file.is_file()} == before
