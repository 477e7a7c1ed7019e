"""Files, folders and students' own zips."""

import json
import os

import pytest

from grader.errors import UsageError
from grader.gradebook.roster import Roster, Student
from grader.integrations.downloads import gather
from tests.integrations.downloads.downloads import write_folder, write_zip, zipped
from tests.integrations.downloads.reading import submissions

ROSTER = Roster((Student("ann", "Ann Lee", "a@example.edu"), Student("bob"), Student("cy")))


def names(*paths, roster=None):
    """Return the names of each student's files, or their problem."""
    loaded = submissions(paths, roster, tasks=["ridge"])
    return {s.student: s.problem or list(s.files) for s in loaded}


@pytest.mark.parametrize("write", [write_folder, write_zip])
def test_each_file_or_subfolder_is_one_student(tmp_path, write):
    files = {
        **{"ann.py": "", "ann.ipynb": "", "ann.lee.py": "", "007.py": "", "dee.pdf": ""},
        **{"bob/week 1/hw.py": "", "bob/week 1/data/x.csv": "", "cy.zip": zipped({"a/b.py": ""})},
        **{"README.md": "", "roster.csv": ""},
    }
    path = write(tmp_path / "class.zip", files)
    assert names(path) == {
        "007": ["007.py"],
        "ann": ["ann.ipynb", "ann.py"],
        "ann.lee": ["ann.lee.py"],
        "bob": ["data/x.csv", "hw.py"],
        "cy": ["b.py"],
        "dee": ["dee.pdf"],
    }
    assert gather([path]).skipped == ["README.md", "roster.csv"]


@pytest.mark.parametrize("as_zip", [True, False])
def test_clutter_environments_and_our_own_files_are_left_out(tmp_path, as_zip):
    kept = {"hw.ipynb": "", "helpers.py": "", "test_split.py": "def split(): ...", "x.csv": ""}
    files = kept | {
        **{"check.pyz": "", "test_hw.py": "path.append('check.pyz')", "hw.html": ""},
        **{".ipynb_checkpoints/hw-checkpoint.ipynb": "", "hw-checkpoint.ipynb": ""},
        **{"__MACOSX/._hw.ipynb": "", "__pycache__/a.pyc": "", ".git/config": ""},
        **{"env/pyvenv.cfg": "", "env/bin/activate_this.py": "", "Thumbs.db": ""},
        **{f"env/lib/{number}.py": "" for number in range(1100 * as_zip)},
    }
    own = {"ann.zip": zipped(files)} if as_zip else {f"ann/{n}": c for n, c in files.items()}
    assert names(write_folder(tmp_path, own)) == {"ann": sorted(kept)}


def test_a_student_s_zip_never_replaces_the_files_beside_it(tmp_path):
    files = {"ann/hw.py": "new", "ann/old.zip": zipped({"hw.py": "old"})}
    files["ann/data.zip"] = zipped({"data/x.csv": "1"})
    (attempt,) = gather([write_folder(tmp_path, files)]).arrivals
    assert attempt.load().files == {"hw.py": b"new", "old_zip/hw.py": b"old", "data/x.csv": b"1"}


def test_zips_from_windows_and_macos_keep_their_names(tmp_path):
    archive = zipped({"in\\XXX.py": "", "in\\Jose__.py": ""})
    archive = archive.replace(b"XXX", "李".encode()).replace(b"__", "\u0301".encode())
    (tmp_path / "class.zip").write_bytes(archive)
    assert set(names(tmp_path / "class.zip")) == {"José", "李"}


def test_a_named_file_brings_the_scripts_that_it_imports(tmp_path):
    notebook = json.dumps({"cells": [{"source": "x = 1\nimport numpy as np, first\ny = 2"}]})
    files = {"ann.ipynb": notebook, "first.py": "from second import f\n!oops", "second.py": ""}
    write_folder(tmp_path, files | {"bob.py": ""})
    assert names(tmp_path / "ann.ipynb") == {"ann": sorted(files)}


def test_importing_a_classmate_brings_nothing(tmp_path):
    write_folder(tmp_path, {"ann.py": "from bob import *", "bob.py": ""})
    apart = {"ann": ["ann.py"], "bob": ["bob.py"]}
    assert names(tmp_path) == names(tmp_path / "ann.py", tmp_path / "bob.py") == apart
    assert names(tmp_path / "ann.py", roster=ROSTER) == {"ann": ["ann.py"]}
    write_folder(tmp_path, {"hw.py": "import ann, bob"})
    assert set(names(tmp_path)) == {"ann", "bob", "hw"}


def test_one_student_s_own_folder_or_zip_may_be_named(tmp_path):
    files = {"hw.ipynb": "", "hw.py": "import helpers", "helpers.py": "", "check.pyz": ""}
    own = {"dee": ["helpers.py", "hw.ipynb", "hw.py"]}
    assert names(write_folder(tmp_path / "dee", files)) == own
    assert names(write_zip(tmp_path / "dee.zip", files)) == own


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    write_folder(tmp_path, {"ann/work.py": "", "bob/work.py": ""})
    for roster in (None, ROSTER):
        assert set(names(*tmp_path.glob("*/work.py"), roster=roster)) == {"ann", "bob"}


def test_a_download_is_found_alone_in_a_folder(tmp_path):
    write_zip(tmp_path / "submissions.zip", {"lee_1_5_a.py": "", "roe_2_6_a.py": ""})
    assert names(tmp_path) == {"1": ["a.py"], "2": ["a.py"]}


def test_a_name_that_only_looks_like_canvas_s_is_a_stem(tmp_path):
    write_folder(tmp_path, {"cy_2026_03_final.py": "", "ann.py": "", "bob.py": ""})
    assert set(names(tmp_path)) == {"ann", "bob", "cy_2026_03_final"}


def test_any_identifier_names_a_file(tmp_path):
    write_folder(tmp_path, {"A@example.edu.py": "", "BOB.py": "", "zed.py": "z"})
    expected = {"ann": ["A@example.edu.py"], "bob": ["BOB.py"], "zed": "zed is not on the roster."}
    assert names(tmp_path, roster=ROSTER) == expected


@pytest.mark.parametrize("start", ["lab_3", "fitting_12"])
def test_names_that_share_a_number_are_not_one_canvas_user(tmp_path, start):
    ids = ["1001", "1002", "1003"]
    write_folder(tmp_path, {f"{start}_{id}_hw.py": "" for id in ids})
    assert set(names(tmp_path)) == {f"{start}_{id}_hw" for id in ids}
    assert set(names(tmp_path, roster=Roster(tuple(map(Student, [*ids, "3"]))))) == set(ids)


def test_one_such_file_by_itself_is_not_canvas_s_either(tmp_path):
    write_folder(tmp_path, {"lab_3_1001_hw.py": ""})
    assert set(names(tmp_path / "lab_3_1001_hw.py")) == {"lab_3_1001_hw"}


@pytest.mark.parametrize("name", ["hw.py", "HW (1).ipynb", "solution.py"])
def test_a_file_that_is_named_for_the_work_is_its_folder_s(tmp_path, name):
    write_folder(tmp_path, {f"ann/{name}": "", f"bob/{name}": "", "ann/cy.py": "", "bob/cy.py": ""})
    assert names(tmp_path / "ann" / name) == {"ann": [name]}
    assert names(tmp_path / "bob" / "cy.py") == {"cy": ["cy.py"]}


def test_a_script_beside_a_file_that_holds_the_answers_may_be_a_classmate_s(tmp_path):
    answer = "def ridge(X): ..."
    files = {"ann.py": "from bob import *", "bob.py": answer, "helpers.py": answer}
    write_folder(tmp_path, files | {"cy.py": "from helpers import *", "hw.py": "import bob"})
    (ann,) = submissions([tmp_path / "ann.py"], tasks=["ridge"])
    assert list(ann.files) == ["ann.py"] and "may be a classmate's" in ann.problem
    assert names(tmp_path / "cy.py") == {"cy": ["cy.py", "helpers.py"]}
    assert names(tmp_path / "hw.py") == {tmp_path.name: ["bob.py", "hw.py"]}


def test_an_empty_folder_is_a_problem_and_not_an_absence(tmp_path):
    (tmp_path / "ann").mkdir()
    assert names(tmp_path) == {"ann": "There is no notebook or script."}


def test_file_dates_say_nothing(tmp_path):
    os.utime(write_folder(tmp_path, {"ann.py": ""}) / "ann.py", (0, 0))
    (attempt,) = gather([tmp_path]).arrivals
    assert (attempt.delivery.submitted, attempt.delivery.late) == (None, None)


def test_a_path_that_does_not_exist_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        gather([tmp_path / "nothing"])


def test_a_student_s_zip_cannot_hand_in_work_for_others(tmp_path):
    write_folder(tmp_path, {"eve.zip": zipped({"ann.py": "", "bob.py": ""}), "cy.py": ""})
    for roster in (None, ROSTER):
        assert set(names(tmp_path, roster=roster)) == {"eve", "cy"}
        assert set(names(*tmp_path.iterdir(), roster=roster)) == {"eve", "cy"}
