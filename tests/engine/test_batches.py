"""A class is graded the same way twice, here or on a cluster, and leaves nothing behind."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from grader.engine.batch import cores, grade_all
from grader.loading.submissions import Submission
from tests.engine.answers import RIGHT, SAMPLES, script, with_
from tests.tasks import notebooks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def descendants(pid):
    files = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in files for child in file.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_the_sample_class_gets_the_same_scores_twice(numgrade, course, tmp_path):
    def scores(*options):
        done = numgrade(
            "grade",
            "regression",
            SAMPLES,
            "--json",
            "--dry-run",
            *options,
            cwd=course.root,
            env={**os.environ, "TMPDIR": str(scratch)},
        )
        return {r["student"]: r["score"] for r in map(json.loads, done.stdout.splitlines())}

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    assert (
        scores()
        == scores("--jobs", "1")
        == {
            "sample_right": 20,
            "sample_untidy": 20,
            "sample_slow": 19.25,
            "sample_unstable": 18.65,
            "sample_hanging": 18,
            "sample_subtly_wrong": 11,
        }
    )
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_leaves_no_process_and_no_file(course, tmp_path, stop):
    scratch, folder = tmp_path / "scratch", tmp_path / "class"
    scratch.mkdir(), folder.mkdir()
    answer = "def fit_slope(x, y):\n    open('started', 'w')\n    import time; time.sleep(99)"
    for student in "abcd":
        (folder / f"{student}.py").write_text(with_(answer))
    command = [sys.executable, "-m", "grader", "grade", "regression", folder, "--jobs", "2"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(
        command, cwd=course.root, env=environment, stderr=subprocess.PIPE
    ) as grading:
        until(lambda: len(list(scratch.glob("*/*/started"))) == 2)
        started = descendants(grading.pid)
        grading.send_signal(stop)
        grading.wait()
        if stop != signal.SIGINT:  # its workers notice, and clean up after it
            until(lambda: not any(map(is_running, started)))
        assert len(started) >= 6 and not any(map(is_running, started))
        assert not list(scratch.iterdir())
        assert b"Traceback" not in grading.stderr.read()


def test_a_cluster_gives_the_local_scores_though_a_worker_is_killed(course, tmp_path):
    import distributed

    wrong = (SAMPLES / "sample_subtly_wrong.py").read_text()
    peek = with_("def cross_validate(*a): return len(open('/etc/passwd').read())")
    work = [script([RIGHT, wrong, peek][i % 3] + f"# {i}\n", f"s{i}") for i in range(60)]
    local = {work[i].student: record.score for i, record in grade_all(course, "regression", work)}
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", contact]
            command += ["--host", "127.0.0.1", "--no-dashboard"]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.terminate)
            return process

        dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", tmp_path / "workers"]
        workers = [dask("worker", *options) for _ in range(2)]
        with distributed.Client(scheduler_file=str(contact), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        remote = {}
        for _, record in grade_all(course, "regression", work, scheduler=address):
            remote[record.student] = record
            if len(remote) == 20:
                workers[0].kill()
    assert {student: record.score for student, record in remote.items()} == local
    assert "PermissionError" in remote["s2"].tasks[-1].checks[0].message


@pytest.mark.skipif(cores() < 2, reason="needs a choice of cores")
def test_only_a_batch_that_fills_the_machine_keeps_each_worker_to_a_core(tmp_path):
    show = "import os\ntotal = 1\nraise ValueError(f'on {sorted(os.sched_getaffinity(0))}.')"
    test = notebooks.graded("one", 1, "assert other == 1")
    course = notebooks.imported(tmp_path, {"hw.ipynb": [notebooks.answer("a", "other = 1"), test]})
    files = {"hw.ipynb": notebooks.notebook([notebooks.answer("a", show), test]).encode()}

    def places(count):
        records = grade_all(course, "hw", [Submission("ann", files)] * count)
        return [re.search(r"on (\[.*?\])", repr(record))[1] for _, record in records]

    assert places(1) == [str(sorted(os.sched_getaffinity(0)))]
    used = set(places(cores()))
    assert len(used) > 1 and used <= {f"[{core}]" for core in os.sched_getaffinity(0)}


def test_a_cluster_grades_an_imported_assignment_with_its_data_and_hidden_tests(tmp_path):
    from distributed import LocalCluster

    def cells(expression):
        hidden = "### BEGIN HIDDEN TESTS\nassert total == 9\n### END HIDDEN TESTS"
        return [
            notebooks.locked("load", "rain = [int(line) for line in open('rain.csv')]"),
            notebooks.answer("total", f"total = {expression}"),
            notebooks.graded("positive", 1, "assert total > 0"),
            notebooks.graded("exact", 2, hidden),
        ]

    course = notebooks.imported(tmp_path, {"hw.ipynb": cells("sum(rain)"), "rain.csv": "4\n5\n"})
    work = [
        Submission(student, {"hw.ipynb": notebooks.notebook(cells(expression)).encode()})
        for student, expression in {"ann": "rain[0] + rain[1]", "bo": "max(rain)"}.items()
    ]
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=1, threads_per_worker=1, **here) as cluster:
        records = dict(grade_all(course, "hw", work, scheduler=cluster.scheduler_address))
    assert {work[i].student: notebooks.scores(record) for i, record in records.items()} == {
        "ann": {"positive": 1, "exact": 2},
        "bo": {"positive": 1, "exact": 0},
    }
