"""A kill, a full disk, a second run and a newer gradebook lose nothing."""

import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from tests.gradebook.term.small_course import answer, correct_the_test, rows, scores
from tests.integrations.downloads.downloads import write_folder

SIZE = 30
EXPECTED = {f"s{i:02}": 6 if i % 3 else 10 for i in range(SIZE)}


@pytest.fixture
def work(tmp_path):
    answers = {10: answer(largest="abs(x).max()"), 6: answer("0")}
    files = {f"{id}.py": f"# {id}\n{answers[score]}" for id, score in EXPECTED.items()}
    return write_folder(tmp_path / "work", files)


def start(course, *arguments):
    command = [sys.executable, "-m", "grader", "grade", "sums", *arguments, "--json", "--jobs", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=course.root, text=True, **pipes)


def ask(course, query):
    address = f"file:{course.private / 'gradebook.sqlite'}?mode=rw"
    with closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute(query).fetchone()[0]


def results(course):
    with suppress(sqlite3.OperationalError):  # not made yet
        return ask(course, "SELECT count(*) FROM results")
    return 0


def kill_after(course, count, *arguments):
    with start(course, *arguments) as run:
        while results(course) < count and run.poll() is None:
            time.sleep(0.002)
        run.kill()
    assert run.returncode == -signal.SIGKILL


def test_a_killed_run_keeps_its_results_and_the_next_does_the_rest(grade, small, work):
    kill_after(small, 3, work)
    assert 3 <= results(small) < SIZE
    assert scores(grade(work)) == EXPECTED
    assert results(small) == SIZE


def test_a_regrade_that_was_cut_short_exports_no_old_score(grade, small, work, numgrade):
    grade(work)
    correct_the_test(small)
    kill_after(small, SIZE + 3)
    numgrade("export", "sums", cwd=small.root, code=1)
    table = rows(small.root / "exports/sums.csv")
    assert {row["score"] for row in table} == {"4", "6", ""}
    assert all("Run `numgrade grade sums`" in row["notes"] for row in table if not row["score"])


def test_a_full_disk_is_named_and_costs_no_finished_result(grade, small, work):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))

    assert "See that the disk has room" in grade(work, code=1, preexec_fn=small_disk).stderr
    assert 0 < results(small) < SIZE
    assert ask(small, "PRAGMA integrity_check") == "ok"
    assert scores(grade(work)) == EXPECTED
    assert results(small) == SIZE


def test_two_runs_at_once_agree_and_grade_each_file_once(small, work):
    runs = [start(small, work), start(small, work)]
    (first, _), (second, _) = (run.communicate() for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second and len(first.splitlines()) == results(small) == SIZE


def test_a_newer_or_damaged_gradebook_is_refused_untouched(grade, small, work, numgrade):
    path = small.private / "gradebook.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("CREATE TABLE future (x); PRAGMA user_version = 3")
    for content, message in [(path.read_bytes(), "has format 3"), (b"x" * 5000, "is damaged")]:
        path.write_bytes(content)
        assert message in grade(work, code=1).stderr
        assert message in numgrade("export", "sums", cwd=small.root, code=1).stderr
        assert path.read_bytes() == content


def test_a_secret_that_is_not_text_is_named_and_left_alone(numgrade, tmp_path):
    numgrade("init", "course", "--empty", cwd=tmp_path)
    secret = tmp_path / "course/.numgrade/secret"
    secret.write_bytes(damaged := secret.read_text().encode("utf-16"))
    done = numgrade("report", "anything", cwd=tmp_path / "course", code=1)
    assert "secret is damaged" in done.stderr
    assert secret.read_bytes() == damaged
