"""`numgrade similar`, on a gradebook."""

import json
import random

from grader.course.creation import create_course
from grader.gradebook import Delivery, Gradebook
from grader.gradebook.roster import Student
from grader.handouts import Handouts
from grader.loading.submissions import Submission
from tests.copies.disguises import DISGUISES, as_notebook, disguised
from tests.copies.test_pairs import ORIGINAL, OTHERS


def store(course, files, groups=None):
    with Gradebook.open(course) as book:
        work = book.begin("assignment", "regression", "Regression", {})
        for id, (name, text) in files.items():
            book.receive(work, Student(id), Submission(id, {name: text.encode()}), Delivery())
        book.set_groups(work, groups or {})


def similar(numgrade, course, *options):
    printed = numgrade("similar", "regression", "--json", *options, cwd=course.root).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_identical_notebooks_are_a_group_but_handouts_and_teams_are_not(course, numgrade):
    handout = Handouts(course, "regression").of().files()
    files = {id: ("work.ipynb", as_notebook(ORIGINAL)) for id in ("ann", "bob", "cy")}
    for i, name in enumerate(["regression.py", "regression.ipynb"] * 2):
        files[f"idle{i}"] = name, handout[name].decode()
    files |= dict.fromkeys(("mate1", "mate2"), ("work.py", OTHERS[0]))
    files["broken"] = "work.ipynb", "{"
    store(course, files, {"mate1": "A", "mate2": "A"})
    with Gradebook.open(course) as book:
        before = book.revision()

    pairs = similar(numgrade, course)
    assert [pair["students"] for pair in pairs] == [["ann", "bob"], ["ann", "cy"], ["bob", "cy"]]
    assert {(pair["group"], pair["share"]) for pair in pairs} == {(1, 1)}
    printed = numgrade("similar", "regression", cwd=course.root).stdout
    assert printed.startswith("A group of 3: ann, bob, cy.\nann and bob: 100% alike, in ")
    with Gradebook.open(course) as book:
        assert book.revision() == before


def test_earlier_terms_are_compared_and_remembered(course, numgrade, tmp_path):
    copy = disguised(ORIGINAL, DISGUISES["all at once"], random.Random(0))
    store(course, {"ann": ("work.py", copy), "bob": ("work.py", OTHERS[0])})
    store(create_course(tmp_path / "2025"), {"ann": ("work.py", OTHERS[0])})
    (tmp_path / "2026").mkdir()
    for name, text in (("old", ORIGINAL), ("older", OTHERS[1]), ("oldest", OTHERS[1])):
        (tmp_path / "2026" / f"{name}.py").write_text(text)

    options = "--earlier", tmp_path / "2025", "--earlier", tmp_path / "2026"
    pairs = similar(numgrade, course, *options)
    assert sorted(pair["students"] for pair in pairs) == [["ann", "2026/old"], ["bob", "2025/ann"]]
    assert similar(numgrade, course) == pairs


def test_an_ungraded_assignment_is_refused(course, numgrade):
    refused = numgrade("similar", "regression", cwd=course.root, code=2)
    assert "Nothing is graded for regression yet" in refused.stderr
