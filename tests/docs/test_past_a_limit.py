"""The limits that no other area's tests pass. Those of many seconds are shortened first."""

import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from textwrap import dedent

import pytest

from grader import limits
from grader.cli import terminal
from grader.course.authoring import recording
from grader.course.authoring.creation import create_assignment
from grader.course.creation import create_course
from grader.engine.engine import Engine
from grader.errors import CourseError, NumgradeError, Unreadable
from grader.gradebook import database
from grader.gradebook.tabular import reading
from grader.handouts.releasing import release_assignment
from grader.integrations.downloads import gather, layouts
from grader.integrations.gradescope import download as gradescope
from grader.integrations.rosters import read_roster
from grader.judging.records import Record
from grader.loading import written
from grader.loading.cells import read_sources
from grader.loading.submissions import Submission
from tests.engine.answers import script, task, write_assignment
from tests.handouts.small import small_course
from tests.integrations.downloads import downloads

ANN = downloads.Upload(downloads.Person("Ann", "Sample", "007", "ann", 11), {"a.py": "x = 1"})
TASKS = """
    import numpy as np
    from grader.tasks import Assignment, Task

    def same(x):
        {}
        return x

    task = Task(same)
    task.case(lambda rng: rng.normal(), draws=1)
    assignment = Assignment("Same", [task])
"""


@pytest.fixture
def empty(tmp_path):
    return create_course(tmp_path / "empty", True)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("limits") / "course", True)
    write_assignment(course, "same", TASKS.format(""))
    with Engine(course, "same") as made:
        yield made


def python(code, cwd):
    command = [sys.executable, "-c", dedent(code)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=60)


def test_a_download_in_too_many_folders_is_a_plain_folder(tmp_path):
    def students(depth):
        files = {"in/" * depth + name: text for name, text in downloads.canvas([ANN]).items()}
        attempts = gather([downloads.write_zip(tmp_path / "download.zip", files)]).arrivals
        return [attempt.load().student for attempt in attempts]

    assert students(layouts._WRAPPERS - 1) == ["11"]
    assert students(layouts._WRAPPERS) != ["11"]


def test_deep_metadata_is_refused(tmp_path):
    depth = gradescope.METADATA_DEPTH + 1
    files = downloads.gradescope([ANN])
    metadata = next(name for name in files if name.endswith(gradescope.METADATA))
    files[metadata] = "a: " + "[" * depth + "]" * depth
    with pytest.raises(Unreadable, match="nested more than"):
        gather([downloads.write_zip(tmp_path / "download.zip", files)])


def test_a_header_too_far_down_is_not_found(tmp_path):
    path = tmp_path / "roster.csv"
    path.write_text("A title\n" * (reading._HEADER_WITHIN - 1) + "id\n007\n")
    assert [student.id for student in read_roster(path).students] == ["007"]
    path.write_text("A title\n" + path.read_text())
    with pytest.raises(NumgradeError, match="no column headed 'id'"):
        read_roster(path)


def test_code_that_is_slow_to_parse_is_a_problem(tmp_path):
    code = """
        from grader.loading.cells import read_sources
        from grader.loading.rules import Rules
        from grader.loading.running import Guard
        from grader.sandbox import child

        child.READING_SECONDS = 0.001
        cells = read_sources({"a.py": b"x = 1\\n" * 3000}).cells
        print(child.read(cells, Rules(("x",)), {}, Guard()))
    """
    assert "too large or too deeply nested" in python(code, tmp_path).stdout


def test_too_much_of_a_students_data_is_left_out(engine):
    code = b"def same(x):\n    open('data.bin').close()\n    return x\n"
    scores = [
        engine.grade(Submission("sample", {"a.py": code, "data.bin": bytes(size)})).score
        for size in (limits.FILE_BYTES, limits.FILE_BYTES + 1)
    ]
    assert scores == [1, 0]


def test_a_long_written_answer_is_cut_and_says_so():
    text = f"# {written.marker('why')}\n# {'z' * (written._CHARACTERS + 1)}\n"
    answer = written.written_answer(read_sources({"a.py": text.encode()}), "why")
    assert answer.count("z") == written._CHARACTERS and "see the submitted file" in answer


def test_a_slow_statement_fails_the_answer_that_rests_on_it(engine):
    code = "ZERO = 0 * sum(1 for _ in range(10**12))\ndef same(x):\n    return x + ZERO\n"
    result = task(engine.grade(script(code)), "same")
    assert result.score == 0 and "line 1" in result.checks[0].message


def test_a_statement_that_an_answer_uses_has_as_long_as_the_answer(engine):
    code = f"""
import time
def prepare():
    end = time.process_time() + {limits.STATEMENT_SECONDS} + 0.2
    while time.process_time() < end:
        pass
    return 0
ZERO = prepare()
def same(x):
    return x + ZERO
"""
    assert task(engine.grade(script(code)), "same").score > 0


def test_a_slow_import_is_stopped(tmp_path):
    (tmp_path / "slow.py").write_text("while True: pass\n")
    code = """
        from grader.judging.calls import Target
        from grader.loading import libraries, running
        from grader.loading.cells import read_sources
        from grader.loading.program import Program
        from grader.loading.rules import Rules
        from grader.timers import interrupt_after

        libraries._IMPORT_SECONDS = 0.05
        cells = read_sources({"a.py": b"import slow\\ndef same(x): return slow.same(x)\\n"}).cells
        rules = Rules(("same",), libraries=("slow",))
        program = Program(cells, rules, running.Guard(interrupt_after))
        program.load(Target("same"), -1)
        print(program.call(Target("same"), [(2,)]).outcomes)
    """
    done = python(code, tmp_path)
    assert "kind='time'" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"open('big', 'wb').write(bytes({limits.FILE_BYTES + limits.MB}))", "File too large"),
        (f"files = [open('one', 'w') for _ in range({limits.OPEN_FILES})]", "OSError"),
    ],
    ids=["large", "many"],
)
def test_an_answers_files_are_limited(engine, body, cause):
    result = task(engine.grade(script(f"def same(x):\n    {body}\n    return x\n")), "same")
    assert result.score == 0 and cause in result.checks[0].message


def test_a_frozen_self_check_ends_and_prints_the_line(tmp_path):
    release_assignment(small_course(tmp_path / "course"), "energy", None, tmp_path / "handout")
    (tmp_path / "handout/frozen.py").write_text(
        "import itertools\ndef energy(x):\n    return sum(itertools.count())\n"
    )
    code = """
        import faulthandler, runpy, sys

        later = faulthandler.dump_traceback_later
        faulthandler.dump_traceback_later = lambda seconds, **how: later(seconds / 10, **how)
        sys.argv = ["check.pyz", "frozen.py"]
        runpy.run_path("check.pyz", run_name="__main__")
    """
    done = python(code, tmp_path / "handout")
    assert done.returncode == 1 and "line 3 in energy" in done.stderr


def test_a_slow_statement_of_a_solution_file_is_named(empty, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "STATEMENT_SECONDS", 0.05)
    (tmp_path / "lab.py").write_text("n = sum(1 for _ in range(10**12))  # SOLUTION\n")
    with pytest.raises(CourseError, match=r"lab.py:1: it ran for over"):
        create_assignment(empty, "lab", tmp_path / "lab.py")


def test_the_audits_memory_is_limited(numgrade, empty):
    write_assignment(empty, "same", TASKS.format("np.empty(4 << 30, dtype=np.uint8)"))
    assert "MemoryError" in numgrade("audit", "same.same", cwd=empty.root, code=1).stdout


def test_too_long_a_preview_is_refused(numgrade, empty):
    done = numgrade("quiz", "preview", "any", "--draws", 1001, cwd=empty.root, code=2)
    assert "1<=x<=1000" in done.stderr


def test_a_large_class_shows_only_those_who_need_attention(capsys):
    records = [Record(f"s{number}", "graded", 1, 1) for number in range(terminal._TABLE_ROWS)]
    terminal.show_class([*records, Record("doubtful", "needs_attention", None, 1)])
    printed = capsys.readouterr().out
    assert "doubtful" in printed and "s17" not in printed and "numgrade report" in printed


def test_a_gradebook_that_stays_locked_stops_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    path = tmp_path / "gradebook.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(NumgradeError, match="locked"), database.connect(path):
            pass


def test_a_cluster_that_does_not_answer_stops_the_run(empty, monkeypatch):
    from distributed import LocalCluster

    from grader.engine import cluster

    monkeypatch.setattr(cluster, "_WAIT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(NumgradeError, match="No Dask scheduler"):
            cluster.connect(address, empty, None).__enter__()
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as idle,
        pytest.raises(NumgradeError, match="has no workers"),
    ):
        cluster.connect(idle.scheduler_address, empty, None).__enter__()
