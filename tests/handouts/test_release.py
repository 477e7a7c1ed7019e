"""`numgrade release`: what it writes, and what it leaves alone."""

import io
import os
import zipfile
import zlib

import pytest

from grader.course.variants import Release
from grader.errors import NumgradeError
from grader.gradebook.roster import Roster, Student
from grader.handouts.archive import EMBEDDED_BYTES
from grader.handouts.releasing import release_assignment
from grader.handouts.selfcheck.bundle import Bundle
from tests.handouts.small import HANDOUT, TASKS, rewritten

FILES = {"energy.ipynb", "energy.py", "energy.html", "check.pyz", "test_energy.py"}
FILES |= {"data/heights.csv", "penguins.csv"}


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def release(course, out, *students):
    roster = Roster(tuple(map(Student, students))) if students else None
    return release_assignment(course, "energy", roster, out)


def test_the_plain_handout_goes_to_the_courses_own_folder(small, numgrade):
    done = numgrade("release", "energy", cwd=small.root / "assignments")
    assert set(files(small.root / "handouts/energy")) == FILES
    assert "../handouts/energy" in done.stdout
    assert "'energy'?" in numgrade("release", "enrgy", cwd=small.root, code=2).stderr


def test_ids_stay_text_and_name_only_their_own_folders(small, numgrade, tmp_path):
    ids = [
        "007",
        "7",
        "../up",
        "/tmp/abs",
        "..",
        "a/b",
        "a_b",
        "a\\b",
        "EveryOne",
        "con",
        "x.",
        "x",
    ]
    ids += ["李 雷", "y" * 300]
    (tmp_path / "roster.csv").write_text("\n".join(["id", *ids]), "utf-8")
    out = tmp_path / "deep/out"
    numgrade("release", "energy", "--roster", tmp_path / "roster.csv", "--out", out, cwd=small.root)
    assert os.listdir(out.parent) == ["out"]
    folders = os.listdir(out)
    assert {"007", "7", "everyone"} <= set(folders)
    assert len({name.casefold().rstrip(". ") for name in folders}) == len(ids) + 1
    assert all(set(files(out / name)) == FILES for name in folders)
    record, everyone = Release.load(small, "energy"), Bundle(str(out / "everyone/check.pyz"))
    assert all(everyone.variant(student) == record.variant(student) for student in ids)
    assert Bundle(str(out / "007/check.pyz")).variant("") == record.variant("007")


def test_ids_that_differ_only_in_case_are_refused_with_their_rows(small, numgrade):
    (small.root / "roster.csv").write_text("id\nann\nben\nAnn\n")
    done = numgrade("release", "energy", "--roster", "roster.csv", cwd=small.root, code=None)
    assert done.returncode != 0
    assert "rows 2, 4" in done.stderr
    assert not (small.root / "handouts").exists()


def test_the_handout_for_everyone_holds_no_id(small, tmp_path):
    ids = [f"student{i}" for i in range(20)]
    release(small, tmp_path / "out", *ids)
    made = files(tmp_path / "out/everyone")
    with zipfile.ZipFile(io.BytesIO(made["check.pyz"])) as archive:
        everything = b"".join([zlib.decompress(archive.read("index")), *made.values()])
    assert not any(student.encode() in everything for student in ids)


def test_releasing_again_replaces_only_what_a_release_wrote(small, tmp_path):
    out = tmp_path / "out"
    release(small, out, "ann")
    (out / "ann/notes.txt").write_text("mine")
    rewritten(small, handout=HANDOUT.replace("give or take", "more or less"))
    assert release(small, out, "ann", "ben").kept == 1
    assert "more or less" in (out / "ann/energy.py").read_text()
    assert (out / "ann/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("path", ["ann/energy.ipynb", "ben", "cy/energy.py/inside", "cy/data"])
def test_a_users_own_file_stops_the_release_before_anything_changes(small, tmp_path, path):
    out = tmp_path / "out"
    release(small, out, "ann")
    (out / path).parent.mkdir(parents=True, exist_ok=True)
    (out / path).write_text("an evening's work")
    before = files(tmp_path)
    with pytest.raises(NumgradeError, match="in the way"):
        release(small, out, "ann", "ben", "cy")
    assert files(tmp_path) == before


def test_a_link_does_not_lead_a_handout_out_of_the_output(small, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out/ann").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(NumgradeError, match="in the way"):
        release(small, tmp_path / "out", "ann")
    assert files(tmp_path / "elsewhere") == {}


def test_a_handout_that_holds_a_solution_is_not_released(small, tmp_path):
    rewritten(small, handout=HANDOUT + "\n```python\ndef f(v):\n    return v.dot(v)\n```\n")
    with pytest.raises(NumgradeError, match="working answer to energy"):
        release(small, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_data_too_large_for_a_notebook_travels_beside_it(small, tmp_path):
    (small.root / "assignments/energy/big.bin").write_bytes(os.urandom(EMBEDDED_BYTES))
    rewritten(small, TASKS.replace('data=["', 'data=["big.bin", "'))
    [note] = release(small, tmp_path / "out").notes
    assert "check.pyz along with the notebook" in note
    assert (tmp_path / "out/energy.ipynb").stat().st_size < 10_000
