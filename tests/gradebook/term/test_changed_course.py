"""A course that has changed, or lost its records, since its handouts went out."""

import shutil
import subprocess
import sys
import time

import pytest

from tests.gradebook.term.small_course import answer, edit, records, scores
from tests.integrations.downloads.downloads import write_folder


def test_a_renamed_task_stops_grading_and_is_never_a_zero(grade, small, numgrade_here, tmp_path):
    numgrade_here("release", "sums", cwd=small.root)
    renamed = answer().replace("def largest", "def biggest")
    work = write_folder(tmp_path / "work", {"old.py": answer(), "new.py": renamed})
    edit(small.root / "assignments/sums/tasks.py", "points=6", 'points=6, name="biggest"')
    edit(small.root / "assignments/sums/handout.md", "largest", "biggest")
    assert 'name="largest"' in grade(work, code=1).stderr
    assert "Nothing is in the gradebook" in numgrade_here("log", cwd=small.root).stdout

    numgrade_here("release", "sums", cwd=small.root)
    done = grade(work, code=1)
    assert scores(done) == {"new": 10, "old": "needs_attention"}
    assert "earlier handout" in records(done)["old"]["notes"][0]


@pytest.mark.parametrize("clone", [False, True])
def test_a_lost_private_folder_is_not_replaced(grade, small, numgrade_here, tmp_path, clone):
    numgrade_here("release", "sums", cwd=small.root)
    shutil.rmtree(small.private)
    if clone:
        shutil.rmtree(small.root / "handouts")
    else:
        (small.root / ".numgrade-in-use").unlink()  # as in a course of the first release
    work = write_folder(tmp_path / "work", {"al.py": answer()})
    assert "Restore your backup" in grade(work, code=1).stderr
    assert not small.private.exists()


def test_a_variant_in_doubt_is_chosen_by_hand(grade, small, numgrade_here, tmp_path):
    numgrade_here("release", "sums", "--roster", write_roster(tmp_path, "al"), cwd=small.root)
    work = write_folder(tmp_path / "work", {"stranger.py": answer()})
    assert 'Choose "plain"' in " ".join(records(grade(work, code=1))["stranger"]["notes"])
    rows = small.root / "adjustments.csv"
    rows.write_text("assignment,student,variant\nsums,stranger,stamp\n")
    assert "Known: plain" in grade(code=1).stderr
    rows.write_text("assignment,student,variant\nsums,stranger,plain\n")
    numgrade_here("export", "sums", cwd=small.root, code=1)
    assert scores(grade()) == {"stranger": 10}
    rows.unlink()
    assert scores(grade(code=1)) == {"stranger": "needs_attention"}


def test_release_knows_its_own_files_after_a_kill(small, numgrade_here, tmp_path):
    roster = write_roster(tmp_path, *(f"s{number}" for number in range(3000)))
    command = [sys.executable, "-m", "grader", "release", "sums", "--roster", roster]
    with subprocess.Popen(command, cwd=small.root) as run:
        while not (small.root / "handouts/sums/s9").exists() and run.poll() is None:
            time.sleep(0.005)
        run.kill()
    assert run.returncode != 0
    numgrade_here("release", "sums", "--roster", write_roster(tmp_path, "s1", "s2"), cwd=small.root)


def write_roster(folder, *ids):
    (folder / "roster.csv").write_text("\n".join(["id", *ids]))
    return folder / "roster.csv"
