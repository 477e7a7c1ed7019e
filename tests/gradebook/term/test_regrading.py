"""Grading again does only what changed, and says whose score moved."""

import json
import zipfile

from tests.gradebook.term.small_course import (
    answer,
    correct_the_test,
    edit,
    make_course,
    records,
    scores,
)
from tests.integrations.downloads.downloads import write_folder

RIGHT, WRONG, LUCKY = answer(), answer(total="0"), answer(largest="abs(x).max()")


def test_an_unchanged_class_is_graded_without_the_engine(grade, small, tmp_path):
    work = write_folder(tmp_path / "work", {"bo.py": WRONG, "al.py": RIGHT, "cy.py": ""})
    first = grade(work, code=1)
    assert list(scores(first).items()) == [("al", 10), ("bo", 6), ("cy", "needs_attention")]

    edit(small.root / "assignments/sums/handout.md", "# Sums", "# Adding up")
    (small.root / "assignments/other").mkdir()
    (small.root / "assignments/other/tasks.py").write_text("half written")
    again = grade(work, code=1, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert again.stdout == first.stdout
    assert "Nothing has changed" in again.stderr
    assert "grader.gradebook" in again.stderr and "grader.engine" not in again.stderr


def test_a_corrected_test_moves_scores_without_the_files(grade, small, numgrade_here, tmp_path):
    work = write_folder(tmp_path / "work", {"al.py": RIGHT, "bo.py": LUCKY})
    assert scores(grade(work)) == {"al": 10, "bo": 10}
    for path in work.iterdir():
        path.unlink()
    correct_the_test(small)
    assert "last edited" in numgrade_here("export", "sums", cwd=small.root, code=1).stdout

    done = grade()
    assert scores(done) == {"al": 10, "bo": 4}
    assert done.stderr.splitlines() == [
        "Scores that moved: 1",
        "  bo: 10 -> 4, as the assignment changed (largest 6 -> 0)",
    ]
    numgrade_here("export", "sums", "--archive", cwd=small.root)
    archive = zipfile.ZipFile(small.root / "exports/sums-archive.zip")
    assert archive.read("bo/attempt-1/bo.py").decode() == LUCKY
    assert [r["score"] for r in json.loads(archive.read("bo/attempt-1.json"))["results"]] == [10, 4]


def test_the_reference_the_secret_and_borrowed_code_all_count(grade, small, tmp_path):
    (small.root / "assignments/shared.py").write_text("SIZE = 5\n")
    edit(
        small.root / "assignments/sums/tasks.py",
        "import numpy",
        "from .. import shared\nimport numpy",
    )
    grade(write_folder(tmp_path / "work", {"al.py": RIGHT}))
    edit(small.root / "assignments/shared.py", "5", "6")
    assert "Graded again: 1. No score moved." in grade().stderr
    small.secret_file.write_text("another secret, just as long\n")
    assert "Graded again: 1." in grade().stderr
    edit(small.root / "reference/numbers.py", "max", "min")
    assert "al: 10 -> 4, as the reference changed" in grade().stderr


def test_a_plain_file_is_the_latest_attempt_even_when_changed_back(grade, tmp_path):
    work = write_folder(tmp_path / "work", {"al.py": WRONG, "bo.py": RIGHT})
    grade(work)
    (work / "al.py").write_text(RIGHT)
    done = grade(work / "al.py")
    assert scores(done) == {"al": 10}
    assert "al: 6 -> 10, as the submission changed (total 0 -> 4)" in done.stderr
    (work / "al.py").write_text(WRONG)
    done = grade(work)
    assert scores(done) == {"al": 6, "bo": 10}
    assert "al: 10 -> 6, as the submission changed" in done.stderr


def test_a_result_with_an_error_is_always_retried(grade, small, tmp_path):
    mended = tmp_path / "mended"
    fault = f"def mixed(rng):\n    open({str(mended)!r}).close()"
    edit(small.root / "assignments/sums/tasks.py", "def mixed(rng):", fault)
    done = grade(write_folder(tmp_path / "work", {"al.py": RIGHT}), code=1)
    assert scores(done) == {"al": "needs_attention"}
    mended.touch()
    assert "al: needs attention -> 10, as it was graded again after an error" in grade().stderr


def test_a_dry_run_keeps_nothing_and_applies_no_decision(grade, small, tmp_path):
    (small.root / "adjustments.csv").write_text("assignment,student,score\nsums,al,1\n")
    work = write_folder(tmp_path / "work", {"al.py": WRONG})
    assert scores(grade(work, "--dry-run")) == {"al": 6}
    assert not list(small.private.glob("gradebook*"))
    assert "Nothing is graded for sums yet" in grade(code=2).stderr


def test_a_written_answer_holds_the_grade_until_it_is_marked(numgrade_here, tmp_path):
    root = make_course(tmp_path / "course", written=True).root
    work = write_folder(tmp_path / "work", {"al.py": RIGHT})
    waiting = records(numgrade_here("grade", "sums", work, "--json", cwd=root, code=1))["al"]
    assert (waiting["score"], waiting["subtotal"], waiting["awaiting_marks"]) == (None, 10, ["why"])
    assert "awaited: 1 (al)" in numgrade_here("export", "sums", cwd=root, code=1).stdout

    (root / "adjustments.csv").write_text("assignment,student,task,score\nsums,al,why,1.5\n")
    assert "al: 11.5 / 12" in numgrade_here("grade", "sums", cwd=root).stdout

    done = numgrade_here("grade", "sums", write_folder(work, {"bo.py": RIGHT}), cwd=root, code=1)
    assert "10 / 12 so far" in done.stdout and "1 awaiting marks, 1 graded" in done.stdout
    assert (done.stdout + done.stderr).count("numgrade serve") == 1


def test_wrong_calls_name_their_cause(numgrade_here, small, tmp_path):
    (tmp_path / "nothing").mkdir()
    for arguments, message in [
        (["sum", tmp_path], "Did you mean 'sums'?"),
        (["SUMS", tmp_path], "Did you mean 'sums'?"),
        (["sums", tmp_path / "absent"], "There is no file or folder"),
        (["sums", tmp_path / "nothing"], "There are no submissions"),
        (["sums", "--dry-run"], "needs a PATH"),
    ]:
        assert message in numgrade_here("grade", *arguments, cwd=small.root, code=2).stderr
