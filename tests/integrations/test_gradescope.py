"""The zip is unpacked as Gradescope does it, set up on Python 3.10, and run."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.course.variants import Release
from tests.engine.answers import notebook
from tests.integrations.courses import LARGEST, SPREAD, answered, make_course, total, variants
from tests.pythons import for_any_user

pytestmark = [
    pytest.mark.xdist_group("gradescope"),
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]
CHECKOUT = Path(__file__).parents[2]
DEFAULT_MEMORY = 768 << 20
_PREFIX = "import sys; assert sys.version_info[:2] == (3, 10); print(sys.base_prefix)"

ATTEMPTS = {
    "the reference": "open(ROOT + '/source/course/reference/regression.py')",
    "the solution": "open(ROOT + '/source/course/assignments/sums/tasks.py')",
    "the secret": "open(ROOT + '/source/course/.numgrade/secret')",
    "the class list": "open(ROOT + '/source/autograder.json')",
    "the metadata": "open(ROOT + '/submission_metadata.json')",
    "the results": "open(ROOT + '/results/results.json', 'w')",
    "their folder": "os.rename(ROOT + '/results', ROOT + '/other')",
    "a library": "open(np.__file__, 'a')",
    "a shared folder": "open(ROOT + '/../tmp/note', 'w')",
    "a shared file": "open(ROOT + '/../var/anyones', 'a')",
}
PRYING = """
import os
import numpy as np
ROOT = {root!r}
def spread(x):
    for attempt in [{attempts}]:
        try:
            attempt()
        except PermissionError:
            continue
        return "it was allowed"
    open("mine", "w").close()
    return max(x) - min(x)
"""
GREEDY = """
import numpy as np
def spread(x):
    held = []
    for _ in range(10**6):
        held.append(np.ones(1 << 20))
"""


def python_310(folder):
    """Return a Python 3.10 that any user can run: a copy, if it lies in someone's home."""
    named = os.environ.get("NUMGRADE_TEST_PYTHON310", "python3.10")
    found = shutil.which(named) and subprocess.run([named, "-c", _PREFIX], capture_output=True)
    if not found or found.returncode:
        assert not os.environ.get("CI"), "CI must provide Python 3.10: set NUMGRADE_TEST_PYTHON310"
        pytest.skip("needs python3.10 on PATH, or NUMGRADE_TEST_PYTHON310")
    base = Path(os.fsdecode(found.stdout.strip()))
    return for_any_user(base / "bin/python3.10", base, folder)


class Container:
    """A folder that stands for the container's `/`."""

    def __init__(self, system, archive):
        self.system, self.root = system, system / "autograder"
        for name, mode in {"": 0o755, "bin": 0o755, "var": 0o755, "tmp": 0o1777}.items():
            (system / name).mkdir(exist_ok=True)
            (system / name).chmod(mode)
        (system / "var/anyones").touch()
        (system / "var/anyones").chmod(0o666)
        (system / "bin/python3").symlink_to(python_310(system / "python"))
        (system / "bin/apt-get").write_text("#!/bin/sh\necho the tests install no $*; exit 1\n")
        (system / "bin/apt-get").chmod(0o755)
        path = f"{system / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.environment = {**os.environ, "PATH": path, "TMPDIR": str(system / "tmp")}
        zipfile.ZipFile(archive).extractall(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        setup = ["bash", self.root / "source/setup.sh"]
        subprocess.run(setup, env={**self.environment, "PIP_COMPILE": "0"}, cwd="/", check=True)

    def run(self, files, *students, landlock=True, measure=False):
        """Return the results, or None. `log` is its output, and `peak` its measured memory."""
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
            (self.root / name).chmod(0o777)
        results = self.root / "results/results.json"
        results.write_text('{"score": 99}')
        for name, content in files.items():
            content = json.dumps(content) if isinstance(content, dict) else content
            (self.root / "submission" / name).write_text(content)
        users = [{"email": f"sample{s[1:]}@Example.edu", "id": 7, "name": s} for s in students]
        (self.root / "submission_metadata.json").unlink(missing_ok=True)
        (self.root / "submission_metadata.json").write_text(json.dumps({"users": users}))
        lacking = [sys.executable, CHECKOUT / "tests/installed/without_landlock.py"]
        command = [*lacking * (not landlock), self.root / "run_autograder"]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with psutil.Popen(command, cwd=self.root, env=self.environment, **output) as process:
            self.peak = 0
            while measure and process.poll() is None:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    self.peak = max(self.peak, sum(p.memory_full_info().pss for p in family))
                time.sleep(0.005)
            self.log = process.stdout.read()
        assert "Traceback" not in self.log, self.log
        assert results.exists() == (process.returncode == 0), self.log
        return json.loads(results.read_text()) if results.exists() else None


@pytest.fixture(scope="module")
def course(tmp_path_factory, numgrade):
    made = make_course(tmp_path_factory.mktemp("gradescope") / "course")
    numgrade("release", "sums", "--roster", "roster.csv", cwd=made.root)
    return made


@pytest.fixture(scope="module")
def archive(course, numgrade):
    """The zip, as written by numgrade from a wheel."""
    site = course.root.parent / "site"
    install = ["install", "--quiet", "--no-deps", "--no-compile", "--target", site, CHECKOUT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    arguments = ("gradescope", "sums", "--visibility", "after_due_date")
    said = numgrade(*arguments, cwd=course.root, env={**os.environ, "PYTHONPATH": str(site)})
    assert "Autograder Points to 2.3" in said.stdout and "why not (3)" in said.stdout
    return course.root / "exports/sums-gradescope.zip"


@pytest.fixture(scope="module")
def container(archive):
    with tempfile.TemporaryDirectory() as folder:  # other users can enter it, unlike pytest's own
        yield Container(Path(folder), archive)


@pytest.fixture(params=["with Landlock", "without Landlock"])
def landlock(request):
    if request.param == "without Landlock" and os.geteuid() != 0:
        pytest.skip("needs root")
    return request.param == "with Landlock"


def handout(course, student):
    return json.loads((course.root / "handouts/sums" / student / "sums.ipynb").read_text())


def unlike_s0(course):
    drawn = variants(course)
    return next(student for student in drawn if drawn[student] != drawn["s0"])


def test_a_wheel_and_a_checkout_write_the_same_zip(course, archive, numgrade, tmp_path):
    numgrade("gradescope", "sums", "--out", tmp_path, cwd=course.root)
    ours, theirs = zipfile.ZipFile(archive), zipfile.ZipFile(tmp_path / archive.name)
    assert ours.namelist() == theirs.namelist()
    assert ours.getinfo("run_autograder").external_attr >> 16 & 0o111 == 0o111
    assert b"numgrade" not in ours.read("requirements.txt")
    assert not [name for name in ours.namelist() if "roster.csv" in name or "handouts/sums" in name]
    assert archive.stat().st_mode & 0o077 == 0


def test_the_zip_asks_for_what_the_answers_and_the_course_import(numgrade, tmp_path):
    root = make_course(tmp_path / "course").root
    tasks = root / "assignments/sums/tasks.py"
    source = tasks.read_text().replace('["numpy"]', '["numpy", "sklearn"]')
    tasks.write_text(source + "\ndef later():\n    import mpmath\n")
    (root / "roster.csv").write_text("id\ns0\ns1\n")
    numgrade("release", "sums", "--roster", "roster.csv", cwd=root)
    said = numgrade("gradescope", "sums", cwd=root)
    assert "no email address is known for 2 of the students (s0, s1)" in said.stderr
    wanted = zipfile.ZipFile(root / "exports/sums-gradescope.zip").read("requirements.txt").split()
    assert {b"scikit-learn", b"mpmath"} <= set(wanted)


def test_no_zip_is_written_for_a_task_that_the_handout_calls_otherwise(numgrade, tmp_path):
    course = make_course(tmp_path / "course")
    Release.load(course, "sums").with_plain().save(course)
    tasks = course.root / "assignments/sums/tasks.py"
    tasks.write_text(tasks.read_text().replace("Task(spread,", 'Task(spread, name="width",'))
    assert "asks for spread" in numgrade("gradescope", "sums", cwd=course.root, code=1).stderr


def test_results_give_each_score_and_hint(container, course, landlock):
    own = total(variants(course)["s0"])
    work = answered(handout(course, "s0"), own, LARGEST, written="<b>It is slow.</b>")
    results = container.run({"mine.ipynb": work}, "s0", landlock=landlock)
    assert (results["score"], results["stdout_visibility"]) == (0.3, "hidden")
    first, second, written = results["tests"]
    assert (first["name"], first["score"], first["status"]) == ("total", 0.3, "passed")
    assert (second["score"], second["max_score"], second["status"]) == (0, 2, "failed")
    assert "Hint: Subtract the smallest entry." in second["output"]
    assert "score" not in written and "<b>It is slow.</b>" in written["output"]
    shown = {(test["visibility"], test["output_format"]) for test in results["tests"]}
    assert shown == {("after_due_date", "text")}


def test_an_answer_can_reach_nothing(container, landlock):
    attempts = ", ".join(f"lambda: {attempt}" for attempt in ATTEMPTS.values())
    work = PRYING.format(root=str(container.root), attempts=attempts)
    results = container.run({"work.py": work}, "s0", landlock=landlock)
    assert results["tests"][1]["score"] == 2, results["tests"][1]["output"]
    assert stat.S_IMODE((container.system / "tmp").stat().st_mode) == 0o1777


def test_an_answer_that_takes_all_it_can_stays_within_the_default_memory(container, landlock):
    results = container.run({"work.py": GREEDY}, "s0", landlock=landlock, measure=True)
    assert "memory" in results["tests"][1]["output"]
    assert 0 < container.peak < DEFAULT_MEMORY


def test_the_variant_comes_from_the_metadata(container, course):
    work = {"work.ipynb": notebook(total(variants(course)["s0"]), SPREAD).decode()}
    assert container.run(work, "s0")["score"] == 2.3
    assert container.run(work, unlike_s0(course))["score"] == 2
    assert container.run(work, "s0", unlike_s0(course)) is None
    assert "different variants" in container.log


def test_anothers_handout_has_no_grade_unless_they_are_in_the_group(container, course):
    other = unlike_s0(course)
    work = {"sums.ipynb": answered(handout(course, "s0"), total(variants(course)["s0"]), SPREAD)}
    assert container.run(work, other) is None
    assert f"No grade for sample{other[1:]}@Example.edu: The variant is in doubt" in container.log
    assert container.run(work, other, "s0")["score"] == 2.3


@pytest.mark.parametrize(
    ("files", "student", "cause"),
    [({"sums.ipynb": '{"cells": ['}, "s0", "damaged"), ({"a.py": SPREAD}, "s99", "no roster")],
)
def test_what_cannot_be_graded_fails_the_run_by_name(container, files, student, cause):
    assert container.run(files, student) is None
    assert f"No grade for sample{student[1:]}@" in container.log and cause in container.log
